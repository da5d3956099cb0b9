"""Progress, as a bar and in words."""

from reviewer.tui.lines import Line


def meter(done: float, total: int, width: int) -> Line:
    """Never full before the end, nor empty after the start."""
    filled = width if done >= total else min(max(int(width * done / total), done > 0), width - 1)
    return [("━" * filled, "good" if done >= total else "accent"), ("─" * (width - filled), "border")]


def time_left(seconds: float) -> str:
    minutes = round(seconds / 60)
    if minutes < 90:
        return f"about {minutes} min left" if minutes else "under a minute left"
    return f"about {round(minutes / 60):,} h left"
