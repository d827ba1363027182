"""The terms that the linear members count: n-grams of a score's words, spelled several ways."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from genredesk.analysis.arrays import run_starts, spans, steps
from genredesk.analysis.music_names import FAMILY_OF_QUALITY, TRIAD_OF_QUALITY
from genredesk.features.score.note_grid import Ints
from genredesk.features.score.words import RATIOS
from genredesk.features.storage import Features
from genredesk.models.members.linear import Terms

_WORD_BITS = 48  # below these lie a term's words; above, its spelling and its length


class Spelling(NamedTuple):
    words: Ints
    bits: int  # that one word needs
    orders: range
    reach: int = 1  # the chords or notes that one word covers


class Run(NamedTuple):
    """The n-gram that starts at each chord or note, and how many of those it covers."""

    grams: Ints
    kind: int  # its spelling and its length
    covers: int

    @property
    def terms(self) -> Ints:
        return self.grams | self.kind


def chord_spellings(piece: Features) -> list[Spelling]:
    words, details = piece["chords"].astype(np.int64), piece["chord_details"].astype(np.int64)
    qualities, degrees = np.divmod(words, 12)
    families, triads = FAMILY_OF_QUALITY[qualities], TRIAD_OF_QUALITY[qualities] * 12 + degrees
    lengths = details >> 5
    return [
        Spelling(words, 9, range(1, 4)),
        Spelling(families * 12 + degrees, 7, range(1, 5)),
        Spelling(triads, 6, range(1, 5)),
        Spelling(steps(degrees) % 12 << 8 | families[:-1] << 4 | families[1:], 12, range(1, 3), 2),
        Spelling(triads << 3 | lengths, 9, range(1, 3)),
        Spelling(words << 5 | details & 31, 14, range(1, 2)),
        Spelling(lengths, 3, range(2, 6)),
    ]


def melody_spellings(piece: Features) -> list[Spelling]:
    words = piece["melody"].astype(np.int64)
    intervals, ratios = np.divmod(words, len(RATIOS))
    places = piece["melody_places"].astype(np.int64)
    return [
        Spelling(words, 10, range(1, 3), 2),
        Spelling(intervals, 6, range(1, 4), 2),
        Spelling(ratios, 4, range(2, 5), 2),
        Spelling(piece["melody_degrees"].astype(np.int64), 4, range(1, 5)),
        Spelling(places, 7, range(1, 5)),
    ]


def runs(spellings: list[Spelling]) -> Iterator[Run]:
    for place, (words, bits, orders, reach) in enumerate(spellings):
        grams = words
        for order in range(1, orders.stop):
            if order > 1:
                grams = grams[:-1] << bits | words[order - 1 :]
            if order in orders:
                yield Run(grams, (place << 3 | order) << _WORD_BITS, order + reach - 1)


def counted(spell: Callable[[Features], list[Spelling]]) -> Callable[[Features], Terms]:
    return lambda piece: _count(runs(spell(piece)))


def _count(found: Iterator[Run]) -> Terms:
    grams, kinds, _ = zip(*found, strict=True)
    terms = np.concatenate(grams) | np.array(kinds).repeat(list(map(len, grams)))
    terms.sort()
    starts = run_starts(terms)
    return terms[starts], spans(starts, len(terms))


PATTERN_KINDS = (
    "programs",
    "drum_bars",
    "part_bars",
    "figures",
    "sonorities",
    "drum_halves",
    "rhythms",
    "bass_figures",
)


def arrangement_terms(piece: Features) -> Terms:
    """Each term is its place in PATTERN_KINDS << 48 | the pattern."""
    found = {"programs": piece["programs"].astype(np.int64) << 3 | 3}
    found |= {kind: piece[kind].astype(np.int64) for kind in PATTERN_KINDS[1:5] if kind in piece}
    found["rhythms"] = found["part_bars"] & (1 << 20) - 1
    if "drum_bars" in found:
        bars = found["drum_bars"]
        kept = bars & ~(0xFFFF << 3)
        found["drum_halves"] = np.append(kept | bars & 0xFF << 3, kept | bars >> 8 & 0xFF << 3)
    if "bass_tones" in piece:
        notes = piece["bass_places"].astype(np.int64) << 4 | piece["bass_tones"]
        found["bass_figures"] = np.append(notes, 1 << 22 | notes[:-1] << 11 | notes[1:]) << 3
    terms = np.sort(
        np.concatenate(
            [
                found[kind] | place << _WORD_BITS + 3
                for place, kind in enumerate(PATTERN_KINDS)
                if kind in found
            ]
        )
    )
    starts = run_starts(terms >> 3)
    return terms[starts] >> 3, np.add.reduceat(1 << (terms & 7), starts)


def pattern_of(term: int) -> tuple[str, int]:
    kind, pattern = divmod(term, 1 << _WORD_BITS)
    return PATTERN_KINDS[kind], pattern
