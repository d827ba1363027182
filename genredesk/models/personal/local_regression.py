"""What the decisions near a piece say of it: kernel ridge regression on embeddings.

The reference set takes part with targets of zero, so a decision counts for much where the training
set had little like it, and for little where it had much.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from genredesk.array_types import Floats
from genredesk.models.members.exact_ridge import fit_exact_ridge
from genredesk.models.numeric import exponential_kernel, squared_distances
from genredesk.models.reference_set import Embeddings, ReferenceSet

_ALPHA = 0.3  # the ridge penalty
_GROUP_VARIANCE = 0.05


class Decided(NamedTuple):
    """Pieces of one medium, and what people said of them."""

    embeddings: Embeddings
    targets: Floats  # (pieces, classes); a row sums to 1
    groups: Sequence[str]
    weights: Floats
    points_only: bool = False  # distances use probabilities inferred from the points


class Regression(NamedTuple):
    """Rows are the reference set, then the decided pieces.

    Columns are the targets, then the bundled model's probabilities for the same pieces.
    """

    coefficients: Floats
    mean: Floats
    held_out: Floats  # each row's leave-group-out prediction


def similarity(coordinates: Floats, others: Floats) -> Floats:
    """The kernel (n, m) between rows of `ReferenceSet.coordinates`: 1 for equals, towards 0."""
    return exponential_kernel(squared_distances(coordinates, others))


def support(reference: ReferenceSet, decided: Decided) -> Floats:
    """The coordinates of a regression's rows."""
    own = reference.own_coordinates(decided.points_only)
    return np.vstack([own, reference.coordinates(decided.embeddings, decided.points_only)])


def regress(reference: ReferenceSet, decided: Decided) -> Regression:
    rows, count = support(reference, decided), len(reference.labels)
    targets = np.hstack([decided.targets, decided.embeddings.probabilities], dtype=np.float32)
    targets = np.pad(targets, ((count, 0), (0, 0)))
    groups = [*map(str, reference.groups), *(f"/{group}" for group in decided.groups)]
    weights = np.concatenate([np.ones(count), decided.weights], dtype=np.float32)
    coefficients, held_out = fit_exact_ridge(
        similarity(rows, rows), targets, weights, groups, _ALPHA, _GROUP_VARIANCE
    )
    mean = np.average(targets, axis=0, weights=weights)
    return Regression(coefficients, mean, held_out + mean)
