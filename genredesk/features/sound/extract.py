"""A recording's features: measured on equal windows at equal loudness, then averaged."""

import statistics

import numpy as np

from genredesk.features.sound.encoder_install import encoder_installed, encoder_path
from genredesk.features.sound.marsyas import paper_features
from genredesk.features.sound.pitch import pitch_traits
from genredesk.features.sound.rhythm import rhythm_traits
from genredesk.features.sound.spectra import (
    MEL_BANDS,
    RATE,
    USED_BANDS,
    WINDOW,
    Floats,
    Traits,
    levels,
    mel_bank,
    power_spectra,
)
from genredesk.features.sound.timbre import timbre_traits
from genredesk.features.storage import Features
from genredesk.piece import Sound
from genredesk.readers.audio.decode import SILENCE

# The layout of the "sound" feature.
TRAIT_SIZES = {
    **{"brightness": 24, "colours": 211, "movement": 161, "dynamics": 97, "attacks": 97},
    **{"unison": 57, "pulse": 76, "swing": 47, "pattern": 73},
    **{"tone": 29, "sustain": 36, "tuning": 5, "harmony": 63},
}
# The layout of the "encoder" feature: its pooled channels, and its last hidden layer.
ENCODER_SIZES = {"pooled": 424, "hidden": 200}

_LOUDNESS = 0.15  # root mean square, as in a typical commercial recording
_FAINT = 0.03  # a window this far below the loudest is a gap or the end of a fade


def sound_features(sound: Sound) -> Features:
    """Nothing for silence, noise, test tones, speech, or less than a window of sound."""
    windows = sound_windows(sound)
    if not len(windows):
        return {}
    power = power_spectra(windows)
    mel = power @ mel_bank()
    traits = timbre_traits(mel) | rhythm_traits(mel) | pitch_traits(windows)
    if not _is_music(traits):
        return {}
    features = {
        "sound": np.hstack([traits[name] for name in TRAIT_SIZES]).mean(axis=0),
        "sound_paper": paper_features(windows, power, mel),
    }
    if encoder_installed():
        features["encoder"] = _encoded(mel)
    return {name: values.astype(np.float16) for name, values in features.items()}


def sound_windows(sound: Sound) -> Floats:
    """Windows by samples. They overlap a little where an excerpt is no whole number of them."""
    if sound.sample_rate != RATE:
        raise ValueError(f"sound must be sampled at {RATE} Hz")
    cut = []
    for excerpt in sound.excerpts:
        length = len(excerpt) - int((np.abs(excerpt[::-1]) > SILENCE).argmax())
        if len(excerpt) >= WINDOW and length > WINDOW * 0.8:
            count = round(length / WINDOW + 0.2)
            starts = np.linspace(0, max(length - WINDOW, 0), count).astype(int)
            cut += [excerpt[start : start + WINDOW] for start in starts]
    windows = np.array(cut, np.float32).reshape(-1, WINDOW)
    windows -= windows.mean(axis=1, keepdims=True)
    loudness = np.sqrt(np.vecdot(windows, windows) / WINDOW)
    audible = loudness > max(loudness.max(initial=0) * _FAINT, SILENCE / 10)
    windows *= _LOUDNESS / (loudness[:, None] + 1e-12)
    return windows if audible.all() else windows[audible]


def _is_music(traits: Traits) -> bool:
    """Each limit lies at the far edge of what music measures, or beyond it."""
    level = {name: statistics.median(values[:, 0].tolist()) for name, values in traits.items()}
    dynamics, pulse = level["dynamics"], level["pulse"]
    sustain, tuning = level["sustain"], level["tuning"]
    noise = sustain < 0.03 and level["tone"] < 0.3 and pulse < 0.3
    test_tone = dynamics < 0.78 or level["colours"] < -2.65 or level["movement"] < -2
    # Speech stops and starts in every band at once, holds no pitch and keeps no beat.
    clean_speech = sustain < 0.2 and tuning < 0.12 and dynamics > (2.9 if pulse < 0.36 else 3.6)
    noisy_speech = sustain < 0.08 and tuning < 0.075 and dynamics > 1.9 and pulse < 0.3
    return not (noise or test_tone or clean_speech or noisy_speech)


def _encoded(mel: Floats) -> Floats:
    from genredesk.features.sound.encoder import PATCH_FRAMES, load_encoder

    patches = levels(mel).reshape(-1, PATCH_FRAMES, USED_BANDS)
    # The encoder expects bands up to 8 kHz; the last that is heard stands in for them.
    above = patches[..., -1:] * np.linspace(1, 0.85, MEL_BANDS - USED_BANDS, dtype=np.float32)
    pooled, hidden = load_encoder(encoder_path())(np.concatenate([patches, above], axis=2))
    return np.concatenate([pooled.mean(axis=0), hidden.mean(axis=0)])
