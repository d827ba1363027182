"""ChordPro, and song sheets with a line of chords over each line of words."""

import re

from genredesk.errors import UnreadableError
from genredesk.piece import QUALITIES, Chord, Key, Piece, year_in
from genredesk.readers import limits
from genredesk.readers.abc import tunes as abc
from genredesk.readers.abc.fields import read_metre
from genredesk.readers.lines import text_lines
from genredesk.readers.notation.builder import Score, tidy
from genredesk.readers.notation.chord_symbols import parse_symbol, placed
from genredesk.readers.notation.tunebooks import read_book

Lines = list[str]

_DIRECTIVE = re.compile(r"\{ ?([+\w.]{1,40})(?:-\S{1,20}?)?(?:[\s:](.*))?\}")
_BRACKET = re.compile(r"\[([^\[\]]*)\]")
_MARKUP = re.compile(r"</?[a-z][^<>]*>")
_BAR_LINE = re.compile(r"(:?\|[|.]?:?(?:\d>?)?)")
_SOLFEGE = {"Do": "C", "Re": "D", "Ré": "D", "Mi": "E", "Fa": "F", "Sol": "G", "La": "A", "Si": "B"}
_SOLFEGE_NAME = re.compile(rf"(?:^|(?<=/))(?:{'|'.join(_SOLFEGE)})", re.IGNORECASE)
_IN_SOLFEGE = re.compile(r"\[(?:R[eéE]|M[iI]|S[oO][lL]|L[aA]|S[iI])[#b]?[m-]?7?\]")
_SHORT_FORMS = {
    **{"t": "title", "st": "subtitle", "ns": "new_song"},
    **{"soc": "start_of_chorus", "sot": "start_of_tab", "sog": "start_of_grid"},
    **{"sov": "start_of_verse", "sob": "start_of_bridge"},
    **dict.fromkeys(("eoc", "eot", "eog", "eov", "eob"), "end_of_"),
}
_NOT_SUNG = {"tab", "ly", "svg", "textblock"}
_BEATS_A_CHORD = 4.0  # where no bar lines say


def read(data: bytes) -> list[Piece]:
    songs: list[Lines] = [[]]
    for line in map(str.strip, text_lines(data)):
        if _directive(line)[0] == "new_song":
            limits.TUNES.check(len(songs))
            songs.append([])
        elif not line.startswith("#"):
            songs[-1].append(line)
    songs = [song for song in songs if any(song)]
    if not songs:
        raise UnreadableError("the file holds no text")
    return read_book(songs, _read_song, _title)


def _directive(line: str) -> tuple[str, str]:
    if not line.endswith("}") or not (found := _DIRECTIVE.fullmatch(line)):
        return "", ""
    name, value = found[1].lower(), (found[2] or "").strip(": \t")
    if name == "meta":
        name, _, value = value.partition(" ")
    return _SHORT_FORMS.get(name, name), value


def _title(song: Lines) -> str:
    return next((tidy(value) for name, value in map(_directive, song) if name == "title"), "")


def _read_song(lines: Lines) -> Piece:
    limits.TUNE_CHARACTERS.check(sum(map(len, lines)) + len(lines))
    song = _Song(in_solfege=any(map(_IN_SOLFEGE.search, lines)))
    for line in _with_choruses(lines):
        song.read_line(line)
    song.score.title = _title(lines)
    song.score.lyrics += "\n".join(song.words)
    return song.score.to_piece()


def _with_choruses(lines: Lines) -> Lines:
    """Writes the latest chorus out again wherever {chorus} calls for it."""
    played: Lines = []
    chorus: Lines = []
    inside = False
    size = calls = 0
    for line in lines:
        name = _directive(line)[0]
        if name == "start_of_chorus":
            chorus, inside = [], True
        elif name.startswith("end_of_"):
            inside = False
        elif name == "chorus":
            calls += 1
            size += sum(map(len, chorus)) + len(chorus)
            limits.PLAYS.check(calls)
            limits.TUNE_CHARACTERS.check(size)
            played += chorus
        elif inside:
            chorus.append(line)
        played.append(line)
    return played


class _Song:
    def __init__(self, in_solfege: bool) -> None:
        self.score = Score()
        self.staff = self.score.add_staff()
        self.in_solfege = in_solfege
        self.words: Lines = []
        self.section = ""
        self.quoted: Lines = []
        self.shift = 0
        self.bar_beats = 4.0
        self.last_bar: list[str] = []
        self.grid_size = 0

    def read_line(self, line: str) -> None:
        name, value = _directive(line)
        if name:
            self._direct(name, _MARKUP.sub("", value))
        elif self.section == "abc":
            self.quoted.append(line)
        elif self.section == "grid":
            self._grid(line)
        elif self.section not in _NOT_SUNG:
            self._text(_MARKUP.sub("", line))

    def _direct(self, name: str, value: str) -> None:
        if name.startswith(("start_of_", "end_of_")):
            if self.quoted:
                abc.append_tune(self.score, self.quoted)
            self.section, self.quoted = name.partition("start_of_")[2], []
        elif name == "artist":
            self.score.performer = self.score.performer or value
        elif name == "composer":
            self.score.composer = "; ".join(filter(None, [self.score.composer[:1000], value]))
        elif name == "year":
            self.score.year = year_in(value)
        elif name == "album":
            self.score.album = value
        elif name == "transpose":
            steps = re.match(r"[+-]?\d{1,2}", value)
            self.shift = self.shift + int(steps[0]) if steps else 0
        else:
            self._set_music(name, value)

    def _set_music(self, name: str, value: str) -> None:
        if name == "key" and (chord := self._chord(value)) and chord.root is not None:
            minor = 3 in QUALITIES[chord.quality].intervals
            self.score.key = self.score.key or Key((chord.root + self.shift) % 12, minor)
            self.score.mode_stated = True
        elif name == "time" and (metre := read_metre(value)):
            self.bar_beats = 4 * metre[0] / metre[1]
            self.score.set_metre(self.score.length, *metre)
        elif name == "tempo" and (count := re.match(r"\d{1,4}", value)):
            self.score.set_tempo(self.score.length, int(count[0]))

    def _chord(self, text: str) -> Chord | None:
        if self.in_solfege:
            text = _SOLFEGE_NAME.sub(lambda name: _SOLFEGE.get(name[0].title(), "?"), text.strip())
        return parse_symbol(text)

    def _text(self, line: str) -> None:
        tokens = line.replace("|", " ").split()
        if tokens and all(token[0] in "ABCDEFGHN(" and parse_symbol(token) for token in tokens):
            symbols = tokens
        else:
            symbols = _BRACKET.findall(line)
            self.words.append(tidy(_BRACKET.sub("", line)))
        for chord in filter(None, map(self._chord, symbols)):
            self.staff.chords.append(placed(chord, self.score.length, self.shift))
            self.score.reach(self.score.length + _BEATS_A_CHORD)
            self.score.timed = False

    def _grid(self, line: str) -> None:
        """What stands before the first bar line and after the last is a note in the margin."""
        _, *pieces = _BAR_LINE.split(line)
        repeats = self.score.repeats
        for place in range(0, len(pieces), 2):
            sign, cells = pieces[place], pieces[place + 1].split()
            if sign.startswith(":"):
                repeats.end(self.score.length)
            if sign.endswith(":"):
                repeats.start(self.score.length)
            repeats.ending(self.score.length, sign)
            if cells and place + 2 < len(pieces):
                self._grid_bar(self.last_bar if cells[0] == "%" else cells)

    def _grid_bar(self, cells: list[str]) -> None:
        self.last_bar, start = cells, self.score.length
        self.grid_size += sum(map(len, cells))
        limits.TUNE_CHARACTERS.check(self.grid_size)
        for place, cell in enumerate(cells):
            for chord in filter(None, map(self._chord, cell.split("~"))):
                beat = start + self.bar_beats * place / len(cells)
                self.staff.chords.append(placed(chord, beat, self.shift))
        self.score.bar_line(start + self.bar_beats)
