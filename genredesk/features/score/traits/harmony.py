"""Traits of the chords: their kinds, their motion, their pace and the form they make."""

import numpy as np

from genredesk.analysis.arrays import diff, mean, pitch_classes
from genredesk.analysis.music_names import (
    CHORD_FAMILIES,
    FAMILY_OF_QUALITY,
    INTERVALS,
    TRIAD_OF_QUALITY,
)
from genredesk.array_types import Floats
from genredesk.features.score.note_grid import TICKS, NoteGrid
from genredesk.features.score.traits.statistics import (
    fraction,
    histogram,
    ngrams,
    recurrence,
    saturate,
    self_similarity,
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
from genredesk.features.score.words import DEGREES
from genredesk.piece import QUALITIES

_SPOKEN = {"maj": "plain major", "min": "plain minor", "7": "dominant seventh", "5": "power"}
_SPOKEN |= {"maj6": "sixth", "9": "ninth", "11": "eleventh", "13": "thirteenth"}
_SPOKEN |= {"min7": "minor seventh", "maj7": "major seventh", "hdim7": "half-diminished"}
_KINDS = ("", "m", "dim", "7")  # the three triads, and the dominant family
_MINOR, _DOMINANT = _KINDS.index("m"), _KINDS.index("7")
_DOMINANT_FAMILY = list(CHORD_FAMILIES).index("dominant sevenths")
_OPENING = 48  # variety is counted over a fixed stretch, or it would only measure length
_PACES = ("a beat or less", "half a bar", "a bar", "two bars", "longer than two bars")
_PACE_EDGES = np.array([0.36, 0.8, 1.4, 2.6])
_PERIODS = (1, 2, 3, 4, 6, 8, 12, 16, 24, 32)
_TWELVE_BARS = np.array([0, 0, 0, 0, 5, 5, 0, 0, 7, 5, 0, 0])
_TWELVE_BAR_WEIGHTS = np.array([1, 0, 1, 1, 3, 2, 2, 1, 3, 1, 2, 0]) / 17
_MOST_BARS = 192
_CHORUSES = 2 * (np.arange(_MOST_BARS)[:, None] + np.arange(12))  # in half bars, from each bar


class _Chords:
    def __init__(self, grid: NoteGrid) -> None:
        self.grid = grid
        self.qualities, self.degrees = np.divmod(grid.chord_words, 12)
        self.lengths = np.minimum(grid.chord_lengths, 8)
        self.families = FAMILY_OF_QUALITY[self.qualities]
        self.dominant = self.families == _DOMINANT_FAMILY
        self.kinds = np.where(self.dominant, _DOMINANT, TRIAD_OF_QUALITY[self.qualities])
        self.motions = diff(grid.chord_roots) % 12
        self.falls_a_fifth = self.motions == 5
        self.resolves = self.falls_a_fifth & self.dominant[:-1]
        self.inversions = grid.chord_inversions
        self.opening = grid.chord_words[:_OPENING]


_CHORD_TRAITS: list[Trait[_Chords]] = [
    Trait(
        each("{} chords", (_SPOKEN.get(name, q.suffix) for name, q in QUALITIES.items())),
        lambda c: histogram(c.qualities, len(QUALITIES), c.lengths),
    ),
    Trait(
        [Phrase(f"many {family}") for family in CHORD_FAMILIES],
        lambda c: histogram(c.families, len(CHORD_FAMILIES), c.lengths),
    ),
    Trait(
        unspoken(each("much time on chords of degree {}", DEGREES)),
        lambda c: histogram(c.degrees, 12, c.lengths),
    ),
    Trait(
        each("much time on the {} chord", (degree + kind for kind in _KINDS for degree in DEGREES)),
        lambda c: histogram(c.kinds * 12 + c.degrees, 12 * len(_KINDS), c.lengths),
    ),
    Trait(
        [
            Phrase("chords that change colour over one root", least=UNSPOKEN),
            *each("chord roots that rise by a {}", INTERVALS[1:7], least=0.25),
            *each("chord roots that fall by a {}", INTERVALS[5:0:-1], least=0.25),
        ],
        lambda c: histogram(c.motions, 12),
    ),
    trait(
        "chords in first inversion",
        "",
        lambda c: fraction((c.inversions == 3) | (c.inversions == 4)),
    ),
    trait("chords in second inversion", "", lambda c: fraction(c.inversions == 7)),
    trait("chords with the seventh in the bass", "", lambda c: fraction(c.inversions >= 10)),
    trait("altered and extended chords", "", lambda c: fraction(c.grid.chord_is_tense)),
    trait(
        "many II-V moves",
        "",
        lambda c: fraction(c.falls_a_fifth & (c.kinds[:-1] == _MINOR) & c.dominant[1:]),
    ),
    trait(
        "dominants that resolve down a fifth",
        "",
        lambda c: fraction(c.resolves),
    ),
    trait("chains of dominants", "", lambda c: fraction(c.resolves & c.dominant[1:])),
    trait(
        "many different chords",
        "few different chords",
        lambda c: saturate(len(set(c.opening.tolist())), 10),
    ),
    trait(
        "chords on many degrees",
        "",
        lambda c: saturate(len(set(c.degrees[:_OPENING].tolist())), 6),
        least=UNSPOKEN,
    ),
    trait(
        "a chord loop that repeats",
        "",
        lambda c: recurrence(ngrams(c.opening, 3, bits=10)),
        least=0.6,
    ),
    trait("a minor key", "", lambda c: c.grid.analysis.key.minor),
    trait(
        "changes of key",
        "",
        lambda c: saturate((len(c.grid.analysis.keys) - 1) / c.grid.chord_count, 0.02),
    ),
]


class _Form:
    def __init__(self, grid: NoteGrid) -> None:
        bar = grid.bar_ticks / TICKS
        self.chord_bars = grid.chord_lengths / bar
        self.places = np.rint(grid.chord_beats * TICKS).astype(np.int64) % grid.bar_ticks
        self.bars = min(int(grid.analysis.length / bar) + 1, _MOST_BARS)
        self.roots = grid.roots_at(np.arange(0.1, self.bars, 0.5) * bar)  # each half bar

    def periodicity(self) -> list[float]:
        """For each of _PERIODS, Cohen's kappa between the roots and those so many bars before."""
        used: Floats = histogram(self.roots, 12)
        chance = float(used.dot(used))
        return [
            max(self_similarity(self.roots, 2 * bars) - chance, 0) / (1.001 - chance)
            for bars in _PERIODS
        ]

    def blues(self) -> float:
        """How well the best stretches of twelve bars fit the blues, in any key."""
        if self.bars < 12:
            return 0.0
        choruses = self.roots.take(_CHORUSES[: self.bars - 11])
        fits = (pitch_classes(choruses - choruses[:, :1]) == _TWELVE_BARS) @ _TWELVE_BAR_WEIGHTS
        return float(mean(np.sort(fits)[-max(self.bars // 24, 1) :])) ** 4


_FORM_TRAITS: list[Trait[_Form]] = [
    Trait(
        each("chords that last {}", _PACES, least=0.45),
        lambda f: histogram(_PACE_EDGES.searchsorted(f.chord_bars), len(_PACES)),
    ),
    Trait(
        [
            Phrase("one chord for bars on end", least=0.5),
            *each("chords that come round every {} bars", _PERIODS[1:], least=0.65),
        ],
        _Form.periodicity,
    ),
    trait("twelve-bar blues form", "", _Form.blues, least=0.6),
    trait(
        "chords that change on the bar line",
        "chords that change within the bar",
        lambda f: fraction(f.places == 0),
        least=UNSPOKEN,
    ),
    trait("chords pushed off the beat", "", lambda f: fraction(f.places % TICKS != 0), least=0.25),
]

GROUPS = (
    TraitGroup("harmony", lambda g: _Chords(g) if g.chord_count else None, _CHORD_TRAITS),
    TraitGroup("harmony", lambda g: _Form(g) if g.chord_count and g.timed else None, _FORM_TRAITS),
)
