"""Short-time spectra of 16 kHz sound, and the filter banks that summarise them."""

from functools import cache

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.float32]

RATE = 16_000
FRAME, HOP = 512, 256
FRAME_RATE = RATE / HOP
WINDOW = 6 * RATE  # all is measured on windows of this length, so that length tells nothing
WINDOW_FRAMES = (WINDOW - FRAME) // HOP + 1
HIGHEST_HZ = 7000  # above this, spectra tell more of the codec than of the music
MEL_BANDS = 96
USED_BANDS = 90  # those below HIGHEST_HZ

# Measurements by the name of the trait they describe, a row a window. A trait's first column
# is the one that a listener would name, such as brightness or the strength of the beat.
Traits = dict[str, Floats]


def power_spectra(windows: Floats, size: int = FRAME, hop: int = HOP) -> Floats:
    """The squared short-time Fourier transform, with a Hann window, below HIGHEST_HZ.

    From (windows, samples) to (windows, frames, frequencies). `size` and `hop` are in samples.
    """
    framed = sliding_window_view(windows, size, axis=1)[:, ::hop]
    power = np.empty((*framed.shape[:2], len(frequencies(size))), np.float32)
    taper = fft_taper(size)
    for frames, magnitudes in zip(framed, power, strict=True):  # one at a time fits the cache
        np.abs(np.fft.rfft(frames * taper, norm="ortho")[:, : power.shape[2]], out=magnitudes)
    np.square(power, out=power)
    return power


def levels(power: Floats) -> Floats:
    """In bels, with a soft floor below which codecs differ and nobody listens."""
    scaled = 10_000 * power
    scaled += 1
    np.log(scaled, out=scaled)  # without AVX-512, `log10` takes four times as long
    scaled /= np.float32(np.log(10))
    return scaled


def columns(*parts: NDArray[np.floating]) -> Floats:
    """The parts side by side, each flattened to a row a window."""
    return np.hstack([part.reshape(len(part), -1) for part in parts], dtype=np.float32)


@cache
def fft_taper(size: int) -> Floats:
    """The periodic Hann window, scaled to undo `norm="ortho"`.

    numpy's transform stays in single precision only when it scales.
    """
    taper: Floats = (np.hanning(size + 1)[:-1] * np.sqrt(size)).astype(np.float32)
    return taper


def frequencies(size: int = FRAME) -> Floats:
    """The centre of each bin of `power_spectra`, in Hz."""
    return np.arange(HIGHEST_HZ * size // RATE, dtype=np.float32) * np.float32(RATE / size)


def mel_edges() -> Floats:
    """Band edges in Hz on the mel scale of Slaney (1998): linear to 1 kHz, then logarithmic."""
    step = np.log(6.4) / 27
    mels = np.linspace(0, 15 + np.log(RATE / 2000) / step, MEL_BANDS + 2)
    edges: Floats = np.where(mels < 15, mels * 200 / 3, 1000 * np.exp(step * (mels - 15))).astype(
        np.float32
    )
    return edges


@cache
def mel_bank() -> Floats:
    """The mel filter bank, (frequencies, USED_BANDS), each filter of unit area."""
    edges = mel_edges()[: USED_BANDS + 2]
    return triangles(edges, frequencies()) * (2 / (edges[2:] - edges[:-2]))


def triangles(edges: NDArray[np.floating], points: NDArray[np.floating]) -> Floats:
    """Points by filters; each filter rises from one edge to the next and falls to the third."""
    rising = (points[:, None] - edges[:-2]) / np.diff(edges)[:-1]
    falling = (edges[2:] - points[:, None]) / np.diff(edges)[1:]
    return np.maximum(np.minimum(rising, falling), 0).astype(np.float32)


def averagers(edges: ArrayLike, points: ArrayLike) -> Floats:
    """Triangles that each sum to one."""
    bank = triangles(np.asarray(edges, float), np.asarray(points, float))
    averaging: Floats = bank / (bank.sum(axis=0) + np.float32(1e-9))
    return averaging


@cache
def cosines(points: int, count: int) -> Floats:
    """Points by the first `count` vectors of the orthonormal discrete cosine transform."""
    basis = np.cos(np.pi / points * np.outer(np.arange(points) + 0.5, np.arange(count)))
    vectors: Floats = (basis / np.linalg.norm(basis, axis=0)).astype(np.float32)
    return vectors
