"""Systems side by side: scores, differences, the finding, and what may be claimed."""
