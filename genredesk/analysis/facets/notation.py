"""A piece's key, metre, tempo and length: what the file states, else what is heard."""

import re
from typing import TYPE_CHECKING

from genredesk.folding import fold
from genredesk.piece import Finding, Heard, Key, Kind, Metre, Piece
from genredesk.readers.notation.pitches import key_named

if TYPE_CHECKING:
    from genredesk.analysis.pipeline import ScoreAnalysis

_SOLFEGE = {"ut": "c", "do": "c", "re": "d", "mi": "e", "fa": "f", "sol": "g", "la": "a", "si": "b"}
_IN_WORDS = re.compile(
    r"\b(?:(?P<english>[a-g](?:[ -]?(?:sharp|flat|[#♯♭])|b)?[ -]?(?:major|minor))"
    r"|(?P<german>[a-h])(?P<ending>is|e?s)?[ -]?(?P<mode>dur|moll)"
    r"|(?P<step>ut|do|re|mi|fa|sol|la|si) (?P<sign>(?:bemol\w*|diese|diesis|sostenido) )?"
    r"(?P<romance>m(?:ajeur|aggiore|ayor|aior|ineur|inore|enor)))\b"
)


def key_in_words(text: str) -> Key | None:
    """The first of "G minor", "g-Moll", "sol mineur" and their like in a text."""
    found = _IN_WORDS.search(fold(text[:300]))
    if not found or found["english"]:
        return key_named(found["english"]) if found else None
    if found["german"]:
        letter = {"h": "b", "b": "bb"}.get(found["german"], found["german"])
        sign = {"is": "#", "es": "b", "s": "b"}.get(found["ending"], "")
        return key_named(letter + sign + "m" * (found["mode"] == "moll"))
    sign = ("b" if found["sign"].startswith("b") else "#") if found["sign"] else ""
    return key_named(_SOLFEGE[found["step"]] + sign + "m" * (found["romance"][1] != "a"))


def summarise(piece: Piece, analysis: "ScoreAnalysis") -> Heard:
    """What the facets need of an analysis."""
    has_pitch = analysis.melody is not None or len(analysis.progression.beats) > 0
    key = _home_key(piece, analysis) if has_pitch else None
    return Heard(key, analysis.metre, analysis.tempo, analysis.grid.tracked)


def _signature(piece: Piece) -> Key | None:
    """As its major key. Sequencers and tablature leave it at C, which then says nothing."""
    is_notated = piece.kind != Kind.MIDI and all(part.clef != "TAB" for part in piece.parts)
    if piece.key is None or not (piece.key.relative_major or is_notated):
        return None
    return Key(piece.key.relative_major)


def _home_key(piece: Piece, analysis: "ScoreAnalysis") -> Key:
    """The heard key. Under a signature it is the one of its two keys that opens and ends it."""
    major, heard = _signature(piece), analysis.key
    if major is None:
        return heard
    minor = Key((major.tonic + 9) % 12, minor=True)
    line = analysis.bass or analysis.melody
    roots = [chord.root for chord in analysis.chords if chord.root is not None]
    notes = roots if analysis.chords_written or not line else (line.pitches % 12).tolist()
    first, last = (notes[0], notes[-1]) if notes else (None, None)
    keys = [key for _, key in analysis.keys]
    fifths = 7 * (heard.relative_major - major.tonic) % 12
    ends_there = len(keys) == 1 and heard.tonic == last not in (major.tonic, minor.tonic)
    # Older music often has a flat or a sharp fewer in its signature than in its key.
    if ends_there and fifths and (not major.tonic or fifths in (1, 11)):
        return heard
    if not major.tonic and not any(key in (major, minor) for key in keys) and 2 < fifths < 10:
        return heard  # the score has no signature

    def support(key: Key) -> float:
        was_heard = 2 * (key == heard) + (key == keys[0]) + 0.5 * (key.tonic == heard.tonic)
        return was_heard + 2.5 * (key.tonic == last) + (key.tonic == first)

    return max(major, minor, key=support)


def find_key(piece: Piece, title: str) -> Finding:
    """As "G minor". A signature alone leaves the mode to be heard."""
    if piece.key and piece.mode_stated:
        return Finding(str(piece.key))
    heard = piece.heard.key if piece.heard else None
    # A title may give the key of a whole work, of which this is a movement.
    if titled := key_in_words(title):
        known = _signature(piece) or heard or titled
        if known.relative_major == titled.relative_major or titled == heard:
            return Finding(str(titled))
    return Finding(heard and str(heard), is_heard=True)


def find_metre(piece: Piece) -> Finding:
    """As "3/4". That of a score is the one it opens in, past any upbeat."""
    heard = piece.heard
    if piece.kind == Kind.MIDI and heard:
        is_stated = any(metre[1:] == heard.metre[1:] for metre in piece.metres)
        return Finding(_spelled(heard.metre), is_heard=not is_stated)
    if not piece.metres:
        return Finding(None)
    first, *later = piece.metres
    is_upbeat = later and heard and later[0].beat <= first.bar_beats < later[0].bar_beats
    if is_upbeat and heard and later[0][1:] == heard.metre[1:]:
        return Finding(_spelled(later[0]))
    return Finding(_spelled(first))


def _spelled(metre: Metre) -> str:
    return f"{metre.numerator}/{metre.denominator}"


def find_tempo(piece: Piece) -> Finding:
    """In quarter notes a minute: the median over the piece, or what a recording's tags give."""
    if piece.heard and piece.heard.tempo:
        return Finding(round(piece.heard.tempo), piece.heard.is_tracked)
    return Finding(round(piece.tempos[0].quarters_per_minute) if piece.tempos else None)


def find_length(piece: Piece) -> Finding:
    """In seconds. A score has one if it has a tempo."""
    if piece.seconds or not (piece.tempos and piece.timed and piece.parts):
        return Finding(piece.seconds)
    starts = [0.0, *(min(tempo.beat, piece.length) for tempo in piece.tempos[1:])]
    spans = zip(starts, [*starts[1:], piece.length], piece.tempos, strict=True)
    return Finding(round(sum(60 * (end - start) / t[1] for start, end, t in spans), 1))
