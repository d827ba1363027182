"""The colour of a sound, and how it moves. Input is mel power: windows by frames by bands."""

import numpy as np

from genredesk.features.sound.spectra import (
    FRAME_RATE,
    HEARD_BANDS,
    WINDOW_FRAMES,
    Floats,
    Traits,
    averagers,
    columns,
    cosines,
    hann,
    levels,
)

_BANDS = np.arange(HEARD_BANDS)
_NARROW = averagers([-1, 0, 1.5, 3, 5, *np.linspace(7.5, 90, 21)], _BANDS)
_WIDE = averagers([-2, 1, 4, 9, 18, 32, 48, 64, 78, 90], _BANDS)
_RATES = averagers(np.geomspace(0.25, 34, 14), np.fft.rfftfreq(WINDOW_FRAMES, 1 / FRAME_RATE))
_RIPPLES = averagers([-1, 0, 1, 2.5, 5, 9, 15, 24, 36, 52, 72, 100], _BANDS)
_QUANTILES = (np.array([0.05, 0.25, 0.5, 0.75, 0.975]) * WINDOW_FRAMES).astype(int)
_COVARYING = 20


def timbre_traits(mel: Floats) -> Traits:
    # Time comes last from here on, where numpy reduces fastest.
    mel = mel.transpose(0, 2, 1)
    cepstra = cosines(HEARD_BANDS, HEARD_BANDS).T @ levels(mel)
    means = cepstra.mean(axis=2)
    cepstra -= means[..., None]
    wide = _WIDE.T @ mel
    return {
        "brightness": columns(-means[:, 1], means[:, 0], means[:, 2:24]),
        "colours": _colours(cepstra),
        "movement": _movement(cepstra),
        "dynamics": _dynamics(levels(_NARROW.T @ mel)),
        "attacks": _attacks(np.sqrt(wide)),
        "unison": _unison(levels(wide)),
    }


def _colours(cepstra: Floats) -> Floats:
    """The matrix logarithm of the cepstral covariance, in which distances are meaningful."""
    coarse = cepstra[:, :_COVARYING]
    covariance = coarse @ coarse.transpose(0, 2, 1) / WINDOW_FRAMES
    variances, axes = np.linalg.eigh(covariance)
    logs = np.log(np.maximum(variances, 0) + 0.01)
    logarithm = (axes * logs[:, None]) @ axes.transpose(0, 2, 1)
    return columns(logs.mean(axis=1), logarithm[:, *np.triu_indices(_COVARYING)])


def _movement(cepstra: Floats) -> Floats:
    """How much each width of spectral ripple changes at each rate: vibrato, syllables, riffs."""
    steps = np.log(np.abs(np.diff(cepstra[:, :40])).mean(axis=2) + 1e-3)
    joint = np.log(_RIPPLES.T @ _modulation(cepstra) + 1e-3)
    spread = np.log(cepstra[:, :40].std(axis=2) + 1e-3)
    return columns(steps[:, 20:].mean(axis=1), joint, steps[:, ::2], spread[:, 20:])


def _dynamics(bands: Floats) -> Floats:
    gaps = np.diff(np.sort(bands)[..., _QUANTILES])
    return columns(gaps.sum(axis=2).mean(axis=1), gaps)


def _attacks(envelopes: Floats) -> Floats:
    depths = np.log(_modulation(envelopes / (envelopes.mean(2, keepdims=True) + 1e-6) - 1) + 0.01)
    return columns(depths[..., 7:].mean(axis=(1, 2)), depths)


def _unison(bands: Floats) -> Floats:
    """Whether the registers start together, and swell together."""
    together = []
    for signals in (np.diff(bands), bands - bands.mean(axis=2, keepdims=True)):
        unit = signals / (np.linalg.norm(signals, axis=2, keepdims=True) + 1e-3)
        together.append((unit @ unit.transpose(0, 2, 1))[:, *np.triu_indices(len(unit[0]), 1)])
    return columns(together[0].mean(axis=1), *together)


def _modulation(signals: Floats) -> Floats:
    power: Floats = np.square(np.abs(np.fft.rfft(signals * hann(WINDOW_FRAMES)))) @ _RATES
    return power
