"""The features of Gellner, Jacobson, Toizer and Potter, summarised as MARSYAS does.

MARSYAS is described by Tzanetakis and Cook (2002).
"""

import numpy as np

from genredesk.features.sound.spectra import FRAME, HOP, USED_BANDS, Floats, cosines, frequencies

_BINS = len(frequencies())
_APART = FRAME // HOP  # MARSYAS's frames do not overlap
_TEXTURE = 31  # frames in a second
_ROLLOFF = 0.85
_KILOHERTZ = frequencies() / 1000
# The rolloff is interpolated between these bins, which is far quicker than a running sum.
_ROLLOFF_EDGES = np.arange(0, _BINS + 1, 8, dtype=np.float32)
_BELOW = (np.arange(_BINS)[:, None] < _ROLLOFF_EDGES).astype(np.float32)
_MFCCS = 13
_FLATNESS_EDGES = np.geomspace(8, _BINS, 11).round().astype(int)  # from 250 Hz, in half octaves
_FLATNESS_BANDS = np.diff(np.arange(_BINS)[:, None] < _FLATNESS_EDGES) / np.diff(_FLATNESS_EDGES)


def frame_features(windows: Floats, power: Floats, mel: Floats) -> Floats:
    """Centroid and rolloff in kHz, flux, zero crossings, MFCCs and flatness.

    From samples and their power and mel spectra to (windows, frames, measurements).
    """
    power = power[:, ::_APART] + np.float32(1e-6)
    shares = np.sqrt(power)
    shares /= shares.sum(axis=2, keepdims=True)
    below = shares @ _BELOW
    parts = (_ROLLOFF - below[..., :-1]) / (np.diff(below) + np.float32(1e-9))
    rolloff = parts.clip(0, 1) @ np.diff(_ROLLOFF_EDGES) * _KILOHERTZ[1]
    change = shares[:, 1:] - shares[:, :-1]
    flux = np.pad(np.sqrt(np.vecdot(change, change)), ((0, 0), (1, 0)))
    signs = np.signbit(windows[:, : power.shape[1] * FRAME + 1])
    flips = np.packbits(signs[:, 1:] != signs[:, :-1], axis=1).view(np.uint64)
    crossings = np.bitwise_count(flips).reshape(*power.shape[:2], -1).sum(axis=2) / FRAME
    mfccs = np.log10(mel[:, ::_APART] + np.float32(1e-6)) @ cosines(USED_BANDS, _MFCCS)
    bands = _FLATNESS_BANDS.astype(np.float32)
    flatness = np.exp(np.log(power) @ bands) / (power @ bands)
    return np.dstack([shares @ _KILOHERTZ, rolloff, flux, crossings, mfccs, flatness]).astype("f4")


def paper_features(windows: Floats, power: Floats, mel: Floats) -> Floats:
    """The mean and deviation in each one-second texture window, and those of these, flat."""
    frames = frame_features(windows, power, mel)
    whole = frames.shape[1] // _TEXTURE * _TEXTURE
    seconds = frames[:, :whole].reshape(-1, _TEXTURE, frames.shape[2])
    textures = np.hstack([seconds.mean(axis=1), seconds.std(axis=1)])
    return np.concatenate([textures.mean(axis=0), textures.std(axis=0)])
