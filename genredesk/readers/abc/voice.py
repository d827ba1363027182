"""One voice of an ABC tune: its notes, chord symbols and bar lines."""

import re
from bisect import bisect_left, bisect_right
from dataclasses import dataclass, field
from functools import lru_cache

from genredesk.errors import UnreadableError
from genredesk.piece import Chord
from genredesk.readers.abc.fields import ACCIDENTALS, read_text
from genredesk.readers.notation.builder import Score, Staff
from genredesk.readers.notation.chord_symbols import parse_symbol, placed
from genredesk.readers.notation.pitches import STEPS, signature

_LENGTH = r"\d{0,4}(?:/\d{0,4}){0,8}"
_ENDING = r"\d{1,3}(?:[,-]\d{1,3}){0,20}"
_NOTE = rf"(\^\^?|__?|=)?(?:\d?/\d?)?([A-Ga-g])([,']{{0,8}})({_LENGTH})"
_CHORD_NOTE = re.compile(rf'"[^"]{{0,200}}"|![^!]{{0,30}}!|{_NOTE}( ?-)?')
# Each kind but "field" is the name of the method that reads it. Anything else is ornament.
TOKEN = re.compile(
    rf"""(?P<note>(?:\^\^?|__?|=|[_^]\d?/\d?)?[A-Ga-g][,']{{0,8}}{_LENGTH})
    | (?P<field>\[[A-Za-z]:[^\]]{{0,500}}\])
    | (?P<bar>(?::{{1,9}}[ ]?)?(?:\[?\|{{1,9}}\]?){{1,4}}(?:[ ]?:{{1,9}}(?!\|))?(?:{_ENDING})?
        |::|:\]|\[{_ENDING})
    | (?P<symbol>["“](?:\\"|[^"”]){{0,500}}["”])
    | (?P<rest>[zx]{_LENGTH})
    | (?P<tie>-)
    | (?P<broken>>{{1,3}}|<{{1,3}})
    | (?P<tuplet>\([2-9](?::\d{{0,2}}){{0,2}})
    | (?P<chord>\[[^\[\]|]{{1,200}}\]{_LENGTH})
    | (?P<rest_bars>[ZX]\d{{0,4}})
    | (?P<overlay>&)
    | \{{[^{{}}|]{{0,200}}\}} | ![^!|:\s]{{1,30}}! | \+[^+|:\s]{{1,30}}\+""",
    re.VERBOSE,
)
_LARGEST_CHORD = 24
_TUPLET_TIMES = {2: 3, 3: 2, 4: 3, 6: 2, 8: 3}


@dataclass(slots=True)
class Settings:
    """What fields set. A voice starts with a copy of the tune's."""

    altered: dict[str, int] = field(default_factory=lambda: signature(0))
    metre: tuple[int, int] | None = None
    unit: float = 0.0  # in beats; 0 until it is given or follows from the metre
    clef: str = ""
    shifts: dict[str, int] = field(default_factory=dict)  # semitones, by the setting that gave them
    shift: int = 0  # their sum
    accidentals_reach: str = "pitch"  # or "octave", or "not"

    @property
    def bar_beats(self) -> float:
        return 4 * self.metre[0] / self.metre[1] if self.metre else 4.0

    def transpose(self, shifts: dict[str, int]) -> None:
        self.shifts = self.shifts | shifts
        self.shift = sum(self.shifts.values())


@dataclass(slots=True)
class Voice:
    score: Score
    staff: Staff
    settings: Settings
    now: float = 0.0
    _bar_start: float = 0.0
    _bar_end: float = 0.0  # how far the layers before an overlay reached
    _in_bar: dict[object, int] = field(default_factory=dict)  # accidentals
    _held: dict[int, int] = field(default_factory=dict)  # alterations tied over, by natural pitch
    _last: list[tuple[int, int]] = field(default_factory=list)  # natural pitches and alterations
    _last_length: float = 0.0
    _next_scale: float = 1.0
    _tuplet_scale: float = 1.0
    _tuplet_left: int = 0
    line_starts: tuple[int, int] = (0, 0)  # of the latest music line, in notes and in bar lines
    bar_lines: list[float] = field(default_factory=list)

    def note(self, token: str) -> None:
        sign, letter, natural, units = _note_parts(token)
        onset = self.now
        length = self._advance(units)
        self._last = [self._strike(sign, letter, natural, onset, length)]
        if self._held:
            self._held = {}

    def chord(self, token: str) -> None:
        inside, _, after = token[1:].rpartition("]")
        found = [each for each in _CHORD_NOTE.finditer(inside) if each[2]][:_LARGEST_CHORD]
        if not found:
            return
        notes = [_note_parts(each[0].rstrip(" -")) for each in found]
        onset, first_units = self.now, notes[0][3]
        length = self._advance(first_units * _units(after))
        held: dict[int, int] = {}
        self._last = []
        for each, (sign, letter, natural, units) in zip(found, notes, strict=True):
            stretch = units / first_units if first_units else 1
            self._last.append(self._strike(sign, letter, natural, onset, length * stretch))
            if each[5]:
                self.staff.notes[-1] = 1
                held.update(self._last[-1:])
        self._held = held

    def rest(self, token: str) -> None:
        self._advance(_units(token[1:]))
        self._last, self._held = [], {}

    def rest_bars(self, token: str) -> None:
        self.now += int(token[1:] or 1) * self.settings.bar_beats
        self._last, self._last_length = [], 0.0

    def tie(self, _token: str) -> None:
        self._held = dict(self._last)
        for place in range(len(self._last)):
            self.staff.notes[-1 - 4 * place] = 1

    def broken(self, token: str) -> None:
        """Dots the note before and halves the next, or the other way about."""
        short = 0.5 ** len(token)
        before, self._next_scale = (2 - short, short) if token[0] == ">" else (short, 2 - short)
        self.now += self._last_length * (before - 1)
        for place in range(len(self._last) if self._last_length else 0):
            self.staff.notes[-3 - 4 * place] *= before
        self._last_length = 0.0

    def tuplet(self, token: str) -> None:
        count, time, notes = (int(number or 0) for number in (token[1:] + "::").split(":")[:3])
        metre = self.settings.metre
        compound = metre is not None and metre[0] in (6, 9, 12)
        self._tuplet_scale = (time or _TUPLET_TIMES.get(count, 3 if compound else 2)) / count
        self._tuplet_left = notes or count

    def symbol(self, token: str) -> None:
        if chord := _symbol(token[1:-1]):
            self.staff.chords.append(placed(chord, self.now, self.settings.shift))

    def overlay(self, _token: str) -> None:
        self._bar_end = max(self._bar_end, self.now)
        self.now = self._bar_start

    def bar(self, token: str) -> None:
        self.now = self._bar_start = max(self.now, self._bar_end)
        self._in_bar.clear()
        self.bar_lines.append(self.now)
        self.score.bar_line(self.now)
        if token == "|":
            return
        repeats = self.score.repeats
        line = token.rstrip("0123456789,-")
        if line.startswith(":"):
            repeats.end(self.now, 2 if "|" not in line else 1 + len(line) - len(line.lstrip(":")))
        if line.endswith(":"):
            repeats.start(self.now)
        if line != token:
            repeats.ending(self.now, token[len(line) :])
        elif line in ("||", "|]", "[|"):
            repeats.divide(self.now)

    def finish(self) -> None:
        self.score.reach(max(self.now, self._bar_end))

    def sing(self, verse: int, words: str) -> None:
        for word in read_text(words.replace("\\-", "\u2010").rstrip("\\")).split():
            if syllables := re.sub(r"[-_*|]", "", word).replace("~", " ").replace("\u2010", "-"):
                self.staff.add_syllable(str(verse), syllables, word.rstrip("_*|").endswith("-"))

    def begin_line(self) -> None:
        self.line_starts = len(self.staff.notes), len(self.bar_lines)

    def symbol_line(self, symbols: str) -> None:
        """Each symbol or * stands over a note of the line before; | moves on to the next bar."""
        first_note, first_bar = self.line_starts
        onsets = sorted(set(self.staff.notes[first_note::4]))
        bars = self.bar_lines[first_bar:]
        self.begin_line()  # further lines of symbols hold alternatives
        place = 0
        for symbol in re.findall(r'"[^"]{0,500}"|![^!]{0,30}!|\S', symbols):
            if symbol == "|":
                bar = (
                    bisect_right(bars, onsets[place - 1]) if 0 < place <= len(onsets) else len(bars)
                )
                place = bisect_left(onsets, bars[bar] - 1e-6) if bar < len(bars) else place
                continue
            if place < len(onsets) and (chord := _symbol(symbol[1:-1])):
                self.staff.chords.append(placed(chord, onsets[place], self.settings.shift))
            place += 1

    def _advance(self, units: float) -> float:
        length = units * self.settings.unit * self._next_scale
        self._next_scale = 1.0
        if self._tuplet_left:
            self._tuplet_left -= 1
            length *= self._tuplet_scale
        self.now += length
        self._last_length = length
        return length

    def _strike(
        self, sign: int | None, letter: str, natural: int, onset: float, length: float
    ) -> tuple[int, int]:
        settings = self.settings
        reach = letter if settings.accidentals_reach == "pitch" else natural
        if sign is None:
            sign = self._held.get(natural, self._in_bar.get(reach, settings.altered[letter]))
        elif settings.accidentals_reach != "not":
            self._in_bar[reach] = sign
        self.staff.add_note(onset, length, natural + sign + settings.shift)
        return natural, sign


@lru_cache(maxsize=4096)
def _note_parts(token: str) -> tuple[int | None, str, int, float]:
    """A note's accidental, letter, pitch without any accidental, and length in units."""
    found = re.match(_NOTE, token)
    assert found
    sign, letter, octaves, length = found.groups()
    octave = 5 + letter.islower() + octaves.count("'") - octaves.count(",")
    natural = 12 * octave + STEPS[letter]
    return ACCIDENTALS.get(sign), letter.upper(), natural, _units(length)


def _units(length: str) -> float:
    top, *dividers = length.split("/")
    units = float(top or 1)
    for divider in dividers:
        if not int(divider or 2):
            raise UnreadableError(f"the note length {length} divides by zero")
        units /= int(divider or 2)
    return units


@lru_cache(maxsize=1024)
def _symbol(text: str) -> Chord | None:
    text = re.split(r";|\\n", text.strip())[0]
    if not re.match(r"\(?[A-GN]|n\.?c", text):  # text beside the staff, or a bass note alone
        return None
    # The Nottingham collection's spellings: D/f+ has F# in the bass, Ed is dim and Ea is aug.
    text = re.sub(r"(?<=/[a-g])\+$", "#", text)
    if short := re.fullmatch(r"([A-EG][#b]?|F#)([da])(7?)", text):
        text = short[1] + {"d": "dim", "a": "aug"}[short[2]] + short[3]
    return parse_symbol(text) or parse_symbol(text.partition("(")[0])
