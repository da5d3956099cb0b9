"""What exports and reports share: what may be published, and where it may be written."""
