"""Naming the chord between each two changes, and merging repeats."""

from collections.abc import Iterable, Sequence
from itertools import groupby
from typing import NamedTuple

import numpy as np

from genredesk.analysis.arrays import mean, run_starts, spans
from genredesk.analysis.chords.chroma import Chroma
from genredesk.analysis.networks import rotating_network
from genredesk.array_types import Floats, Integers
from genredesk.piece import QUALITIES, Chord

RECOGNISED = (
    *("maj", "min", "7", "maj7", "min7", "dim", "hdim7", "dim7", "aug", "sus4", "sus2"),
    *("maj6", "min6", "7sus4", "5"),
)
# The pitch-class profiles of a segment, in the order of the network's inputs.
_PROFILES = range(11)
_HARMONY, _MELODY, _BASS, _FIRST_BASS, _FIRST_STRUCK, _PRESENT = _PROFILES[:6]
_BEFORE, _AFTER, _BASS_BEFORE, _BASS_AFTER, _LOCAL_KEY = _PROFILES[6:]
SEGMENT_PROFILES = len(_PROFILES)
QUALITY_NAMES = tuple(QUALITIES)
# Whether each quality has the note so many semitones above its root.
CHORD_TONES = np.array([[n in q.intervals for n in range(12)] for q in QUALITIES.values()])
NO_ROOT = -1

_QUALITY_INDEX = {name: index for index, name in enumerate(QUALITIES)}
_RECOGNISED_INDEX = np.array([_QUALITY_INDEX[name] for name in RECOGNISED])
_PITCH_CLASSES = np.array([*range(12), None])  # NO_ROOT picks the last
_NAMES = np.array(QUALITY_NAMES, dtype=object)
_LIKELY_CHANGE = 0.4
_LONG_SILENCE = 4  # pulses; a chord carries on through a shorter rest
_KEY_REACH = 24  # pulses on each side that show the local key
_TINY = np.float32(1e-3)


class Progression(NamedTuple):
    """Chords as columns. Each lasts until the next; qualities are places in QUALITIES."""

    beats: Floats
    roots: Integers
    qualities: Integers
    basses: Integers  # NO_ROOT unless it is another note than the root
    tensions: Sequence[tuple[int, ...]]


def as_progression(chords: list[Chord]) -> Progression:
    """The chords as columns."""

    def numbered(notes: Iterable[int | None]) -> Integers:
        return np.array([NO_ROOT if note is None else note for note in notes], np.intp)

    beats, roots, names, basses, tensions = zip(*chords, strict=True) if chords else [()] * 5
    qualities = np.array([_QUALITY_INDEX[name] for name in names], np.intp)
    return Progression(
        np.array(beats, float), numbered(roots), qualities, numbered(basses), tensions
    )


def as_chords(progression: Progression) -> list[Chord]:
    """The inverse of `as_progression`."""
    beats, roots, qualities, basses, tensions = progression
    columns = beats, _PITCH_CLASSES[roots], _NAMES[qualities], _PITCH_CLASSES[basses]
    return list(map(Chord, *(column.tolist() for column in columns), tensions))


def merge_repeats(chords: list[Chord]) -> list[Chord]:
    """A change of bass or tension alone is no new chord word."""
    runs = groupby(chords, lambda chord: chord.root is not None and (chord.root, chord.quality))
    return [next(run) for _, run in runs]


def has_harmony(chroma: Chroma) -> bool:
    """Chords implied from a lone line would be guesses, so it gets none."""
    sounding = chroma.harmony**2 + chroma.melody
    weights = np.minimum(sounding, 1).sum(axis=0)
    return bool(np.count_nonzero(weights > 1.6) > 0.12 * np.count_nonzero(weights))


def segment_starts(chroma: Chroma, probabilities: Floats) -> tuple[Integers, Integers]:
    """The pulse on which each segment begins, and whether it is a long silence."""
    silent = chroma.sounding.sum(axis=0) < 0.2
    runs = run_starts(silent)
    lengths = spans(runs, len(silent))
    resting = silent[runs] & ((lengths >= _LONG_SILENCE) | (runs == 0))
    starts = (probabilities > _LIKELY_CHANGE) & ~silent
    starts[runs[resting]] = True
    starts[runs[1:][resting[:-1]]] = True
    starts[0] = True
    pulses = starts.nonzero()[0]
    return pulses, silent[pulses]


def segment_features(chroma: Chroma, starts: Integers) -> Floats:
    """The chord network's inputs: profiles of each segment and its surroundings, then numbers.

    Of shape (segments, 12 * SEGMENT_PROFILES + 4). `starts` are in pulses.
    """
    pulses = chroma.bass.shape[1]
    lengths = spans(starts, pulses).astype(np.float32)
    features = np.zeros((SEGMENT_PROFILES * 12 + 4, len(starts)), dtype=np.float32)
    profiles = features[: SEGMENT_PROFILES * 12].reshape(SEGMENT_PROFILES, 12, -1)
    for row, source in (_HARMONY, chroma.harmony), (_MELODY, chroma.melody), (_BASS, chroma.bass):
        np.divide(np.add.reduceat(source, starts, axis=1), lengths, out=profiles[row])
    harmony, melody = profiles[_HARMONY], profiles[_MELODY]
    sounding = harmony + 0.6 * melody
    sounding /= sounding.max(axis=0) + _TINY
    harmony /= harmony.max(axis=0) + np.float32(0.2)
    profiles[_FIRST_BASS] = (chroma.struck_bass + chroma.bass).take(starts, axis=1)
    np.minimum(chroma.struck.take(starts, axis=1), 1.5, out=profiles[_FIRST_STRUCK])
    np.minimum(3 * harmony, 1, out=profiles[_PRESENT])
    profiles[_BEFORE, :, 1:], profiles[_AFTER, :, :-1] = sounding[:, :-1], sounding[:, 1:]
    profiles[_BASS_BEFORE, :, 1:] = profiles[_FIRST_BASS, :, :-1]
    profiles[_BASS_AFTER, :, :-1] = profiles[_FIRST_BASS, :, 1:]
    so_far = np.zeros((12, len(starts) + 1), dtype=np.float32)
    np.cumsum(sounding * lengths, axis=1, out=so_far[:, 1:])
    around = so_far.take(starts.searchsorted(starts + _KEY_REACH), axis=1)
    around -= so_far.take(starts.searchsorted(starts - _KEY_REACH), axis=1)
    profiles[_LOCAL_KEY] = around / (around.max(axis=0) + _TINY)
    thickness = harmony.sum(axis=0)
    features[-4:-2] = np.log(lengths), thickness
    features[-2] = mean(thickness)
    features[-1] = np.sqrt(profiles[_LOCAL_KEY]).sum() / len(starts)  # how chromatic the piece is
    return features.T


def _profile(features: Floats, row: int) -> Floats:
    return features[:, 12 * row : 12 * (row + 1)]


def recognise(chroma: Chroma, probabilities: Floats) -> Progression:
    """The chords, timed in pulses, given the probability of a change on each pulse.

    Qualities are among RECOGNISED, with the names of Harte and others (2005).
    """
    starts, silent = segment_starts(chroma, probabilities)
    features = segment_features(chroma, starts)
    labels = rotating_network("chord", SEGMENT_PROFILES)(features).argmax(axis=1)
    labels[silent] = -1
    kept = run_starts(labels)[int(silent[0]) :]
    roots, qualities = np.divmod(labels[kept], len(RECOGNISED))
    qualities = np.where(roots == NO_ROOT, 0, _RECOGNISED_INDEX[qualities])
    low = (_profile(features, _BASS) + _profile(features, _FIRST_BASS)).take(kept, axis=0)
    basses = low.argmax(axis=1)
    inverted = CHORD_TONES[qualities, (basses - roots) % 12] & (basses != roots)
    inverted &= (low[np.arange(len(kept)), basses] > 1) & (roots != NO_ROOT)
    basses[~inverted] = NO_ROOT
    return Progression(starts[kept].astype(np.float64), roots, qualities, basses, [()] * len(kept))
