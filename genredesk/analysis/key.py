"""Key finding: first where the scale changes, then the key of each stretch.

Scales are matched to pitch-class profiles as in Krumhansl and Schmuckler's method, with a penalty
for each change (Temperley, 1999). A network then names the key.
"""

from typing import NamedTuple

import numpy as np

from genredesk.analysis.arrays import (
    mean,
    pitch_classes,
    run_starts,
    spans,
    viterbi,
    weighted_counts,
)
from genredesk.analysis.chords.recognition import CHORD_TONES, NO_ROOT, Progression
from genredesk.analysis.networks import rotating_network
from genredesk.analysis.notes import VoiceNotes
from genredesk.array_types import Floats, Integers
from genredesk.piece import Key

KEY_PROFILES = 24
_BLOCK = 16.0  # beats
_MOST_BLOCKS = 256
# How well each degree speaks for a major scale or its relative minor.
_DEGREE_FIT = np.array([1.0, -0.9, 0.9, -1.0, 1.0, 0.6, -0.8, 0.9, -0.4, 1.0, -0.8, 0.7])
_SCALES = np.array([np.roll(_DEGREE_FIT, tonic) for tonic in range(12)]).T
_CHANGE_COST = 1.3
_SCALE_MOVES = -_CHANGE_COST * (1 - np.eye(12))
_SHORTEST_KEY = 2  # blocks
_THIRD_UP, _FIFTH_UP = np.roll(range(12), -3), np.roll(range(12), -7)
_MINOR_THIRD = CHORD_TONES[:, 3]
# Major, minor, dominant, diminished, and without a third.
_FAMILIES = np.select(
    [_MINOR_THIRD & CHORD_TONES[:, 6], _MINOR_THIRD, ~CHORD_TONES[:, 4], CHORD_TONES[:, 10]],
    [3, 1, 4, 2],
)


class PitchEvents(NamedTuple):
    """Pitch classes in time, each with a weight."""

    beats: Floats
    classes: Integers
    weights: Floats

    def between(self, start: float, end: float) -> "PitchEvents":
        """Those from `start` to just before `end`."""
        inside = (self.beats >= start) & (self.beats < end)
        return PitchEvents(self.beats[inside], self.classes[inside], self.weights[inside])

    def profile(self, chosen: slice = slice(None)) -> Floats:
        """The summed weight of each pitch class, of shape (12,)."""
        return weighted_counts(self.classes[chosen], self.weights[chosen], 12)


class KeyEvidence(NamedTuple):
    """What speaks for a key, with times in musical beats."""

    everything: PitchEvents  # the notes, and the notes of written chords
    melody: PitchEvents  # weighed by the time to the next note
    bass: PitchEvents
    chords: PitchEvents  # classes are family * 12 + root

    def between(self, start: float, end: float) -> "KeyEvidence":
        return KeyEvidence(*(tones.between(start, end) for tones in self))


def gather_evidence(
    notes: VoiceNotes,
    lines: tuple[Integers | None, Integers | None],
    progression: Progression,
    length: float,
    *,
    written: bool,
) -> KeyEvidence:
    """Weighs notes and chords by their length. `lines` index the melody and the bass."""
    rooted = progression.roots != NO_ROOT
    lasting = _times_to_next(progression.beats, length, 8)[rooted]
    beats, roots, qualities = (column[rooted] for column in progression[:3])
    classes = pitch_classes(notes.pitches)
    everything = PitchEvents(notes.onsets, classes, np.minimum(notes.durations + 0.1, 2))
    if written:
        chord, interval = CHORD_TONES[qualities].nonzero()
        spelled = beats[chord], (roots[chord] + interval) % 12, lasting[chord]
        everything = PitchEvents._make(map(np.concatenate, zip(everything, spelled, strict=True)))
    melody, bass = (
        PitchEvents(onsets := notes.onsets[line], classes[line], _times_to_next(onsets, length, 4))
        for line in (roots[:0] if line is None else line for line in lines)
    )
    chords = PitchEvents(beats, _FAMILIES[qualities] * 12 + roots, lasting)
    return KeyEvidence(everything, melody, bass, chords)


def _times_to_next(beats: Floats, length: float, longest: float) -> Floats:
    return np.minimum(np.maximum(spans(beats, length), 0.1), longest)


def find_keys(evidence: KeyEvidence, length: float) -> list[tuple[float, Key]]:
    """Each key with the beat from which it holds. The first is at 0; with no notes, C major."""
    if not len(evidence.everything.beats):
        return [(0.0, Key(0))]
    starts = scale_changes(evidence, length)
    keys = _keys_of(evidence, starts)
    kept = run_starts(np.array([key.relative_major for key in keys]))
    if len(kept) < len(starts):
        starts = [starts[index] for index in kept]
        keys = _keys_of(evidence, starts)
    changes = zip(starts, keys, [None, *keys], strict=False)
    return [(start, key) for start, key, before in changes if key != before]


def _keys_of(evidence: KeyEvidence, starts: list[float]) -> list[Key]:
    stretches = [evidence]
    if len(starts) > 1:
        stretches = list(map(evidence.between, starts, [*starts[1:], np.inf]))
    scores = rotating_network("key", KEY_PROFILES)(np.array([key_features(s) for s in stretches]))
    return [Key(label // 2, bool(label % 2)) for label in scores.argmax(axis=1).tolist()]


def scale_changes(evidence: KeyEvidence, length: float) -> list[float]:
    """The beats from which a new scale holds for a good while. The first is 0."""
    tones = evidence.everything
    begin = tones.beats.min()
    block = max(_BLOCK, length / _MOST_BLOCKS)
    blocks = ((tones.beats - begin) / block + 0.001).astype(np.intp)
    count = int(blocks.max()) + 1
    if count < 2 * _SHORTEST_KEY:
        return [0.0]
    profiles = np.bincount(blocks * 12 + tones.classes, tones.weights, count * 12).reshape(-1, 12)
    totals = profiles.sum(axis=1, keepdims=True)
    fits = profiles / (totals + 0.1 * mean(totals)) @ _SCALES
    # A change has to win back its cost, which is rarely possible at all.
    best = int(fits.sum(axis=0).argmax())
    leads = (fits - fits[:, best, None]).cumsum(axis=0)
    if (leads - np.minimum(np.minimum.accumulate(leads), 0)).max() < _CHANGE_COST:
        return [0.0]
    path = viterbi(fits, _SCALE_MOVES)
    starts = [0.0]
    last = 0
    for change in run_starts(path)[1:].tolist():
        if min(change - last, count - change) >= _SHORTEST_KEY:
            gains = (_SCALES[:, path[change]] - _SCALES[:, path[change - 1]])[tones.classes]
            near = tones._replace(weights=tones.weights * gains)
            starts.append(_turning_point(near, begin + change * block, block))
            last = change
    return starts


def _turning_point(gains: PitchEvents, about: float, reach: float) -> float:
    """The whole beat near `about` after which the new scale gains most."""
    near = gains.between(about - reach + 1, about + reach - 1)
    first = int(about - reach + 1)
    by_beat = np.bincount((near.beats - first + 0.25).astype(np.intp), near.weights, 1)
    before = np.append(0, by_beat.cumsum()).round(6)
    return float(first + len(before) - 1 - before[::-1].argmin())


def key_features(evidence: KeyEvidence) -> Floats:
    """The key network's inputs: profiles of a stretch as a whole, its cadences and its ends.

    Of shape (12 * KEY_PROFILES + 2,).
    """
    everything, melody, bass, chords = evidence
    families, roots = np.divmod(chords.classes, 12)
    minor = families % 2
    falls_a_fifth = (roots[1:] - roots[:-1]) % 12 == 5
    cadences = falls_a_fifth & (minor[:-1] == 0)
    triads = minor * 12 + roots

    def both_modes(chosen: slice, weights: Floats) -> Floats:
        found = np.bincount(triads[chosen], weights, 24)
        return found / (found.sum() + 1)

    note_profiles = np.array(
        [
            everything.profile(),
            melody.profile(),
            np.bincount(melody.classes, melody.weights**3, 12),
            melody.profile(slice(8)),
            melody.profile(slice(-1, None)),
            bass.profile(),
            bass.profile(slice(4)),
            bass.profile(slice(-2, None)),
        ]
    )
    note_profiles = note_profiles / (note_profiles.sum(axis=1, keepdims=True) + 1e-6)
    by_family = np.bincount(chords.classes, chords.weights, 60)
    fractions = [
        note_profiles.ravel(),
        by_family / (by_family.sum() + 1e-6),
        both_modes(slice(1, None), cadences * chords.weights[1:]),
        both_modes(slice(1), 2 * chords.weights[:1]),
        both_modes(slice(-1, None), 2 * chords.weights[-1:]),
        both_modes(slice(None), chords.weights**2 / np.sqrt(np.arange(len(roots)) + 1)),
    ]
    profiles = np.sqrt(np.concatenate(fractions))
    # A minor key and its relative major differ by little, so that little is magnified.
    overall, _, long_notes, *_ = profiles.reshape(-1, 12)
    lead = overall + overall[_FIFTH_UP]
    lead = 8 * (lead - lead[_THIRD_UP])
    both = lead + 2 * (long_notes - long_notes[_THIRD_UP])
    leads = np.tanh([2.5 * both, lead, both])
    return np.concatenate([*leads, profiles, [len(roots) > 0, len(melody.beats) > 0]])
