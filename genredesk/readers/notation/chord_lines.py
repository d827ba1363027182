"""Chords in a song sheet: which lines hold them, and by which names the sheet calls its notes."""

import re
from dataclasses import dataclass

from genredesk.piece import QUALITIES, Chord
from genredesk.readers.notation.chord_symbols import parse_symbol

BRACKET = re.compile(r"\[([^\[\]]*)\]")
TABLATURE_LINE = re.compile(r"[-–]{2}[\dxX|].*[-–]{2}|\|[-–]{4}")
_LONGEST_LINE = 500
_FEWEST_CHORDS = 4
_SHARE_OF_LINES = 0.1  # below it, a text only quotes some chords

_SECTIONS = (
    r"intro\w*|outro|verse|(?:pre-? ?)?chorus|bridge|solo|instrumental|interlud\w+|coda|riff|break"
    r"|ending|tag|turnaround|refr\w+|couplet|pont|estribillo|coro|puente|ponte|strophe|ritornello"
)
_LABEL = re.compile(
    rf"(?i)^(?:[\[(]?(?:{_SECTIONS})\b\.? ?\d?[\])]?:?|[\[(]?[^\W\d][\w ./'-]{{0,30}}[\])]?:(?!\|))"
)
# What these label is a setting or a list, and is not played.
_SETTING = re.compile(
    r"(?i)\W*(?:key|tuning|capo|chords?|tom|ton(?:o|art|alité|alità)|afina\w+|stimmung|accord\w*"
    r"|acordes|akkorde|строй|тональность)\b[\w ]{0,12}:"
)
_REPEAT = re.compile(r"(?i)(?<![^\s(\[|])(?:[x×х] ?\d{1,2}|\d{1,2} ?(?:[x×х]|times))(?![^\s)\]|])")
_REMARK = re.compile(r"(?<![^\s|])\(([^()]*)\)")
_BETWEEN_CHORDS = re.compile(
    r"[\s|:\[\]]+|,(?![\db#])|\.{2,}|…|(?:-+>?|[–—→>]+)(?=[A-H]|Re|Mi|Sol|La|Si)(?!M|A[Dd])"
)
_MARKS = frozenset("/\\-–—>→.%*~_,↓↑")
_SUNG_SYLLABLE = re.compile(r"(?i)[a-h][oh]|as|es|dis|des|his|a|e|am|em")  # "Ah" could be Aø

_SOLFEGE = {"do": "C", "dó": "C", "re": "D", "ré": "D", "mi": "E", "fa": "F", "fá": "F"}
_SOLFEGE |= {"sol": "G", "la": "A", "lá": "A", "si": "B"}
_SOLFEGE_NAME = re.compile(rf"(?i)(?:^|(?<=/))(?:{'|'.join(_SOLFEGE)})")
_GERMAN_NAME = re.compile(r"(?:^|(?<=/))(?:([A-Ha-h])(is|es)|([AEae])s(?!us)|([Bb])(?![b#]))")
_GERMAN_SIGN = re.compile(r"(?:^|/)(?:[Hh]|[A-Ga-g](?:is|es)|[AEae]s(?!us))")


@dataclass(frozen=True, slots=True)
class NoteNames:
    solfege: bool = False
    german: bool = False  # B is B flat, and -is and -es are sharp and flat
    small_is_minor: bool = False

    def chord(self, text: str) -> Chord | None:
        text = text.strip().rstrip("*")
        if self.solfege and _SOLFEGE_NAME.match(text):
            text = _SOLFEGE_NAME.sub(lambda name: _SOLFEGE.get(name[0].lower(), "?"), text)
        elif self.solfege and (chord := parse_symbol(text)) and chord.root is not None:
            return None
        elif self.german:
            text = _GERMAN_NAME.sub(_in_english, text)
        chord = parse_symbol(text)
        if chord and self.small_is_minor and text[0].islower() and _is_major(chord):
            return parse_symbol(re.sub(r"^.[#b]?", r"\g<0>m", text))
        return chord

    def chords_of(self, symbols: list[str]) -> list[Chord]:
        """None at all, unless every symbol is a chord."""
        chords = []
        for symbol in symbols:
            if not (chord := self.chord(symbol)):
                return []
            chords.append(chord)
        return chords

    def chord_line(self, line: str) -> list[Chord]:
        """The chords of a line that has no words to sing; else none."""
        return self.chords_of(_symbols(line))


def note_names(lines: list[str]) -> NoteNames:
    """The names under which most of a sheet's chords make sense."""
    groups = [symbols for line in lines if "[" not in line and (symbols := _symbols(line))]
    groups += [[symbol] for line in lines for symbol in BRACKET.findall(line)]
    in_letters = [group for group in groups if NoteNames(german=True).chords_of(group)]
    solfege = NoteNames(solfege=True)
    if sum(bool(solfege.chords_of(group)) for group in groups) > len(in_letters):
        return solfege
    spelled = {symbol.strip() for group in in_letters for symbol in group}
    german = any(map(_GERMAN_SIGN.search, spelled))
    chords = {text: c for text in spelled if (c := NoteNames(german=True).chord(text))}
    has_capitals = any(symbol[0].isupper() for symbol in spelled)
    has_minors = any(QUALITIES[chord.quality].suffix in ("m", "m7") for chord in chords.values())
    return NoteNames(german=german, small_is_minor=has_capitals and (german or not has_minors))


def is_chord_sheet(lines: list[str]) -> bool:
    lines = [line for line in map(str.strip, lines) if line and not TABLATURE_LINE.search(line)]
    names = note_names(lines)
    played = []
    for line in lines:
        over_words = () if BRACKET.fullmatch(line) else map(names.chord, BRACKET.findall(line))
        if chords := list(filter(None, over_words)) or names.chord_line(line):
            played.append(chords)
    chords = [chord for line_chords in played for chord in line_chords]
    # A lone capital on each line, each once, is an index.
    is_index = len(set(chords)) == len(played) == len(chords) and all(map(_is_plain, chords))
    return (
        len(chords) >= _FEWEST_CHORDS
        and len(set(chords)) > 1
        and len(played) >= _SHARE_OF_LINES * len(lines)
        and not is_index
    )


def _symbols(line: str) -> list[str]:
    """A line's words, less its label, repeat count, remarks, bar lines and beat marks."""
    if len(line) > _LONGEST_LINE or _SETTING.match(line) or TABLATURE_LINE.search(line):
        return []
    bare = _REMARK.sub(_chords_in_remark, _REPEAT.sub(" ", _LABEL.sub(" ", line.strip())))
    symbols = [word for word in _BETWEEN_CHORDS.split(bare) if not _MARKS.issuperset(word)]
    symbols = [re.sub(r"/+$|-{2,}$|^[-/]+", "", symbol) for symbol in symbols]
    return [] if _is_sung(symbols) else symbols


def _chords_in_remark(remark: re.Match[str]) -> str:
    words = _BETWEEN_CHORDS.split(remark[1].strip())
    is_chords = all(word[:1].isupper() and parse_symbol(word) for word in words if word)
    return f" {remark[1]} " if is_chords else " "


def _is_sung(symbols: list[str]) -> bool:
    """Such as "Go, go, go", "Ah" and "La la la"."""
    words = {symbol.lower() for symbol in symbols}
    if len(words) != 1 or not (word := words.pop()).isalpha():
        return False
    if word in _SOLFEGE:
        return len(symbols) > 1
    return bool(_SUNG_SYLLABLE.fullmatch(word)) and (word[-1] in "oh" or len(set(symbols)) > 1)


def _in_english(name: re.Match[str]) -> str:
    return (name[1] or name[3] or name[4]) + ("#" if name[2] == "is" else "b")


def _is_major(chord: Chord) -> bool:
    return chord.root is not None and 4 in QUALITIES[chord.quality].intervals


def _is_plain(chord: Chord) -> bool:
    return chord.quality == "maj" and chord.bass is None
