"""Traits of all the pitched parts together: who plays, how thickly, and in what rhythm."""

import numpy as np

from genredesk.features.arrays import run_starts, spans, steps
from genredesk.features.layers import TICKS, Floats, Layers
from genredesk.features.traits.counting import (
    Phrase,
    Traits,
    each,
    note_values,
    per_bar,
    recurrence,
    share,
    shares,
    sixteenths,
    spread,
    squash,
)
from genredesk.features.traits.rhythm import off_beat_phrases
from genredesk.features.vocabulary import (
    CHORD_TONES,
    INSTRUMENT_OF_PROGRAM,
    INSTRUMENTS,
    INTERVALS,
    NOTE_VALUES,
    SIXTEENTHS,
    SOLFA,
)

_REGISTERS = (
    "far below",
    "well below",
    "below",
    "just below",
    "just above",
    "above",
    "well above",
    "far above",
)


def _instruments(layers: Layers) -> list[Floats | list[float]] | None:
    if not len(layers.pitched):
        return None
    strikes = np.bincount(layers.pitched.parts[layers.strikes])
    return [
        shares(INSTRUMENT_OF_PROGRAM[layers.programs], len(INSTRUMENTS), np.sqrt(strikes)),
        [squash(len(strikes), 5), squash(len(set(layers.programs.tolist())), 4)],
    ]


def _playing(layers: Layers) -> list[Floats | list[float]] | None:
    notes, strikes, sizes = layers.pitched, layers.strikes, layers.strike_sizes
    if len(strikes) < 2:
        return None
    same_part = steps(notes.parts[strikes]) == 0
    tops = notes.pitches[strikes + sizes - 1]
    stacked = steps(notes.pitches)[(steps(notes.ticks) == 0) & (steps(notes.parts) == 0)]
    chord_places = notes.places[strikes[sizes >= 2]]
    lengths = np.minimum(notes.durations, 4)
    height = notes.pitches - notes.pitches.sum() / len(notes)
    bar_notes = np.bincount(notes.bars)
    bar_notes = bar_notes[bar_notes > 0]
    return [
        shares(np.minimum(sizes, 5) - 1, 5),
        shares(np.minimum(np.abs(steps(tops)[same_part]), 13), 14),
        shares(np.minimum(stacked, 13), 14),
        note_values(notes.durations),
        note_values(steps(notes.onsets[strikes])[same_part]),
        shares(notes.ticks % TICKS, TICKS),
        shares(sixteenths(notes.places), len(SIXTEENTHS)),
        shares(sixteenths(chord_places), len(SIXTEENTHS)),
        shares(layers.degrees(notes), 12, lengths),
        shares(layers.above_root(notes), 12),
        shares(np.minimum(np.maximum(height / 7 + 4, 0), 7).astype(np.int64), len(_REGISTERS)),
        [
            squash(float(lengths.sum()) / len(bar_notes) * TICKS / layers.bar_ticks, 3),
            squash(per_bar(notes), 20),
            squash(per_bar(notes) * layers.tempo / layers.bar_ticks, 50),
            squash(spread(bar_notes) / per_bar(notes), 0.4),
            squash(spread(notes.pitches), 10),
            squash(int(notes.pitches.max() - notes.pitches.min()) ** 2, 50**2),
            squash(spread(notes.velocities), 12),
            share(steps(notes.velocities) != 0),
            share(steps(notes.pitches)[steps(notes.ticks) == 0] == 7) * len(stacked) / len(notes),
        ],
    ]


def _together(layers: Layers) -> list[Floats | list[float]] | None:
    """What the parts strike at the same moment, whoever plays it."""
    notes = layers.pitched
    if len(notes) < 2:
        return None
    ordered = np.sort(notes.ticks << 7 | notes.pitches)
    ticks, pitches = ordered >> 7, ordered & 127
    starts = run_starts(ticks)
    sizes = spans(starts, len(ticks))
    above_lowest = (pitches - np.repeat(pitches[starts], sizes)) % 12
    classes = np.bitwise_count(np.bitwise_or.reduceat(1 << pitches % 12, starts))
    bars = np.bincount(notes.bars, (notes.places + 1) * (notes.pitches - notes.pitches[0] + 128.5))
    scales = np.bitwise_or.reduceat(1 << pitches % 12, run_starts(ticks // layers.bar_ticks))
    return [
        shares(above_lowest, 12),
        shares(np.minimum(classes, 6) - 1, 6),
        shares(np.minimum(np.maximum(np.bitwise_count(scales), 3), 10) - 3, 8),
        note_values(steps(ticks[starts]) / TICKS),
        [
            recurrence(bars[bars > 0][:64]),
            share(bars[2:] == bars[:-2]),
            share(bars[4:] == bars[:-4]),
        ],
    ]


INSTRUMENT_TRAITS = [
    Traits(
        [
            *each("{}", INSTRUMENTS),
            Phrase("many parts", "few parts"),
            Phrase("many instruments", "few instruments"),
        ],
        _instruments,
    )
]
TRAITS = [
    Traits(
        [
            Phrase("parts that play single notes", "parts that play chords"),
            *each("parts that strike {} notes at once", ("two", "three", "four", "five or more")),
            Phrase("repeated notes and chords"),
            *each("parts that move by the {}", INTERVALS[1:]),
            Phrase("parts that leap past the octave"),
            Phrase("doubled notes"),
            *each("voicings built on the {}", INTERVALS[1:]),
            Phrase("widely spaced voicings"),
            *each("notes held as {}", NOTE_VALUES),
            *each("parts that move in {}", NOTE_VALUES),
            *off_beat_phrases("parts"),
            *each("notes on {}", SIXTEENTHS),
            *each("chords struck on {}", SIXTEENTHS),
            *each("much use of '{}' in the key", SOLFA),
            *each("much use of the chord's {}", CHORD_TONES),
            *each("many notes {} the middle of the range", _REGISTERS),
            Phrase("a thick texture", "a thin texture"),
            Phrase("many notes to the bar", "few notes to the bar"),
            Phrase("rapid playing", "unhurried playing"),
            Phrase("a texture that keeps changing", "an even texture"),
            Phrase("parts spread widely", "parts close together"),
            Phrase("a wide compass", "a narrow compass"),
            Phrase("a wide range of dynamics", "even dynamics"),
            Phrase("dynamics that change from note to note"),
            Phrase("bare fifths"),
        ],
        _playing,
    ),
    Traits(
        [
            Phrase("unisons and octaves"),
            *each("the {} above the lowest note", INTERVALS[1:12]),
            *each("sonorities of {}", ("one note", *(f"{n} notes" for n in range(2, 7)))),
            *each("bars that use {} of the twelve notes", range(3, 11)),
            *each("a flow of {}", NOTE_VALUES),
            Phrase("bars that come back note for note", "bars that never come back"),
            Phrase("a two-bar loop"),
            Phrase("a four-bar loop"),
        ],
        _together,
    ),
]
