"""Bottom-k MinHash sketches of sets of n-grams (Broder, 1997), and how far two sets overlap."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Sketch = NDArray[np.uint32]  # the smallest hashes of a set, in rising order

_MIXER = np.uint64(0x9E3779B97F4A7C15)


class Overlap(NamedTuple):
    """Estimates, each from 0 to 1."""

    jaccard: float  # shared n-grams over all of them
    containment: float  # shared n-grams over those of the smaller set
    shared: int  # the sampled hashes behind both


def ngram_hashes(tokens: NDArray[np.integer], n: int, step: int = 1) -> NDArray[np.uint32]:
    """A hash of every run of `n` tokens that lie `step` apart."""
    count = max(len(tokens) - (n - 1) * step, 0)
    wide, hashes = tokens.astype(np.uint64), np.full(count, _MIXER)
    for start in range(0, n * step, step):
        hashes += wide[start : start + count]
        hashes *= _MIXER
    hashes ^= hashes >> np.uint64(29)
    hashes *= _MIXER
    return (hashes >> np.uint64(32)).astype(np.uint32)


def sketch(hashes: NDArray[np.uint32], size: int) -> Sketch:
    ordered = np.sort(hashes)
    return ordered[starts_of_runs(ordered)][:size]


def starts_of_runs(values: NDArray[np.integer]) -> NDArray[np.bool_]:
    """True for each value that differs from the one before it."""
    starts = np.ones(len(values), bool)
    starts[1:] = values[1:] != values[:-1]
    return starts


def overlap(one: Sketch, other: Sketch, size: int) -> Overlap:
    """Of two sketches that were cut to `size`. Below the first cut, both sets are known whole."""
    cut = min((int(full[-1]) for full in (one, other) if len(full) >= size), default=1 << 32)
    first, second = ({value for value in side.tolist() if value <= cut} for side in (one, other))
    shared = len(first & second)
    if not shared:
        return Overlap(0, 0, 0)
    return Overlap(shared / len(first | second), shared / min(len(first), len(second)), shared)
