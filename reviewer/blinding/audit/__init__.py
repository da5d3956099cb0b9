"""Measuring what still gives systems away, on the text that reviewers see."""
