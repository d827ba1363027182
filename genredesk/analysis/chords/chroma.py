"""Which pitch classes sound on each pulse: in all, in the melody, in the bass, and newly struck."""

from typing import NamedTuple

import numpy as np

from genredesk.analysis.arrays import pitch_classes, weighted_counts
from genredesk.analysis.notes import VoiceNotes
from genredesk.array_types import Floats, Integers

_SHORTEST, _LONGEST = 0.3, 16  # pulses for which a note is taken to ring
_ON_THE_PULSE = 0.15
# A note's claim to be the bass falls by e for every three semitones it lies higher.
_LOWNESS = np.exp(np.arange(128) / -3)
_FAINT_BASS = _LOWNESS[14]


class Chroma(NamedTuple):
    """Pitch-class profiles (Fujishima, 1999). Each is of shape (12, pulses), with C first."""

    harmony: Floats  # all but the melody
    melody: Floats
    bass: Floats
    struck: Floats  # on the pulse itself
    struck_bass: Floats
    sounding: Floats  # the harmony, with the melody counting less


def find_chroma(notes: VoiceNotes, melody: Integers, pulse: float) -> Chroma:
    """The chroma in frames of `pulse` beats, each note counting by the time that it sounds.

    `melody` holds the indices of the melody's notes.
    """
    onsets = notes.onsets / pulse
    ends = onsets + np.minimum(np.maximum(notes.durations / pulse, _SHORTEST), _LONGEST)
    pulses = int(ends.max()) + 2
    size = 12 * pulses
    rows = pitch_classes(notes.pitches) * pulses
    lowness = _LOWNESS.take(notes.heights)
    sums = np.empty((5, size), np.float32)

    # A note adds to a running sum on the pulse where it begins and takes away where it ends. Each
    # of those two pulses then gives back the share of it that had passed.
    first, last = onsets.astype(np.intp), ends.astype(np.intp)
    late, beyond = onsets - first, ends - last
    first += rows
    last += rows
    running = (
        weighted_counts(first, lowness, size) - weighted_counts(last, lowness, size)
    ).cumsum()
    running += weighted_counts(last, beyond * lowness, size)
    sums[2] = running - weighted_counts(first, late * lowness, size)
    first[melody] += size
    last[melody] += size
    counts = np.bincount(first, None, 2 * size) - np.bincount(last, None, 2 * size)
    parts = weighted_counts(last, beyond, 2 * size) - weighted_counts(first, late, 2 * size)
    sums[:2] = (parts + counts.cumsum()).reshape(2, size)

    nearest = np.rint(onsets)
    on_pulse = (abs(onsets - nearest) < _ON_THE_PULSE).nonzero()[0]
    struck = (rows + nearest.astype(np.intp)).take(on_pulse)
    sums[3] = np.bincount(struck, None, size)
    sums[4] = np.bincount(struck, lowness.take(on_pulse), size)

    sums *= sums > 1e-7  # what rounding leaves behind in the running sums
    harmony, sung, bass, struck_all, struck_bass = sums.reshape(5, 12, pulses)
    for low in bass, struck_bass:
        low /= low.sum(axis=0) + np.float32(_FAINT_BASS)
    for doubled in harmony, struck_all:
        np.sqrt(doubled, doubled)
    return Chroma(harmony, sung, bass, struck_all, struck_bass, harmony + 0.6 * sung)
