"""Traits of all the pitched parts together: who plays, how thickly, and in what rhythm."""

import numpy as np

from genredesk.analysis.arrays import diff, pitch_classes, run_starts, spans
from genredesk.analysis.music_names import (
    CHORD_TONES,
    INSTRUMENT_OF_PROGRAM,
    INSTRUMENTS,
    INTERVALS,
    NOTE_VALUES,
    SIXTEENTHS,
    SOLFA,
)
from genredesk.array_types import Floats
from genredesk.features.score.bit_fields import BitFields
from genredesk.features.score.note_grid import TICKS, NoteGrid
from genredesk.features.score.traits.rhythm import off_beat_phrases
from genredesk.features.score.traits.statistics import (
    fraction,
    histogram,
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

_PITCHES = np.arange(128)
_CLASS_BITS = 1 << _PITCHES % 12
_TIME_ORDER = BitFields(tick=25, pitch=7)
_REGISTERS = (
    *("far below", "well below", "below", "just below"),
    *("just above", "above", "well above", "far above"),
)


class _Parts:
    """What each part plays by itself."""

    def __init__(self, grid: NoteGrid) -> None:
        self.grid, self.notes = grid, grid.pitched
        notes = grid.pitched
        self.same_part = diff(grid.group_parts) == 0
        self.rises, self.together = diff(notes.pitches), diff(notes.ticks) == 0
        self.stacked = self.rises.compress(self.together & (diff(notes.parts) == 0))
        self.lengths = np.minimum(notes.durations, 4)
        self.by_pitch = np.bincount(notes.pitches, minlength=128)
        self.used = self.by_pitch.nonzero()[0]

    def registers(self) -> Floats:
        """The histogram of notes by fifths above or below the mean pitch."""
        heights = self.used - self.by_pitch.dot(_PITCHES) / len(self.notes)
        registers = np.minimum(np.maximum(heights / 7 + 4, 0), 7).astype(np.int64)
        return histogram(registers, len(_REGISTERS), self.by_pitch[self.used])

    def polyphony(self) -> float:
        """The mean number of notes that sound at once."""
        return float(self.lengths.sum()) / self.notes.bars_played * TICKS / self.grid.bar_ticks


_PART_TRAITS: list[Trait[_Parts]] = [
    Trait(
        unspoken(
            [
                Phrase("parts that play single notes", "parts that play chords"),
                *each(
                    "parts that strike {} notes at once", ("two", "three", "four", "five or more")
                ),
            ]
        ),
        lambda p: histogram(np.minimum(p.grid.group_sizes, 5) - 1, 5),
    ),
    Trait(
        unspoken(
            [
                Phrase("repeated notes and chords"),
                *each("parts that move by the {}", INTERVALS[1:]),
                Phrase("parts that leap past the octave"),
            ]
        ),
        lambda p: histogram(np.minimum(np.abs(diff(p.grid.group_tops)[p.same_part]), 13), 14),
    ),
    Trait(
        [
            Phrase("doubled notes", least=UNSPOKEN),
            *each("chords voiced in {}s", INTERVALS[1:], least=UNSPOKEN),
            Phrase("widely spaced voicings"),
        ],
        lambda p: histogram(np.minimum(p.stacked, 13), 14),
    ),
    Trait(
        unspoken(each("notes held as {}", NOTE_VALUES)), lambda p: note_values(p.notes.durations)
    ),
    Trait(
        unspoken(each("parts that move in {}", NOTE_VALUES)),
        lambda p: note_values(diff(p.notes.onsets.take(p.grid.groups))[p.same_part]),
    ),
    Trait(off_beat_phrases("parts"), lambda p: histogram(p.notes.off_beats, TICKS)),
    Trait(unspoken(each("notes on {}", SIXTEENTHS)), lambda p: histogram(p.notes.sixteenths, 16)),
    Trait(
        each("chords struck on {}", SIXTEENTHS, least=UNSPOKEN),
        lambda p: histogram(p.notes.sixteenths.take(p.grid.groups[p.grid.group_sizes >= 2]), 16),
    ),
    Trait(
        unspoken(each("much use of '{}' in the key", SOLFA)),
        lambda p: histogram(p.grid.pitched_degrees, 12, p.lengths),
    ),
    Trait(
        unspoken(each("much use of the chord's {}", CHORD_TONES)),
        lambda p: histogram(p.grid.above_root(p.notes), 12),
    ),
    Trait(unspoken(each("many notes {} the middle of the range", _REGISTERS)), _Parts.registers),
    trait("a thick texture", "a thin texture", lambda p: saturate(p.polyphony(), 3), UNSPOKEN),
    trait(
        "many notes to the bar",
        "few notes to the bar",
        lambda p: saturate(p.notes.per_bar, 20),
        least=UNSPOKEN,
    ),
    trait(
        "rapid playing",
        "unhurried playing",
        lambda p: saturate(p.grid.rate(p.notes), 50),
        needs_tempo=True,
    ),
    trait(
        "a texture that keeps changing",
        "",
        lambda p: saturate(std(p.notes.in_bar[p.notes.in_bar > 0]) / p.notes.per_bar, 0.4),
        least=UNSPOKEN,
    ),
    trait(
        "parts spread widely",
        "parts close together",
        lambda p: saturate(std(p.notes.pitches), 10),
        least=UNSPOKEN,
    ),
    trait(
        "a wide compass",
        "a narrow compass",
        lambda p: saturate(int(p.used[-1] - p.used[0]) ** 2, 50**2),
    ),
    trait(
        "a wide range of dynamics",
        "even dynamics",
        lambda p: saturate(std(p.notes.velocities), 12),
        least=UNSPOKEN,
    ),
    trait(
        "dynamics that change from note to note",
        "",
        lambda p: fraction(p.notes.velocities[1:] != p.notes.velocities[:-1]),
        least=UNSPOKEN,
    ),
    trait(
        "bare fifths",
        "",
        lambda p: fraction(p.rises.compress(p.together) == 7) * len(p.stacked) / len(p.notes),
        UNSPOKEN,  # the same as power chords
    ),
]


class _Simultaneities:
    """What the parts strike at the same moment, whoever plays it."""

    def __init__(self, grid: NoteGrid) -> None:
        notes = grid.pitched
        ordered = _TIME_ORDER.pack(tick=notes.ticks, pitch=notes.pitches).astype(np.uint32)
        ordered.sort()
        ticks = _TIME_ORDER.get("tick", ordered)
        pitches = _TIME_ORDER.get("pitch", ordered).astype(np.int64)
        starts = run_starts(ticks)
        self.moments = ticks.take(starts)
        lowest = pitches.take(starts).repeat(spans(starts, len(ticks)))
        self.above_lowest = pitch_classes(pitches - lowest)
        # Pitch-class sets, a bit for each class: of each moment, and of each bar.
        self.sets = np.bitwise_or.reduceat(_CLASS_BITS.take(pitches), starts)
        bar_starts = run_starts(self.moments // grid.bar_ticks)
        self.bar_sets = np.bitwise_or.reduceat(self.sets, bar_starts)
        relative = notes.pitches - (notes.pitches[0] - 128.5)
        self.bar_hashes = np.bincount(notes.bars, (notes.places + 1) * relative)


_SIMULTANEITY_TRAITS: list[Trait[_Simultaneities]] = [
    Trait(
        unspoken(
            [Phrase("unisons and octaves"), *each("the {} above the lowest note", INTERVALS[1:12])]
        ),
        lambda s: histogram(s.above_lowest, 12),
    ),
    Trait(
        unspoken(each("sonorities of {}", ("one note", *(f"{n} notes" for n in range(2, 7))))),
        lambda s: histogram(np.minimum(np.bitwise_count(s.sets), 6) - 1, 6),
    ),
    Trait(
        unspoken(each("bars that use {} of the twelve notes", range(3, 11))),
        lambda s: histogram(np.minimum(np.maximum(np.bitwise_count(s.bar_sets), 3), 10) - 3, 8),
    ),
    Trait(
        each("a flow of {}", NOTE_VALUES, least=0.55),
        lambda s: note_values(diff(s.moments) / TICKS),
    ),
    trait(
        "bars that come back note for note",
        "",
        lambda s: recurrence(s.bar_hashes[s.bar_hashes > 0][:64]),
        least=0.5,
    ),
    trait("a two-bar loop", "", lambda s: self_similarity(s.bar_hashes, 2), least=0.4),
    trait("a four-bar loop", "", lambda s: self_similarity(s.bar_hashes, 4), least=0.4),
]

_INSTRUMENT_TRAITS: list[Trait[NoteGrid]] = [
    Trait(
        unspoken(each("{}", INSTRUMENTS)),
        lambda g: histogram(
            INSTRUMENT_OF_PROGRAM[g.programs], len(INSTRUMENTS), np.sqrt(np.bincount(g.group_parts))
        ),
    ),
    trait("many parts", "few parts", lambda g: saturate(len(g.programs), 5), least=UNSPOKEN),
    trait(
        "many instruments",
        "few instruments",
        lambda g: saturate(len(set(g.programs.tolist())), 4),
        least=UNSPOKEN,
    ),
]

GROUPS = (
    TraitGroup("texture", lambda g: _Parts(g) if len(g.groups) > 1 else None, _PART_TRAITS),
    TraitGroup(
        "texture",
        lambda g: _Simultaneities(g) if len(g.pitched) > 1 else None,
        _SIMULTANEITY_TRAITS,
    ),
    TraitGroup("instruments", lambda g: g if len(g.pitched) else None, _INSTRUMENT_TRAITS),
)
