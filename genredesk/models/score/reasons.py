"""The reasons for a score's genre: what is true of the piece and typical of the genre."""

from collections.abc import Iterator
from math import log

import numpy as np

from genredesk.analysis.facets.medium import VOICE, patch_terms, player_of, sings
from genredesk.array_types import Floats
from genredesk.features.score.extract import MOST_CHORDS
from genredesk.features.score.traits import PHRASES, SECTION_OF_TRAIT
from genredesk.features.score.words import chord_word_name
from genredesk.features.storage import Features
from genredesk.models.ensemble import Ensemble
from genredesk.models.prediction import Reason
from genredesk.models.score.ensemble import ScoreEnsemble
from genredesk.models.score.profile import (
    PROGRESSION_LENGTHS,
    TRAIT_FACTS,
    GenreProfile,
    instrument_of,
    progressions_in,
)
from genredesk.piece import Part, Piece

_MOST_REASONS = 3  # for the genre, besides a progression
_LEAST_MERIT = 0.8  # two ordinary chords that occur twice fall short of it
_LEAST_PART = 0.03  # of the notes, for an instrument to be named
_FAIRLY_TYPICAL = 0.25, 1.3  # the share and the ratio that will do where little is more telling
_GUITARS = set(range(24, 32))  # General MIDI
_SPOKEN = {
    VOICE: "voices",
    "bowed string ensemble": "strings",
    "electronic organ": "electric organ",
}
_SECTIONS = np.tile(SECTION_OF_TRAIT, 2)
_NEEDS_TEMPO = np.array([phrase.needs_tempo for phrase in PHRASES] * 2)
_ONE_NOTE = [phrase.high for phrase in PHRASES].index("sonorities of one note")
_NEARLY_ALL = 240  # as traits are stored


def reasons(model: Ensemble, features: Features, answer: str, piece: Piece) -> list[Reason]:
    """The strongest few for the node `answer`, no two about the same thing, and one against."""
    assert isinstance(model, ScoreEnsemble)
    profile, traits = model.profile, features["traits"]
    facts = profile.trait_facts(traits)
    if not piece.tempos:
        facts &= ~_NEEDS_TEMPO
    # The chords that are heard under a single line are a guess, and it has no bass or texture.
    is_one_line = traits[_ONE_NOTE] >= _NEARLY_ALL
    has_chords = bool(piece.chords) or not is_one_line
    if is_one_line:
        facts &= ~np.isin(_SECTIONS, ("texture", "bass", "" if has_chords else "harmony"))
    found = list(_traits(profile, facts * profile.traits.weights(answer)))
    if len(found) < 2:
        found = list(_traits(profile, facts * profile.traits.weights(answer, *_FAIRLY_TYPICAL)))
    if len(piece.parts) > 1 or not piece.chords:  # a lead sheet's patch is only for playback
        found += _instruments(profile, answer, piece)
    found.sort(key=lambda reason: -reason.weight)
    against = next(_traits(profile, facts * profile.traits.objections(answer)), None)
    progression = _progression(profile, answer, features) if has_chords else None
    given = list(filter(None, [*found[:_MOST_REASONS], progression, against]))
    if not (piece.chords or set(features.get("programs", ())) & _GUITARS):
        given = [
            one._replace(text=one.text.replace("power chords", "open fifths")) for one in given
        ]
    return given


def _traits(profile: GenreProfile, weights: Floats) -> Iterator[Reason]:
    """The weightiest first, and one of each section."""
    given: list[int] = []
    covered: set[str] = set()
    facts = np.flatnonzero(weights)
    for fact in facts[np.argsort(-np.abs(weights[facts]), kind="stable")].tolist():
        # The melody and the bass have the same traits.
        section, subject = str(_SECTIONS[fact]), TRAIT_FACTS[fact].replace("bass line", "melody")
        if covered.isdisjoint((section, subject)) and not profile.traits.has_twin(fact, given):
            given.append(fact)
            covered |= {section, subject}
            yield Reason(section, TRAIT_FACTS[fact], float(weights[fact]))
            if len(given) == _MOST_REASONS:
                return


def _instruments(profile: GenreProfile, answer: str, piece: Piece) -> Iterator[Reason]:
    weights = profile.instruments.weights(answer, least_share=0.2, least_ratio=2)
    by_name = dict(zip(profile.instrument_names.tolist(), weights.tolist(), strict=True))
    fewest = _LEAST_PART * sum(map(len, piece.parts))
    names = (_instrument(p, piece) for p in piece.parts if len(p) >= fewest and not p.is_drum)
    weight, name = max(((by_name.get(name, 0), name) for name in names), default=(0, ""))
    if weight:
        yield Reason("instruments", _SPOKEN.get(name, name), weight)


def _instrument(part: Part, piece: Piece) -> str:
    """By the part's name, and by its patch only where that agrees or nothing is named."""
    term = player_of(part, piece.kind).term
    if part.program and term == patch_terms().get(part.program):
        return instrument_of(part.program)
    return VOICE if sings(term) else term


def _progression(profile: GenreProfile, answer: str, features: Features) -> Reason | None:
    """The most telling that recurs. A longer one tells more than its parts."""
    typical = profile.progressions.weights(answer, least_share=0.08, least_ratio=2)
    known, candidates = profile.progression_codes, []
    if not len(known):
        return None
    for length, codes in zip(PROGRESSION_LENGTHS, progressions_in(features), strict=True):
        places = known.searchsorted(codes)
        counts = np.bincount(places[known.take(places, mode="clip") == codes])
        for place in np.flatnonzero((counts > 1) & (typical[: len(counts)] > 0)).tolist():
            merit = float(typical[place]) * min(log(counts[place]), 2) * length
            if merit >= _LEAST_MERIT:
                candidates.append((merit, length, place, codes))
    if not candidates:
        return None
    _, length, place, codes = max(candidates, key=lambda candidate: candidate[0])
    weight, starts = typical[place], np.flatnonzero(codes == known[place])
    words = features["chords"]
    names = " ".join(map(chord_word_name, words[starts[0] : starts[0] + length]))
    often = "twice" if len(starts) == 2 else f"{len(starts)} times"
    text = f"{names}, {'at least ' if len(words) == MOST_CHORDS else ''}{often}"
    chords = tuple((start, start + length - 1) for start in starts.tolist())
    return Reason("harmony", text, float(weight), chords=chords)
