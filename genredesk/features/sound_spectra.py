"""Short-time spectra of 16 kHz sound, and the filter banks that summarise them."""

from functools import cache

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

Floats = NDArray[np.float32]

RATE = 16_000
FRAME, HOP = 512, 256
FRAME_RATE = RATE / HOP
HIGHEST_HZ = 7000  # above this, spectra tell more of the codec than of the music
MEL_BANDS = 96


def power_spectra(samples: Floats, size: int = FRAME, hop: int = HOP) -> Floats:
    """Frames by frequencies; leading axes are kept."""
    frames = sliding_window_view(samples, size, axis=-1)[..., ::hop, :]
    spectra = np.fft.rfft(frames * hann(size))
    power: Floats = np.square(np.abs(spectra))
    return power


@cache
def hann(size: int) -> Floats:
    return np.hanning(size + 1)[:-1].astype(np.float32)


def frequencies(size: int = FRAME) -> Floats:
    return np.fft.rfftfreq(size, 1 / RATE).astype(np.float32)


@cache
def mel_edges() -> Floats:
    """Slaney's mel scale, up to half the rate: linear below 1 kHz and logarithmic above."""
    step = np.log(6.4) / 27
    mels = np.linspace(0, 15 + np.log(RATE / 2000) / step, MEL_BANDS + 2)
    return np.where(mels < 15, mels * 200 / 3, 1000 * np.exp(step * (mels - 15))).astype(np.float32)


@cache
def mel_bank() -> Floats:
    """Frequencies by bands, each of unit area."""
    edges = mel_edges()
    return triangles(edges, frequencies()) * (2 / (edges[2:] - edges[:-2]))


def triangles(edges: NDArray[np.floating], points: NDArray[np.floating]) -> Floats:
    """Points by filters; each filter rises from one edge to the next and falls to the third."""
    rising = (points[:, None] - edges[:-2]) / np.diff(edges)[:-1]
    falling = (edges[2:] - points[:, None]) / np.diff(edges)[1:]
    return np.maximum(np.minimum(rising, falling), 0).astype(np.float32)


@cache
def cosines(points: int, count: int) -> Floats:
    """Points by the first `count` vectors of the orthonormal discrete cosine transform."""
    basis = np.cos(np.pi / points * np.outer(np.arange(points) + 0.5, np.arange(count)))
    return (basis / np.linalg.norm(basis, axis=0)).astype(np.float32)
