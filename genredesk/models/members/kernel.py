"""Kernel ridge regression over a piece's measurements: pieces that measure alike vote alike.

It uses the Nyström approximation (Williams and Seeger, 2001): the solution is sought among the
similarities to a sample of the examples, the *centres*.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from genredesk.array_types import Floats, Indices
from genredesk.features.storage import Features
from genredesk.models.members import TrainingSet
from genredesk.models.members.ridge import BATCH, fit_ridge
from genredesk.models.numeric import cholesky, exponential_kernel, squared_distances, standardised
from genredesk.models.storage import State

_STEPS = 6  # to a standard deviation in the stored centres, which keeps the model file small
_JITTER = 0.01  # makes the centres' kernel matrix invertible though some are the same
_NEIGHBOURS = 3  # whose mean similarity is the familiarity


@dataclass
class KernelMember:
    view: str
    needs: str  # the feature without which it casts no vote
    measure: Callable[[Features], Floats]
    alpha: float = 0.3  # the ridge penalty
    gamma: float = 1.0  # how fast similarity falls over the typical distance
    focus: float = 0.0  # how much more the measurements that tell labels apart count
    centres: int = 3000

    def accepts(self, piece: Features) -> bool:
        return self.needs in piece

    def fit(self, training: TrainingSet) -> list[Floats]:
        from scipy.linalg import solve_triangular

        points = self._measurements([example.features for example in training.examples])
        self._centre, self._spread = points.mean(axis=0), points.std(axis=0) + np.float32(1e-3)
        points = self._standardised(points)
        scale = _separation(points, training) ** self.focus
        typical = np.sqrt(2 * (points.var(axis=0) * scale**2).sum())
        self._scale = (scale * self.gamma / (typical or 1)).astype(np.float32)
        chosen = sampled_centres(training, self.centres)
        self._stored = np.rint(points[chosen] * _STEPS).astype(np.int8)
        self._unpack_support()
        points *= self._scale

        jitter = _JITTER * np.eye(len(chosen), dtype=np.float32)
        factor = cholesky(self._similarity(self._support) + jitter)
        whitened = np.empty((len(points), len(chosen)), np.float32)
        familiarities = [np.zeros(len(fold.test), np.float32) for fold in training.folds]
        for start in range(0, len(points), BATCH):
            similarity = self._similarity(points[start : start + BATCH])
            for (train, test), familiarity in zip(training.folds, familiarities, strict=True):
                here = (test >= start) & (test < start + BATCH)
                known = similarity[test[here] - start] * np.isin(chosen, train)
                familiarity[here] = _familiarity(known)
            whitened[start : start + BATCH] = solve_triangular(
                factor, similarity.T, lower=True, overwrite_b=True, check_finite=False
            ).T
        coefficients, held_out = fit_ridge(whitened, training, self.alpha)
        self._coefficients = solve_triangular(factor, coefficients, lower=True, trans="T").copy()
        return [np.column_stack(pair) for pair in zip(held_out, familiarities, strict=True)]

    def scores(self, pieces: Sequence[Features]) -> Floats:
        similarity = self._similarity(self._standardised(self._measurements(pieces)) * self._scale)
        return np.column_stack([similarity @ self._coefficients, _familiarity(similarity)])

    def state(self) -> State:
        return {
            "centre": self._centre,
            "spread": self._spread,
            "scale": self._scale,
            "support": self._stored,
            "coefficients": self._coefficients,
        }

    def restore(self, state: State) -> None:
        self._centre, self._spread, self._scale = state["centre"], state["spread"], state["scale"]
        self._stored, self._coefficients = state["support"], state["coefficients"]
        self._unpack_support()

    def _unpack_support(self) -> None:
        self._support = self._stored * (self._scale / np.float32(_STEPS))
        self._norms = np.vecdot(self._support, self._support)

    def _measurements(self, pieces: Sequence[Features]) -> Floats:
        return np.array([self.measure(piece) for piece in pieces], dtype=np.float32)

    def _standardised(self, raw: Floats) -> Floats:
        return standardised(raw, self._centre, self._spread)

    def _similarity(self, points: Floats) -> Floats:
        return exponential_kernel(squared_distances(points, self._support, self._norms))


def sampled_centres(training: TrainingSet, count: int) -> Indices:
    """Examples drawn by weight and without replacement; derived ones only if the rest run out."""
    keys = np.random.default_rng(0).exponential(size=len(training.weights))
    derived = np.array([example.derived for example in training.examples])
    return np.sort(np.lexsort((keys / (training.weights + 1e-9), derived))[:count])


def _familiarity(similarity: Floats) -> Floats:
    nearest = min(_NEIGHBOURS, similarity.shape[1])
    familiarity: Floats = np.partition(similarity, -nearest, axis=1)[:, -nearest:].mean(axis=1)
    return familiarity


def _separation(standard: Floats, training: TrainingSet) -> Floats:
    """The share of each measurement's variance that lies between the labels."""
    shares = training.targets * training.weights[:, None]
    means = (shares / (shares.sum(axis=0) + 1e-9)).T @ standard
    separation: Floats = means.var(axis=0) / (standard.var(axis=0) + 1e-3)
    return separation
