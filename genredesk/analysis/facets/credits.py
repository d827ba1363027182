"""Titles and names, less what programs and their users leave in those places."""

import re

from genredesk.analysis.facets.vocabulary import thesaurus
from genredesk.folding import fold
from genredesk.names.lookup import in_credit
from genredesk.piece import Kind, Piece

_LONGEST = 500  # characters; a longer text is taken as it is

_PLACEHOLDER = re.compile(
    r"[\W\d_]*(?:(?:audio ?)?track|piste|pista|spur|title|titel|titre|titulo|(?:un|no ?)(?:titled?"
    r"|named?)(?: score| song)?|unknown(?: title)?|sans titre|ohne titel|unbenannt\w*(?: partitur)?"
    r"|nameless|new (?:song|score)|music21 fragment|(?:work|movement) title)[\W\d_]*"
)
# A sequence's name is often that of its first track.
_SEQUENCER_WORDS = frozenset(
    """a acou acoustic authoring b by ch channel chords clean click conduct conductor
    control controller controllers copy count data default demo dist effects elec electric
    end file fx general gm grand gs hat hh hi hihat in info init instrument intro kick lead
    left lh main map marker markers master melodie melody merged meta metronome midi mix
    muted new nylon pad parameters part primo recorded reset rh rhythm right roll
    samengevoegd secondo seq sequence set setup solo staff steel sys sysex system template
    tempo text title track trk unregistered up user words xg""".split()  # noqa: SIM905
)
_NO_MIDI_TITLE = re.compile(
    r"\.(?:midi?|kar|wrk|mus)\b|\btemplate\b|\w[;!<>^$%|]+\w|[a-z]:\\|^\W*[a-g]?#?\W*$"
    r"|^\d{3,}[a-z]$|^[a-z]\d+$|^[^aeiouy\d.\x80-\uffff]+$|^\S*[b-df-hj-np-tv-xz]{6}\S*$"
)
_SEQUENCER = re.compile(
    r"\b(?:seq|sequenc\w*|sequenz\w*|secuenci\w*|midi\w*|kar|karaok\w*|synchroni[sz]\w*|syncro\w*"
    r"|transcri\w*|tabbed|tab by|typeset|engraved|encoded|edited|entered|lyrics? (?:added|sync)"
    r"|copyright|all rights|prod|e-?mail|from the (?:album|movie|film)|featured in|music21"
    r"|musescore|sibelius \d|cakewalk pro|noteworthy)\b|\w@\w|www\.|https?:|©|\(c\)"
    r"|\b\d\d? ?(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)\w* (?:19|20)\d\d"
)
_CREDIT = re.compile(
    r"(?:seq|sequenc\w+|kar|midi|lyrics?|arrange\w+|played|edited|w&m)\b.{0,20}?(?:\bby\b|[:-])"
    r"|by unreg|copyright|\(c\)"
)
_ASIDE = re.compile(r"\s*[(\[][^()\[\]]*(?:[)\]]|$)")
_NO_NAME = re.compile(
    r"[\W_]*(?:by|from|author|composer|arranger|composer / arranger|compositeur|komponist)?\W*"
)
_MUSIC_BY = re.compile(
    r"(?i)(?:^\W*(?:composed |written |performed )?by\b|^composer ?:|\b(?:music|musik|musique|tune)"
    r"(?: (?:and|&) (?:setting|words|lyrics))?(?: ?:| by\b| von\b| de\b| (?='))):?\s*"
    r"(?:'.*?' (?:or )?)*"  # a hymn tune's names
)
_OTHER_ROLE = re.compile(
    r"(?i)(?:^|[\s;,(]+)(?:(?:words|lyrics|text|paroles|setting|arranged|arrangement|translated"
    r"|harmoni[sz]ed|adapted)(?: ?:| by\b)|arr\b)"
)
_YEAR = re.compile(r",\s*(?:circa |ca?\. ?)?(1\d{3}|20\d\d)(?:[.,;].*)?$")


def find_title(piece: Piece) -> str:
    """Empty where the file has a placeholder, a credit or a track's name there."""
    text = fold(piece.title).strip()
    if len(text) > _LONGEST:
        return piece.title
    if _PLACEHOLDER.fullmatch(text) or (piece.kind == Kind.MIDI and _is_track_name(text)):
        return ""
    return piece.title


def _is_track_name(text: str) -> bool:
    if _NO_MIDI_TITLE.search(text) or _CREDIT.match(text):
        return True
    words = re.findall(r"[^\W\d_]+", text)
    medium = thesaurus("medium")
    return bool(words) and all(
        word in _SEQUENCER_WORDS or medium.term_named(word) for word in words
    )


def find_performer(piece: Piece) -> str:
    """Never whoever sequenced or typed in a score."""
    if piece.kind == Kind.RECORDING:
        return piece.performer
    name = "" if _names_composer(piece.performer) else _name(piece.performer)
    # A karaoke file's "by" is mostly its own maker's.
    if name and piece.kind == Kind.MIDI and re.match(r"(?i)by\b", piece.performer):
        return name if in_credit(name) else ""
    return name


def find_composer(piece: Piece) -> str:
    """Who wrote the music, out of a credit that may also name poets and arrangers."""
    if piece.kind == Kind.RECORDING:
        return piece.composer
    return _YEAR.sub("", _composer_credit(piece))


def find_year(piece: Piece) -> int | None:
    """The file's own date, else the one in a credit such as "William Billings, 1770"."""
    dated = piece.kind != Kind.RECORDING and _YEAR.search(_composer_credit(piece))
    return piece.year or (int(dated[1]) if dated else None)


def _composer_credit(piece: Piece) -> str:
    return _name(piece.composer or piece.performer * _names_composer(piece.performer))


def _names_composer(credit: str) -> bool:
    """As "Words & Music by" does, where a karaoke file has its performer."""
    role = _MUSIC_BY.search(credit[:_LONGEST])
    return bool(role and "mus" in role[0].lower())


def _name(credit: str) -> str:
    if len(credit) > _LONGEST:
        return credit
    name = _ASIDE.sub(lambda aside: "" if _SEQUENCER.search(fold(aside[0])) else aside[0], credit)
    if by := _MUSIC_BY.search(name):
        name = name[by.end() :].removesuffix(")" * name.startswith("("))
    name = _OTHER_ROLE.split(name, maxsplit=1)[0].strip()
    name = re.split(r"(?i)\.\s+(?:seq|kar)\b", name, maxsplit=1)[0]
    return "" if _SEQUENCER.search(fold(name)) or _NO_NAME.fullmatch(fold(name)) else name
