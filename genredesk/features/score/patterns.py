"""Patterns that an arrangement repeats: drum bars, each instrument's rhythms, and sonorities.

Each function gives the commonest patterns of its kind, sorted, as COUNTED integers.
"""

import numpy as np

from genredesk.analysis.arrays import diff, run_starts, spans, stable_argsort
from genredesk.analysis.music_names import INSTRUMENT_OF_PROGRAM
from genredesk.array_types import Integers
from genredesk.features.score.bit_fields import BitFields
from genredesk.features.score.note_grid import DRUMS, TICKS, NoteGrid

# In `sixteenths`, bit n is set if sixteenth n of the bar is struck.
DRUM_BAR = BitFields(drum=5, sixteenths=16)
PART_BAR = BitFields(instrument=6, has_chords=1, sixteenths=16)
FIGURE = BitFields(first=6, second=6, third=6)  # intervals in semitones, with a unison at 32
COUNTED = BitFields(pattern=56, log2_count=3)

_MOST_PATTERNS = 64
_LEAP_CODES = np.r_[0:128, -128:0].clip(-13, 13) + 32  # a falling interval counts from the end
_DEGREE_BITS = np.exp2(np.arange(12, dtype=np.float32))
_POWERS = np.log2(np.arange(129).clip(1)).astype(np.int64)


def drum_bars(grid: NoteGrid) -> Integers:
    """What each drum plays in a bar, as DRUM_BAR."""
    drums = grid.drums
    bars = drums.bars * len(DRUMS) + drums.pitches
    order = stable_argsort(bars)
    starts = run_starts(bars.take(order))
    struck = _struck(drums.sixteenths.take(order), starts)
    return _commonest(DRUM_BAR.pack(drum=drums.pitches[order[starts]], sixteenths=struck))


def part_bars(grid: NoteGrid) -> Integers:
    """The rhythm of each part in a bar, as PART_BAR."""
    notes, groups, parts = grid.pitched, grid.groups, grid.group_parts
    starts = run_starts(parts << 32 | notes.bars.take(groups))
    instruments = INSTRUMENT_OF_PROGRAM[grid.programs][parts[starts]]
    chordal = grid.group_sizes[starts] > 1
    struck = _struck(notes.sixteenths.take(groups), starts)
    return _commonest(PART_BAR.pack(instrument=instruments, has_chords=chordal, sixteenths=struck))


def part_figures(grid: NoteGrid) -> Integers:
    """Three successive intervals in the top of any part, as FIGURE."""
    leaps, parts = _LEAP_CODES.take(diff(grid.group_tops)), grid.group_parts
    figures = FIGURE.pack(first=leaps[:-2], second=leaps[1:-1], third=leaps[2:])
    return _commonest(figures[parts[3:] == parts[:-3]], 2 * _MOST_PATTERNS)


def sonorities(grid: NoteGrid) -> Integers:
    """A bit for each degree of the key that is struck within one beat."""
    beats = grid.pitched.ticks // TICKS
    struck = np.zeros((beats.max() + 1) * 12, np.float32)
    struck[beats * 12 + grid.pitched_degrees] = 1
    sets = (struck.reshape(-1, 12) @ _DEGREE_BITS).astype(np.int64)
    return _commonest(sets[sets > 0])


def _struck(sixteenths: Integers, starts: Integers) -> Integers:
    return np.bitwise_or.reduceat(1 << sixteenths, starts)


def _commonest(patterns: Integers, most: int = _MOST_PATTERNS) -> Integers:
    ordered = patterns.astype(np.int32)
    ordered.sort()
    starts = run_starts(ordered)
    counts = spans(starts, len(ordered))
    if len(counts) > most:
        kept = np.sort(stable_argsort(-counts)[:most])
        starts, counts = starts[kept], counts[kept]
    return COUNTED.pack(pattern=ordered[starts], log2_count=_POWERS.take(counts, mode="clip"))
