"""Timbre and its change over time: cepstral statistics and modulation spectra."""

import numpy as np

from genredesk.features.sound.spectra import (
    FRAME_RATE,
    USED_BANDS,
    WINDOW_FRAMES,
    Floats,
    Traits,
    averagers,
    columns,
    cosines,
    fft_taper,
    levels,
)

_BANDS = np.arange(USED_BANDS)
_NARROW = averagers([-1, 0, 1.5, 3, 5, *np.linspace(7.5, 90, 21)], _BANDS)
_WIDE = averagers([-2, 1, 4, 9, 18, 32, 48, 64, 78, 90], _BANDS)
_PADDED = 384  # frames: a length with small factors is far quicker to transform
_RATES = averagers(np.geomspace(0.25, 34, 14), np.fft.rfftfreq(_PADDED, 1 / FRAME_RATE))
_RIPPLES = averagers([-1, 0, 1, 2.5, 5, 9, 15, 24, 36, 52, 72, 100], _BANDS)
_QUANTILES = (np.array([0.05, 0.25, 0.5, 0.75, 0.975]) * WINDOW_FRAMES).astype(int)
_COVARIANCE_ORDER = 20


def timbre_traits(mel: Floats) -> Traits:
    """Six traits, each (windows, measurements), from mel power (windows, frames, USED_BANDS).

    "brightness" is the mean of the first 24 mel-frequency cepstral coefficients (Davis and
    Mermelstein, 1980), led by the spectral tilt. The others are described below.
    """
    # Time comes last from here on, where numpy reduces fastest.
    cepstra = cosines(USED_BANDS, USED_BANDS).T @ levels(mel).mT
    mel = mel.mT
    means = cepstra.mean(axis=2)
    cepstra -= means[..., None]
    wide = _WIDE.T @ mel
    return {
        "brightness": columns(-means[:, 1], means[:, 0], means[:, 2:24]),
        "colours": _log_covariance(cepstra),
        "movement": _spectrotemporal_modulation(cepstra),
        "dynamics": _level_quantiles(levels(_NARROW.T @ mel)),
        "attacks": _envelope_modulation(np.sqrt(wide)),
        "unison": _band_correlations(levels(wide)),
    }


def _log_covariance(cepstra: Floats) -> Floats:
    """The matrix logarithm of the cepstral covariance, led by its mean log eigenvalue.

    Euclidean distance between these is the log-Euclidean metric (Arsigny and others, 2006).
    """
    coarse = cepstra[:, :_COVARIANCE_ORDER]
    covariance = coarse @ coarse.transpose(0, 2, 1) / WINDOW_FRAMES
    variances, axes = np.linalg.eigh(covariance)
    logs = np.log(np.maximum(variances, 0) + 0.01)
    logarithm = (axes * logs[:, None]) @ axes.transpose(0, 2, 1)
    return columns(logs.mean(axis=1), logarithm[:, *np.triu_indices(_COVARIANCE_ORDER)])


def _spectrotemporal_modulation(cepstra: Floats) -> Floats:
    """Log power by spectral ripple and by rate, 0.25 to 31 Hz: vibrato, syllables, riffs.

    After Chi, Ru and Shamma (2005). Led by the mean log delta of the fine cepstrum.
    """
    steps = np.log(np.abs(np.diff(cepstra[:, :40])).mean(axis=2) + 1e-3)
    joint = np.log(_RIPPLES.T @ _modulation_spectrum(cepstra) + 1e-3)
    spread = np.log(cepstra[:, :40].std(axis=2) + 1e-3)
    return columns(steps[:, 20:].mean(axis=1), joint, steps[:, ::2], spread[:, 20:])


def _level_quantiles(bands: Floats) -> Floats:
    """The gaps between quantiles of each band's level, in bels, led by the mean dynamic range."""
    gaps = np.diff(np.sort(bands)[..., _QUANTILES])
    return columns(gaps.sum(axis=2).mean(axis=1), gaps)


def _envelope_modulation(envelopes: Floats) -> Floats:
    """Log modulation depth by band and rate, led by that of the fast rates.

    These are the fluctuation patterns of Pampalk, Rauber and Merkl (2002).
    """
    depths = np.log(
        _modulation_spectrum(envelopes / (envelopes.mean(2, keepdims=True) + 1e-6) - 1) + 0.01
    )
    return columns(depths[..., 7:].mean(axis=(1, 2)), depths)


def _band_correlations(bands: Floats) -> Floats:
    """Pearson correlations between bands, of their changes in level and of their levels."""
    together = []
    for signals in (np.diff(bands), bands - bands.mean(axis=2, keepdims=True)):
        unit = signals / (np.linalg.norm(signals, axis=2, keepdims=True) + 1e-3)
        together.append((unit @ unit.transpose(0, 2, 1))[:, *np.triu_indices(len(unit[0]), 1)])
    return columns(together[0].mean(axis=1), *together)


def _modulation_spectrum(signals: Floats) -> Floats:
    magnitudes = np.abs(np.fft.rfft(signals * fft_taper(WINDOW_FRAMES), _PADDED, norm="ortho"))
    power: Floats = np.square(magnitudes, out=magnitudes) @ _RATES
    return power
