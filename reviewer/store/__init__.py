"""review.db and packets: their tables, the chained log and the one transaction helper."""
