"""Traits of the metre, the tempo and the drums."""

import numpy as np

from genredesk.analysis.arrays import steps
from genredesk.analysis.music_names import SIXTEENTHS
from genredesk.features.score.note_grid import DRUMS, TICKS, Floats, NoteGrid
from genredesk.features.score.traits.counting import (
    Phrase,
    Traits,
    each,
    share,
    shares,
    spread,
    squash,
)

_METRES = ("4/4", "2/2", "2/4", "3/4", "6/8", "9/8", "12/8", "3/8", "3/2")
_TEMPOS = np.array([55, 70, 85, 100, 115, 130, 150, 175, 210, 260])
_KIT = ("kick drum", "snare drum", "cymbals", "percussion")
# Which of those each of DRUMS counts as; crashes and tom-toms, which play fills, as none.
_KIT_OF_DRUM = np.array([0, 1, 2, 2, 2, 2, 1, 1, 4, 4, 3, 3, 3, 3, 3, 3, 3])
_KICK_AND_SNARE_BITS = np.append(np.exp2(np.arange(32)), np.zeros(48))


def _pulse(layers: NoteGrid) -> list[Floats | list[float]] | None:
    if not layers.timed:
        return None
    metre = f"{layers.hearing.metre.numerator}/{layers.hearing.metre.denominator}"
    return [
        [*(metre == name for name in _METRES), metre not in _METRES],
        np.exp(-((np.log2(layers.tempo / _TEMPOS) / 0.2) ** 2)),
        [squash(layers.tempo**2, 120**2)],
    ]


def _drums(layers: NoteGrid) -> list[Floats | list[float]] | None:
    drums = layers.drums
    if not len(drums):
        return None
    bars = drums.bars_played
    kit = _KIT_OF_DRUM.take(drums.pitches)
    cells = kit << 4 | drums.sixteenths
    grid = np.bincount(cells, minlength=80)[:64]
    hits = np.bincount(drums.pitches, minlength=len(DRUMS)) / bars
    kick_gaps = steps(drums.ticks.compress(kit == 0))
    rhythms = np.bincount(drums.bars, _KICK_AND_SNARE_BITS.take(cells))
    return [
        hits / (hits + 2),
        np.minimum(grid / bars, 1) ** 2,
        shares(drums.off_beats, TICKS),
        [
            1.0,
            squash(drums.per_bar, 16),
            squash(drums.per_bar * layers.tempo / layers.bar_ticks, 40),
            share(kick_gaps == TICKS) ** 2,
            share(kick_gaps <= TICKS // 4),
            share(rhythms[1:] == rhythms[:-1]),
            share(rhythms[2:] == rhythms[:-2]),
            share(rhythms[4:] == rhythms[:-4]),
            squash(spread(drums.velocities), 15),
        ],
    ]


def off_beat_phrases(players: str) -> list[Phrase]:
    names = {0: "on the beat", 3: "in sixteenths", 4: "in triplets", 6: "in straight eighths"}
    names |= {8: "in swung eighths", 9: "in dotted rhythms"}
    return each(f"{players} {{}}", (names.get(tick, "played loosely") for tick in range(TICKS)))


TRAITS = [
    Traits(
        [
            *each("{} time", _METRES),
            Phrase("an unusual metre"),
            *each("a tempo near {}", _TEMPOS.tolist()),
            Phrase("a fast tempo", "a slow tempo"),
        ],
        _pulse,
    ),
    Traits(
        [
            *each("{}", DRUMS),
            *(Phrase(f"{drum} on {place}") for drum in _KIT for place in SIXTEENTHS),
            *off_beat_phrases("drums"),
            Phrase("a drum part", "no drums"),
            Phrase("busy drums"),
            Phrase("fast drumming"),
            Phrase("four on the floor"),
            Phrase("rapid kick drum"),
            Phrase("a one-bar drum loop"),
            Phrase("a two-bar drum loop"),
            Phrase("a four-bar drum loop"),
            Phrase("accented drumming"),
        ],
        _drums,
    ),
]
