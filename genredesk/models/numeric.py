"""Array functions that several models share."""

import numpy as np

from genredesk.array_types import Floats

_LIMIT = 3.0  # standard deviations


def softmax(logits: Floats) -> Floats:
    """Probabilities along the last axis."""
    raised = np.exp(logits - logits.max(axis=-1, keepdims=True))
    return raised / raised.sum(axis=-1, keepdims=True)


def standardised(raw: Floats, centre: Floats, spread: Floats) -> Floats:
    """Z-scores, squashed by tanh to within 3 so that no single odd measurement decides."""
    return _LIMIT * np.tanh((raw - centre) / (_LIMIT * spread))


def squared_distances(points: Floats, others: Floats, other_norms: Floats | None = None) -> Floats:
    """Squared Euclidean distances (n, m) between `points` (n, d) and `others` (m, d).

    `other_norms` (m,) are the squared lengths of `others`, for callers that keep them.
    """
    matrix: Floats = (-2 * points) @ others.T
    matrix += np.vecdot(others, others) if other_norms is None else other_norms
    matrix += np.vecdot(points, points)[:, None]
    return matrix


def exponential_kernel(squared: Floats) -> Floats:
    """exp(-distance), the Matérn 1/2 kernel, from squared distances, which it overwrites."""
    np.sqrt(np.abs(squared, out=squared), out=squared)  # rounding can fall below zero
    return np.exp(np.negative(squared, out=squared), out=squared)
