"""Humdrum: **kern spines, with chords from **harm, **mxhm or **jazz and words from **text."""

import re
from dataclasses import dataclass, replace
from functools import lru_cache

from genredesk.errors import UnreadableError
from genredesk.piece import Chord, Key, Piece, year_in
from genredesk.readers import limits
from genredesk.readers.abc.fields import read_text
from genredesk.readers.lines import text_lines
from genredesk.readers.notation.builder import Score, Staff
from genredesk.readers.notation.chord_symbols import KIND_SUFFIXES, parse_symbol, placed
from genredesk.readers.notation.pitches import STEPS, fifths_of, key_of
from genredesk.readers.notation.roman import parse_numeral
from genredesk.readers.notation.staves import PERCUSSION_CLEF, SNARE_PLACE
from genredesk.readers.notation.tunebooks import read_book

_CHORD_SPINES = ("**harm", "**mxhm", "**jazz", "**harte", "**chord", "**chords")
_TIMED_SPINES = ("**kern", "**recip", "**jazz")
_REFERENCE = re.compile(r"!!!(OTL|COM|COA|OPR|MPN|ODT|PDT|AGN|AFR)\d?(?:@@?\w+)?:(.*)")
_DURATION = re.compile(r"(\d{1,6})(?:%(\d{1,6}))?")
_PITCH = re.compile(r"([A-Ga-g])\1*")
_METRE = re.compile(r"\*M(\d{1,3})/(\d{1,3})(?:%(\d))?")
_TEMPO = re.compile(r"\*MM(\d{1,4}(?:\.\d+)?)")
_KEY = re.compile(r"\*([A-Ga-g][-#]?):(\w*)")
_NUMBERED_SECTION = re.compile(r"\*>([A-Za-z]{1,20})(\d)")
_PROGRAMS = {
    **{"piano": 0, "forte": 0, "cemba": 6, "clavi": 7, "organ": 19, "guitr": 24, "liuto": 24},
    **{"violn": 40, "viola": 41, "cello": 42, "cbass": 43, "arpa": 46, "timpa": 47},
    **dict.fromkeys(("vox", "soprn", "mezzo", "alto", "calto", "tenor", "barit", "bass"), 52),
    **{"tromp": 56, "tromt": 57, "tuba": 58, "cor": 60, "oboe": 68, "fagot": 70, "clars": 71},
    **{"clar": 71, "picco": 72, "flt": 73},
}


def read(data: bytes) -> list[Piece]:
    limits.HUMDRUM_FIELDS.check(data.count(b"\t") + data.count(b" ") + _line_count(data))
    segments = _segments(text_lines(data))
    if not segments:
        raise UnreadableError("no Humdrum spine found: a score begins with a **kern line")
    return read_book(segments, _read_segment, lambda lines: _references(lines).get("OTL", ""))


def _line_count(data: bytes) -> int:
    return max(data.count(b"\n"), data.count(b"\r"))


Lines = list[tuple[int, str]]


def _segments(lines: list[str]) -> list[Lines]:
    """One file may hold several pieces, each closed by a line of *- marks."""
    segments: list[Lines] = []
    between: Lines = []
    inside = False
    for number, line in enumerate(map(str.strip, lines), 1):
        if not inside and line.startswith("**"):
            segments.append(between)
            between, inside = [], True
        if inside and line:
            segments[-1].append((number, line))
            inside = not line.startswith("*-") or set(line.split()) != {"*-"}
        elif line.startswith("!!!"):
            between.append((number, line))
    if segments:
        segments[-1] += between
    return segments


def _references(lines: Lines) -> dict[str, str]:
    found = (_REFERENCE.match(line) for _, line in reversed(lines) if line.startswith("!!!"))
    return {each[1]: read_text(each[2].strip()) for each in found if each}


def _read_segment(lines: Lines) -> Piece:
    named = _references(lines)
    score = Score(
        named.get("OTL", ""), named.get("COM", named.get("COA", "")), named.get("OPR", "")
    )
    score.performer = named.get("MPN", "")
    score.year = year_in(named.get("ODT", "")) or year_in(named.get("PDT", ""))
    score.forms = [named.get("AGN", ""), named.get("AFR", "")]
    reader = _Reader(score)
    for number, line in lines:
        if not line.startswith("!"):
            reader.read_line(number, line)
    return reader.finish()


@dataclass(slots=True)
class _Spine:
    kind: str
    staff: Staff
    verse: str = ""
    free_at: float = 0.0  # when its latest note or rest ends


class _Reader:
    def __init__(self, score: Score) -> None:
        self.score = score
        self.spines: list[_Spine] = []
        self.now = 0.0
        self.key = Key(0)
        self.section = ""
        self.others = Staff()  # for chords and words with no **kern to their left

    def read_line(self, number: int, line: str) -> None:
        tokens = line.split("\t")
        if not self.spines:
            limits.PARTS.check(len(tokens))
            self.spines = [_Spine("", self.others) for _ in line.split()]
        if len(tokens) != len(self.spines):
            tokens = self._split_loosely(number, line)
        if line[0] == "*":
            self._interpret(tokens)
        elif line[0] == "=":
            self._bar_line(tokens[0])
        else:
            self._data(tokens)

    def _split_loosely(self, number: int, line: str) -> list[str]:
        """Columns lined up with several tabs, or with spaces that an editor put for them."""
        for separator in (r"\t+", r"\t+| {2,}", r"\s+"):
            if len(tokens := re.split(separator, line)) == len(self.spines):
                return tokens
        count = len(re.split(r"\t+", line))
        raise UnreadableError(
            f"line {number} has {count} tab-separated fields for {len(self.spines)} spines"
        )

    def finish(self) -> Piece:
        self.score.reach(max([self.now, *(spine.free_at for spine in self.spines)]))
        if self.spines:
            self.score.warn("the file stops before its closing *- line, so it may be cut short")
        self.score.staves.reverse()  # Humdrum lists the lowest staff first
        self.score.staves.append(self.others)
        return self.score.to_piece()

    def _data(self, tokens: list[str]) -> None:
        now = self.now
        soonest = float("inf")
        for spine, token in zip(self.spines, tokens, strict=True):
            if token == ".":
                if now + 1e-6 < spine.free_at < soonest:
                    soonest = spine.free_at
                continue
            if spine.kind in _TIMED_SPINES:
                length, notes = _notes(token)
                spine.free_at = now + length
                soonest = min(soonest, spine.free_at)
                for note in notes if spine.kind == "**kern" else ():
                    spine.staff.add_note(now, *note)
                if "R" in token and spine.kind == "**kern":  # an unpitched note
                    spine.staff.clef = PERCUSSION_CLEF
            if spine.kind != "**kern":
                self._words_or_chord(spine, token)
        if soonest != float("inf"):
            self.now = soonest
        elif not self.score.staves and any(token != "." for token in tokens):
            self.score.timed = any(spine.kind in _TIMED_SPINES for spine in self.spines)
            self.now += not self.score.timed

    def _words_or_chord(self, spine: _Spine, token: str) -> None:
        if spine.kind in ("**text", "**silbe"):
            spine.staff.add_syllable(spine.verse, _syllable(token))
        elif spine.kind in _CHORD_SPINES and (chord := _chord(spine.kind, token, self.key)):
            spine.staff.chords.append(placed(chord, self.now))

    def _bar_line(self, token: str) -> None:
        self.score.bar_line(self.now)
        if ":|" in token or ":!" in token:
            self.score.repeats.end(self.now)
        if "|:" in token or "!:" in token:
            self.score.repeats.start(self.now)

    def _interpret(self, tokens: list[str]) -> None:
        for token in dict.fromkeys(tokens):
            self._sign(token)
        spines: list[_Spine] = []
        exchanged = []
        for place, (spine, token) in enumerate(zip(self.spines, tokens, strict=True)):
            self._label(spine, token, spines)
            if token == "*v" and place and tokens[place - 1] == "*v":
                spines[-1].free_at = max(spines[-1].free_at, spine.free_at)
            elif token != "*-":
                exchanged += [len(spines)] * (token == "*x")
                spines.append(spine)
                if token in ("*^", "*+"):
                    spines.append(replace(spine))
            else:
                self.score.reach(spine.free_at)
        if len(exchanged) == 2:
            first, second = exchanged
            spines[first], spines[second] = spines[second], spines[first]
        limits.PARTS.check(len(spines))
        self.spines = spines

    def _label(self, spine: _Spine, token: str, to_the_left: list[_Spine]) -> None:
        if token.startswith("**"):
            spine.kind, spine.verse = token.lower(), str(len(to_the_left))
            if spine.kind == "**kern":
                spine.staff = self.score.add_staff()
            elif to_the_left:
                spine.staff = to_the_left[-1].staff
        elif token.startswith("*I") and spine.kind == "**kern":
            if token.startswith('*I"'):
                spine.staff.name = token[3:]
            elif token[2:3].islower():
                spine.staff.instrument = token[2:]
            spine.staff.program = _PROGRAMS.get(token[2:], spine.staff.program)
        elif token.startswith("*clef") and spine.kind == "**kern":
            spine.staff.clef = spine.staff.clef or token[5:6].replace("X", PERCUSSION_CLEF)

    def _sign(self, token: str) -> None:
        if found := _METRE.match(token):
            self.score.set_metre(self.now, int(found[1]) * int(found[3] or 1), int(found[2]) or 1)
        elif found := _TEMPO.match(token):
            self.score.set_tempo(self.now, float(found[1]))
        elif found := _KEY.match(token):
            mode = found[2] or ("minor" if found[1][0].islower() else "major")
            self.key = key_of(fifths_of(found[1], mode), mode)
            self._set_key(self.key, named=True)
        elif token.startswith("*k["):
            self._set_key(key_of(token.count("#") - token.count("-")), named=False)
        elif token.startswith("*>") and "[" not in token:
            self._section(token)

    def _set_key(self, key: Key, named: bool) -> None:
        if self.score.key is None or (named and self.now == 0):
            self.score.key, self.score.mode_stated = key, named

    def _section(self, token: str) -> None:
        """Sections A1 and A2 that follow a section A are its endings."""
        found = _NUMBERED_SECTION.fullmatch(token)
        if found and found[1] == self.section:
            self.score.repeats.ending(self.now, found[2])
        else:
            self.section = token[2:]


def _syllable(token: str) -> str:
    return read_text(re.sub(r"([aouAOU])3", r'\\"\1', token)).replace("|", "")  # u3 is ü


@lru_cache(maxsize=16384)
def _notes(token: str) -> tuple[float, tuple[tuple[float, int, bool], ...]]:
    """How long a token lasts, and the duration, pitch and tie of each of its notes."""
    notes = []
    lengths: list[float] = []
    for note in token.split():
        length = _length(note, lengths[0] if lengths else 0.0)
        lengths.append(length)
        if "r" not in note and (letters := _PITCH.search(note)):
            count = len(letters[0])
            octave = 4 + count if letters[1].islower() else 5 - count
            pitch = 12 * octave + STEPS[letters[1]] + note.count("#") - note.count("-")
            notes.append((length, pitch, "[" in note or "_" in note))
        elif "R" in note:
            notes.append((length, SNARE_PLACE, False))
    return lengths[0] if lengths else 0.0, tuple(notes)


def _length(note: str, otherwise: float) -> float:
    found = _DURATION.search(note)
    if "q" in note or "Q" in note:  # grace notes take no time
        return 0.0
    if not found:
        return otherwise
    top, low = int(found[1]), int(found[2] or 1)
    plain = 4 * low / top if top else 4.0 * 2 ** len(found[1])
    return float(plain * (2 - 0.5 ** note.count(".")))


@lru_cache(maxsize=4096)
def _chord(spine: str, token: str, key: Key) -> Chord | None:
    token = token.lstrip("0123456789.%").rstrip(";")
    if spine == "**harm":
        return parse_numeral(token, key)
    found = re.fullmatch(r"([A-G])([-#b]{0,2})[ :]?([^/]*)(?:/([A-G][-#b]{0,2})|/.*)?", token)
    if not found or spine.startswith("**chord"):
        return parse_symbol("N.C." if token in ("r", "N") else token)
    letter, accidentals, kind, bass = found.groups()
    kind, _, degrees = kind.partition(" ")
    if kind == "none":
        return parse_symbol("N.C.")
    suffix = KIND_SUFFIXES.get(kind, kind) + degrees
    over = "/" + bass.replace("-", "b") if bass else ""
    return parse_symbol(f"{letter}{accidentals.replace('-', 'b')} {suffix}{over}")
