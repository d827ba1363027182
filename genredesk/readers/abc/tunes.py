"""ABC notation, as in the 2.1 standard. Each tune of a book is a piece."""

import re
from dataclasses import replace

from genredesk.errors import UnreadableError
from genredesk.piece import Piece
from genredesk.readers import limits
from genredesk.readers.abc import fields
from genredesk.readers.abc.voice import TOKEN, Settings, Voice
from genredesk.readers.lines import text_lines
from genredesk.readers.notation.builder import Score, tidy
from genredesk.readers.notation.staves import PERCUSSION_CLEF
from genredesk.readers.notation.tunebooks import read_book

Lines = list[str]

_FIELD = re.compile(r"[H-Wh-w+]:|[A-GXYZ]:(?![|:\]])")
_COMMENT = re.compile(r"(?<!\\)%.*")
_MIDI = re.compile(r"MIDI[ =]+(program|channel|transpose)(?: +\d+)? +(-?\d{1,3})\b")
_VOICE_NAME = re.compile(
    r"(?i)superius|(?:dis)?cantus|sopran[oe]?|alt(?:o|us)|contra(?:tenor)?|tenor|quintus|bass(?:us)?"
)
_SHARED_FIELDS = ("C:", "R:", "L:", "M:", "I:MIDI", "I:propagate-accidentals")
_LONGEST_FILE_HEADER = 20  # in such fields


def read(data: bytes) -> list[Piece]:
    header, tunes = _split(text_lines(data))
    if not tunes:
        raise UnreadableError("no ABC tune found: a tune begins with an X: line and has a K: line")
    return read_book(
        _gather_voices(tunes),
        lambda entries: _read_tune(header, entries),
        lambda entries: tidy(next(iter(_titles(entries[0])), "")),
    )


def _split(lines: Lines) -> tuple[Lines, list[Lines]]:
    """The file's header and its tunes, without comments and the free text between them."""
    sections: list[Lines] = [[]]
    in_text = after_gap = has_key = False
    for line in map(str.strip, lines):
        if line.startswith(("%%begin", "%%end")):
            in_text = line.startswith("%%begin")
        elif not line:
            after_gap = True
        elif line.startswith(("X:", "x:")) or (after_gap and has_key and line.startswith("T:")):
            limits.TUNES.check(len(sections))
            sections.append([line])
            in_text = after_gap = has_key = False
        elif (line := _uncommented(line)) and not in_text:
            is_field = _FIELD.match(line)
            has_key = has_key or line.startswith(("K:", "k:"))
            # A blank line should end a tune, but people leave them between its lines too.
            if is_field or "|" in line or (has_key and not after_gap):
                sections[-1].append(line)
                after_gap = False
    header, *tunes = sections
    if any(line.startswith("K:") for line in header) and not all(map(_FIELD.match, header)):
        return [], sections  # the first tune lacks its X: line
    shared = [line[:200] for line in header if line.startswith(_SHARED_FIELDS)]
    return shared[-_LONGEST_FILE_HEADER:], tunes


def _uncommented(line: str) -> str:
    if line.startswith("%%"):
        line = "I:" + line[2:]
    return _COMMENT.sub("", line).rstrip() if "%" in line else line


def _titles(tune: Lines) -> list[str]:
    return [fields.read_text(line[2:].strip()) for line in tune if line.startswith("T:")]


def _gather_voices(tunes: list[Lines]) -> list[list[Lines]]:
    """Part books give each voice an entry, with the piece's title and then the voice's name."""
    gathered: list[list[Lines]] = []
    title, voices = None, set[str]()
    for tune in tunes:
        first, second = (*_titles(tune), "", "")[:2]
        is_voice = _VOICE_NAME.fullmatch(second.rstrip(" 123I"))
        if is_voice and first == title and second not in voices:
            gathered[-1].append(tune)
        else:
            gathered.append([tune])
            title, voices = first if is_voice else None, set()
        voices.add(second)
    return gathered


def _read_tune(header: Lines, entries: list[Lines]) -> Piece:
    limits.TUNE_CHARACTERS.check(sum(len(line) for entry in entries for line in entry))
    score = Score()
    for entry in entries:
        _Tune(score, 0.0).read(header + entry)
    return score.to_piece()


def append_tune(score: Score, lines: Lines) -> None:
    """Adds ABC that another format quotes to the end of a score."""
    score.repeats.divide(score.length)
    for tune in _split(["X:", *lines])[1]:
        if any(line.startswith("K:") for line in tune):
            _Tune(score, score.length).read(tune)


class _Tune:
    def __init__(self, score: Score, start: float) -> None:
        self.score, self.start = score, start
        self.defaults = Settings()
        self.voices: dict[str, Voice] = {}
        self.declared: list[tuple[str, str]] = []  # header fields that wait for the key
        self.current: Voice | None = None
        self.in_body = False
        self.verse = 0
        self.words: Lines = []

    def read(self, lines: Lines) -> None:
        name = ""
        for line in lines:
            if _FIELD.match(line):
                name = name if line[0] == "+" and name in ("w", "W") else line[0]
                self._field(name, line[2:].strip(), goes_on=line[0] == "+")
            else:
                self._music(line)
        if not self.in_body:
            raise UnreadableError("the tune has neither a K: line nor any notes")
        for voice in self.voices.values():
            voice.finish()
        self.score.lyrics += "".join(line + "\n" for line in self.words)

    @property
    def voice(self) -> Voice:
        self.current = self.current or self._voice_named("1")
        return self.current

    @property
    def settings(self) -> Settings:
        return self.voice.settings if self.in_body else self.defaults

    def _music(self, line: str) -> None:
        if not self.in_body:
            self.score.warn("the tune has no K: line, so it was read in C major")
            self._begin_body()
        self.verse = 0
        voice = self.current
        if voice:
            voice.begin_line()
        for token in TOKEN.finditer(line):
            if (kind := token.lastgroup) == "field":
                self._field(token[0][1], token[0][3:-1].strip())
                voice = self.current
            elif kind:
                voice = voice or self.voice
                getattr(voice, kind)(token[0])

    def _field(self, name: str, value: str, goes_on: bool = False) -> None:
        if name in "klmqtv":  # typed in the wrong case; these have no meaning of their own
            name = name.upper() if name != "m" or "=" not in value else name
        if name in "VQI" and not self.in_body:
            self.declared.append((name, value))
        elif name == "w":
            self.verse += not goes_on
            self.voice.sing(self.verse, value)
        elif name == "s":
            self.voice.symbol_line(value)
        elif name == "W":
            self.words.append(fields.read_text(value))
        elif name in "TCR":
            self._describe(name, fields.read_text(value))
        elif name in "KLMQVI":
            handlers = self._key, self._unit, self._metre, self._tempo, self._voice, self._direct
            handlers["KLMQVI".index(name)](value[:500])

    def _describe(self, name: str, text: str) -> None:
        score = self.score
        if name == "T":
            score.title = score.title or text
        elif name == "C":
            # A hymn credits its words first, and its music on the next line.
            is_poet = score.composer.lower().startswith(("words", "text", "lyrics"))
            if not score.composer or (is_poet and text.lower().startswith(("music", "tune"))):
                score.composer = text
        else:
            score.forms.append(text)

    def _begin_body(self) -> None:
        self.in_body = True
        defaults = self.defaults
        defaults.unit = defaults.unit or (0.25 if defaults.bar_beats < 3 else 0.5)
        if defaults.metre:
            self.score.set_metre(self.start, *defaults.metre)
        for name, value in self.declared:
            self._field(name, value)
        self.current = next(iter(self.voices.values()), None)

    def _key(self, value: str) -> None:
        settings = self.settings
        self._clef(value)
        if found := fields.read_key(value):
            key, settings.altered = found
            if key and not self.score.key and settings.clef != PERCUSSION_CLEF:
                self.score.key = key._replace(tonic=(key.tonic + settings.shift) % 12)
                self.score.mode_stated = True
        if not self.in_body:
            self._begin_body()

    def _unit(self, value: str) -> None:
        self.settings.unit = fields.read_length(value) or self.settings.unit

    def _metre(self, value: str) -> None:
        self.settings.metre = metre = fields.read_metre(value)
        if metre and self.in_body:
            self.score.set_metre(self.voice.now, *metre)

    def _tempo(self, value: str) -> None:
        now = self.current.now if self.current else self.start
        self.score.set_tempo(now, fields.read_tempo(value, self.defaults.unit))

    def _voice(self, value: str) -> None:
        self.current = voice = self._voice_named(value.partition(" ")[0])
        voice.begin_line()
        if name := re.search(r'\b(?:name|nm)="([^"]*)"', value):
            voice.staff.name = fields.read_text(name[1])
        self._clef(re.sub(r'^\S*|"[^"]*"', "", value))

    def _clef(self, value: str) -> None:
        settings = self.settings
        settings.transpose(fields.read_shifts(value))
        settings.clef = fields.read_clef(value) or settings.clef
        if self.in_body and not self.voice.staff.notes:
            self.voice.staff.clef = settings.clef

    def _voice_named(self, name: str) -> Voice:
        if name not in self.voices:
            staff, settings = self.score.add_staff(), replace(self.defaults)
            staff.clef = settings.clef
            self.voices[name] = Voice(self.score, staff, settings, self.start, self.start)
        return self.voices[name]

    def _direct(self, value: str) -> None:
        if value.startswith("propagate-accidentals"):
            for settings in (self.defaults, *(voice.settings for voice in self.voices.values())):
                settings.accidentals_reach = value.split()[-1]
        elif found := _MIDI.match(value):
            if found[1] == "program":
                self.voice.staff.program = int(found[2])
            elif found[1] == "channel":
                self.voice.staff.is_drum = found[2] == "10"
            else:
                self.voice.settings.transpose({"transpose": int(found[2])})
