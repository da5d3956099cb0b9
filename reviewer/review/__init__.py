"""What is next, submitting, disputes, rulings, final answers and agreement. Never sees the key."""
