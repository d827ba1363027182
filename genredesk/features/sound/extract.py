"""A recording's features: measured on equal windows at equal loudness, then averaged."""

import numpy as np

from genredesk.features.sound import network
from genredesk.features.sound.detection import is_music
from genredesk.features.sound.encoder import ENCODER_SIZES, TAGS, encode, load_encoder
from genredesk.features.sound.encoder_install import encoder_installed, encoder_path
from genredesk.features.sound.marsyas import paper_features
from genredesk.features.sound.measurements import TRAIT_SIZES, window_measurements
from genredesk.features.sound.spectra import RATE, WINDOW, Floats, levels, mel_bank, power_spectra
from genredesk.features.storage import Features
from genredesk.piece import Sound
from genredesk.readers.audio.decode import SILENCE

# The parts of each feature, with their sizes.
LAYOUTS = {
    "sound": TRAIT_SIZES,
    "embedding": {"embedding": network.EMBEDDING_SIZE},
    "tags": {"tags": TAGS},
    "encoder": ENCODER_SIZES,
    "encoder_tags": {"tags": TAGS},
}

_SHORTEST = 3.1 * RATE  # beyond the longest lag of the rhythm traits, so a repeat is no beat
_LOUDNESS = 0.15  # root mean square, as in a typical commercial recording
_TAG_ROOT = 0.3
_FAINT = 0.03  # a window this far below the loudest is a gap or the end of a fade


def sound_features(sound: Sound, *, baseline: bool = True) -> Features:
    """Nothing for silence, noise, test tones, speech, or three seconds of sound or less.

    Without `baseline`, what only the paper's method reads is left out.
    """
    windows = sound_windows(sound)
    if not len(windows):
        return {}
    power = power_spectra(windows)
    mel = power @ mel_bank()
    weights = network.bundled_weights()
    measured = window_measurements(mel, weights)
    if not is_music(windows, measured, sum(map(len, sound.excerpts)) / RATE, weights):
        return {}
    traits, embedding = np.split(measured.mean(axis=0), [-network.EMBEDDING_SIZE])
    features = {
        "sound": traits,
        "embedding": embedding,
        "tags": _compressed(embedding @ weights["tags"] + weights["tags_bias"]),
        "sound_heard": np.array([len(windows), len(sound.excerpts)]),
    }
    if baseline:
        features["sound_paper"] = paper_features(windows, power, mel)
    if encoder_installed():
        encoder = load_encoder(encoder_path())
        features["encoder"] = encode(levels(mel), encoder).mean(axis=0)
        features["encoder_tags"] = _compressed(encoder.tag_logits(features["encoder"]))
    return {name: values.astype(np.float16) for name, values in features.items()}


def _compressed(logits: Floats) -> Floats:
    """A root of each tag's probability, since a rare tag is telling long before it is likely."""
    return np.exp(-_TAG_ROOT * np.logaddexp(0, -logits))


def sound_windows(sound: Sound) -> Floats:
    """Windows by samples. They overlap a little where an excerpt is no whole number of them.

    A recording of less than one window, such as a loop, is repeated to fill it.
    """
    if sound.sample_rate != RATE:
        raise ValueError(f"sound must be sampled at {RATE} Hz")
    cut = []
    for excerpt in sound.excerpts:
        length = len(excerpt) - int((np.abs(excerpt[::-1]) > SILENCE).argmax())
        if len(excerpt) >= WINDOW and length > WINDOW * 0.8:
            count = round(length / WINDOW + 0.2)
            starts = np.linspace(0, max(length - WINDOW, 0), count).astype(int)
            cut += [excerpt[start : start + WINDOW] for start in starts]
        elif length > _SHORTEST and len(sound.excerpts) == 1:
            cut.append(np.resize(excerpt[:length], WINDOW))
    windows = np.array(cut, np.float32).reshape(-1, WINDOW)
    windows -= windows.mean(axis=1, keepdims=True)
    loudness = np.sqrt(np.vecdot(windows, windows) / WINDOW)
    audible = loudness > max(loudness.max(initial=0) * _FAINT, SILENCE / 10)
    windows *= _LOUDNESS / (loudness[:, None] + 1e-12)
    return windows if audible.all() else windows[audible]
