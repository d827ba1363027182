"""Exact kernel ridge regression, for a few thousand rows: time is cubic in their number.

One inverse gives the model and, in closed form, what a model trained without each group would say
of that group (An, Liu and Venkatesh 2007, "Fast cross-validation algorithms for least squares
support vector machine and kernel ridge regression").
"""

from collections import defaultdict
from collections.abc import Hashable, Sequence

import numpy as np

from genredesk.array_types import Floats
from genredesk.models.numeric import cholesky


def fit_exact_ridge(
    similarity: Floats,
    targets: Floats,
    weights: Floats,
    groups: Sequence[Hashable],
    alpha: float,
    group_variance: float = 0.0,
) -> tuple[Floats, Floats]:
    """The dual coefficients and the leave-group-out predictions, both (n, columns).

    Both are for `targets` (n, columns) less their weighted mean. `similarity` (n, n) is float32,
    and is overwritten. `group_variance` is what the rows of one group share without it being
    their class's: it keeps an artist with forty songs from counting as forty opinions.
    """
    from scipy.linalg import blas, lapack

    members = defaultdict(list)
    for row, group in enumerate(groups):
        members[group].append(row)
    for rows in members.values():
        similarity[np.ix_(rows, rows)] += group_variance
    similarity[np.diag_indices_from(similarity)] += alpha / weights
    centred = targets - np.average(targets, axis=0, weights=weights)

    # It cannot fail on a factor whose diagonal is positive.
    lower_inverse, _ = lapack.spotri(cholesky(similarity), lower=True, overwrite_c=True)
    coefficients = blas.ssymm(1.0, lower_inverse, centred, lower=True)

    held_out = np.empty_like(coefficients)
    for rows in members.values():
        block = np.tril(lower_inverse[np.ix_(rows, rows)])
        block = block + block.T - np.diag(block.diagonal())
        held_out[rows] = centred[rows] - np.linalg.solve(block, coefficients[rows])
    return coefficients, held_out
