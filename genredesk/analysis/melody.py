"""Finding the melody and the bass among the pitched parts, and thinning each to a single line."""

import math
from typing import NamedTuple

import numpy as np

from genredesk.analysis.arrays import mean
from genredesk.analysis.networks import network
from genredesk.analysis.notes import VoiceNotes
from genredesk.array_types import Floats, Integers

_TOGETHER = 0.07  # beats within which notes count as struck together
_INDEX_BITS = 24
_HELD_OVER = 0.3  # beats for which a higher note must still sound to hide a lower one
_BEHIND = np.arange(1, 7)[:, None]  # the neighbours that may hide a note
_AHEAD = _BEHIND[:3]
_BASS_PROGRAMS = range(32, 40)
_STRETCHES = 64
# The class of an interval in semitones, and of a time between onsets in eighths of a beat.
_INTERVAL_CLASSES = np.array([0, 1, 2, 3, 3, 4, 5, 4, 5, 5, 6, 6, 7, 6])
_GAP_CLASSES = np.array([0, 0, 1, 2, 3, 3, 4, 4, 5, 5, *[6] * 5, *[7] * 13, *[8] * 12, 9])
_FAMILIES = np.eye(16)
_COMPARED = 8  # the first features are also given as distances from the highest among the voices


class OnsetGroups(NamedTuple):
    """The groups of notes that a voice strikes together."""

    firsts: Integers  # the first note of each
    tops: Integers  # its highest note
    voice_bounds: Integers  # the first group of each voice, then their number

    def of(self, voice: int) -> slice:
        """The groups of one voice."""
        return slice(self.voice_bounds[voice], self.voice_bounds[voice + 1])


def find_onset_groups(notes: VoiceNotes) -> OnsetGroups:
    """Groups each voice's notes that begin within 0.07 beats of the one before."""
    new = np.ones(len(notes), dtype=bool)
    np.greater(notes.onsets[1:] - notes.onsets[:-1], _TOGETHER, out=new[1:])
    voice_starts = notes.voices.searchsorted(np.arange(len(notes.sources) + 1))
    new[voice_starts[:-1]] = True
    firsts = new.nonzero()[0]
    ranked = notes.pitches << _INDEX_BITS | np.arange(len(notes))
    tops = np.maximum.reduceat(ranked, firsts) & (1 << _INDEX_BITS) - 1
    return OnsetGroups(firsts, tops, firsts.searchsorted(voice_starts))


def find_melody(notes: VoiceNotes, groups: OnsetGroups) -> Integers:
    """The indices of the melody's notes: the top line of the voice most like a tune.

    A classifier picks the voice, as in Rizo and others (2006), and the skyline of Uitdenbogerd
    and Zobel (1998) thins it.
    """
    voice = 0
    if len(notes.sources) > 1:
        voice = int(network("melody")(voice_features(notes, groups)).argmax())
    tops = groups.tops[groups.of(voice)]
    return _outer_line(notes, tops, notes.pitches[tops])


def find_bass(notes: VoiceNotes, groups: OnsetGroups, melody: Integers) -> Integers | None:
    """The indices of the bottom line of the lowest busy voice; None if that is the melody."""
    bounds = np.append(groups.firsts[groups.voice_bounds[:-1]], len(notes))
    counts = groups.voice_bounds[1:] - groups.voice_bounds[:-1]
    heights = np.add.reduceat(notes.pitches, bounds[:-1]) / (bounds[1:] - bounds[:-1])
    is_bass = np.array([source.program in _BASS_PROGRAMS for source in notes.sources])
    scarcity = np.maximum(np.log2(counts.max() / counts) - 2, 0)
    voice = int((heights - 7 * is_bass + 8 * scarcity).argmin())
    start, stop = bounds[voice : voice + 2]
    if voice == notes.voices[melody[0]] and len(melody) > 0.8 * (stop - start):
        return None
    ranked = notes.pitches[start:stop] << _INDEX_BITS | np.arange(start, stop)
    lowest = np.minimum.reduceat(ranked, groups.firsts[groups.of(voice)] - start)
    bottoms = lowest & (1 << _INDEX_BITS) - 1
    return _outer_line(notes, bottoms, -notes.pitches[bottoms])


def _outer_line(notes: VoiceNotes, chosen: Integers, outwards: Integers) -> Integers:
    """Drops the notes that belong to an inner voice: those under a held note, or far inside."""
    onsets = notes.onsets[chosen]
    held_until = onsets + notes.durations[chosen] - _HELD_OVER
    if not (held_until[:-1] > onsets[1:]).any() and outwards.max() - outwards.min() <= 24:
        return chosen
    places = np.arange(len(chosen))
    before = places - _BEHIND
    earlier, later = outwards.take(before, mode="clip"), outwards.take(places + _AHEAD, mode="clip")
    still_held = held_until.take(before, mode="clip") > onsets
    covered = (still_held & (earlier > outwards + 2)).any(axis=0)
    around = np.minimum(earlier[:3].max(axis=0), later.max(axis=0))
    return chosen[~(covered | (around > outwards + 12))]


def voice_features(notes: VoiceNotes, groups: OnsetGroups) -> Floats:
    """The melody network's inputs, of shape (voices, features).

    Pitch and loudness are relative to the piece, and names play no part.
    """
    starts, lasts = groups.voice_bounds[:-1], groups.voice_bounds[1:] - 1
    counts = lasts + 1 - starts
    tops = groups.tops
    voices, onsets, durations = notes.voices[tops], notes.onsets[tops], notes.durations[tops]
    keys = notes.pitches[tops]
    pitches = keys - mean(notes.pitches)
    octaves = pitches / 12
    gaps = np.empty(len(tops))
    sizes, leaps = np.empty((2, len(tops)), np.intp)
    sizes[:-1], sizes[-1] = groups.firsts[1:] - groups.firsts[:-1], 1
    gaps[:-1], leaps[:-1] = onsets[1:] - onsets[:-1], abs(keys[1:] - keys[:-1])
    gaps[lasts], leaps[lasts] = 8, 0
    repeats = np.zeros((3, len(tops)), dtype=bool)
    repeats[0, 1:] = abs(gaps[1:] - gaps[:-1]) < 0.1
    repeats[1, 2:] = pitches[2:] == pitches[:-2]
    repeats[2, 4:] = pitches[4:] == pitches[:-4]
    columns = [
        octaves,
        sizes == 1,
        notes.velocities[tops] / 32,
        np.minimum(durations, 2),
        octaves**2,
        np.minimum(sizes, 4),
        durations > gaps + _HELD_OVER,
        np.minimum(durations / gaps, 1),
        abs(onsets - np.rint(onsets)) < 0.1,
        *repeats,
    ]
    means = np.add.reduceat(np.array(columns), starts, axis=1) / counts
    means[4] = np.sqrt(np.maximum(means[4] - means[0] ** 2, 0))
    means[2] -= mean(means[2])

    def histograms(classes: Integers, width: int) -> Floats:
        found = np.bincount(voices * width + classes, minlength=len(starts) * width)
        return found.reshape(-1, width).T / counts

    begin = onsets.min()
    span = onsets.max() - begin + 1
    plays = histograms(((onsets - begin) * (_STRETCHES / span)).astype(np.intp), _STRETCHES) > 0
    coverage = plays.sum(axis=0) / _STRETCHES
    used = histograms(keys, 128)
    intervals = np.sqrt(histograms(_INTERVAL_CLASSES.take(leaps, mode="clip"), 8))
    rhythm = np.sqrt(
        histograms(_GAP_CLASSES.take((gaps * 8 + 0.45).astype(np.intp), mode="clip"), 10)
    )
    overall = [
        np.log(counts) / 2,
        coverage,
        intervals[1] + intervals[2],
        rhythm.sum(axis=0),
        np.log((used * used).sum(axis=0)),
    ]
    presence = [
        np.log(counts / (coverage * span)),
        np.sqrt((onsets[starts] - begin) / span),
        np.sqrt(1 - (onsets[lasts] - begin) / span),
    ]
    features = np.concatenate([overall, means, presence, intervals, rhythm]).T
    compared = features[:, :_COMPARED]
    families = _FAMILIES.take([(source.program or 0) // 8 % 16 for source in notes.sources], 0)
    crowd = [[math.log(len(starts))]] * len(starts)
    return np.concatenate([features, compared - compared.max(axis=0), families, crowd], axis=1)
