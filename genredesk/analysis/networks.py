"""The small neural networks of the analysis. `tools.train_analysis` fits their weights."""

from functools import cache
from typing import NamedTuple

import numpy as np

from genredesk.array_types import Floats, Integers
from genredesk.paths import RESOURCES

WEIGHTS = RESOURCES / "analysis" / "networks.npz"


# An orthonormal basis for pitch classes, in pairs: the constant and the alternating wave, then the
# cosine and sine of each frequency between.
_ANGLES = np.outer([0, 6, *np.repeat(range(1, 6), 2)], range(12)) * np.pi / 6
_ANGLES[3::2] -= np.pi / 2
_FOURIER_BASIS = (np.cos(_ANGLES) / np.linalg.norm(np.cos(_ANGLES), axis=1)[:, None]).astype(
    np.float32
)


class Network(NamedTuple):
    """One hidden layer of rectified units."""

    hidden: Floats  # inputs by units
    bias: Floats
    output: Floats  # units by scores
    output_bias: Floats

    def __call__(self, inputs: Floats) -> Floats:
        """Scores of shape (rows, outputs) for inputs of shape (rows, inputs)."""
        units = inputs.astype(np.float32, copy=False) @ self.hidden
        units += self.bias
        return _rectified(units) @ self.output + self.output_bias


def _rectified(units: Floats) -> Floats:
    """In place. Against an array of zeros, np.maximum is three times as quick as against 0."""
    return np.maximum(units, np.zeros(units.shape[-2:], np.float32), out=units)


@cache
def network(name: str) -> Network:
    """The bundled network of this name."""
    with np.load(WEIGHTS) as arrays:
        return Network(*(arrays[f"{name}.{field}"] for field in Network._fields))


class RotatingNetwork:
    """Scores all twelve roots with the same weights, so transposing changes nothing but the root.

    Its inputs are `profiles` pitch-class profiles and then plain numbers. Scores are root by root.
    """

    def __init__(self, plain: Network, profiles: int) -> None:
        # Among the waves of a Fourier basis a rotation mixes only those of one frequency, which
        # leaves six small products in place of one large one.
        self._plain = plain
        self._split = 12 * profiles
        weights = plain.hidden[: self._split][rotations(profiles, self._split).argsort(axis=1)]
        weights = weights.reshape(12, profiles, 12, -1)
        pairs = _FOURIER_BASIS.reshape(6, 2, 12)
        blocks = np.einsum("far,rpcu,fbc->faubp", pairs, weights, pairs, optimize=True)
        self._blocks = np.ascontiguousarray(blocks.reshape(6, -1, 2 * profiles))

    def __call__(self, inputs: Floats) -> Floats:
        hidden, bias, output, output_bias = self._plain
        count = len(inputs)
        columns = inputs.T.astype(np.float32, copy=False)
        by_class = columns[: self._split].reshape(-1, 12, count).transpose(1, 0, 2).reshape(12, -1)
        waves = (self._blocks @ (_FOURIER_BASIS @ by_class).reshape(6, -1, count)).reshape(12, -1)
        shared = hidden[self._split :].T @ columns[self._split :] + bias[:, None]
        waves[0] += shared.ravel() / _FOURIER_BASIS[0, 0]
        units = (_FOURIER_BASIS.T @ waves).reshape(12, -1, count)
        scores = output.T @ _rectified(units) + output_bias[:, None]
        by_root: Floats = scores.reshape(-1, count).T
        return by_root


@cache
def rotating_network(name: str, profiles: int) -> RotatingNetwork:
    """The bundled network of this name, whose inputs begin with so many pitch-class profiles."""
    return RotatingNetwork(network(name), profiles)


def rotations(profiles: int, inputs: int) -> Integers:
    """For each root, the order of the inputs in which every profile begins on that root.

    Of shape (12, inputs).
    """
    columns = np.arange(inputs)
    rotated = columns // 12 * 12 + (columns + np.arange(12)[:, None]) % 12
    return np.where(columns < 12 * profiles, rotated, columns)
