"""Tells a melody unlike any in the training set, such as random notes or a misread file.

The members cannot: to them it is an extreme case of the most chromatic genre that they know.
"""

from collections.abc import Sequence

import numpy as np

from genredesk.array_types import Floats, Integers, Mask
from genredesk.features.score.words import RATIOS, WIDEST_INTERVAL
from genredesk.features.storage import Features

_INTERVALS = 2 * WIDEST_INTERVAL + 1
_COMMON = 0.015  # of the melodies have a pair of intervals that counts as known
# Shares of a melody's pairs that are known, and the trust at each. Hardly any music is under the
# second, and random notes are near the first.
_KNOWN_SHARES, _TRUST = (0.55, 0.8), (0.2, 1.0)


def known_interval_pairs(pieces: Sequence[Features]) -> Mask:
    """Whether each pair of successive intervals is common in these melodies."""
    counts, melodies = np.zeros(_INTERVALS**2), [piece for piece in pieces if "melody" in piece]
    for piece in melodies:
        counts[_pairs(piece)] += 1  # once for a piece, however often it has the pair
    return counts >= _COMMON * len(melodies)


def trust_in(pieces: Sequence[Features], known: Mask) -> Floats:
    """(pieces,): the share of its probabilities that each keeps; the rest goes to the prior."""
    shares = [known.take(_pairs(piece)).mean() if "melody" in piece else 1 for piece in pieces]
    return np.interp(shares, _KNOWN_SHARES, _TRUST)


def _pairs(piece: Features) -> Integers:
    intervals = piece["melody"] // len(RATIOS)
    return intervals[:-1] * _INTERVALS + intervals[1:]
