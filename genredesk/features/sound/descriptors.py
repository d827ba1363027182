"""Measurements that a listener would name. They give the reasons, not the answer."""

import numpy as np

from genredesk.features.sound.extract import sound_windows
from genredesk.features.sound.pitch import pitch_descriptors
from genredesk.features.sound.rhythm import rhythm_traits, tempos
from genredesk.features.sound.spectra import Floats, mel_bank, power_spectra
from genredesk.features.sound.timbre import timbre_traits
from genredesk.piece import Sound

DESCRIPTORS = (
    *("brightness", "bass", "dynamics", "attacks", "pulse", "swing", "pattern"),
    *("tone", "sustain", "tuning", "harmony", "tempo"),
)

_BASS_BANDS = 3  # up to about 110 Hz
_SAME_TEMPO = 0.02


def sound_descriptors(sound: Sound) -> Floats:
    """Each of DESCRIPTORS, as its median over the windows. There must be a window."""
    windows = sound_windows(sound)
    mel = power_spectra(windows) @ mel_bank()
    traits = timbre_traits(mel) | rhythm_traits(mel)
    leading = {name: values[:, 0] for name, values in traits.items()}
    return summary(leading | pitch_descriptors(windows), mel)


def summary(by_window: dict[str, Floats], mel: Floats) -> Floats:
    """Adds the bass's share of the power, and the tempo: zero unless most windows agree on it."""
    by_band, beats = mel.sum(axis=1), tempos(mel)
    is_steady = (np.abs(beats / np.median(beats) - 1) < _SAME_TEMPO).mean() > 0.7
    by_window = by_window | {
        "bass": by_band[:, :_BASS_BANDS].sum(axis=1) / (by_band.sum(axis=1) + 1e-9),
        "tempo": beats * is_steady,
    }
    return np.array([np.median(by_window[name]) for name in DESCRIPTORS], np.float32)
