"""From an item's sections to the rows on screen. Only what is in view is ever laid out."""
