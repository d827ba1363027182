"""Patterns that an arrangement repeats: drum bars, each instrument's rhythms, and sonorities.

Each kind is a bag of integers; only the commonest are kept.
"""

import numpy as np

from genredesk.features.arrays import run_starts, spans, steps
from genredesk.features.layers import DRUMS, TICKS, Ints, Layers
from genredesk.features.traits.counting import sixteenths
from genredesk.features.vocabulary import INSTRUMENT_OF_PROGRAM

_MOST_PATTERNS = 64


def drum_bars(layers: Layers) -> Ints:
    """The drum << 16 | a bit for each sixteenth of the bar on which it is struck."""
    drums = layers.drums
    bars = drums.bars * len(DRUMS) + drums.pitches
    order = np.argsort(bars, kind="stable")
    starts = run_starts(bars[order])
    return _commonest(drums.pitches[order[starts]] << 16 | _struck(drums.places[order], starts))


def part_bars(layers: Layers) -> Ints:
    """The instrument << 17 | whether it plays chords << 16 | its sixteenths, as for drums."""
    notes, strikes = layers.pitched, layers.strikes
    parts = notes.parts[strikes]
    starts = run_starts(parts << 32 | notes.bars[strikes])
    instruments = INSTRUMENT_OF_PROGRAM[layers.programs[parts[starts]]]
    chordal = layers.strike_sizes[starts] > 1
    return _commonest(instruments << 17 | chordal << 16 | _struck(notes.places[strikes], starts))


def part_figures(layers: Layers) -> Ints:
    """Three successive intervals in the top of any part, six bits each, 32 being a unison."""
    notes, tops = layers.pitched, layers.strikes + layers.strike_sizes - 1
    leaps = np.minimum(np.maximum(steps(notes.pitches[tops]), -13), 13) + 32
    parts = notes.parts[tops]
    figures = leaps[:-2] << 12 | leaps[1:-1] << 6 | leaps[2:]
    return _commonest(figures[parts[3:] == parts[:-3]], 2 * _MOST_PATTERNS)


def sonorities(layers: Layers) -> Ints:
    """A bit for each degree of the key that is struck within one beat."""
    notes = layers.pitched
    ordered = np.sort(notes.ticks // TICKS << 4 | layers.degrees(notes))
    return _commonest(np.bitwise_or.reduceat(1 << (ordered & 15), run_starts(ordered >> 4)))


def _struck(places: Ints, starts: Ints) -> Ints:
    return np.bitwise_or.reduceat(1 << sixteenths(places), starts)


def _commonest(patterns: Ints, most: int = _MOST_PATTERNS) -> Ints:
    """Each as the pattern << 3 | the power of two that its count reaches."""
    ordered = np.sort(patterns)
    starts = run_starts(ordered)
    counts = spans(starts, len(ordered))
    kept = np.sort(np.argsort(-counts, kind="stable")[:most])
    return ordered[starts[kept]] << 3 | np.minimum(np.log2(counts[kept]).astype(np.int64), 7)
