"""Pitch and harmony, from frames long enough to tell semitones apart."""

from itertools import pairwise

import numpy as np

from genredesk.features.sound.spectra import Floats, frequencies, power_spectra, triangles

_FRAME, _HOP = 2048, 1024
_OCTAVE_EDGES = (16, 32, 64, 128, 256, 512)  # bins, from 125 Hz to 4 kHz
_PITCHES = 69 + 12 * np.log2(np.maximum(frequencies(_FRAME), 1) / 440)
_SEMITONES = triangles(np.arange(39.0, 101), _PITCHES)  # five octaves
_FLOOR = 0.01


def pitch_descriptors(windows: Floats) -> dict[str, Floats]:
    """Four measurements, each (windows,), from 16 kHz samples (windows, WINDOW)."""
    power = power_spectra(windows, _FRAME, _HOP) + _FLOOR
    bels = np.log10(power)
    return {
        "tone": _peakiness(power, bels),
        "sustain": _spectral_persistence(bels),
        "tuning": _tuning_concentration(power),
        "harmony": _harmonic_change(np.sqrt(power @ _SEMITONES)),
    }


def _peakiness(power: Floats, bels: Floats) -> Floats:
    """How far partials stand out of the noise, in bels: the inverse of flatness, by octave."""
    octaves = [
        np.log10(power[..., low:high].mean(axis=2)) - bels[..., low:high].mean(axis=2)
        for low, high in pairwise(_OCTAVE_EDGES[1:])
    ]
    return np.mean(octaves, axis=(0, 2))


def _spectral_persistence(bels: Floats, lag: int = 4) -> Floats:
    """Cosine similarity of each octave's fine spectrum across a quarter of a second."""
    slopes = bels[..., 2:] - bels[..., :-2]
    cosines = []
    for low, high in pairwise(_OCTAVE_EDGES[:-1]):
        octave = slopes[..., low:high]
        unit = octave / (np.linalg.norm(octave, axis=2, keepdims=True) + 1e-4)
        cosines.append(np.vecdot(unit[:, lag:], unit[:, :-lag]))
    return np.mean(cosines, axis=(0, 2))


def _tuning_concentration(power: Floats) -> Floats:
    """How closely the partials keep to one grid of semitones, from 0 to 1.

    This is the mean resultant length of their deviations (Dressler and Streich, 2007).
    """
    inner = power[..., 1:513]
    peaks = (np.sqrt(inner) * ((inner > power[..., :512]) & (inner > power[..., 2:514]))).sum(1)
    phasors = peaks * np.exp(2j * np.pi * _PITCHES[1:513])
    starts = [30, 64, 128, 256]
    totals = np.add.reduceat(peaks, starts, 1) + 1e-6
    return (np.abs(np.add.reduceat(phasors, starts, 1)) / totals).mean(axis=1)


def _harmonic_change(semitones: Floats) -> Floats:
    """How far the autocorrelation of chroma's Fourier coefficients falls from 0.2 to 1.3 s."""
    chroma = semitones.reshape(*semitones.shape[:2], -1, 12).sum(axis=2)
    coefficients = np.fft.rfft(chroma / chroma.sum(axis=2, keepdims=True))[..., 1:]
    energy = np.square(np.abs(coefficients)).mean(axis=1) + 1e-9
    soon, later = (
        (coefficients[:, lag:] * coefficients[:, :-lag].conj()).real.mean(axis=1) / energy
        for lag in (3, 20)
    )
    return (soon - later).mean(axis=1)
