"""Which pitch classes sound on each pulse: in all, in the melody, in the bass, and newly struck."""

from typing import NamedTuple

import numpy as np

from genredesk.features.arrays import Floats, Integers, tally
from genredesk.features.hearing_notes import Notes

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

    @property
    def sounding(self) -> Floats:
        return self.harmony + 0.6 * self.melody


def find_chroma(notes: Notes, melody: Integers, pulse: float) -> Chroma:
    onsets = notes.onsets / pulse
    ends = onsets + np.minimum(np.maximum(notes.durations / pulse, _SHORTEST), _LONGEST)
    pulses = int(ends.max()) + 2
    rows = notes.pitches % 12 * pulses
    lowness = _LOWNESS[notes.heights()]

    # A note adds to a running sum where it begins and takes away where it ends, in two steps each
    # so that a pulse gets the share of it that sounds there.
    times = np.array([onsets, ends])
    cells = times.astype(np.intp)
    late: Floats = times - cells
    late[1] *= -1
    early = np.array([[1], [-1]]) - late
    cells += rows

    def spread(cells: Integers, early: Floats, late: Floats) -> Floats:
        steps = tally(cells.ravel(), early.ravel(), 12 * pulses)
        steps[1:] += tally(cells.ravel(), late.ravel(), 12 * pulses)[:-1]
        return steps

    sums = np.empty((5, 12 * pulses))
    sums[1] = spread(cells[:, melody], early[:, melody], late[:, melody])
    sums[0] = spread(cells, early, late) - sums[1]
    sums[2] = spread(cells, early * lowness, late * lowness)
    sums[:3] = sums[:3].cumsum(axis=1)
    nearest = np.rint(onsets)
    on_pulse = abs(onsets - nearest) < _ON_THE_PULSE
    struck = rows + nearest.astype(np.intp)
    sums[3] = np.bincount(struck, on_pulse, 12 * pulses)
    sums[4] = np.bincount(struck, on_pulse * lowness, 12 * pulses)

    chroma = sums.astype(np.float32).reshape(5, 12, pulses)
    chroma *= chroma > 1e-7  # what rounding leaves behind in the running sums
    for bass in chroma[2], chroma[4]:
        bass /= bass.sum(axis=0) + np.float32(_FAINT_BASS)
    for doubled in chroma[0], chroma[3]:
        np.sqrt(doubled, out=doubled)
    return Chroma(*chroma)
