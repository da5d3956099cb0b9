"""A fictional study to try the product on."""
