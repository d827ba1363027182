"""The statistics that traits are made of."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from genredesk.analysis.arrays import diff
from genredesk.analysis.music_names import NOTE_VALUE_EDGES
from genredesk.array_types import Floats, Integers

_VALUE_BOUNDS = np.array([-np.inf, *NOTE_VALUE_EDGES, np.inf])


def histogram(bins: NDArray[Any], count: int, weights: NDArray[Any] | None = None) -> Floats:
    """Of shape (count,). It sums to 1, or to 0 if there is nothing to count."""
    counts = np.bincount(bins, weights, count)
    return counts / ((len(bins) if weights is None else counts.sum()) or 1)


def fraction(flags: NDArray[np.bool_]) -> float:
    """The fraction that is true; 0 of none."""
    return int(np.count_nonzero(flags)) / (len(flags) or 1)


def saturate(value: float, typical: float) -> float:
    """Maps any amount to 0..1 by x / (x + typical), so that a typical one is a half."""
    return value / (value + typical)


def std(values: NDArray[Any]) -> float:
    """The standard deviation of integers."""
    total, count = int(np.add.reduce(values)), len(values)
    return (int(values.dot(values)) * count - total * total) ** 0.5 / count


def note_values(beats: Floats) -> Floats:
    """The histogram of lengths in beats over NOTE_VALUES, each counted as the nearest."""
    return diff(np.sort(beats).searchsorted(_VALUE_BOUNDS, "right")) / (len(beats) or 1)


def recurrence(items: Integers) -> float:
    """The fraction of items that repeat an earlier one."""
    ordered = np.sort(items)
    return fraction(ordered[1:] == ordered[:-1])


def self_similarity(items: NDArray[Any], lag: int) -> float:
    """The fraction of items that equal the one `lag` places before."""
    return fraction(items[lag:] == items[:-lag])


def ngrams(words: Integers, order: int, bits: int) -> Integers:
    """Each run of `order` words of `bits` bits, as one integer."""
    grams = words
    for skipped in range(1, order):
        grams = grams[:-1] << bits | words[skipped:]
    return grams
