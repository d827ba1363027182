"""Fits the music detector: two networks of one hidden layer, over a window's measurements."""

import zlib
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from genredesk.array_types import Floats, Mask
from genredesk.features.sound.detection import (
    FIRST_WEIGHT,
    LENGTH_EDGES,
    PLAINLY_MUSIC,
    music_log_odds,
)
from genredesk.features.sound.extract import sound_windows
from genredesk.features.sound.measurements import window_measurements
from genredesk.features.sound.network import Weights
from genredesk.features.sound.spectra import RATE, mel_bank, power_spectra
from genredesk.features.sound.voice import voice_traits
from genredesk.piece import Sound
from tools.train_analysis.fitting import Examples, fit
from tools.train_sound.not_music import generated_signal, replayed

MUSIC, SPEECH, NOISE, SIGNAL = "music", "speech", "noise", "signal"

_MADE = {MUSIC: 1200, SPEECH: 1100, NOISE: 700, SIGNAL: 400}  # windows
_SHARES = {MUSIC: 0.65, SPEECH: 0.2, NOISE: 0.1, SIGNAL: 0.05}  # of the loss
_FASTEST = {MUSIC: 1.3, SPEECH: 1.6, NOISE: 1.5}
_JOINED_SECONDS = (9, 30)
_FITTINGS = {
    "detector": partial(fit, units=24, steps=1000, decay=0.25, noise=0.7),
    "voice": partial(fit, units=32, steps=3000, decay=0.1, noise=0.15),
}
_FOLDS = 4
_NOISE_LET_IN = 0.005  # of what is as short as a loop
_TURNED_AWAY = (0.005, 0.002)  # of short clips of music, and of the rest


class Samples(NamedTuple):
    kind: str
    group: str
    values: Floats


class Clip(NamedTuple):
    kind: str
    group: str
    inputs: dict[str, Floats]  # of each network, a row a window
    seconds: float


def measured(kind: str, group: str, excerpts: list[Floats], weights: Weights) -> list[Clip]:
    """One clip, or none if there is too little sound to judge."""
    if not len(windows := sound_windows(Sound(excerpts, RATE))):
        return []
    mel = power_spectra(windows) @ mel_bank()
    inputs = {"detector": window_measurements(mel, weights), "voice": voice_traits(windows)}
    return [Clip(kind, group, inputs, sum(map(len, excerpts)) / RATE)]


def joined_clips(sounds: Sequence[Samples], weights: Weights) -> Iterator[Clip]:
    """Each group's speech or noise end to end, cut to the lengths of short and of long clips."""
    for kind in (SPEECH, NOISE):
        for group, parts in _by_group(sounds, kind).items():
            whole = np.concatenate(parts)
            for length in (seconds * RATE for seconds in _JOINED_SECONDS):
                for start in range(0, len(whole) - length + RATE, length):
                    yield from measured(kind, group, [whole[start : start + length]], weights)


def made_windows(sounds: Sequence[Samples], weights: Weights) -> Iterator[Clip]:
    """The sounds replayed, and generated signals."""
    random = np.random.default_rng(0)
    for kind, count in _MADE.items():
        groups = _by_group(sounds, kind)
        names = list(groups)
        chances = np.sqrt([sum(map(len, groups[name])) for name in names])
        for number in range(count):
            if kind == SIGNAL:
                group, window = str(number), generated_signal(random)
            else:
                group = names[random.choice(len(names), p=chances / chances.sum())]
                window = replayed(groups[group], random, _FASTEST[kind])
            yield from measured(kind, group, [window], weights)


def fit_detector(real: Sequence[Clip], made: Sequence[Clip]) -> tuple[Weights, Mask]:
    """The weights, and whether each clip is taken for music by networks without its group."""
    clips = [*real, *made]
    pairs = [(clip, zlib.crc32(clip.group.encode()) % _FOLDS) for clip in clips]
    weights: Weights = {}
    held_out = {}
    for name in _FITTINGS:
        networks = [_fitted([c for c, f in pairs if f != fold], name) for fold in range(_FOLDS)]
        held_out[name] = np.array(
            [music_log_odds(clip.inputs[name], networks[fold], name) for clip, fold in pairs]
        )
        weights |= _mean_network(networks, name)
    first, second = held_out["detector"], held_out["voice"]
    log_odds = np.where(first >= PLAINLY_MUSIC, 99, FIRST_WEIGHT * first + second)
    lengths = np.digitize([clip.seconds for clip in clips], LENGTH_EDGES)
    is_music = np.array([clip.kind == MUSIC for clip in clips])
    real_music = is_music & (np.arange(len(clips)) < len(real))
    limits = [np.quantile(log_odds[~is_music & (lengths == 0)], 1 - _NOISE_LET_IN)]
    for length, share in enumerate(_TURNED_AWAY, 1):
        limits.append(np.quantile(log_odds[real_music & (lengths == length)], share))
    return weights | {"limits": np.array(limits)}, log_odds >= np.take(limits, lengths)


def _by_group(sounds: Sequence[Samples], kind: str) -> dict[str, list[Floats]]:
    groups = defaultdict(list)
    for sound in sounds:
        if sound.kind == kind:
            groups[sound.group].append(sound.values)
    return groups


def _fitted(clips: Sequence[Clip], name: str) -> Weights:
    sizes = np.array([len(clip.inputs[name]) for clip in clips])
    counts = Counter(clip.kind for clip in clips)
    shares = [_SHARES[clip.kind] / counts[clip.kind] for clip in clips] / sizes
    is_music = np.repeat([clip.kind == MUSIC for clip in clips], sizes)
    inputs = np.concatenate([clip.inputs[name] for clip in clips], dtype=np.float32)
    right = np.column_stack([~is_music, is_music])
    net = _FITTINGS[name](Examples(inputs[:, None], right, np.repeat(shares, sizes)))
    return {
        name: net.hidden,
        f"{name}_bias": net.bias,
        f"{name}_output": np.diff(net.output)[:, 0],
        f"{name}_output_bias": np.diff(net.output_bias),
    }


def _mean_network(networks: Sequence[Weights], name: str) -> Weights:
    """Their hidden units side by side."""
    joined = {key: np.concatenate([one[key] for one in networks], -1) for key in networks[0]}
    joined[f"{name}_output"] /= len(networks)
    joined[f"{name}_output_bias"] = joined[f"{name}_output_bias"].mean(keepdims=True)
    return joined
