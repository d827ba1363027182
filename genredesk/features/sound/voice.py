"""What tells speech from music and from song: music holds its pitches, and speech glides."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from genredesk.array_types import Mask
from genredesk.features.sound.spectra import RATE, Floats, columns, frequencies, power_spectra

_FRAME, _HOP = 1024, 256
_BINS = slice(6, 218)  # 94 Hz to 3.4 kHz, which a telephone passes too
_REGISTERS = (slice(0, 40), slice(40, 100), slice(100, None))
_LAGS = (1, 2, 4, 8, 16, 32)  # in frames of 16 ms
_PITCHES = np.arange(38, 80, 0.125)  # as MIDI notes: 73 to 830 Hz
_HERTZ = frequencies(_FRAME)[_BINS]
_PERIODS = 1 / (440 * 2 ** ((_PITCHES - 69) / 12))
_COMBS = (np.cos(2 * np.pi * np.outer(_HERTZ, _PERIODS)) / np.sqrt(_HERTZ[:, None])).astype("f4")
_ENVELOPE = np.maximum(1 - np.abs(np.subtract.outer(_HERTZ, _HERTZ)) / (16 * RATE / _FRAME), 0)
_ENVELOPE /= _ENVELOPE.sum(axis=0)
_HELD = 0.4  # semitones


def voice_traits(windows: Floats) -> Floats:
    """From 16 kHz samples (windows, WINDOW) to (windows, measurements)."""
    power = power_spectra(windows, _FRAME, _HOP)[..., _BINS] + np.float32(1e-3)
    roots = power**0.25
    partials = roots - roots @ _ENVELOPE  # the spectrum less its envelope
    loudness = np.log10(power.sum(axis=2))
    is_loud = loudness > np.median(loudness, axis=1, keepdims=True)
    return columns(*_persistence(partials, is_loud), *_intonation(partials, is_loud))


def _persistence(partials: Floats, is_loud: Mask) -> list[Floats]:
    """The cosine similarity of each register's partials at each lag, and with their mean.

    Quiet frames are measured apart, since between syllables an accompaniment goes on.
    """
    found = []
    for register in _REGISTERS:
        unit = _unit(partials[..., register])
        found.append(np.linalg.norm(unit.mean(axis=1), axis=1))
        for lag in _LAGS:
            cosines = np.vecdot(unit[:, lag:], unit[:, :-lag])
            found += [_mean(cosines, is_loud[:, lag:]), _mean(cosines, ~is_loud[:, lag:])]
    return found


def _intonation(partials: Floats, is_loud: Mask) -> list[Floats]:
    """How the strongest pitch moves, as found by the generalised autocorrelation.

    At each lag: how often it is held, glides or leaps, and the autocorrelation of its salience.
    """
    salience = _unit(partials) @ _COMBS
    pitch, strength = _PITCHES[salience.argmax(axis=2)], salience.max(axis=2)
    weights = strength**2 * is_loud
    found = [_mean(strength, is_loud), _mean(strength, ~is_loud), strength.std(axis=1)]
    found += [np.abs(_mean(np.exp(2j * np.pi * pitch / turn), weights)) for turn in (1, 3, 12)]
    varying = _unit(strength - strength.mean(axis=1, keepdims=True))
    for lag in _LAGS:
        steps = np.abs((pitch[:, lag:] - pitch[:, :-lag] + 6) % 12 - 6)  # an octave is an error
        both = weights[:, lag:] * strength[:, :-lag] ** 2
        found += [_mean(steps < limit, both) for limit in (0.1, _HELD, 1.5)]
        found.append(np.vecdot(varying[:, lag:], varying[:, :-lag]))
    return found


def _unit(vectors: Floats) -> Floats:
    return vectors / (np.sqrt(np.vecdot(vectors, vectors))[..., None] + np.float32(1e-6))


def _mean(values: NDArray[Any], weights: Floats | Mask) -> Floats:
    return (values * weights).sum(axis=1) / (weights.sum(axis=1) + 1e-12)
