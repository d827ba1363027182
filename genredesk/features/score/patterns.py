"""Patterns that an arrangement repeats: drum bars, each instrument's rhythms, and sonorities.

Each kind is a bag of integers; only the commonest are kept.
"""

import numpy as np

from genredesk.analysis.arrays import run_starts, spans, stable_order, steps
from genredesk.analysis.music_names import INSTRUMENT_OF_PROGRAM
from genredesk.features.score.note_grid import DRUMS, TICKS, Ints, NoteGrid

_MOST_PATTERNS = 64
_LEAP_CODES = np.r_[0:128, -128:0].clip(-13, 13) + 32  # a falling interval counts from the end
_DEGREE_BITS = np.exp2(np.arange(12, dtype=np.float32))
_POWERS = np.log2(np.arange(129).clip(1)).astype(np.int64)


def drum_bars(layers: NoteGrid) -> Ints:
    """The drum << 16 | a bit for each sixteenth of the bar on which it is struck."""
    drums = layers.drums
    bars = drums.bars * len(DRUMS) + drums.pitches
    order = stable_order(bars)
    starts = run_starts(bars.take(order))
    struck = _struck(drums.sixteenths.take(order), starts)
    return _commonest(drums.pitches[order[starts]] << 16 | struck)


def part_bars(layers: NoteGrid) -> Ints:
    """The instrument << 17 | whether it plays chords << 16 | its sixteenths, as for drums."""
    notes, strikes, parts = layers.pitched, layers.strikes, layers.strike_parts
    starts = run_starts(parts << 32 | notes.bars.take(strikes))
    instruments = INSTRUMENT_OF_PROGRAM[layers.programs][parts[starts]]
    chordal = layers.strike_sizes[starts] > 1
    struck = _struck(notes.sixteenths.take(strikes), starts)
    return _commonest(instruments << 17 | chordal << 16 | struck)


def part_figures(layers: NoteGrid) -> Ints:
    """Three successive intervals in the top of any part, six bits each, 32 being a unison."""
    leaps, parts = _LEAP_CODES.take(steps(layers.strike_tops)), layers.strike_parts
    figures = leaps[:-2] << 12 | leaps[1:-1] << 6 | leaps[2:]
    return _commonest(figures[parts[3:] == parts[:-3]], 2 * _MOST_PATTERNS)


def sonorities(layers: NoteGrid) -> Ints:
    """A bit for each degree of the key that is struck within one beat."""
    beats = layers.pitched.ticks // TICKS
    struck = np.zeros((beats.max() + 1) * 12, np.float32)
    struck[beats * 12 + layers.pitched_degrees] = 1
    sets = (struck.reshape(-1, 12) @ _DEGREE_BITS).astype(np.int64)
    return _commonest(sets[sets > 0])


def _struck(sixteenths: Ints, starts: Ints) -> Ints:
    return np.bitwise_or.reduceat(1 << sixteenths, starts)


def _commonest(patterns: Ints, most: int = _MOST_PATTERNS) -> Ints:
    """Each as the pattern << 3 | the power of two that its count reaches."""
    ordered = patterns.astype(np.int32)
    ordered.sort()
    starts = run_starts(ordered)
    counts = spans(starts, len(ordered))
    if len(counts) > most:
        kept = np.sort(stable_order(-counts)[:most])
        starts, counts = starts[kept], counts[kept]
    return ordered[starts] << 3 | _POWERS.take(counts, mode="clip")
