"""Pitch and harmony, from frames long enough to tell semitones apart."""

from itertools import pairwise

import numpy as np

from genredesk.features.sound.spectra import (
    Floats,
    Traits,
    columns,
    frequencies,
    power_spectra,
    triangles,
)

_FRAME, _HOP = 2048, 1024
_OCTAVES = list(pairwise((4, 16, 32, 64, 128, 256, 512, len(frequencies(_FRAME)) - 2)))
_PITCHES = 69 + 12 * np.log2(np.maximum(frequencies(_FRAME), 1) / 440)
_SEMITONES = triangles(np.arange(39.0, 101), _PITCHES)  # five octaves
_HOLDS = (1, 2, 4, 12)  # in frames of 64 ms
_FLOOR = 0.01
_TRIADS = np.array([(1, 2), (1, 3), (1, 4), (2, 2), (2, 3), (3, 3), (2, 4)]).T


def pitch_traits(windows: Floats) -> Traits:
    power = power_spectra(windows, _FRAME, _HOP)
    power += _FLOOR
    bels = np.log10(power)
    return {
        "tone": _tone(power, bels),
        "sustain": _sustain(bels),
        "tuning": _tuning(power),
        "harmony": _harmony(np.sqrt(power @ _SEMITONES)),
    }


def _tone(power: Floats, bels: Floats) -> Floats:
    """How far the partials stand out of the noise, octave by octave."""
    peakiness, crests = [], []
    for low, high in _OCTAVES:
        level = bels[..., low:high].mean(axis=2)
        peakiness.append(np.log10(power[..., low:high].mean(axis=2)) - level)
        crests.append(bels[..., low:high].max(axis=2) - level)
    both = np.stack(peakiness + crests, axis=1)
    return columns(both[:, 2:6].mean(axis=(1, 2)), both.mean(axis=2), both.std(axis=2))


def _sustain(bels: Floats) -> Floats:
    """How long the partials stay where they are: long for keys and strings, short for speech."""
    slopes = bels[..., 2:] - bels[..., :-2]
    means, spreads = [], []
    for low, high in _OCTAVES:
        octave = slopes[..., low:high]
        norms = np.sqrt(np.vecdot(octave, octave)) + 1e-4
        alike = [
            np.vecdot(octave[:, hold:], octave[:, :-hold]) / (norms[:, hold:] * norms[:, :-hold])
            for hold in _HOLDS
        ]
        means.append(np.stack([likeness.mean(axis=1) for likeness in alike], axis=1))
        spreads.append(alike[0].std(axis=1))
    held = np.stack(means, axis=1)
    return columns(held[:, 1:5, 2].mean(axis=1), held, *spreads)


def _tuning(power: Floats) -> Floats:
    """How closely the partials keep to one grid of semitones, whatever its reference pitch."""
    inner = power[..., 1:513]
    peaks = (np.sqrt(inner) * ((inner > power[..., :512]) & (inner > power[..., 2:514]))).sum(1)
    turns = peaks * np.exp(2j * np.pi * _PITCHES[1:513])
    starts = [30, 64, 128, 256]
    in_tune = np.abs(np.add.reduceat(turns, starts, 1)) / (np.add.reduceat(peaks, starts, 1) + 1e-6)
    return columns(in_tune.mean(axis=1), in_tune)


def _harmony(semitones: Floats) -> Floats:
    """Chroma's Fourier transform, whose magnitudes and triple products are alike in all keys."""
    chroma = semitones.reshape(*semitones.shape[:2], -1, 12).sum(axis=2)
    circles = np.fft.rfft(chroma / chroma.sum(axis=2, keepdims=True)).transpose(0, 2, 1)
    first, second = _TRIADS
    # These tell major from minor, which magnitudes cannot.
    triads = (circles[:, first] * circles[:, second] * circles[:, first + second].conj()).mean(2)
    circles = circles[:, 1:]
    sizes = np.abs(circles)
    energy = np.square(sizes).mean(axis=2) + 1e-9
    staying = [
        (circles[..., lag:] * circles[..., :-lag].conj()).real.mean(axis=2) / energy
        for lag in (1, 3, 8, 20, 45)
    ]
    return columns(
        staying[1].mean(axis=1) - staying[3].mean(axis=1),
        sizes.mean(axis=2),
        sizes.std(axis=2),
        np.abs(circles.mean(axis=2)),
        *staying,
        np.cbrt(triads.real),
        np.cbrt(triads.imag),
    )
