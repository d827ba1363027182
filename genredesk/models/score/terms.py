"""The terms that are counted in a score: n-grams of its words, encoded several ways."""

from collections.abc import Callable, Iterator
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from genredesk.analysis.arrays import diff, run_starts, spans
from genredesk.analysis.music_names import FAMILY_OF_QUALITY, TRIAD_OF_QUALITY
from genredesk.array_types import Integers
from genredesk.features.score.bit_fields import BitFields
from genredesk.features.score.patterns import COUNTED, DRUM_BAR, PART_BAR
from genredesk.features.score.words import CHORD_DETAIL, RATIOS
from genredesk.features.storage import Features
from genredesk.models.members.tfidf import Terms

TERM = BitFields(kind=12, value=48)
_NGRAM_KIND = BitFields(spec=4, order=3)
_ROOT_MOTION = BitFields(semitones=4, family_before=4, family_after=4)
_TIMED_TRIAD = BitFields(triad=6, half_bars=3)
_VOICED_CHORD = BitFields(word=9, detail=5)
_BASS_NOTE = BitFields(place=7, above_root=4)
_BASS_PAIR = BitFields(is_pair=1, first=_BASS_NOTE.bits, second=_BASS_NOTE.bits)
_HALVES = BitFields(second=8, first=8)  # of a bar's sixteenths


class NgramSpec(NamedTuple):
    """One encoding of a sequence, and the lengths of n-gram to count in it."""

    words: Integers
    bits: int  # that one word needs
    orders: range


def chord_ngrams(piece: Features) -> list[NgramSpec]:
    """The encodings of the chords, from exact words to bare lengths."""
    words, details = piece["chords"].astype(np.int64), piece["chord_details"].astype(np.int64)
    qualities, degrees = np.divmod(words, 12)
    families, triads = FAMILY_OF_QUALITY[qualities], TRIAD_OF_QUALITY[qualities] * 12 + degrees
    lengths = CHORD_DETAIL.get("half_bars", details)
    motions = _ROOT_MOTION.pack(
        semitones=diff(degrees) % 12, family_before=families[:-1], family_after=families[1:]
    )
    voiced = _VOICED_CHORD.pack(word=words, detail=CHORD_DETAIL.without("half_bars", details))
    return [
        NgramSpec(words, 9, range(1, 4)),
        NgramSpec(families * 12 + degrees, 7, range(1, 5)),
        NgramSpec(triads, 6, range(1, 5)),
        NgramSpec(motions, _ROOT_MOTION.bits, range(1, 3)),
        NgramSpec(
            _TIMED_TRIAD.pack(triad=triads, half_bars=lengths), _TIMED_TRIAD.bits, range(1, 3)
        ),
        NgramSpec(voiced, _VOICED_CHORD.bits, range(1, 2)),
        NgramSpec(lengths, 3, range(2, 6)),
    ]


def melody_ngrams(piece: Features) -> list[NgramSpec]:
    """The encodings of the melody: intervals, rhythm, degrees and places in the bar."""
    words = piece["melody"].astype(np.int64)
    intervals, ratios = np.divmod(words, len(RATIOS))
    places = piece["melody_places"].astype(np.int64)
    return [
        NgramSpec(words, 10, range(1, 3)),
        NgramSpec(intervals, 6, range(1, 4)),
        NgramSpec(ratios, 4, range(2, 5)),
        NgramSpec(piece["melody_degrees"].astype(np.int64), 4, range(1, 5)),
        NgramSpec(places, 7, range(1, 5)),
    ]


def _ngrams(specs: list[NgramSpec]) -> Iterator[tuple[Integers, int]]:
    """The n-grams of each encoding and order, and their kind: a TERM with no value."""
    for place, (words, bits, orders) in enumerate(specs):
        grams = words
        for order in range(1, orders.stop):
            if order > 1:
                grams = grams[:-1] << bits | words[order - 1 :]
            if order in orders:
                yield grams, _kind(place, order)


@cache
def _kind(spec: int, order: int) -> int:
    return TERM.pack(kind=_NGRAM_KIND.pack(spec=spec, order=order))


def counted(specify: Callable[[Features], list[NgramSpec]]) -> Callable[[Features], Terms]:
    """A function from a piece's features to its sorted n-gram terms and their counts."""
    return lambda piece: _count(_ngrams(specify(piece)))


def _count(found: Iterator[tuple[Integers, int]]) -> Terms:
    grams, kinds = zip(*found, strict=True)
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
_KINDS = {kind: TERM.pack(kind=place) for place, kind in enumerate(PATTERN_KINDS)}
_PROGRAM_LOG2_COUNT = 3  # an instrument counts as a pattern played eight times


def arrangement_terms(piece: Features) -> Terms:
    """The sorted terms and their counts. A TERM's kind is its place in PATTERN_KINDS."""
    found: dict[str, tuple[Any, Any]] = {}  # patterns, and the log2 of their counts
    found["programs"] = piece["programs"].astype(np.int64), _PROGRAM_LOG2_COUNT
    for kind in "drum_bars", "part_bars", "figures", "sonorities":
        if kind in piece:
            stored = piece[kind].astype(np.int64)
            found[kind] = COUNTED.get("pattern", stored), COUNTED.get("log2_count", stored)
    bars, counts = found["part_bars"]
    found["rhythms"] = PART_BAR.without("instrument", bars), counts
    if "drum_bars" in found:
        bars, counts = found["drum_bars"]
        drums = DRUM_BAR.without("sixteenths", bars)
        halves = [drums | _HALVES.get(half, bars) for half in ("first", "second")]
        found["drum_halves"] = np.concatenate(halves), np.append(counts, counts)
    if "bass_tones" in piece:
        places = piece["bass_places"].astype(np.int64)
        notes = _BASS_NOTE.pack(place=places, above_root=piece["bass_tones"])
        pairs = _BASS_PAIR.pack(is_pair=1, first=notes[:-1], second=notes[1:])
        found["bass_figures"] = np.append(notes, pairs), 0
    every = np.concatenate(
        [
            COUNTED.pack(pattern=_KINDS[kind] | values, log2_count=counts)
            for kind, (values, counts) in found.items()
        ]
    )
    every.sort()
    terms = COUNTED.get("pattern", every)
    starts = run_starts(terms)
    return terms[starts], np.add.reduceat(1 << COUNTED.get("log2_count", every), starts)
