"""The files that agent harnesses write, as runs with neutral steps."""
