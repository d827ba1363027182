"""Traits of the metre, the tempo and the drums."""

import numpy as np

from genredesk.analysis.arrays import diff
from genredesk.analysis.music_names import SIXTEENTHS
from genredesk.features.score.note_grid import DRUMS, TICKS, NoteGrid
from genredesk.features.score.traits.statistics import (
    fraction,
    histogram,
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

_METRES = ("4/4", "2/2", "2/4", "3/4", "6/8", "9/8", "12/8", "3/8", "3/2")
_TEMPOS = np.array([55, 70, 85, 100, 115, 130, 150, 175, 210, 260])
_KIT = ("kick drum", "snare drum", "cymbals", "percussion")
_KICK = _KIT.index("kick drum")
_CELLS = len(_KIT) * len(SIXTEENTHS)
# Which of those each of DRUMS counts as; crashes and tom-toms, which play fills, as none.
_KIT_OF_DRUM = np.array([0, 1, 2, 2, 2, 2, 1, 1, 4, 4, 3, 3, 3, 3, 3, 3, 3])
_KICK_AND_SNARE_BITS = np.append(np.exp2(np.arange(32)), np.zeros(48))


def off_beat_phrases(players: str) -> list[Phrase]:
    """A phrase for each tick of the beat on which these players may strike."""
    names = {0: "on the beat", 3: "in sixteenths", 4: "in triplets", 6: "in straight eighths"}
    names |= {8: "in swung eighths", 9: "in dotted rhythms"}
    phrases = each(f"{players} {{}}", (names.get(tick, "played loosely") for tick in range(TICKS)))
    return [
        one if tick in (3, 4, 8) else one._replace(least=UNSPOKEN)
        for tick, one in enumerate(phrases)
    ]


def _metre(grid: NoteGrid) -> list[bool]:
    metre = f"{grid.analysis.metre.numerator}/{grid.analysis.metre.denominator}"
    return [*(metre == name for name in _METRES), metre not in _METRES]


_PULSE_TRAITS: list[Trait[NoteGrid]] = [
    Trait(
        [
            Phrase("4/4 time", least=UNSPOKEN),
            *each("{} time", _METRES[1:]),
            Phrase("an unusual metre"),
        ],
        _metre,
    ),
    Trait(
        unspoken(each("a tempo near {}", _TEMPOS.tolist())),
        lambda g: np.exp(-((np.log2(g.tempo / _TEMPOS) / 0.2) ** 2)),
    ),
    trait("a fast tempo", "a slow tempo", lambda g: saturate(g.tempo**2, 120**2), needs_tempo=True),
]


class _Drums:
    def __init__(self, grid: NoteGrid) -> None:
        self.grid, self.notes = grid, grid.drums
        notes, bars = grid.drums, grid.drums.bars_played
        kit = _KIT_OF_DRUM.take(notes.pitches)
        cells = kit * len(SIXTEENTHS) + notes.sixteenths
        self.cells_per_bar = np.bincount(cells, minlength=_CELLS)[:_CELLS] / bars
        self.hits_per_bar = np.bincount(notes.pitches, minlength=len(DRUMS)) / bars
        self.kick_gaps = diff(notes.ticks.compress(kit == _KICK))
        self.bar_hashes = np.bincount(notes.bars, _KICK_AND_SNARE_BITS.take(cells))


_DRUM_TRAITS: list[Trait[_Drums]] = [
    Trait(
        [Phrase(drum, least=0.3 if keys else UNSPOKEN) for drum, keys in DRUMS.items()],
        lambda d: d.hits_per_bar / (d.hits_per_bar + 2),
    ),
    Trait(
        [
            Phrase(f"{drum} on {place}", least=0.5 if drum in _KIT[:2] else UNSPOKEN)
            for drum in _KIT
            for place in SIXTEENTHS
        ],
        lambda d: np.minimum(d.cells_per_bar, 1) ** 2,
    ),
    Trait(off_beat_phrases("drums"), lambda d: histogram(d.notes.off_beats, TICKS)),
    trait("a drum part", "no drums", lambda _: 1.0),
    trait("busy drums", "", lambda d: saturate(d.notes.per_bar, 16)),
    trait("fast drumming", "", lambda d: saturate(d.grid.rate(d.notes), 40), needs_tempo=True),
    trait("four on the floor", "", lambda d: fraction(d.kick_gaps == TICKS) ** 2, least=0.5),
    trait("rapid kick drum", "", lambda d: fraction(d.kick_gaps <= TICKS // 4), least=0.3),
    trait("a one-bar drum loop", "", lambda d: self_similarity(d.bar_hashes, 1), least=0.6),
    trait("a two-bar drum loop", "", lambda d: self_similarity(d.bar_hashes, 2), least=0.6),
    trait("a four-bar drum loop", "", lambda d: self_similarity(d.bar_hashes, 4), least=0.6),
    trait("accented drumming", "", lambda d: saturate(std(d.notes.velocities), 15), least=UNSPOKEN),
]

GROUPS = (
    TraitGroup("rhythm", lambda g: g if g.timed else None, _PULSE_TRAITS),
    TraitGroup("rhythm", lambda g: _Drums(g) if len(g.drums) else None, _DRUM_TRAITS),
)
