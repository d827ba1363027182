"""The forward pass of MSD_musicnn (Pons and Serra, 2019), in numpy.

Training left nine in ten of its first filters with no weights at all. They are dropped, and
what they add is folded into constants, so the result is the makers' at a tenth of the work.
Arrays are channels by patches by frames, which makes each convolution one matrix product.
"""

import zipfile
from collections.abc import Mapping
from functools import lru_cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from genredesk.errors import GenreDeskError
from genredesk.features.sound.spectra import MEL_BANDS, USED_BANDS, Floats
from genredesk.paths import display_path

ENCODER_SIZES = {"pooled": 424, "hidden": 200}  # its pooled channels, and its last hidden layer
TAGS = 50  # the commonest of Last.fm's listeners: genres, decades, moods and instruments
PATCH_FRAMES = 187
_TAPS = 7  # frames that a timbral or mid-end filter spans
_POSITIONS = 6  # frequency positions of a timbral filter that share a matrix product
_DEAD = 1e-5

Weights = Mapping[str, Floats]


def _batch_norm(weights: Weights, number: int) -> tuple[Floats, Floats]:
    name = f"batch_normalization_{number}" if number else "batch_normalization"
    scale = weights[f"{name}/gamma"] / np.sqrt(weights[f"{name}/moving_variance"] + 1e-3)
    return scale, weights[f"{name}/beta"] - weights[f"{name}/moving_mean"] * scale


class _Layer:
    """A convolution, a rectifier and a batch norm, reduced to the filters that are alive."""

    def __init__(self, weights: Weights, number: int) -> None:
        name = f"conv2d_{number}" if number else "conv2d"
        kernel, bias = weights[f"{name}/kernel"][:, :, 0], weights[f"{name}/bias"]
        scale, shift = _batch_norm(weights, number + 1)
        self.alive = np.abs(kernel).max(axis=(0, 1)) > _DEAD
        self.constants = np.where(self.alive, 0, np.maximum(bias, 0) * scale + shift)
        self.kernel = kernel[:, :, self.alive].T  # filters, inputs, frames
        self.bias, self.scale, self.shift = (
            values[self.alive, None, None] for values in (bias, scale, shift)
        )

    def activate(self, sums: Floats) -> Floats:
        output: Floats = np.maximum(sums + self.bias, 0) * self.scale + self.shift
        return output


class _FrontLayer(_Layer):
    """Keeps the maximum over frequency. That is taken first, which leaves far less to activate.

    Where the batch norm is negative the smallest sum wins, so those filters are negated.
    """

    def __init__(self, weights: Weights, number: int) -> None:
        super().__init__(weights, number)
        self.sign = np.sign(self.scale)
        self.kernel = self.kernel * self.sign


class _Timbral(_FrontLayer):
    def __init__(self, weights: Weights, number: int) -> None:
        super().__init__(weights, number)
        filters, self.height, _ = self.kernel.shape
        self.block = np.zeros((_POSITIONS, filters, self.height + _POSITIONS - 1, _TAPS), "f4")
        for position in range(_POSITIONS):
            self.block[position, :, position : position + self.height] = self.kernel

    def __call__(self, delayed: Floats) -> Floats:
        positions, filters, height, _ = self.block.shape
        block = self.block.reshape(positions * filters, -1)
        last = MEL_BANDS - height
        best = np.full((filters, *delayed.shape[2:]), -np.inf, np.float32)
        for low in (*range(0, last, positions), last):
            sums = block @ delayed[low : low + height].reshape(height * _TAPS, -1)
            np.maximum(best, sums.reshape(positions, *best.shape).max(axis=0), out=best)
        return self.activate(best * self.sign)


class _Temporal(_FrontLayer):
    def __init__(self, weights: Weights, number: int) -> None:
        super().__init__(weights, number)
        width = self.kernel.shape[2]
        frames = np.arange(PATCH_FRAMES)
        tap = frames[:, None] - frames + (width - 1) // 2
        inside = (tap >= 0) & (tap < width)
        self.matrices = np.ascontiguousarray(self.kernel[:, 0][:, tap % width] * inside)

    def __call__(self, bands: Floats) -> Floats:
        rows = bands.reshape(-1, PATCH_FRAMES)
        best = [(rows @ matrix).reshape(bands.shape).max(axis=0) for matrix in self.matrices]
        return self.activate(np.stack(best) * self.sign)


class _Middle(_Layer):
    def __init__(
        self, weights: Weights, number: int, alive: NDArray[np.bool_], constants: Floats
    ) -> None:
        """The dead inputs become one input of ones, since padding makes even them vary."""
        super().__init__(weights, number)
        ones = np.einsum("fit,i->ft", self.kernel, constants)[:, None]
        self.matrix = np.concatenate([self.kernel[:, alive], ones], 1).reshape(len(ones), -1)

    def __call__(self, inputs: Floats) -> Floats:
        delayed = delays(np.concatenate([inputs, np.ones_like(inputs[:1])]), _TAPS)
        sums = self.matrix @ delayed.reshape(self.matrix.shape[1], -1)
        return self.activate(sums.reshape(-1, *inputs.shape[1:]))


def delays(inputs: Floats, taps: int) -> Floats:
    """Adds a second axis that holds each frame's neighbours, with zeros beyond the ends."""
    frames = inputs.shape[-1]
    delayed = np.zeros((len(inputs), taps, *inputs.shape[1:]), np.float32)
    for tap in range(taps):
        shift = tap - taps // 2
        low, high = max(shift, 0), min(frames + shift, frames)
        delayed[:, tap, ..., low - shift : high - shift] = inputs[..., low:high]
    return delayed


class Encoder:
    def __init__(self, weights: Weights) -> None:
        self._input_norm = _batch_norm(weights, 0)
        self._timbral = [_Timbral(weights, number) for number in (0, 1)]
        self._temporal = [_Temporal(weights, number) for number in (2, 3, 4)]
        front = [*self._timbral, *self._temporal]
        alive = [np.concatenate([layer.alive for layer in front])]
        constants = [np.concatenate([layer.constants for layer in front])]
        self._middle = []
        for number in (5, 6, 7):
            layer = _Middle(weights, number, alive[-1], constants[-1])
            self._middle.append(layer)
            alive.append(layer.alive)
            constants.append(layer.constants)
            if number > 5:  # a residual layer: its output is the sum with its input
                alive[-1] = np.ones_like(layer.alive)
                constants[-1] = np.zeros_like(layer.constants)
        self._alive = np.concatenate(alive)
        self._constants = np.concatenate(constants)
        self._pool_norm = _batch_norm(weights, 9)
        self._dense = weights["dense/kernel"], weights["dense/bias"]
        self._dense_norm = _batch_norm(weights, 10)
        self._output = weights["dense_1/kernel"], weights["dense_1/bias"]

    def __call__(self, patches: Floats) -> tuple[Floats, Floats]:
        """The pooled live channels (patches, 424) and the last hidden layer (patches, 200).

        `patches` is (patches, PATCH_FRAMES, MEL_BANDS), as `spectra.levels` scales mel power.
        """
        scale, shift = self._input_norm
        bands = np.ascontiguousarray(patches.transpose(2, 0, 1)) * scale + shift
        delayed = delays(bands, _TAPS)
        front = [layer(delayed) for layer in self._timbral]
        front += [layer(bands) for layer in self._temporal]
        maps = [np.concatenate(front)]
        maps.append(self._middle[0](maps[0]))
        residual = _with_dead(maps[1], self._middle[0].alive, self._middle[0].constants)
        for layer in self._middle[1:]:
            residual = residual + _with_dead(layer(maps[-1]), layer.alive, layer.constants)
            maps.append(residual)
        channels = np.concatenate(maps)
        pooled = np.stack([channels.max(axis=2), channels.mean(axis=2)], axis=1)
        flat = _with_dead(pooled, self._alive, self._constants).reshape(-1, len(patches)).T
        scale, shift = self._pool_norm
        hidden = np.maximum((flat * scale + shift) @ self._dense[0] + self._dense[1], 0)
        scale, shift = self._dense_norm
        return pooled.reshape(-1, len(patches)).T, hidden * scale + shift

    def tag_logits(self, encoded: Floats) -> Floats:
        """The network's own output, (..., TAGS), from what `encode` gives or a mean of that."""
        kernel, bias = self._output
        return encoded[..., -len(kernel) :] @ kernel + bias


def encode(bands: Floats, encoder: Encoder) -> Floats:
    """From levels (windows, frames, USED_BANDS) to a row a patch, as ENCODER_SIZES lays it out."""
    patches = bands.reshape(-1, PATCH_FRAMES, USED_BANDS)
    # The encoder expects bands up to 8 kHz; the last that is heard stands in for them.
    above = patches[..., -1:] * np.linspace(1, 0.85, MEL_BANDS - USED_BANDS, dtype=np.float32)
    return np.hstack(encoder(np.concatenate([patches, above], axis=2)))


def _with_dead(live: Floats, alive: NDArray[np.bool_], constants: Floats) -> Floats:
    full = np.empty((len(alive), *live.shape[1:]), np.float32)
    full[:] = constants[:, None, None]
    full[alive] = live
    return full


@lru_cache(maxsize=1)
def load_encoder(path: Path) -> Encoder:
    try:
        with path.open("rb") as file, np.load(file) as weights:
            return Encoder(weights)
    except (OSError, EOFError, ValueError, KeyError, zipfile.BadZipFile) as error:
        raise GenreDeskError(
            f"{display_path(path)}: the encoder is damaged; add it again, or delete this file"
        ) from error
