"""The forms a trait takes. Every trait lies between 0 and 1, and none depends on transposition."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from genredesk.analysis.arrays import steps
from genredesk.analysis.music_names import NOTE_VALUE_EDGES
from genredesk.features.score.note_grid import Floats, Ints, NoteGrid

_VALUE_BOUNDS = np.array([-np.inf, *NOTE_VALUE_EDGES, np.inf])


class Phrase(NamedTuple):
    """How to say that a trait is high, and that it is low; empty if that is not worth saying."""

    high: str
    low: str = ""


class Traits(NamedTuple):
    """Some traits, and the function that measures them all, in the same order."""

    phrases: list[Phrase]
    measure: Callable[[NoteGrid], Sequence[Floats | Sequence[float]] | None]  # None: all zero


def each(template: str, names: Iterable[object]) -> list[Phrase]:
    return [Phrase(template.format(name)) for name in names]


def shares(bins: NDArray[Any], count: int, weights: NDArray[Any] | None = None) -> Floats:
    """A histogram that sums to 1, or to 0 if there is nothing to count."""
    counts = np.bincount(bins, weights, count)
    return counts / ((len(bins) if weights is None else counts.sum()) or 1)


def share(flags: NDArray[np.bool_]) -> float:
    return int(np.count_nonzero(flags)) / (len(flags) or 1)


def squash(value: float, typical: float) -> float:
    """Maps any amount to 0..1, with a typical one at a half."""
    return value / (value + typical)


def spread(values: NDArray[Any]) -> float:
    """The standard deviation of integers."""
    total, count = int(np.add.reduce(values)), len(values)
    return (int(values.dot(values)) * count - total * total) ** 0.5 / count


def note_values(beats: Floats) -> Floats:
    return steps(np.sort(beats).searchsorted(_VALUE_BOUNDS, "right")) / (len(beats) or 1)


def recurrence(items: Ints) -> float:
    """The share of items that repeat an earlier one."""
    ordered = np.sort(items)
    return share(ordered[1:] == ordered[:-1])
