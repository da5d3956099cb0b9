"""Runs, items, rubrics and the record, as plain values. Imports nothing of ours."""
