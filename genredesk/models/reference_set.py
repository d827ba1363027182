"""What a medium's model keeps of its corpus, so that a personal model can be learned without it.

A piece's *embedding* is the model's probabilities for it, and a short point (principal components
of its measurements) at which pieces that measure alike lie close. The *reference set* holds the
embeddings of a sample of the corpus, each predicted by a model that never saw its group.
"""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from genredesk.array_types import Floats, Indices
from genredesk.features.storage import Features
from genredesk.models.examples import Example
from genredesk.models.media import MEDIA
from genredesk.models.members.exact_ridge import fit_exact_ridge
from genredesk.models.numeric import exponential_kernel, squared_distances, standardised
from genredesk.models.sampling import round_robin
from genredesk.models.storage import State

AXES = 160
STEP = 0.01  # of a point's bytes; two pieces are typically 1 apart
MOST_REFERENCES = 1400

_FITTED_PIECES = 5000
_FOCUS = 0.15  # how much more the measurements that tell labels apart count
NEGLIGIBLE = 0.003  # probabilities under this are all alike
_PROBABILITY_SHARE = 0.3  # of the squared distance; the rest is the points'
_ALPHA = 0.1  # the ridge penalty, where probabilities are inferred from points
_INFERRED_SCALE = 1.3  # regression shrinks them


class Embeddings(NamedTuple):
    """A row a piece, all of one medium."""

    probabilities: Floats  # the bundled model's, in the order of its classes
    points: NDArray[np.int8]

    @classmethod
    def unpack(cls, packed: Sequence[bytes]) -> "Embeddings":
        rows = np.frombuffer(b"".join(packed), np.int8).reshape(len(packed), -1)
        return cls(rows[:, AXES:].copy().view("<f4"), rows[:, :AXES])

    def pack(self) -> list[bytes]:
        rows = np.hstack([self.points, self.probabilities.astype("<f4").view(np.int8)])
        return [row.tobytes() for row in rows]

    def take(self, rows: Indices | slice) -> "Embeddings":
        return Embeddings(self.probabilities[rows], self.points[rows])


@dataclass
class ReferenceSet:
    """Its fields are named as the arrays of a model file are."""

    answers: NDArray[np.str_]  # the classes
    centre: Floats
    spread: Floats
    axes: Floats
    shares: Floats  # held-out probabilities
    points: NDArray[np.int8]
    labels: NDArray[np.int16]  # each one's place among the answers
    groups: NDArray[np.int16]
    corpora: NDArray[np.int16]

    def __post_init__(self) -> None:
        self.axes = self.axes.astype(np.float32)
        logs = np.log(self.shares + NEGLIGIBLE)
        self._mean_log = logs.mean(axis=0)
        self._log_scale = np.sqrt(_PROBABILITY_SHARE / (2 * logs.var(axis=0).sum() + 1e-6))

    @classmethod
    def fit(
        cls, medium: str, answers: list[str], examples: Sequence[Example], held_out: Floats
    ) -> "ReferenceSet":
        rows = _evenly(examples, answers)[:_FITTED_PIECES]
        chosen = [examples[row] for row in rows]
        labels = np.array([answers.index(example.label) for example in chosen], np.int16)
        raw = measurements(medium, [example.features for example in chosen])
        centre, spread = raw.mean(axis=0), raw.std(axis=0) + np.float32(1e-3)
        standard = standardised(raw, centre, spread)
        axes = _axes(standard, labels).astype(np.float16).astype(np.float32)  # as it is saved
        kept = slice(MOST_REFERENCES)
        return cls(
            np.array(answers),
            centre,
            spread,
            axes,
            held_out[rows[kept]].astype(np.float32),
            _in_bytes(standard[kept] @ axes),
            labels[kept],
            _numbered([example.group for example in chosen[kept]]),
            _numbered([example.corpus for example in chosen[kept]]),
        )

    def state(self) -> State:
        arrays = {field.name: getattr(self, field.name) for field in fields(self)}
        return arrays | {"axes": self.axes.astype(np.float16)}

    @property
    def classes(self) -> list[str]:
        return self.answers.tolist()

    @property
    def embeddings(self) -> Embeddings:
        return Embeddings(self.shares, self.points)

    def embed(self, medium: str, pieces: Sequence[Features], probabilities: Floats) -> Embeddings:
        """`probabilities` (pieces, classes) are the bundled model's for these pieces."""
        return self.project(measurements(medium, pieces), probabilities)

    def project(self, measured: Floats, probabilities: Floats) -> Embeddings:
        points = standardised(measured, self.centre, self.spread) @ self.axes
        return Embeddings(probabilities.astype(np.float32), _in_bytes(points))

    def coordinates(self, embeddings: Embeddings, points_only: bool = False) -> Floats:
        """Coordinates in which distance says how differently two pieces measure and are classed.

        With `points_only`, the probabilities are inferred from the points. Pieces whose own are
        not known can then be compared with others on equal terms.
        """
        if not points_only:
            return _joined(embeddings.points, self._logs(embeddings.probabilities))
        return _joined(embeddings.points, self._similarity(embeddings.points) @ self._inferred[0])

    def own_coordinates(self, points_only: bool = False) -> Floats:
        """Those of the reference set, as they would be for pieces of a group that it lacks."""
        return _joined(self.points, self._inferred[1] if points_only else self._logs(self.shares))

    @cached_property
    def _inferred(self) -> tuple[Floats, Floats]:
        """Kernel ridge regression from points to log probabilities; see `fit_exact_ridge`."""
        similarity, weights = self._similarity(self.points), np.ones(len(self.points), np.float32)
        logs = self._logs(self.shares) * np.float32(_INFERRED_SCALE)
        return fit_exact_ridge(similarity, logs, weights, self.groups.tolist(), _ALPHA)

    def _similarity(self, points: NDArray[np.int8]) -> Floats:
        step = np.float32(STEP)
        return exponential_kernel(squared_distances(points * step, self.points * step))

    def _logs(self, probabilities: Floats) -> Floats:
        logs = np.log(probabilities + NEGLIGIBLE) - self._mean_log
        return np.multiply(logs, self._log_scale, dtype=np.float32)


def _joined(points: NDArray[np.int8], logs: Floats) -> Floats:
    scaled = points * np.float32(STEP * np.sqrt(1 - _PROBABILITY_SHARE))
    return np.hstack([scaled, logs], dtype=np.float32)


def _evenly(examples: Sequence[Example], answers: list[str]) -> Indices:
    """The real examples, in an order whose every start has each corpus's genres in equal parts."""
    shuffled = ((i, examples[i]) for i in np.random.default_rng(0).permutation(len(examples)))
    strata = {i: [(e.corpus, e.label)] for i, e in shuffled if not e.derived and e.label in answers}
    return np.array(round_robin(strata), np.intp)


def _axes(standard: Floats, labels: NDArray[np.int16]) -> Floats:
    means = np.array([standard[labels == label].mean(axis=0) for label in np.unique(labels)])
    weights = ((means.var(axis=0) + 1e-4) / (standard.var(axis=0) + 1e-3)) ** _FOCUS
    weighed = (standard - standard.mean(axis=0)) * weights
    variances, axes = np.linalg.eigh(weighed.T @ weighed / len(weighed))
    scale = STEP * np.sqrt(2 * variances[-AXES:].sum() + 1e-6)
    scaled: Floats = weights[:, None] * axes[:, -AXES:] / scale
    return scaled


def measurements(medium: str, pieces: Sequence[Features]) -> Floats:
    """(pieces, measurements): the vectors that points are projected from."""
    measure = MEDIA[medium].code().measure
    return np.array([measure(piece) for piece in pieces], np.float32)


def _in_bytes(points: Floats) -> NDArray[np.int8]:
    return np.rint(points).clip(-127, 127).astype(np.int8)


def _numbered(names: list[str]) -> NDArray[np.int16]:
    return np.unique(names, return_inverse=True)[1].astype(np.int16)
