"""Rubrics: loaded and checked, or inferred from answers."""
