"""Runs that come as rows, records or plain files: one module a format."""
