"""What the decisions near a piece say of it, by kernel regression.

The landmarks take part and say nothing, so
a decision speaks loudly where the corpus had little like it, and softly where it had much.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from genredesk.array_types import Floats
from genredesk.models.members.exact_ridge import fit_exact_ridge
from genredesk.models.numeric import exponential_kernel, squared_distances
from genredesk.models.reference_set import Embeddings, ReferenceSet

_NOISE = 0.3
_GROUP_NOISE = 0.05


class Decided(NamedTuple):
    """Pieces of one medium, and what people said of them."""

    embeddings: Embeddings
    targets: Floats  # a column an answer; a row sums to 1
    groups: Sequence[str]
    weights: Floats


class Regression(NamedTuple):
    """Rows are the landmarks, then the decided pieces.

    Columns are what was decided, by answer, then what the bundled model said of the same pieces.
    """

    coefficients: Floats
    mean: Floats
    held_out: Floats  # for each row, had its group not been there


def similarity(places: Floats, others: Floats) -> Floats:
    return exponential_kernel(squared_distances(places, others))


def support(landmarks: ReferenceSet, embeddings: Embeddings) -> Floats:
    return np.vstack(
        [landmarks.coordinates(landmarks.embeddings), landmarks.coordinates(embeddings)]
    )


def regress(landmarks: ReferenceSet, decided: Decided) -> Regression:
    places, count = support(landmarks, decided.embeddings), len(landmarks.labels)
    said = np.hstack([decided.targets, decided.embeddings.shares], dtype=np.float32)
    said = np.pad(said, ((count, 0), (0, 0)))
    groups = [*map(str, landmarks.groups), *(f"/{group}" for group in decided.groups)]
    weights = np.concatenate([np.ones(count), decided.weights], dtype=np.float32)
    coefficients, held_out = fit_exact_ridge(
        similarity(places, places), said, weights, groups, _NOISE, _GROUP_NOISE
    )
    mean = np.average(said, axis=0, weights=weights)
    return Regression(coefficients, mean, held_out + mean)
