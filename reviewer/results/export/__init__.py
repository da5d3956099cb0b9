"""Judgments as records: JSON Lines, CSV, and the formats that the runs came in."""
