"""Traits of the two outer lines: the melody and the bass."""

import numpy as np

from genredesk.analysis.arrays import diff
from genredesk.analysis.music_names import CHORD_TONES, INTERVALS, NOTE_VALUES, SIXTEENTHS, SOLFA
from genredesk.features.score.note_grid import TICKS, GridNotes, NoteGrid
from genredesk.features.score.traits.statistics import (
    fraction,
    histogram,
    ngrams,
    note_values,
    recurrence,
    saturate,
    self_similarity,
    std,
)
from genredesk.features.score.traits.table import (
    UNSPOKEN,
    Phrase,
    Trait,
    TraitGroup,
    each,
    trait,
    unspoken,
)

_FEWEST_NOTES = 4
_NAMED_TICKS = np.array([0, 6, 8, 4, 9])  # on the beat, straight, swung, triplet and dotted
_OPENING = 160  # repetition is counted over a fixed stretch, or it would only measure length


class _Line:
    def __init__(self, grid: NoteGrid, notes: GridNotes) -> None:
        self.grid, self.notes = grid, notes
        self.intervals = diff(notes.pitches)
        self.gaps, self.tick_gaps = diff(notes.onsets), diff(notes.ticks)
        self.sizes, self.held = np.abs(self.intervals), notes.durations[:-1]
        self.off_beats = notes.off_beats[:-1]
        self.is_off_beat, self.is_leap = self.off_beats > 0, self.sizes > 2
        self.turns = self.intervals[1:] * self.intervals[:-1]  # below 0 where the line turns
        self.goes_on = self.turns > 0
        self.rhythms = np.minimum(self.tick_gaps[:_OPENING], 31)
        self.figures = self.intervals[:_OPENING] % 32 * 32 + self.rhythms


def _line(grid: NoteGrid, notes: GridNotes) -> _Line | None:
    return _Line(grid, notes) if len(notes) >= _FEWEST_NOTES else None


def _line_traits(name: str) -> list[Trait[_Line]]:
    return [
        Trait(
            [
                Phrase(f"repeated notes in the {name}", least=0.3),
                *each(f"a {name} that often moves by a {{}}", INTERVALS[1:-1], least=0.2),
                Phrase(f"octave leaps in the {name}"),
                Phrase(f"leaps past the octave in the {name}"),
            ],
            lambda x: histogram(np.minimum(x.sizes, 13), 14),
        ),
        Trait(each(f"a {name} in {{}}", NOTE_VALUES, least=0.45), lambda x: note_values(x.gaps)),
        Trait(
            unspoken(each(f"{name} notes on {{}}", SIXTEENTHS)),
            lambda x: histogram(x.notes.sixteenths, len(SIXTEENTHS)),
        ),
        Trait(
            unspoken(each(f"a {name} on the {{}} of the chord", CHORD_TONES)),
            lambda x: histogram(x.grid.above_root(x.notes), 12),
        ),
        Trait(
            [
                Phrase(f"a {name} on the beat", f"a {name} off the beat", least=0.75),
                Phrase(f"straight eighths in the {name}", least=UNSPOKEN),
                Phrase(f"swung eighths in the {name}"),
                Phrase(f"triplets in the {name}"),
                Phrase(f"dotted rhythms in the {name}"),
            ],
            lambda x: histogram(x.notes.off_beats, TICKS).take(_NAMED_TICKS),
        ),
        trait(
            f"a syncopated {name}",
            "",
            lambda x: fraction(x.is_off_beat & (x.off_beats + x.tick_gaps > TICKS)),
        ),
        trait(
            f"long {name} notes that come in early",
            "",
            lambda x: fraction(x.is_off_beat & (x.tick_gaps >= TICKS * 3 // 2)),
        ),
        trait(f"a {name} in even notes", "", lambda x: self_similarity(x.tick_gaps, 1), least=0.6),
        trait(f"a {name} that mostly falls", "", lambda x: fraction(x.intervals < 0), least=0.55),
        trait(f"a {name} that often turns", "", lambda x: fraction(x.turns < 0), least=UNSPOKEN),
        trait(f"chromatic runs in the {name}", "", lambda x: fraction(x.turns == 1), least=0.06),
        trait(
            f"arpeggios in the {name}",
            "",
            lambda x: fraction(x.goes_on & x.is_leap[1:] & x.is_leap[:-1]),
        ),
        trait(
            f"scale runs in the {name}",
            "",
            lambda x: fraction(x.goes_on & ~(x.is_leap[1:] | x.is_leap[:-1])),
        ),
        trait(
            f"a detached {name}",
            "",
            lambda x: fraction(x.held / np.maximum(x.gaps, 1e-3) < 0.6),
            least=0.5,
        ),
        trait(
            f"a {name} in short phrases",
            f"a {name} that seldom rests",
            lambda x: fraction(x.gaps - x.held > 0.9),
            least=0.1,
        ),
        trait(
            f"a wide-ranging {name}",
            f"a {name} in a narrow range",
            lambda x: saturate(std(x.notes.pitches), 4),
        ),
        trait(f"a busy {name}", f"a sparse {name}", lambda x: saturate(x.notes.per_bar, 5)),
        trait(
            f"a fast {name}",
            f"a slow {name}",
            lambda x: saturate(x.grid.rate(x.notes), 12),
            needs_tempo=True,
        ),
        trait(
            f"a {name} built from repeated figures",
            "",
            lambda x: recurrence(ngrams(x.figures, 3, bits=10)),
            least=0.6,
        ),
        trait(
            f"one recurring rhythm in the {name}",
            "",
            lambda x: recurrence(ngrams(x.rhythms, 4, bits=5)),
            least=0.7,
        ),
    ]


_SCALE_TRAITS: list[Trait[NoteGrid]] = [
    Trait(
        unspoken(each("a melody that dwells on '{}'", SOLFA)),
        lambda g: histogram(g.melody_degrees, 12),
    )
]

GROUPS = (
    TraitGroup("melody", lambda g: _line(g, g.melody), _line_traits("melody")),
    TraitGroup("melody", lambda g: g if len(g.melody) else None, _SCALE_TRAITS),
    TraitGroup("bass", lambda g: _line(g, g.bass), _line_traits("bass line")),
)
