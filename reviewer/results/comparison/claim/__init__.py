"""How much a result may be said to show."""
