"""Runs to items, and the plan of who sees what. No I/O."""
