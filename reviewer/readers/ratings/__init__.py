"""Tables of answers that were given elsewhere."""
