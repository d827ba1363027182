"""Traits of the two outer lines: the melody and the bass."""

import numpy as np

from genredesk.analysis.arrays import steps
from genredesk.analysis.music_names import CHORD_TONES, INTERVALS, NOTE_VALUES, SIXTEENTHS, SOLFA
from genredesk.features.score.note_grid import TICKS, Floats, NoteGrid, Notes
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

_FEWEST_NOTES = 4
_NAMED_TICKS = np.array([0, 6, 8, 4, 9])  # on the beat, straight, swung, triplet and dotted
_OPENING = 160  # repetition is counted over a fixed stretch, or it would only measure length


def _line(layers: NoteGrid, line: Notes) -> list[Floats | list[float]] | None:
    if len(line) < _FEWEST_NOTES:
        return None
    leaps, gaps, tick_gaps = steps(line.pitches), steps(line.onsets), steps(line.ticks)
    sizes, held = np.abs(leaps), line.durations[:-1]
    off_beats = line.off_beats[:-1]
    is_off_beat, is_leap, directions = off_beats > 0, sizes > 2, leaps[1:] * leaps[:-1]
    goes_on = directions > 0
    shapes = (leaps[:_OPENING] & 31) << 5 | np.minimum(tick_gaps[:_OPENING], 31)
    rhythms = shapes & 31
    return [
        shares(np.minimum(sizes, 13), 14),
        note_values(gaps),
        shares(line.sixteenths, len(SIXTEENTHS)),
        shares(layers.above_root(line), 12),
        shares(line.off_beats, TICKS).take(_NAMED_TICKS),
        [
            share(is_off_beat & (off_beats + tick_gaps > TICKS)),
            share(is_off_beat & (tick_gaps >= TICKS * 3 // 2)),
            share(tick_gaps[1:] == tick_gaps[:-1]),
            share(leaps < 0),
            share(directions < 0),
            share(directions == 1),
            share(goes_on & is_leap[1:] & is_leap[:-1]),
            share(goes_on & ~(is_leap[1:] | is_leap[:-1])),
            share(held / np.maximum(gaps, 1e-3) < 0.6),
            share(gaps - held > 0.9),
            squash(spread(line.pitches), 4),
            squash(line.per_bar, 5),
            squash(line.per_bar * layers.tempo / layers.bar_ticks, 12),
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


def _scale(layers: NoteGrid) -> list[Floats] | None:
    return [shares(layers.melody_degrees, 12)] if len(layers.melody) else None


MELODY_TRAITS = [
    Traits(_line_phrases("melody"), lambda layers: _line(layers, layers.melody)),
    Traits(each("a melody that dwells on '{}'", SOLFA), _scale),
]
BASS_TRAITS = [Traits(_line_phrases("bass"), lambda layers: _line(layers, layers.bass))]
