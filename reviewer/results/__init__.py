"""Compare, calibrate, report and export. May use the key."""
