"""Rows and cells from CSV, TSV, xlsx and JSON, whatever the table is about."""
