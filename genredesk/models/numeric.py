"""Array functions that several models share."""

import numpy as np

from genredesk.array_types import Floats
from genredesk.errors import GenreDeskError

TINY = 1e-12  # keeps a logarithm finite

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


def cholesky(matrix: Floats) -> Floats:
    """The lower factor of a symmetric matrix, whose upper triangle is read and overwritten."""
    from scipy import linalg

    try:
        # The transpose is in LAPACK's order, so nothing is copied.
        return linalg.cho_factor(matrix.T, lower=True, overwrite_a=True, check_finite=False)[0]
    except linalg.LinAlgError as error:
        raise GenreDeskError(f"These examples give no solvable model ({error})") from error
