"""Rhythm, from the autocorrelation of onsets in four registers and in all together."""

import numpy as np
from numpy.typing import NDArray

from genredesk.features.sound.spectra import (
    FRAME_RATE,
    USED_BANDS,
    WINDOW_FRAMES,
    Floats,
    Traits,
    averagers,
    columns,
    levels,
)

_LAGS = np.arange(WINDOW_FRAMES // 2)  # in frames, up to three seconds
_PADDED = 640
_REGISTERS = averagers([-6, 1, 10, 45, 80, 110], np.arange(USED_BANDS))
_BASS, _MIDDLE, _TREBLE, _ALL = 0, 2, 3, 4
_SPANS = ((5, 12), (12, 24), (24, 48), (48, 96), (96, len(_LAGS)))
_BEAT_LAGS = np.arange(20, 46, 0.25)  # 82 to 188 beats a minute
_TEMPO_CLASSES = np.geomspace(20, 46, 6)
_DIVISIONS = np.array([1 / 4, 1 / 3, 1 / 2, 2 / 3, 3 / 4, 1, 3 / 2, 2, 3, 4])
_LOG_LAGS = np.geomspace(5, 180, 96)


def _interpolation(lags: NDArray[np.floating]) -> Floats:
    """Adds a first axis over `_LAGS`, along which a product reads a curve at these lags."""
    reading: Floats = np.maximum(1 - np.abs(np.subtract.outer(_LAGS, lags)), 0).astype(np.float32)
    return reading


_COMBS = sum(_interpolation(_BEAT_LAGS * multiple) for multiple in (0.5, 1, 2, 4))
_STRETCH = _interpolation(_LOG_LAGS) * np.sqrt(_LOG_LAGS, dtype=np.float32)


def rhythm_traits(mel: Floats) -> Traits:
    """Three traits, each (windows, measurements), from mel power (windows, frames, USED_BANDS).

    Onset strength is the rectified spectral flux. "pulse" has the extremes of its autocorrelation,
    led by the highest peak (0 to 1). "swing" reads it at fractions of the beat, led by thirds
    less quarters. "pattern" is its scale transform (Holzapfel and Stylianou, 2011), led by the
    bass's highest peak at lags from 0.8 to 3 seconds.
    """
    spectra, autocorrelation = _onsets(mel)
    cross_correlation = np.fft.irfft(spectra[:, _BASS] * spectra[:, _TREBLE].conj())[:, _LAGS]

    beat = _beat_lags(autocorrelation)
    curves = np.concatenate(
        [autocorrelation[:, [_BASS, _MIDDLE, _TREBLE]], cross_correlation[:, None]], axis=1
    )
    on_grid = curves @ _interpolation(np.outer(beat, _DIVISIONS)).transpose(1, 0, 2)
    thirds_over_quarters = on_grid[:, 1:3, [1, 3]] - on_grid[:, 1:3, [0, 4]]
    tempo = np.exp(-np.square(np.log2(beat[:, None] / _TEMPO_CLASSES) / 0.15))

    spans = [autocorrelation[..., low:high] for low, high in _SPANS]
    extremes = [measure(span, axis=2) for span in spans for measure in (np.max, np.min, np.std)]
    # On a logarithmic axis a change of tempo is a shift, which a magnitude spectrum ignores.
    scales = np.abs(np.fft.rfft(autocorrelation[:, [_BASS, _MIDDLE, _ALL]] @ _STRETCH, 128))[
        ..., :48
    ]
    return {
        "pulse": columns(autocorrelation[:, _ALL, 20:].max(axis=1), *extremes),
        "swing": columns(thirds_over_quarters.mean(axis=(1, 2)), on_grid, tempo),
        "pattern": columns(
            autocorrelation[:, _BASS, 48:].max(axis=1),
            np.sqrt(scales[..., ::2] + scales[..., 1::2]),
        ),
    }


def tempos(mel: Floats) -> Floats:
    """Each window's beats a minute, from 82 to 188."""
    return 60 * FRAME_RATE / _beat_lags(_onsets(mel)[1])


def _onsets(mel: Floats) -> tuple[NDArray[np.complexfloating], Floats]:
    """The spectra and autocorrelations of onset strength, (windows, registers, ...)."""
    bands = levels(mel)
    onsets = (np.maximum(bands[:, 2:] - bands[:, :-2], 0) @ _REGISTERS).transpose(0, 2, 1)
    onsets = np.concatenate([onsets, onsets.sum(axis=1, keepdims=True)], axis=1)
    onsets -= onsets.mean(axis=2, keepdims=True)
    spectra = np.fft.rfft(onsets / (np.linalg.norm(onsets, axis=2, keepdims=True) + 1e-3), _PADDED)
    overlap = 1 - _LAGS / onsets.shape[2]
    autocorrelation = np.fft.irfft(np.square(np.abs(spectra)))[..., _LAGS] / overlap
    return spectra, autocorrelation


def _beat_lags(autocorrelation: Floats) -> Floats:
    return _BEAT_LAGS[(autocorrelation[:, _ALL] @ _COMBS).argmax(axis=1)]
