"""Who plays a piece: from the file's scoring, else its parts' names, words, patches and clefs."""

import re
from collections import Counter
from functools import cache, lru_cache
from typing import NamedTuple

import numpy as np

from genredesk.analysis.facets.vocabulary import thesaurus
from genredesk.piece import Finding, Kind, Part, Piece

VOICE = "voice"
_RANGES = {"soprano voice", "alto voice", "tenor voice", "baritone voice", "bass voice"}
_HIGH = {"soprano voice", "mezzo-soprano voice", "alto voice"}
_CHORUSES = {"chorus", "mixed chorus", "men's chorus", "women's chorus"}
_FAMILIES = {"keyboard instrument", "string instrument", "woodwind instrument", "brass instrument"}
_FAMILIES |= {"bowed string ensemble", "percussion", "drum set", VOICE, "chorus"}
_OF_BANDS = {"drum set", "electric guitar", "bass guitar", "synthesizer", "electronic piano"}
_CHAMBER_GROUPS = {
    "string quartet": Counter({"violin": 2, "viola": 1, "cello": 1}),
    "string trio": Counter(["violin", "viola", "cello"]),
    "piano trio": Counter(["piano", "violin", "cello"]),
    "wind quintet": Counter(["flute", "oboe", "clarinet", "horn", "bassoon"]),
}
_INITIALS = {"s": "soprano voice", "a": "alto voice", "t": "tenor voice", "b": "bass voice"}
_LONGEST_TRACK_NAME = 30  # a longer one is a title or a credit
_FOR = re.compile(r"\b(?:for|fur|pour|per|para|voor)\b")


class PartMedium(NamedTuple):
    term: str  # empty where nothing tells
    is_named: bool


def find_medium(piece: Piece, title: str) -> Finding:
    """Terms of resources/facets/medium.toml: any ensemble, then the voices and instruments.

    It counts as heard unless the file names every part.
    """
    if stated := [term for text in piece.scoring for term in _scored_for(text)]:
        return Finding(_with_ensembles(Counter(stated), []))
    if not piece.parts:
        if piece.kind == Kind.CHART and piece.lyrics:
            return Finding([VOICE], is_heard=True)
        return Finding(_with_ensembles(Counter(_in_title(title)), []))
    players = [player_of(part, piece.kind) for part in piece.parts]
    terms = _in_company(piece, players)
    counts = Counter(filter(None, terms))
    if piece.kind == Kind.MIDI and counts[VOICE] and piece.parts[0].program != 52:
        counts[VOICE] = 1  # a tune is often doubled on several tracks
    singers = [part for part, term in zip(piece.parts, terms, strict=True) if sings(term)]
    is_heard = not all(player.is_named for player in players)
    if piece.lyrics and not singers and (piece.kind == Kind.MIDI or not counts):
        counts, is_heard = Counter([VOICE]) + counts, True
    return Finding(_with_ensembles(counts, singers), is_heard)


def sings(term: str) -> bool:
    return term == VOICE or VOICE in thesaurus("medium").broader(term)


def _scored_for(text: str) -> list[str]:
    named = (_named(part) for part in re.split(r"[;,/+&]| (?:and|und|et|e|y) ", text))
    return list(filter(None, named))


def _in_title(title: str) -> list[str]:
    """As in "Piano Sonata" and "Suite for cello", but not in "Piano Man"."""
    found = []
    forms = thesaurus("form")
    for mention in thesaurus("medium").mentions(title):
        next_word = mention.after.split()[:1]
        is_of_a_form = any(forms.terms_in(word) for word in next_word) and not sings(mention.term)
        is_scoring = _FOR.search(mention.before) and forms.terms_in(mention.before)
        if is_of_a_form or is_scoring or mention.term in _CHAMBER_GROUPS:
            found.append(mention.term)
    return found


@lru_cache(maxsize=4096)
def _named(text: str) -> str:
    """The most particular term of a name: "Alto Viola" is a viola, and "voice.bass" a bass."""
    terms = thesaurus("medium").terms_in(text)
    return min(terms, key=lambda term: (term in _FAMILIES, sings(term)), default="")


@cache
def patch_terms() -> dict[int | None, str]:
    entries = thesaurus("medium").entries
    return {patch: term for term, entry in entries.items() for patch in entry.get("patches", ())}


def player_of(part: Part, kind: Kind) -> PartMedium:
    is_notated = kind != Kind.MIDI and part.clef != "TAB"
    name = part.name if is_notated or len(part.name) <= _LONGEST_TRACK_NAME else ""
    named, coded, patch = _named(name), _named(part.instrument), patch_terms().get(part.program, "")
    if part.is_drum:
        is_kit = "drum set" in (named, coded) or not is_notated
        return PartMedium("drum set" if is_kit else named or "percussion", True)
    if named in _RANGES and not part.sung:
        # "Bass" and "Alto" are also instruments, and "Tenor" is short for a saxophone.
        if coded and not sings(coded) and part.program:
            return PartMedium(coded, True)
        if named == "bass voice" and patch in ("double bass", "bass guitar", "synthesizer"):
            return PartMedium(patch, patch != "synthesizer")
    elif named == VOICE and coded in _RANGES and part.name.lower().startswith("canto"):
        named = coded
    if patch and named in thesaurus("medium").broader(patch) and not sings(patch):
        return PartMedium(patch, True)  # a "Guitar" that its patch shows to be electric
    if named and not (part.sung and not is_notated):
        return PartMedium(named, True)
    if part.sung:
        return PartMedium(coded if sings(coded) else VOICE, sings(coded))
    if coded and (coded != "piano" or _has_chords(part) or part.instrument.islower()):
        return PartMedium(coded, True)
    # The piano's patch is what a file has when nobody chose one.
    return PartMedium(patch if part.program else "", False)


def _has_chords(part: Part) -> bool:
    """Whether a note in ten starts while the one before it is held."""
    overlaps = part.onsets[1:] < part.onsets[:-1] + 0.5 * part.durations[:-1]
    return bool(overlaps.sum() > 0.1 * len(part))


def _in_company(piece: Piece, players: list[PartMedium]) -> list[str]:
    """Each part's term, with the doubtful ones settled by the others."""
    parts, terms = piece.parts, [player.term for player in players]
    initials = [_INITIALS.get(part.name.strip(" .12I").lower(), "") for part in parts]
    if len(set(filter(None, initials))) >= 3:
        terms = [initial or term for initial, term in zip(initials, terms, strict=True)]
    if len({term for term in terms if term in _RANGES}) < 2 or _OF_BANDS & set(terms):
        for place, part in enumerate(parts):
            is_sung = part.sung or sings(_named(part.instrument))
            if terms[place] in _RANGES - {"soprano voice"} and not is_sung:
                terms[place] = patch_terms().get(part.program, "") if part.program else ""
    soloists = [place for place, term in enumerate(terms) if term != "piano"]
    if len(soloists) == 1 and parts[soloists[0]].sung and not sings(terms[soloists[0]]):
        terms[soloists[0]] = VOICE  # a song's line, named for the sound that plays it back
    unknown = [part for part, term in zip(parts, terms, strict=True) if not term]
    if unknown:
        guess = _unnamed(piece, unknown, [term for term in terms if term])
        terms = [term or guess for term in terms]
    return terms


def _unnamed(piece: Piece, parts: list[Part], others: list[str]) -> str:
    """What parts are that have no name, words or patch of their own."""
    with_chords = sum(map(_has_chords, parts))
    if piece.kind == Kind.MIDI:
        return "piano" if with_chords or len(parts) == 2 else ""
    if others and all(map(sings, others)):
        sung = next(part for part in piece.parts if part is not parts[0])
        is_short_score = len(piece.parts) == 2 and _has_chords(sung)
        lines = len(piece.parts) - with_chords
        if is_short_score or lines >= 4 or (lines == 3 and not _is_braced(parts)):
            return VOICE
    if _is_braced(parts) or (with_chords and parts[0].program == 0):
        return "" if "keyboard instrument" in _broader_of(others) else "piano"
    return ""


def _is_braced(parts: list[Part]) -> bool:
    return len(parts) == 2 and (parts[1].clef == "F" or any(map(_has_chords, parts)))


def _broader_of(terms: list[str]) -> set[str]:
    return {broader for term in terms for broader in thesaurus("medium").broader(term)}


def _with_ensembles(counts: Counter[str], singers: list[Part]) -> list[str]:
    counts = +counts
    if "piano" in counts:
        counts["piano"] = 1  # it has two staves
    for group, members in _CHAMBER_GROUPS.items():
        if group in counts:
            counts |= members
    ensembles = [_chorus(counts, singers), _instrumental(counts)]
    terms = list(dict.fromkeys([*filter(None, ensembles), *counts]))
    # A chorus does not say which voices it has, so a plain "voice" stays beside it.
    vague = _broader_of([term for term in terms if term not in _CHORUSES]) & _FAMILIES
    vague |= {"chorus"} & _broader_of(terms)
    return [term for term in terms if term not in vague]


def _chorus(counts: Counter[str], singers: list[Part]) -> str:
    ranges = {term for term in counts if term in _RANGES | _HIGH}
    lines = sum(count for term, count in counts.items() if sings(term))
    is_divided = len(singers) == 2 and all(map(_has_chords, singers))
    if counts.keys() & _CHORUSES - {"chorus"} or counts.keys() & _OF_BANDS:
        return ""
    if lines < 3 and not is_divided:
        return ""
    if len(ranges) >= 2 and VOICE not in counts:
        has_high, has_low = bool(ranges & _HIGH), bool(ranges - _HIGH)
    elif singers:
        middles = [float(np.median(part.pitches)) for part in singers]
        has_high, has_low = max(middles) >= 62, min(middles) < 58
    else:
        return "chorus"
    if has_high == has_low:
        return "mixed chorus" if has_high else "chorus"
    return "women's chorus" if has_high else "men's chorus"


def _instrumental(counts: Counter[str]) -> str:
    for group, members in _CHAMBER_GROUPS.items():
        if counts == members:
            return group
    medium = thesaurus("medium")
    woodwind, brass = (
        {term for term in counts if family in medium.broader(term)}
        for family in ("woodwind instrument", "brass instrument")
    )
    bowed = counts.keys() & {"violin", "viola", "cello", "double bass"}
    if counts.keys() & _OF_BANDS - {"drum set"} or counts.keys() >= {"guitar", "drum set"}:
        return ""
    if len(bowed) >= 2 or "bowed string ensemble" in counts:
        if len(woodwind | brass) >= 3 and counts.total() >= 8:
            return "orchestra"
        return "string orchestra" if len(bowed) == len(counts) == 4 < counts.total() else ""
    if len(brass) >= 3 and counts.keys() <= brass | {"percussion", "timpani"}:
        return "brass ensemble"
    is_winds = counts.keys() <= woodwind | brass | {"percussion", "drum set", "timpani"}
    return "band" if is_winds and woodwind and brass and len(woodwind | brass) >= 5 else ""
