"""Which pitch classes sound on each pulse: in all, in the melody, in the bass, and newly struck."""

from typing import NamedTuple

import numpy as np

from genredesk.analysis.arrays import Floats, Integers, pitch_classes, tally
from genredesk.analysis.notes import Notes

_SHORTEST, _LONGEST = 0.3, 16  # pulses for which a note is taken to ring
_ON_THE_PULSE = 0.15
# A note's claim to be the bass falls by e for every three semitones it lies higher.
_LOWNESS = np.exp(np.arange(128) / -3)
_FAINT_BASS = _LOWNESS[14]


class Chroma(NamedTuple):
    """Each is twelve pitch classes by pulses."""

    harmony: Floats  # all but the melody
    melody: Floats
    bass: Floats
    struck: Floats  # on the pulse itself
    struck_bass: Floats
    sounding: Floats  # the harmony, with the melody counting less


def find_chroma(notes: Notes, melody: Integers, pulse: float) -> Chroma:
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
    running = (tally(first, lowness, size) - tally(last, lowness, size)).cumsum()
    running += tally(last, beyond * lowness, size)
    sums[2] = running - tally(first, late * lowness, size)
    first[melody] += size
    last[melody] += size
    counts = np.bincount(first, None, 2 * size) - np.bincount(last, None, 2 * size)
    parts = tally(last, beyond, 2 * size) - tally(first, late, 2 * size)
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
