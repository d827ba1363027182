"""Numbers and steps of history, as the window words them."""

import math

from genredesk.library.db.history import WRITE, Batch


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}" if number == 1 else f"{number:,} {noun}s"


def percent(share: float) -> str:
    """Rounded down, so that nothing reads as certain, or as above a threshold that it misses."""
    if share < 0.01:
        return "<1%"
    return f"{min(math.floor(share * 100 + 1e-6), 99)}%"


def clock(seconds: float) -> str:
    minutes, rest = divmod(int(seconds), 60)
    return f"{minutes}:{rest:02}"


def time_left(seconds: float) -> str:
    if seconds < 55:
        return f"{5 * math.ceil(max(seconds, 1) / 5)} s left"
    if seconds < 5400:
        return f"{round(seconds / 60)} min left"
    return f"{seconds / 3600:.1f} h left"


def joined(*parts: str | None) -> str:
    return " · ".join(part for part in parts if part)


def batch_words(batch: Batch) -> str:
    changed = counted(batch.count, "file" if batch.kind == WRITE else "piece")
    return f"{batch.text}: {changed}" if batch.count else batch.text
