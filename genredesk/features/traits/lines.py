"""Traits of the two outer lines: the melody and the bass."""

import numpy as np

from genredesk.features.arrays import steps
from genredesk.features.layers import TICKS, Floats, Layers, Notes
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
from genredesk.features.vocabulary import CHORD_TONES, INTERVALS, NOTE_VALUES, SIXTEENTHS, SOLFA

_FEWEST_NOTES = 4
_OPENING = 160  # repetition is counted over a fixed stretch, or it would only measure length


def _line(layers: Layers, line: Notes) -> list[Floats | list[float]] | None:
    if len(line) < _FEWEST_NOTES:
        return None
    leaps, gaps = steps(line.pitches), steps(line.onsets)
    sizes = np.abs(leaps)
    off_beat = line.ticks % TICKS
    tick_gaps = steps(line.ticks)
    filled = np.minimum(line.durations[:-1] / np.maximum(gaps, 1e-3), 1)
    shapes = (leaps[:_OPENING] & 31) << 5 | np.minimum(tick_gaps[:_OPENING], 31)
    rhythms = shapes & 31
    return [
        shares(np.minimum(sizes, 13), 14),
        note_values(gaps),
        shares(sixteenths(line.places), len(SIXTEENTHS)),
        shares(layers.above_root(line), 12),
        [
            share(off_beat == 0),
            share(off_beat == 6),
            share(off_beat == 8),
            share(off_beat == 4),
            share(off_beat == 9),
            share((off_beat[:-1] > 0) & (off_beat[:-1] + tick_gaps > TICKS)),
            share((off_beat[:-1] > 0) & (tick_gaps >= 1.5 * TICKS)),
            share(tick_gaps[1:] == tick_gaps[:-1]),
            share(leaps < 0),
            share(leaps[1:] * leaps[:-1] < 0),
            share((leaps[1:] == leaps[:-1]) & (sizes[1:] == 1)),
            share((leaps[1:] * leaps[:-1] > 0) & (sizes[1:] > 2) & (sizes[:-1] > 2)),
            share((leaps[1:] * leaps[:-1] > 0) & (sizes[1:] <= 2) & (sizes[:-1] <= 2)),
            share(filled < 0.6),
            share(gaps - line.durations[:-1] > 0.9),
            squash(spread(line.pitches), 4),
            squash(per_bar(line), 5),
            squash(per_bar(line) * layers.tempo / layers.bar_ticks, 12),
            recurrence(shapes[2:] << 20 | shapes[1:-1] << 10 | shapes[:-2]),
            recurrence(rhythms[3:] << 15 | rhythms[2:-1] << 10 | rhythms[1:-2] << 5 | rhythms[:-3]),
        ],
    ]


def _line_phrases(name: str) -> list[Phrase]:
    return [
        Phrase(f"repeated notes in the {name}", f"few repeated notes in the {name}"),
        *each(f"a {name} that moves by the {{}}", INTERVALS[1:]),
        Phrase(f"leaps past the octave in the {name}"),
        *each(f"a {name} in {{}}", NOTE_VALUES),
        *each(f"{name} notes on {{}}", SIXTEENTHS),
        *each(f"a {name} on the {{}} of the chord", CHORD_TONES),
        Phrase(f"a {name} on the beat", f"a {name} off the beat"),
        Phrase(f"straight eighths in the {name}"),
        Phrase(f"swung eighths in the {name}"),
        Phrase(f"triplets in the {name}"),
        Phrase(f"dotted rhythms in the {name}"),
        Phrase(f"a syncopated {name}", f"no syncopation in the {name}"),
        Phrase(f"long {name} notes that come in early"),
        Phrase(f"a {name} in even notes", f"a {name} in varied note lengths"),
        Phrase(f"a {name} that mostly falls"),
        Phrase(f"a {name} that often turns"),
        Phrase(f"chromatic runs in the {name}"),
        Phrase(f"arpeggios in the {name}"),
        Phrase(f"scale runs in the {name}"),
        Phrase(f"a detached {name}", f"a legato {name}"),
        Phrase(f"a {name} in short phrases", f"a {name} that seldom rests"),
        Phrase(f"a wide-ranging {name}", f"a {name} in a narrow range"),
        Phrase(f"a busy {name}", f"a sparse {name}"),
        Phrase(f"a fast {name}", f"a slow {name}"),
        Phrase(f"a {name} made of riffs", f"a {name} that seldom repeats"),
        Phrase(f"one recurring rhythm in the {name}", f"free rhythm in the {name}"),
    ]


def _scale(layers: Layers) -> list[Floats] | None:
    return [shares(layers.degrees(layers.melody), 12)] if len(layers.melody) else None


MELODY_TRAITS = [
    Traits(_line_phrases("melody"), lambda layers: _line(layers, layers.melody)),
    Traits(each("a melody that dwells on '{}'", SOLFA), _scale),
]
BASS_TRAITS = [Traits(_line_phrases("bass"), lambda layers: _line(layers, layers.bass))]
