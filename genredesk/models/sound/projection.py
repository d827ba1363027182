"""A linear map from a recording's many measurements to a few in which distance means genre."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from genredesk.array_types import Floats
from genredesk.features.sound.extract import LAYOUTS
from genredesk.features.sound.spectra import cosines
from genredesk.features.storage import Features
from genredesk.models.examples import Example
from genredesk.models.storage import State

POINT = "point"

_AXES = 192  # kept of each feature
_LIMIT = 4  # standard deviations
_FULL_PART = 40  # a part of a feature with fewer measurements than this counts for less


@dataclass
class Projection:
    """Adds POINT to a piece: the principal components of each feature, side by side.

    Derived examples, which follow their original, are damaged copies of it. The directions in
    which they differ from it are shrunk first, as in within-class covariance normalisation.
    """

    weights: Mapping[str, float]  # by feature: the standard deviation of its components together

    def fit(self, examples: Sequence[Example]) -> None:
        real = np.array([not example.derived for example in examples])
        originals = np.cumsum(real)[~real] - 1
        size = sum(min(_AXES, sum(LAYOUTS[name].values())) for name in self.weights)
        # A rotation keeps distances and evens out the variances, so standardising does no harm.
        rotation = cosines(size, size) * np.sqrt(size) / np.linalg.norm([*self.weights.values()])
        start = 0
        state: State = {}
        for name, weight in self.weights.items():
            raw = np.array([example.features[name] for example in examples], np.float32)
            centre, spread = raw[real].mean(axis=0), raw[real].std(axis=0) + np.float32(1e-3)
            scales = _part_scales(name)
            points = _standardised(raw, centre, spread) * scales
            axes = _axes(points[real], points[~real] - points[real][originals]) * weight
            matrix = scales[:, None] * axes @ rotation[start : start + axes.shape[1]]
            start += axes.shape[1]
            state |= {f"{name}/centre": centre, f"{name}/spread": spread}
            state[f"{name}/matrix"] = matrix.astype(np.float16)
        self.restore(state)

    def __call__(self, piece: Features) -> Features:
        parts = [
            _standardised(piece[name], centre, spread) @ matrix
            for name, (centre, spread, matrix) in self._maps.items()
        ]
        return piece | {POINT: np.sum(parts, axis=0)}

    def state(self) -> State:
        return self._state

    def restore(self, state: State) -> None:
        self._state = state
        self._maps = {
            name: [state[f"{name}/{a}"].astype(np.float32) for a in ("centre", "spread", "matrix")]
            for name in self.weights
        }


def _standardised(raw: Floats, centre: Floats, spread: Floats) -> Floats:
    return np.clip((raw - centre) / spread, -_LIMIT, _LIMIT)


def _part_scales(name: str) -> Floats:
    """Makes each part of the feature count about equally."""
    sizes = np.array(list(LAYOUTS[name].values()))
    return np.repeat(np.maximum(sizes, _FULL_PART) ** -0.5, sizes).astype(np.float32)


def _axes(points: Floats, nuisances: Floats) -> Floats:
    """(measurements, at most _AXES), along which `points` have a total variance of one."""
    variances, directions = np.linalg.eigh(nuisances.T @ nuisances)
    shrinking = directions / np.sqrt(variances / (variances.mean() + 1e-9) + 1)
    shrunk = points @ shrinking
    variances, axes = np.linalg.eigh(shrunk.T @ shrunk / len(points))
    return shrinking @ axes[:, -_AXES:] / np.sqrt(variances[-_AXES:].sum() + 1e-9)
