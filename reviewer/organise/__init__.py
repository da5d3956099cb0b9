"""Make a study and change it. May use the key."""
