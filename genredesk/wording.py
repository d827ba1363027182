"""Numbers, causes and steps of history, worded alike by the commands and the window."""

import math
from collections.abc import Sequence
from typing import Protocol

LONGEST_QUOTED = 40

# Why `accept` leaves a piece for review, by the attribute of its preview that counts them.
ACCEPT_CAUSES = {
    "unsure": "not sure enough",
    "too_broad": "sure only of a broad class, such as Popular",
    "disagreeing": "at odds with their own tag",
    "unknown_tag": "tagged with a genre that the library does not know",
}


class HistoryStep(Protocol):
    kind: str
    text: str
    count: int


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}" if number == 1 else f"{number:,} {noun}s"


def some_names(names: Sequence[str], total: int) -> str:
    """Up to three of `total` names, as in: “Help!”, “Revolver” and 5 more."""
    shown = [
        f"“{name if len(name) <= LONGEST_QUOTED else name[: LONGEST_QUOTED - 1] + '…'}”"
        for name in names[: 3 if total <= 3 else 2]
    ]
    *first, last = [*shown, f"{total - len(shown):,} more"] if total > len(shown) else shown or [""]
    return f"{', '.join(first)} and {last}" if first else last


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


def left_for_review(preview: object) -> list[str]:
    """One phrase for each of ACCEPT_CAUSES that holds pieces back."""
    counts = ((getattr(preview, cause), words) for cause, words in ACCEPT_CAUSES.items())
    return [f"{count:,} {words}" for count, words in counts if count]


def kept_words(count: int) -> str:
    return f"Left as they are, for a narrower decision: {counted(count, 'piece')}."


def batch_words(batch: HistoryStep) -> str:
    if batch.count == 1 and batch.text.endswith("”"):  # it names the piece
        return batch.text
    changed = counted(batch.count, "file" if batch.kind == "write" else "piece")
    return f"{batch.text}: {changed}" if batch.count else batch.text
