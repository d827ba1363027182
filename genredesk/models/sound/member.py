"""A kernel machine over recordings: those that sound alike vote alike."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from genredesk.array_types import Floats
from genredesk.features.sound.extract import ENCODER_SIZES, TRAIT_SIZES
from genredesk.features.storage import Features
from genredesk.models.members import Contributions, TrainingSet, without_familiarity
from genredesk.models.members.exact_ridge import fit_exact_ridge
from genredesk.models.numeric import squared_distances
from genredesk.models.sound.projection import principal_axes, steady_axes, taught_axes
from genredesk.models.storage import State

_LAYOUTS = {"sound": TRAIT_SIZES, "encoder": ENCODER_SIZES}
_LIMIT = 4  # standard deviations
_FULL_TRAIT = 40  # a trait with fewer measurements than this counts for less


class _Scaling:
    """Standardises one feature so that each of its traits counts about equally."""

    def __init__(self, name: str, pieces: Sequence[Features]) -> None:
        raw = _stack(name, pieces)
        self.centre, self.spread = raw.mean(axis=0), raw.std(axis=0) + np.float32(1e-3)
        sizes = np.array(list(_LAYOUTS[name].values()))
        shares = np.repeat(1 / np.maximum(sizes, _FULL_TRAIT), sizes)
        self.weights = np.sqrt(shares / shares.sum(), dtype=np.float32)
        self._name = name

    def __call__(self, pieces: Sequence[Features]) -> Floats:
        points: Floats = (
            _standardised(_stack(self._name, pieces), self.centre, self.spread) * self.weights
        )
        return points


@dataclass
class SoundMember:
    """Derived examples, which follow their original, teach it only what to ignore.

    Where it does not hear the encoder but the examples carry the encoder's output, it learns
    to imitate that from the plain measurements, and so needs no encoder afterwards.
    """

    hears: tuple[str, ...]
    view: str = "sound"
    axes: int = 128  # kept of each feature
    sharpness: float = 1.0
    noise: float = 0.3

    def accepts(self, piece: Features) -> bool:
        return all(name in piece for name in self.hears)

    def fit(self, lesson: TrainingSet) -> list[Floats]:
        real = np.array([not example.derived for example in lesson.examples])
        examples = [example for example in lesson.examples if not example.derived]
        pieces = [example.features for example in examples]
        copies = [example.features for example in lesson.examples if example.derived]
        originals = np.cumsum(real)[~real] - 1

        scalings = [_Scaling(name, pieces) for name in self.hears]
        maps = []
        support: list[Floats] = []
        for scaling in scalings:
            points = scaling(pieces)
            accidents = scaling(copies) - points[originals] if copies else points[:0]
            steady = steady_axes(points, accidents)
            points = points @ steady
            axes = principal_axes(points, self.axes)
            support.append(points @ axes)
            if "encoder" not in self.hears and all("encoder" in piece for piece in pieces):
                teacher = _Scaling("encoder", pieces)(pieces)
                imitation, held_out = taught_axes(points, teacher, examples)
                axes = np.hstack([axes, imitation])
                support.append(held_out)
            maps.append(scaling.weights[:, None] * steady @ axes)

        scale = np.sqrt(self.sharpness / (2 * len(support)))
        self._state = {
            "centre": np.concatenate([scaling.centre for scaling in scalings]),
            "spread": np.concatenate([scaling.spread for scaling in scalings]),
            "support": (np.hstack(support) * scale).astype(np.float16),
            "labels": lesson.targets[real].argmax(axis=1).astype(np.int16),
        } | {name: (m * scale).astype(np.float16) for name, m in zip(self.hears, maps, strict=True)}
        self._unpack()
        scores = np.zeros_like(lesson.targets)
        self._state["coefficients"], scores[real] = fit_exact_ridge(
            self._similarity(self._support),
            lesson.targets[real],
            lesson.weights[real],
            [example.group for example in examples],
            self.noise,
        )
        return [without_familiarity(scores[fold.test]) for fold in lesson.folds]

    def scores(self, pieces: Sequence[Features]) -> Floats:
        similarity = self._similarity(self._project(self._standard(pieces)))
        return without_familiarity(similarity @ self._state["coefficients"])

    def contributions(self, piece: Features, direction: Floats) -> Contributions:
        """For each trait: its level in standard deviations, and what it adds along `direction`.

        That is how much the scores fall when the trait is replaced by its average.
        """
        sizes = {trait: n for name in self.hears for trait, n in _LAYOUTS[name].items()}
        standard = np.repeat(self._standard([piece]), len(sizes) + 1, axis=0)
        ends = np.cumsum(list(sizes.values()))
        for row, end, size in zip(standard[1:], ends, sizes.values(), strict=True):
            row[end - size : end] = 0
        along = (
            self._similarity(self._project(standard))
            @ self._state["coefficients"][:, : len(direction)]
            @ direction
        )
        levels = standard[0, ends - [*sizes.values()]]
        return Contributions(np.array([*sizes]), levels, along[0] - along[1:])

    def neighbours(self, piece: Features, count: int) -> list[int]:
        """The answers' columns of the most similar recordings that it learned from."""
        similarity = self._similarity(self._project(self._standard([piece])))[0]
        columns: list[int] = self._state["labels"][np.argsort(-similarity)[:count]].tolist()
        return columns

    def state(self) -> State:
        return self._state

    def restore(self, state: State) -> None:
        self._state = state
        self._unpack()

    def _unpack(self) -> None:
        self._maps = [self._state[name].astype(np.float32) for name in self.hears]
        self._support = self._state["support"].astype(np.float32)
        self._norms = np.vecdot(self._support, self._support)

    def _standard(self, pieces: Sequence[Features]) -> Floats:
        raw = np.hstack([_stack(name, pieces) for name in self.hears])
        return _standardised(raw, self._state["centre"], self._state["spread"])

    def _project(self, standard: Floats) -> Floats:
        parts = np.split(standard, np.cumsum([len(m) for m in self._maps])[:-1], axis=1)
        return np.hstack([part @ m for part, m in zip(parts, self._maps, strict=True)])

    def _similarity(self, points: Floats) -> Floats:
        return np.exp(-squared_distances(points, self._support, self._norms))


def _stack(name: str, pieces: Sequence[Features]) -> Floats:
    return np.array([piece[name] for piece in pieces], dtype=np.float32)


def _standardised(raw: Floats, centre: Floats, spread: Floats) -> Floats:
    standard: Floats = np.clip((raw - centre) / spread, -_LIMIT, _LIMIT)
    return standard
