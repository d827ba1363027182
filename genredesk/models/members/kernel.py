"""A kernel machine over a piece's measurements: pieces that measure alike vote alike."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from genredesk.features.stored import Features
from genredesk.models.judge import Floats, State
from genredesk.models.members import Lesson
from genredesk.models.members.ridge import fit_ridge

_LIMIT = 3.0  # standard deviations; no single odd measurement may decide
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

    def sees(self, piece: Features) -> bool:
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

    def contributions(self, piece: Features, direction: Floats) -> tuple[Floats, Floats]:
        """The standardised measurements, and what each adds to the scores along `direction`.

        That is how much the scores fall when the measurement is replaced by its average.
        """
        standard = self._standardised(self._measurements([piece]))[0]
        points = np.tile(standard * self._scale, (len(standard) + 1, 1))
        np.fill_diagonal(points[1:], 0)
        along = self._similarity(points) @ (self._coefficients @ direction)
        return standard, along[0] - along[1:]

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
        """The exponential kernel, computed in place since the matrix can be large."""
        matrix: Floats = (-2 * points) @ self._support.T
        matrix += self._norms
        matrix += np.einsum("ij,ij->i", points, points)[:, None]
        np.sqrt(np.abs(matrix, out=matrix), out=matrix)  # rounding can fall below zero
        np.exp(np.negative(matrix, out=matrix), out=matrix)
        return matrix


def standardised(raw: Floats, centre: Floats, spread: Floats) -> Floats:
    return _LIMIT * np.tanh((raw - centre) / (_LIMIT * spread))


def _separation(standard: Floats, lesson: Lesson) -> Floats:
    """The share of each measurement's variance that lies between the labels."""
    shares = lesson.targets * lesson.weights[:, None]
    means = (shares / (shares.sum(axis=0) + 1e-9)).T @ standard
    separation: Floats = means.var(axis=0) / (standard.var(axis=0) + 1e-3)
    return separation
