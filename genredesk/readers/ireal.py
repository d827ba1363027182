"""iReal Pro: irealb:// and irealbook:// links, bare or in a web page. Each song is a piece."""

import html
import re
from dataclasses import dataclass, field
from typing import NamedTuple
from urllib.parse import unquote

from genredesk.errors import NotMusicError
from genredesk.piece import Chord, Key, Piece
from genredesk.readers import limits
from genredesk.readers.notation.builder import Score
from genredesk.readers.notation.chord_symbols import NO_CHORD, make_chord, placed
from genredesk.readers.notation.pitches import pitch_class
from genredesk.readers.notation.tunebooks import read_book
from genredesk.text import decode_text

_LINK = re.compile(r"""(?:"irealb(ook)?://([^"]*))|(?:irealb(ook)?://([^\r\n]*))""")
_SCRAMBLED = "1r34LbKcu7"
_FIELDS_A_SONG = 12  # with the two empty ones between songs
_BLOCK = 50
_SWAPPED = {*range(5), *range(10, 24), *range(26, 40), *range(45, 50)}
_UNSCRAMBLE = [_BLOCK - 1 - place if place in _SWAPPED else place for place in range(_BLOCK)]
_TOKEN = re.compile(
    r"""(?P<root>[A-GW][b\#]?)(?P<suffix>(?:sus|alt|add|min|[-+^\dhob\#])*)(?:\*[^*\s|]{0,20}\*)?
      (?:/(?P<bass>[A-G][b\#]?))?
    | <(?P<comment>[^<>]*)> | \([^()]*\) | \*\w | T(?P<time>\d\d) | N(?P<ending>\d) | .""",
    re.VERBOSE,
)


class _Song(NamedTuple):
    title: str
    composer: str
    key: str
    chart: str
    style: str
    tempo: str = ""


def read(data: bytes) -> list[Piece]:
    songs: list[_Song] = []
    for link in _LINK.finditer(decode_text(data)):
        address = html.unescape(link[2]) if link[2] else link[4] or ""
        limits.TUNES.check((address.count("=") + address.count("%3D")) // _FIELDS_A_SONG)
        fields = unquote(address).split("=")
        songs += _old_songs(fields) if link[1] or link[3] else _songs(fields)
        limits.TUNES.check(len(songs))
    if not songs:
        raise NotMusicError("no iReal Pro song found in the link")
    return read_book(songs, _read_song, lambda song: song.title)


def _songs(fields: list[str]) -> list[_Song]:
    """Title, composer, nothing, style, key, transposition, chart, accompaniment, tempo, plays."""
    fields = [*fields, "", ""]
    return [
        _Song(fields[at - 6], fields[at - 5], fields[at - 2], chart, fields[at - 3], fields[at + 2])
        for at, chart in enumerate(fields)
        if at >= 6 and chart.startswith(_SCRAMBLED)
    ]


def _old_songs(fields: list[str]) -> list[_Song]:
    """Title, composer, style, key, "n", chart."""
    return [
        _Song(fields[at], fields[at + 1], fields[at + 3], fields[at + 5], fields[at + 2])
        for at in range(0, len(fields) - 5, 6)
    ]


def _unscrambled(chart: str) -> str:
    if not chart.startswith(_SCRAMBLED):
        return chart
    chart = chart.removeprefix(_SCRAMBLED)
    blocks = max(len(chart) - 2, 0) // _BLOCK  # the last 51 characters or fewer stay as they are
    plain = "".join(chart[_BLOCK * block + at] for block in range(blocks) for at in _UNSCRAMBLE)
    plain += chart[_BLOCK * blocks :]
    return plain.replace("XyQ", "   ").replace("LZ", " |").replace("Kcl", "| x")


def _forename_first(composer: str) -> str:
    """The link has "Monk Thelonious", and iReal Pro turns any name of two words round."""
    words = composer.split()
    return " ".join(words[::-1]) if len(words) == 2 and "," not in composer else composer


def _read_song(song: _Song) -> Piece:
    limits.TUNE_CHARACTERS.check(len(song.chart))
    score = Score(song.title, _forename_first(song.composer), forms=[song.style], mode_stated=True)
    if key := re.fullmatch(r"([A-G][b#]?)(-?)", song.key):
        score.key = Key(pitch_class(key[1]), minor=bool(key[2]))
    if re.fullmatch(r"[0-9]{1,4}", song.tempo):
        score.set_tempo(0.0, int(song.tempo))
    chart = _Chart(score)
    for token in _TOKEN.finditer(_unscrambled(song.chart) + "|"):
        chart.take(token)
    return score.to_piece()


@dataclass(slots=True)
class _Bar:
    chords: list[tuple[int, Chord]] = field(default_factory=list)  # each with its cell
    cells: int = 0
    is_played: bool = False  # blank cells alone only lay out the page
    copies: int = 0  # bars that a repeat sign in it stands for


class _Chart:
    """A chart is a grid of cells. A chord or a space fills one; signs and commas fill none."""

    def __init__(self, score: Score) -> None:
        self.score = score
        self.staff = score.add_staff()
        self.metre = (4, 4)
        self.bar = _Bar()
        self.latest: list[_Bar] = []
        self.chord = NO_CHORD
        self.plays = 2

    def take(self, token: re.Match[str]) -> None:
        if token["root"]:
            self._chord(token["root"], token["suffix"], token["bass"])
        elif time := token["time"]:
            metre = (12, 8) if time == "12" else (int(time[0]), int(time[1]))
            self.metre = metre if all(metre) else self.metre
            self.score.set_metre(self.score.length, *self.metre)
        elif token["ending"]:
            self.score.repeats.ending(self.score.length, token["ending"])
        elif plays := re.fullmatch(r"(?:\*\d\d)? *(\d\d?) ?[xX] *", token["comment"] or ""):
            self.plays = int(plays[1])
        elif token[0] in "|[]{}Z":
            self._bar_line(token[0])
        elif token[0] in " npxr":
            self._cell(NO_CHORD if token[0] == "n" else None)
            self.bar.is_played |= token[0] != " "
            self.bar.copies = {"x": 1, "r": 2}.get(token[0], self.bar.copies)

    def _chord(self, root: str, suffix: str, bass: str | None) -> None:
        bass_class = pitch_class(bass) if bass else None
        if root[0] == "W":  # an invisible root: the chord before, over another bass
            chord: Chord | None = self.chord._replace(
                bass=None if self.chord.root in (None, bass_class) else bass_class
            )
        else:
            chord = make_chord(pitch_class(root), "sus2" if suffix == "2" else suffix, bass_class)
        self._cell(chord)
        self.bar.is_played = True

    def _cell(self, chord: Chord | None) -> None:
        if chord:
            self.chord = chord
            self.bar.chords.append((self.bar.cells, chord))
        self.bar.cells += 1

    def _bar_line(self, sign: str) -> None:
        bar, self.bar = self.bar, _Bar()
        if bar.is_played:
            for each in self.latest[-bar.copies :] if bar.copies and not bar.chords else [bar]:
                self._play(each)
        if sign == "{":
            self.score.repeats.start(self.score.length)
            self.plays = 2
        elif sign == "}":
            self.score.repeats.end(self.score.length, self.plays)
            self.plays = 2
        elif sign in "]Z":
            self.score.repeats.divide(self.score.length)

    def _play(self, bar: _Bar) -> None:
        """Chords fall on the metre's beats where those are enough to go round."""
        count, unit = self.metre
        places = [count * cell / bar.cells for cell, _ in bar.chords]
        on_beats = [min(int(place + 0.5), count - 1) for place in places]
        start = self.score.length
        limits.MARKS.check(len(self.staff.chords) + len(places))
        for place, (_, chord) in zip(
            on_beats if len(set(on_beats)) == len(places) else places, bar.chords, strict=True
        ):
            self.staff.chords.append(placed(chord, start + 4 * place / unit))
        self.score.bar_line(start + 4 * count / unit)
        self.latest = [*self.latest[-1:], bar]
