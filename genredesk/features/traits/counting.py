"""The forms a trait takes. Every trait lies between 0 and 1, and none depends on transposition."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from genredesk.features.layers import TICKS, Floats, Ints, Layers, Notes
from genredesk.features.vocabulary import NOTE_VALUE_EDGES, NOTE_VALUES, SIXTEENTHS


class Phrase(NamedTuple):
    """How to say that a trait is high, and that it is low; empty if that is not worth saying."""

    high: str
    low: str = ""


class Traits(NamedTuple):
    """Some traits, and the function that measures them all, in the same order."""

    phrases: list[Phrase]
    measure: Callable[[Layers], Sequence[Floats | Sequence[float]] | None]  # None: all zero


def each(template: str, names: Iterable[object]) -> list[Phrase]:
    return [Phrase(template.format(name)) for name in names]


def shares(bins: NDArray[Any], count: int, weights: NDArray[Any] | None = None) -> Floats:
    """A histogram that sums to 1, or to 0 if there is nothing to count."""
    counts = np.bincount(bins, weights, count)[:count]
    return counts / (counts.sum() or 1)


def share(flags: NDArray[np.bool_]) -> float:
    return int(np.count_nonzero(flags)) / (len(flags) or 1)


def squash(value: float, typical: float) -> float:
    """Maps any amount to 0..1, with a typical one at a half."""
    return value / (value + typical)


def spread(values: NDArray[Any]) -> float:
    """The standard deviation, without numpy's overhead."""
    deviations = values - values.sum() / len(values)
    return float(deviations @ deviations / len(values)) ** 0.5


def note_values(beats: Floats) -> Floats:
    return shares(NOTE_VALUE_EDGES.searchsorted(beats), len(NOTE_VALUES))


def sixteenths(places: Ints) -> Ints:
    """The nearest sixteenth of a bar of four beats; a swung eighth counts as the 'a'."""
    return (places + 1) // (TICKS // 4) % len(SIXTEENTHS)


def recurrence(items: Ints) -> float:
    """The share of items that repeat an earlier one."""
    ordered = np.sort(items)
    return share(ordered[1:] == ordered[:-1])


def per_bar(notes: Notes) -> float:
    """Notes in each bar that has any."""
    return len(notes) / (int(np.count_nonzero(np.bincount(notes.bars))) or 1)
