"""Small array tools that the analysis and the features share.

A piece's arrays are short and meet some hundreds of operations, so several of these stand in for a
numpy function that is slow to call or slow for each element.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from genredesk.array_types import Floats, Integers

_PITCH_CLASSES = np.arange(22 * 12) % 12


def pitch_classes(pitches: Integers) -> NDArray[np.int64]:
    """As `% 12`, for pitches and for intervals up or down."""
    return _PITCH_CLASSES.take(pitches)


def viterbi(scores: Floats, moves: Floats) -> Integers:
    """The best sequence of states, of shape (steps,) (Viterbi, 1967).

    scores[step, state] and moves[to, from] are log scores, which add up along a path.
    """
    options = np.empty_like(moves)
    rows = np.arange(0, moves.size, len(moves))
    sources = np.zeros(scores.shape, dtype=np.intp)
    total = scores[0]
    for source, score in zip(sources[1:], scores[1:], strict=True):
        np.add(moves, total, options).argmax(1, source)
        total = options.take(rows + source) + score
    path = [int(total.argmax())]
    for step in range(len(scores) - 1, 0, -1):
        path.append(sources.item(step, path[-1]))
    return np.array(path[::-1])


def run_starts(values: NDArray[Any]) -> NDArray[np.intp]:
    """Where each run of equal values begins."""
    changed = np.empty(len(values), bool)
    changed[:1] = True
    np.not_equal(values[1:], values[:-1], changed[1:])
    return changed.nonzero()[0]


def spans(starts: NDArray[Any], end: float) -> NDArray[Any]:
    """From each start to the next, and from the last to the end."""
    lengths = np.empty(len(starts), starts.dtype)
    if len(starts):
        np.subtract(starts[1:], starts[:-1], lengths[:-1])
        lengths[-1] = end - starts[-1]
    return lengths


def diff(values: NDArray[Any]) -> NDArray[Any]:
    """As np.diff."""
    return values[1:] - values[:-1]


def mean(values: NDArray[Any]) -> Any:
    """As np.mean."""
    return np.add.reduce(values) / len(values)


def stable_argsort(keys: Integers) -> NDArray[np.int64]:
    """As a stable argsort, for keys that leave room in 63 bits for their own number."""
    bits = len(keys).bit_length()
    numbered = keys << bits | np.arange(len(keys))
    numbered.sort()
    return numbered & (1 << bits) - 1


def segment_indices(starts: Floats, beats: Floats) -> NDArray[np.int64]:
    """For each beat, the last start that is not after it, or else the first."""
    # Unlike searchsorted, interp looks first where it found the beat before.
    return np.interp(beats, starts, np.arange(float(len(starts)))).astype(np.int64)


def weighted_counts(bins: Integers, weights: Floats, count: int) -> NDArray[np.float64]:
    """The sum of the weights in each bin."""
    return np.bincount(bins, weights, count).astype(np.float64, copy=False)
