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
_LAGS = (1, 2, 4, 12)  # in frames of 64 ms
_FLOOR = 0.01
_TRIADS = np.array([(1, 2), (1, 3), (1, 4), (2, 2), (2, 3), (3, 3), (2, 4)]).T


def pitch_traits(windows: Floats) -> Traits:
    """Four traits, each (windows, measurements), from 16 kHz samples (windows, WINDOW)."""
    power = power_spectra(windows, _FRAME, _HOP)
    power += _FLOOR
    bels = np.log10(power)
    return {
        "tone": _spectral_contrast(power, bels),
        "sustain": _spectral_persistence(bels),
        "tuning": _tuning_concentration(power),
        "harmony": _chroma_invariants(np.sqrt(power @ _SEMITONES)),
    }


def _spectral_contrast(power: Floats, bels: Floats) -> Floats:
    """How far partials stand out of the noise in each octave, in bels: flatness and crest.

    A form of octave-based spectral contrast (Jiang and others, 2002).
    """
    peakiness, crests = [], []
    for low, high in _OCTAVES:
        level = bels[..., low:high].mean(axis=2)
        peakiness.append(np.log10(power[..., low:high].mean(axis=2)) - level)
        crests.append(bels[..., low:high].max(axis=2) - level)
    both = np.stack(peakiness + crests, axis=1)
    return columns(both[:, 2:6].mean(axis=(1, 2)), both.mean(axis=2), both.std(axis=2))


def _spectral_persistence(bels: Floats) -> Floats:
    """Cosine similarity of each octave's fine spectrum across 64 to 768 ms, from -1 to 1.

    It is high for keys and strings, whose partials stay put, and low for speech.
    """
    slopes = bels[..., 2:] - bels[..., :-2]
    means, spreads = [], []
    for low, high in _OCTAVES:
        octave = slopes[..., low:high]
        norms = np.sqrt(np.vecdot(octave, octave)) + 1e-4
        cosines = [
            np.vecdot(octave[:, lag:], octave[:, :-lag]) / (norms[:, lag:] * norms[:, :-lag])
            for lag in _LAGS
        ]
        means.append(np.stack([cosine.mean(axis=1) for cosine in cosines], axis=1))
        spreads.append(cosines[0].std(axis=1))
    held = np.stack(means, axis=1)
    return columns(held[:, 1:5, 2].mean(axis=1), held, *spreads)


def _tuning_concentration(power: Floats) -> Floats:
    """How closely the partials keep to one grid of semitones, from 0 to 1.

    This is the mean resultant length of their deviations (Dressler and Streich, 2007).
    """
    inner = power[..., 1:513]
    peaks = (np.sqrt(inner) * ((inner > power[..., :512]) & (inner > power[..., 2:514]))).sum(1)
    phasors = peaks * np.exp(2j * np.pi * _PITCHES[1:513])
    starts = [30, 64, 128, 256]
    in_tune = np.abs(np.add.reduceat(phasors, starts, 1)) / (
        np.add.reduceat(peaks, starts, 1) + 1e-6
    )
    return columns(in_tune.mean(axis=1), in_tune)


def _chroma_invariants(semitones: Floats) -> Floats:
    """Magnitudes, autocorrelations and bispectrum of chroma's Fourier transform (Amiot, 2016).

    All are alike in every key. Led by how much the harmony changes within about a second.
    """
    chroma = semitones.reshape(*semitones.shape[:2], -1, 12).sum(axis=2)
    coefficients = np.fft.rfft(chroma / chroma.sum(axis=2, keepdims=True)).transpose(0, 2, 1)
    first, second = _TRIADS
    # These tell major from minor, which magnitudes cannot.
    triads = (
        coefficients[:, first] * coefficients[:, second] * coefficients[:, first + second].conj()
    ).mean(2)
    coefficients = coefficients[:, 1:]
    magnitudes = np.abs(coefficients)
    energy = np.square(magnitudes).mean(axis=2) + 1e-9
    autocorrelations = [
        (coefficients[..., lag:] * coefficients[..., :-lag].conj()).real.mean(axis=2) / energy
        for lag in (1, 3, 8, 20, 45)
    ]
    return columns(
        autocorrelations[1].mean(axis=1) - autocorrelations[3].mean(axis=1),
        magnitudes.mean(axis=2),
        magnitudes.std(axis=2),
        np.abs(coefficients.mean(axis=2)),
        *autocorrelations,
        np.cbrt(triads.real),
        np.cbrt(triads.imag),
    )
