"""Fits the music detector: one hidden layer over a window's measurements."""

import zlib
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from genredesk.array_types import Floats, Mask
from genredesk.features.sound.detection import LENGTH_EDGES, music_log_odds, narrowband
from genredesk.features.sound.extract import sound_windows
from genredesk.features.sound.measurements import window_measurements
from genredesk.features.sound.network import Weights
from genredesk.features.sound.spectra import RATE, WINDOW, mel_bank, power_spectra
from genredesk.piece import Sound
from tools.train_analysis.fitting import Examples, fit
from tools.train_sound.not_music import generated_signal, replayed

MUSIC, SPEECH, NOISE, SIGNAL = "music", "speech", "noise", "signal"

_MADE = {MUSIC: 1200, SPEECH: 1100, NOISE: 700, SIGNAL: 400}  # windows
_SHARES = {MUSIC: 0.7, SPEECH: 0.15, NOISE: 0.1, SIGNAL: 0.05}  # of the loss
_FASTEST = {MUSIC: 1.3, SPEECH: 1.6, NOISE: 1.5}
_FOLDS = 4
_NOISE_LET_IN = 0.005  # of what is as short as a loop
_TURNED_AWAY = (0.0045, 0.002)  # of short clips of music, and of the rest


class Clip(NamedTuple):
    kind: str
    group: str
    values: Floats  # samples, or what `measured` gives
    seconds: float = WINDOW / RATE


def measured(excerpts: list[Floats], weights: Weights) -> Floats:
    """(2, windows, measurements): of the whole band, and of the narrow one."""
    windows = sound_windows(Sound(excerpts, RATE))
    mel = power_spectra(windows) @ mel_bank()
    return np.stack([window_measurements(bands, weights) for bands in (mel, narrowband(mel))])


def made_windows(sounds: Sequence[Clip], weights: Weights) -> Iterator[Clip]:
    """Measurements of the sounds replayed, and of generated signals."""
    random = np.random.default_rng(0)
    groups: dict[str, dict[str, list[Floats]]] = defaultdict(lambda: defaultdict(list))
    for sound in sounds:
        groups[sound.kind][sound.group].append(sound.values)
    for kind, count in _MADE.items():
        names = list(groups[kind])
        chances = np.sqrt([sum(map(len, groups[kind][name])) for name in names])
        for number in range(count):
            if kind == SIGNAL:
                group, window = str(number), generated_signal(random)
            else:
                group = names[random.choice(len(names), p=chances / chances.sum())]
                window = replayed(groups[kind][group], random, _FASTEST[kind])
            if len(sound_windows(Sound([window], RATE))):
                yield Clip(kind, group, measured([window], weights))


def fit_detector(real: Sequence[Clip], made: Sequence[Clip]) -> tuple[Weights, Mask]:
    """The weights, and whether each clip is taken for music by a network without its group."""
    clips = [*real, *made]
    pairs = [(clip, zlib.crc32(clip.group.encode()) % _FOLDS) for clip in clips]
    networks = [_fitted([c for c, f in pairs if f != fold]) for fold in range(_FOLDS)]
    wide, narrow = (
        np.array([music_log_odds(c.values[band], networks[f]) for c, f in pairs]) for band in (0, 1)
    )
    lengths = np.digitize([clip.seconds for clip in clips], LENGTH_EDGES)
    is_music = np.array([clip.kind == MUSIC for clip in clips])
    real_music = is_music & (np.arange(len(clips)) < len(real))
    limits = [np.quantile(wide[~is_music & (lengths == 0)], 1 - _NOISE_LET_IN)]
    log_odds = np.where(wide >= limits[0], 99, np.where(lengths == 0, -99, narrow))
    for length, share in enumerate(_TURNED_AWAY, 1):
        limits.append(np.quantile(log_odds[real_music & (lengths == length)], share))
    # Side by side, the folds' networks give their mean.
    joined = {name: np.concatenate([one[name] for one in networks], -1) for name in networks[0]}
    joined["music"] /= _FOLDS
    joined["music_bias"] = joined["music_bias"].mean(keepdims=True)
    return joined | {"limits": np.array(limits)}, log_odds >= np.take(limits, lengths)


def _fitted(clips: Sequence[Clip]) -> Weights:
    sizes = np.array([len(clip.values[0]) for clip in clips])
    counts = Counter(clip.kind for clip in clips)
    shares = [_SHARES[clip.kind] / counts[clip.kind] for clip in clips] / sizes
    is_music = np.repeat([clip.kind == MUSIC for clip in clips], sizes)
    inputs = np.concatenate([clip.values[0] for clip in clips], dtype=np.float32)
    right = np.column_stack([~is_music, is_music])
    examples = Examples(inputs[:, None], right, np.repeat(shares, sizes))
    net = fit(examples, units=24, steps=1000, decay=0.25, noise=0.7)
    return {
        "detector": net.hidden,
        "detector_bias": net.bias,
        "music": np.diff(net.output)[:, 0],
        "music_bias": np.diff(net.output_bias),
    }
