"""The pieces that pages are made of. Each keeps its own state and draws itself as lines."""
