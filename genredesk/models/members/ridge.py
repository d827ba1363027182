"""Kernel ridge regression, whose predictions for unseen groups come in closed form.

One matrix inverse gives the model and, for every group, what a model trained without that group
would say. That makes honest stacking and calibration as cheap as training.
"""

import numpy as np

from genredesk.array_types import Floats
from genredesk.models.examples import groups_with_kin
from genredesk.models.members import Lesson


def fit_ridge(
    similarity: Floats, lesson: Lesson, noise: float, group_noise: float
) -> tuple[Floats, Floats]:
    """Each example's coefficients and held-out scores. Overwrites `similarity`.

    `group_noise` is what the pieces of one group share without it being their genre's: it keeps
    an artist with forty songs from counting as forty opinions.
    """
    from scipy.linalg import blas, lapack

    groups = list(groups_with_kin(lesson.examples))
    for group, _ in groups:
        similarity[np.ix_(group, group)] += group_noise
    similarity[np.diag_indices_from(similarity)] += noise / lesson.weights
    centred = lesson.targets - np.average(lesson.targets, axis=0, weights=lesson.weights)

    # The transpose of a symmetric matrix is the same one in LAPACK's order, so nothing is copied.
    factor, _ = lapack.spotrf(similarity.T, lower=True, overwrite_a=True)
    lower_inverse, _ = lapack.spotri(factor, lower=True, overwrite_c=True)
    coefficients = blas.ssymm(1.0, lower_inverse, centred, lower=True)

    held_out = np.empty_like(coefficients)
    for group, kin in groups:
        left_out = group + kin
        block = lower_inverse[np.ix_(left_out, left_out)]
        block = block + block.T - np.diag(block.diagonal())
        residuals = np.linalg.solve(block, coefficients[left_out])
        held_out[group] = centred[group] - residuals[: len(group)]
    return coefficients, held_out
