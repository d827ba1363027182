"""Small array tools that the features share."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating]
Integers = NDArray[np.integer]


def best_path(scores: Floats, moves: Floats) -> Integers:
    """Viterbi's path through scores[step, state], where moves[to, from] scores each move."""
    totals = np.empty_like(scores)
    total = totals[0] = scores[0]
    for step in range(1, len(scores)):
        total = totals[step] = np.maximum.reduce(moves + total, axis=1) + scores[step]
    path = [total.argmax()]
    for total in totals[-2::-1]:
        path.append((moves[path[-1]] + total).argmax())
    return np.array(path[::-1])


def run_starts(values: Integers) -> NDArray[np.intp]:
    """Where each run of equal values begins."""
    changed = np.ones(len(values), dtype=bool)
    np.not_equal(values[1:], values[:-1], out=changed[1:])
    return changed.nonzero()[0]


def spans(starts: NDArray[Any], end: float) -> NDArray[Any]:
    """From each start to the next, and from the last to the end."""
    lengths = np.empty_like(starts)
    lengths[:-1], lengths[-1:] = starts[1:], end
    lengths -= starts
    return lengths


def steps(values: NDArray[Any]) -> NDArray[Any]:
    """As np.diff, whose overhead shows on small arrays."""
    return values[1:] - values[:-1]


def tally(bins: Integers, weights: Floats, count: int) -> NDArray[np.float64]:
    """The sum of the weights in each bin."""
    return np.bincount(bins, weights, count).astype(np.float64, copy=False)
