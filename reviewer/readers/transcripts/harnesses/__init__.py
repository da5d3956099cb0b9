"""One module for each harness's files."""
