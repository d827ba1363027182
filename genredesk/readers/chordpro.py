"""ChordPro, and song sheets with a line of chords over each line of words."""

import re
from collections.abc import Iterator

from genredesk.errors import UnreadableError
from genredesk.piece import QUALITIES, Key, Piece, year_in
from genredesk.readers import limits
from genredesk.readers.abc import tunes as abc
from genredesk.readers.abc.fields import read_metre
from genredesk.readers.lines import text_lines
from genredesk.readers.notation.builder import Score, tidy
from genredesk.readers.notation.chord_lines import BRACKET, TABLATURE_LINE, NoteNames, note_names
from genredesk.readers.notation.chord_symbols import placed
from genredesk.readers.notation.tunebooks import read_book

Lines = list[str]

_DIRECTIVE = re.compile(r"\{ ?([+\w.]{1,40})(?:-(\S{1,20}?))?(?:[\s:](.*))?\}")
_MARKUP = re.compile(r"</?[a-z][^<>]*>")
_BAR_LINE = re.compile(r"(:?\|[|.]?:?(?:\d>?)?)")
_STRUM_ROW = re.compile(r"[^|]*\|[|.:]?[Ss]\b")
_ESCAPE = re.compile(r"\\u(?![dD][89a-fA-F])([0-9a-fA-F]{4})")
_INSTRUMENT = "guitar"  # ChordPro's default, by which directives with a selector are chosen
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
    for line in _whole_lines(text_lines(data)):
        if _directive(line)[0] == "new_song":
            limits.TUNES.check(len(songs))
            songs.append([])
        elif not line.startswith("#"):
            songs[-1].append(line)
    songs = [song for song in songs if any(song)]
    if not songs:
        raise UnreadableError("the file holds no text")
    return read_book(songs, _read_song, _title)


def _whole_lines(lines: Lines) -> Iterator[str]:
    """A backslash at the end of a line joins the next to it."""
    begun: Lines = []
    for line in [*map(str.strip, lines), ""]:
        begun.append(line.removesuffix("\\"))
        if not line.endswith("\\") or not re.search(r"[{\[]", begun[0]):
            yield _ESCAPE.sub(lambda code: chr(int(code[1], 16)), "".join(begun))
            begun = []


def _directive(line: str) -> tuple[str, str]:
    if not line.endswith("}") or not (found := _DIRECTIVE.fullmatch(line)):
        return "", ""
    name, value = found[1].lower(), (found[3] or "").strip(": \t")
    if name == "meta":
        name, _, value = value.partition(" ")
    name, selector = _SHORT_FORMS.get(name, name), (found[2] or _INSTRUMENT).lower()
    is_selected = (selector.rstrip("!") == _INSTRUMENT) != selector.endswith("!")
    return name if is_selected or "_of_" in name else "comment", value


def _title(song: Lines) -> str:
    return next((tidy(value) for name, value in map(_directive, song) if name == "title"), "")


def _read_song(lines: Lines) -> Piece:
    limits.TUNE_CHARACTERS.check(sum(map(len, lines)) + len(lines))
    song = _Song(note_names(lines))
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
    def __init__(self, names: NoteNames) -> None:
        self.score = Score()
        self.staff = self.score.add_staff()
        self.names = names
        self.words: Lines = []
        self.section = ""
        self.quoted: Lines = []
        self.shifts = [0]  # a bare {transpose} takes back the latest
        self.bar_beats = 4.0
        self.grid_bars: list[list[str]] = []  # the latest two
        self.repeats_two_bars = False
        self.grid_size = 0

    @property
    def shift(self) -> int:
        return self.shifts[-1]

    def read_line(self, line: str) -> None:
        name, value = _directive(line)
        if name:
            self._direct(name, _MARKUP.sub("", value))
        elif self.section == "abc":
            self.quoted.append(line)
        elif self.section == "grid":
            self._grid("" if _STRUM_ROW.match(line) else line)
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
            if steps := re.match(r"[+-]?\d{1,2}", value):
                self.shifts.append(self.shift + int(steps[0]))
            elif len(self.shifts) > 1:
                self.shifts.pop()
        else:
            self._set_music(name, value)

    def _set_music(self, name: str, value: str) -> None:
        if name == "key" and (chord := self.names.chord(value)) and chord.root is not None:
            minor = 3 in QUALITIES[chord.quality].intervals
            self.score.key = self.score.key or Key((chord.root + self.shift) % 12, minor)
            self.score.mode_stated = True
        elif name == "time" and (metre := read_metre(value)):
            self.bar_beats = 4 * metre[0] / metre[1]
            self.score.set_metre(self.score.length, *metre)
        elif name == "tempo" and (count := re.match(r"\d{1,4}", value)):
            self.score.set_tempo(self.score.length, int(count[0]))

    def _text(self, line: str) -> None:
        if TABLATURE_LINE.search(line):
            return
        chords = list(filter(None, map(self.names.chord, BRACKET.findall(line))))
        words = tidy(BRACKET.sub("", line))
        if not chords and (chords := self.names.chord_line(line)):
            words = ""
        self.words += [words] * (bool(words) or not chords)
        for chord in chords:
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
                self._grid_bar(self._repeated(cells))

    def _repeated(self, cells: list[str]) -> list[str]:
        """% stands for the bar before. %% stands for two, of which the second is left blank."""
        back = 2 if cells[0] == "%%" or self.repeats_two_bars else int(cells[0] == "%")
        self.repeats_two_bars = cells[0] == "%%"
        return self.grid_bars[-back] if 0 < back <= len(self.grid_bars) else cells

    def _grid_bar(self, cells: list[str]) -> None:
        self.grid_bars, start = [*self.grid_bars[-1:], cells], self.score.length
        self.grid_size += sum(map(len, cells))
        limits.TUNE_CHARACTERS.check(self.grid_size)
        for place, cell in enumerate(cells):
            for chord in filter(None, map(self.names.chord, cell.split("~"))):
                beat = start + self.bar_beats * place / len(cells)
                self.staff.chords.append(placed(chord, beat, self.shift))
        self.score.bar_line(start + self.bar_beats)
