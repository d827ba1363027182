"""Traits of all the pitched parts together: who plays, how thickly, and in what rhythm."""

import numpy as np

from genredesk.analysis.arrays import pitch_classes, run_starts, spans, steps
from genredesk.analysis.music_names import (
    CHORD_TONES,
    INSTRUMENT_OF_PROGRAM,
    INSTRUMENTS,
    INTERVALS,
    NOTE_VALUES,
    SIXTEENTHS,
    SOLFA,
)
from genredesk.features.score.note_grid import TICKS, Floats, NoteGrid
from genredesk.features.score.traits.counting import (
    Phrase,
    Traits,
    each,
    note_values,
    recurrence,
    share,
    shares,
    spread,
    squash,
)
from genredesk.features.score.traits.rhythm import off_beat_phrases

_PITCHES = np.arange(128)
_CLASS_BITS = 1 << _PITCHES % 12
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


def _instruments(layers: NoteGrid) -> list[Floats | list[float]] | None:
    if not len(layers.pitched):
        return None
    strikes = np.bincount(layers.strike_parts)
    return [
        shares(INSTRUMENT_OF_PROGRAM[layers.programs], len(INSTRUMENTS), np.sqrt(strikes)),
        [squash(len(strikes), 5), squash(len(set(layers.programs.tolist())), 4)],
    ]


def _playing(layers: NoteGrid) -> list[Floats | list[float]] | None:
    notes, strikes, sizes = layers.pitched, layers.strikes, layers.strike_sizes
    if len(strikes) < 2:
        return None
    same_part = steps(layers.strike_parts) == 0
    rises, together = steps(notes.pitches), steps(notes.ticks) == 0
    stacked = rises.compress(together & (steps(notes.parts) == 0))
    lengths = np.minimum(notes.durations, 4)
    by_pitch = np.bincount(notes.pitches, minlength=128)
    used = by_pitch.nonzero()[0]
    heights = used - by_pitch.dot(_PITCHES) / len(notes)
    registers = np.minimum(np.maximum(heights / 7 + 4, 0), 7).astype(np.int64)
    fifths = share(rises.compress(together) == 7)
    return [
        shares(np.minimum(sizes, 5) - 1, 5),
        shares(np.minimum(np.abs(steps(layers.strike_tops)[same_part]), 13), 14),
        shares(np.minimum(stacked, 13), 14),
        note_values(notes.durations),
        note_values(steps(notes.onsets.take(strikes))[same_part]),
        shares(notes.off_beats, TICKS),
        shares(notes.sixteenths, len(SIXTEENTHS)),
        shares(notes.sixteenths.take(strikes.compress(sizes >= 2)), len(SIXTEENTHS)),
        shares(layers.pitched_degrees, 12, lengths),
        shares(layers.above_root(notes), 12),
        shares(registers, len(_REGISTERS), by_pitch[used]),
        [
            squash(float(lengths.sum()) / notes.bars_played * TICKS / layers.bar_ticks, 3),
            squash(notes.per_bar, 20),
            squash(notes.per_bar * layers.tempo / layers.bar_ticks, 50),
            squash(spread(notes.in_bar[notes.in_bar > 0]) / notes.per_bar, 0.4),
            squash(spread(notes.pitches), 10),
            squash(int(used[-1] - used[0]) ** 2, 50**2),
            squash(spread(notes.velocities), 12),
            share(notes.velocities[1:] != notes.velocities[:-1]),
            fifths * len(stacked) / len(notes),
        ],
    ]


def _together(layers: NoteGrid) -> list[Floats | list[float]] | None:
    """What the parts strike at the same moment, whoever plays it."""
    notes = layers.pitched
    if len(notes) < 2:
        return None
    ordered = (notes.ticks << 7 | notes.pitches).astype(np.uint32)
    ordered.sort()
    ticks, pitches = ordered >> 7, (ordered & 127).astype(np.int64)
    starts = run_starts(ticks)
    moments = ticks.take(starts)
    above_lowest = pitch_classes(pitches - pitches.take(starts).repeat(spans(starts, len(ticks))))
    struck = np.bitwise_or.reduceat(_CLASS_BITS.take(pitches), starts)
    scales = np.bitwise_or.reduceat(struck, run_starts(moments // layers.bar_ticks))
    bars = np.bincount(
        notes.bars, (notes.places + 1) * (notes.pitches - (notes.pitches[0] - 128.5))
    )
    return [
        shares(above_lowest, 12),
        shares(np.minimum(np.bitwise_count(struck), 6) - 1, 6),
        shares(np.minimum(np.maximum(np.bitwise_count(scales), 3), 10) - 3, 8),
        note_values(steps(moments) / TICKS),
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
