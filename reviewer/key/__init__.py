"""key.db: the sealed map from items to runs."""
