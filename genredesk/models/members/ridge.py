"""Primal ridge regression: time and memory are linear in the number of examples.

The Gram matrix is summed once. A fold's is that less the share of the rows it leaves out, so
cross-validation costs little more than training.
"""

from typing import TYPE_CHECKING

import numpy as np

from genredesk.array_types import Floats, Indices
from genredesk.models.members import TrainingSet
from genredesk.models.numeric import cholesky

if TYPE_CHECKING:
    from scipy.sparse import csr_array

BATCH = 4096  # rows that are dense at one time


def fit_ridge(
    inputs: "Floats | csr_array", training: TrainingSet, alpha: float
) -> tuple[Floats, list[Floats]]:
    """The coefficients (d, classes) for `inputs` (n, d), and each fold's test scores.

    Both are for the targets less their weighted mean. `alpha` is the penalty on squared length.
    """
    from scipy.linalg import blas, cho_solve

    targets, weights = training.targets, training.weights
    centred = targets - np.average(targets, axis=0, weights=weights)

    def accumulate(gram: Floats, moments: Floats, rows: Indices, sign: int) -> None:
        for start in range(0, len(rows), BATCH):
            batch = rows[start : start + BATCH]
            roots, block = np.sqrt(weights[batch, None]), inputs[batch]
            block = (block if isinstance(block, np.ndarray) else block.toarray()) * roots
            # The transposes are in LAPACK's order, so nothing is copied.
            blas.ssyrk(sign, block.T, beta=1, c=gram.T, lower=True, overwrite_c=True)
            moments += sign * block.T @ (centred[batch] * roots)

    def solved(gram: Floats, moments: Floats) -> Floats:
        coefficients: Floats = cho_solve((cholesky(gram), True), moments, check_finite=False)
        return coefficients

    every = np.arange(inputs.shape[0])
    gram = np.eye(inputs.shape[1], dtype=np.float32) * np.float32(alpha)
    moments = np.zeros((inputs.shape[1], targets.shape[1]), np.float32)
    accumulate(gram, moments, every, 1)
    held_out = []
    for train, test in training.folds:
        system = gram.copy(), moments.copy()
        accumulate(*system, np.setdiff1d(every, train), -1)
        held_out.append(inputs[test] @ solved(*system))
    return solved(gram, moments), held_out
