"""Calls, results and prompts in one shape, whichever harness wrote them."""
