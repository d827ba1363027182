"""A kernel machine over a piece's measurements: pieces that measure alike vote alike."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from genredesk.array_types import Floats
from genredesk.features.storage import Features
from genredesk.models.members import Contributions, Lesson
from genredesk.models.members.ridge import fit_ridge
from genredesk.models.numeric import exponential_kernel, squared_distances, standardised
from genredesk.models.storage import State

_CACHED_ROWS = 128  # of the support, worked on together
_STEPS = 6  # to a standard deviation in the stored support, which keeps the model file small


@dataclass
class KernelMember:
    view: str
    needs: str  # the feature without which it casts no vote
    measure: Callable[[Features], Floats]
    noise: float = 0.3
    group_noise: float = 0.0
    sharpness: float = 1.0  # how fast similarity falls over the typical distance
    focus: float = 0.0  # how much more the measurements that tell labels apart count

    def accepts(self, piece: Features) -> bool:
        return self.needs in piece

    def fit(self, lesson: Lesson) -> Floats:
        raw = self._measurements([example.features for example in lesson.examples])
        self._centre, self._spread = raw.mean(axis=0), raw.std(axis=0) + np.float32(1e-3)
        self._stored = np.rint(self._standardised(raw) * _STEPS).astype(np.int8)
        standard = self._stored / np.float32(_STEPS)
        scale = _separation(standard, lesson) ** self.focus
        typical = np.sqrt(2 * (standard.var(axis=0) * scale**2).sum())
        self._scale = (scale * self.sharpness / (typical or 1)).astype(np.float32)
        self._unpack_support()
        self._coefficients, held_out = fit_ridge(
            self._similarity(self._support), lesson, self.noise, self.group_noise
        )
        return held_out

    def scores(self, pieces: Sequence[Features]) -> Floats:
        points = self._standardised(self._measurements(pieces)) * self._scale
        return self._similarity(points) @ self._coefficients

    def contributions(self, piece: Features, direction: Floats) -> Contributions:
        """The standardised measurements, and what each adds to the scores along `direction`.

        That is how much the scores fall when the measurement is replaced by its average.
        """
        standard = self._standardised(self._measurements([piece]))[0]
        point, weights = standard * self._scale, self._coefficients @ direction.astype(np.float32)
        squared = self._squared_distances(point[None])[0]
        fall = np.zeros(len(point))
        for start in range(0, len(squared), _CACHED_ROWS):
            rows = slice(start, start + _CACHED_ROWS)
            # Each measurement is one term of a squared distance, and only that term changes.
            without = self._support[rows] * (2 * point) - point * point + squared[rows, None]
            fall += weights[rows] @ (
                exponential_kernel(squared[rows, None].copy()) - exponential_kernel(without)
            )
        return Contributions(np.arange(len(fall)), standard, fall)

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
        self._norms = np.einsum("ij,ij->i", self._support, self._support)

    def _measurements(self, pieces: Sequence[Features]) -> Floats:
        return np.array([self.measure(piece) for piece in pieces], dtype=np.float32)

    def _standardised(self, raw: Floats) -> Floats:
        return standardised(raw, self._centre, self._spread)

    def _similarity(self, points: Floats) -> Floats:
        return exponential_kernel(self._squared_distances(points))

    def _squared_distances(self, points: Floats) -> Floats:
        return squared_distances(points, self._support, self._norms)


def _separation(standard: Floats, lesson: Lesson) -> Floats:
    """The share of each measurement's variance that lies between the labels."""
    shares = lesson.targets * lesson.weights[:, None]
    means = (shares / (shares.sum(axis=0) + 1e-9)).T @ standard
    separation: Floats = means.var(axis=0) / (standard.var(axis=0) + 1e-3)
    return separation
