"""What is taken out of a run's text, and what must stay."""
