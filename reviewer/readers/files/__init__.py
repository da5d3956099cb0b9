"""One file on disk: its name, its compression and its encoding."""
