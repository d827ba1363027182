"""A score as it is written, and the Piece that it makes when played.

Every notation reader fills in a Score, so ties, repeats and pickups come out alike in all formats.
"""

from bisect import bisect_left
from collections import defaultdict
from dataclasses import dataclass, field
from itertools import groupby
from operator import itemgetter
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from genredesk.errors import UnreadableError
from genredesk.piece import DEFAULT_VELOCITY, Chord, Key, Kind, Metre, Part, Piece, Tempo
from genredesk.readers import limits
from genredesk.readers.notation.pitches import MODES, key_of
from genredesk.readers.notation.repeats import Repeats, Span
from genredesk.readers.notation.staves import PERCUSSION_CLEF, TABLATURE_CLEF, doubles, drums_at
from genredesk.text import plain_text

# Times are rounded to this many steps a beat, so that sums of tuplets meet the bar line exactly.
_GRID = 80640
_CLOSE = 1e-3
_MOST_WARNINGS = _MOST_FORMS = 20

_Mark = TypeVar("_Mark", Chord, Metre, Tempo)


@dataclass(slots=True)
class Staff:
    name: str = ""
    program: int | None = None
    is_drum: bool = False  # its pitches are General MIDI's drums
    instrument: str = ""
    clef: str = ""
    is_alternate: bool = False  # it is marked as another view of a staff beside it
    # Four numbers a note, which numpy takes in far quicker than tuples: onset, duration,
    # sounding pitch, and whether it is tied to the next.
    notes: list[float] = field(default_factory=list)
    bars: list[tuple[int, float]] = field(default_factory=list)  # starts, in `notes` and in beats
    chords: list[Chord] = field(default_factory=list)
    verses: defaultdict[str, list[str]] = field(default_factory=lambda: defaultdict(list))

    def add_note(self, onset: float, duration: float, pitch: int, tied: bool = False) -> None:
        self.notes += (onset, duration, pitch, tied)

    def begin_bar(self, beat: float) -> None:
        self.bars.append((len(self.notes), beat))

    def add_syllable(self, verse: str, text: str, word_goes_on: bool = False) -> None:
        """A hyphen at either end joins the syllable to its neighbour."""
        text = text.strip()
        if syllable := text.strip("-_"):
            joined = word_goes_on or text.endswith("-")
            self.verses[verse].append(syllable if joined else syllable + " ")

    @property
    def lyrics(self) -> str:
        return "\n".join(tidy("".join(verse)) for verse in self.verses.values())


@dataclass(slots=True)
class Score:
    title: str = ""
    composer: str = ""
    album: str = ""
    performer: str = ""
    year: int | None = None
    forms: list[str] = field(default_factory=list)
    scoring: list[str] = field(default_factory=list)
    lyrics: str = ""  # words that stand apart from the notes
    key: Key | None = None
    mode_stated: bool = False
    staves: list[Staff] = field(default_factory=list)
    repeats: Repeats = field(default_factory=Repeats)
    length: float = 0.0
    timed: bool = True
    _first_bar: float = 0.0
    _copied: int = 0
    _metres: dict[float, Metre] = field(default_factory=dict)
    _tempos: dict[float, Tempo] = field(default_factory=dict)
    _warnings: dict[str, None] = field(default_factory=dict)

    def add_staff(self, name: str = "", program: int | None = None, is_drum: bool = False) -> Staff:
        limits.PARTS.check(len(self.staves) + 1)
        self.staves.append(Staff(name, program, is_drum))
        return self.staves[-1]

    def set_key(self, fifths: int, mode: str = "") -> None:
        """The first signature holds. Without a mode it is read as major."""
        if self.key is None:
            self.key, self.mode_stated = key_of(fifths, mode), mode.strip()[:3].lower() in MODES

    def set_metre(self, beat: float, numerator: int, denominator: int) -> None:
        if 0 < numerator <= 255 and 0 < denominator <= 256:
            self._metres[beat] = Metre(beat, numerator, denominator)

    def set_tempo(self, beat: float, quarters_per_minute: float) -> None:
        if 1 <= quarters_per_minute <= 2000:
            self._tempos[beat] = Tempo(beat, quarters_per_minute)

    def bar_line(self, beat: float) -> None:
        """Notes the end of a bar. The first tells whether there is a pickup."""
        self._first_bar = self._first_bar or beat
        self.reach(beat)

    def reach(self, beat: float) -> None:
        limits.BEATS.check(beat)
        if beat > self.length:
            self.length = beat

    def repeat_bar(self, staff: Staff, span: int, bar: int = -1) -> None:
        """Fills a bar, counted from the end, with the one `span` bars before it, if any."""
        if 0 < span <= len(staff.bars) + bar:
            (first, start), (last, _) = staff.bars[bar - span :][:2]
            self.copy_bar(staff, first, last, staff.bars[bar][1] - start)

    def copy_bar(self, staff: Staff, first: int, last: int, later_by: float) -> None:
        """For a bar repeat sign: plays `staff.notes[first:last]` again."""
        self._copied += (last - first) // 4
        limits.NOTES.check(self._copied)
        notes = staff.notes[first:last]
        notes[::4] = [onset + later_by for onset in notes[::4]]
        staff.notes += notes

    def warn(self, message: str) -> None:
        if len(self._warnings) < _MOST_WARNINGS:
            self._warnings[message] = None

    def to_piece(self) -> Piece:
        spans = self.repeats.spans(self.length)
        length = sum(stop - start for start, stop in spans)
        limits.BEATS.check(length)
        parts = self._parts(spans)
        chords = _played_marks(self._chords(), spans, restate=False)
        metres = _played_marks(self._written_metres(), spans, restate=True)
        first_bar = metres[0].bar_beats if metres and metres[0].beat == 0 else 4.0
        has_pickup = self._first_bar < min(first_bar, self.length) - _CLOSE
        sung = max((staff.lyrics for staff in self.staves), key=len, default="")
        return Piece(
            Kind.CHART if (chords or self.lyrics) and not parts else Kind.SCORE,
            title=tidy(self.title),
            performer=tidy(self.performer),
            composer=tidy(self.composer),
            album=tidy(self.album),
            year=self.year,
            forms=list(filter(None, map(tidy, self.forms[:_MOST_FORMS]))),
            scoring=list(filter(None, map(tidy, self.scoring[: limits.PARTS.most]))),
            lyrics=f"{sung}\n{self.lyrics}".strip(),
            parts=parts,
            chords=chords,
            key=self.key,
            mode_stated=self.mode_stated,
            metres=metres,
            tempos=_played_marks(sorted(self._tempos.values()), spans, restate=True),
            pickup=_on_grid(self._first_bar) if has_pickup else 0.0,
            length=_on_grid(length),
            timed=self.timed,
            warnings=list(self._warnings),
        )

    def _parts(self, spans: list[Span]) -> list[Part]:
        parts = {}
        count = 0
        edges = np.array(spans).reshape(-1, 2)
        for place, staff in enumerate(self.staves):
            if not staff.notes:
                continue
            notes = _played_notes(_sound_notes(staff, self.length), edges, count)
            count += len(notes)
            if len(notes):
                parts[place] = _part(notes, staff, place)
        for place, staff in enumerate(self.staves):
            if place in parts and (staff.is_alternate or staff.clef == TABLATURE_CLEF):
                beside = [parts[at] for at in (place - 1, place + 1) if at in parts]
                notated = [part for part in beside if part.clef != TABLATURE_CLEF]
                if any(doubles(parts[place], part) for part in notated):
                    del parts[place]
        return list(parts.values())

    def _written_metres(self) -> list[Metre]:
        """A short first bar with a metre of its own is a pickup, as Guitar Pro has to write it."""
        metres = sorted(self._metres.values())
        if len(metres) > 1 and metres[1].beat == self._first_bar < metres[1].bar_beats:
            metres[:2] = [metres[1]._replace(beat=0.0)]
        return metres

    def _chords(self) -> list[Chord]:
        """Where staves give chords for the same beat, the upper one holds."""
        by_beat: dict[float, Chord] = {}
        for staff in reversed(self.staves):
            by_beat.update((round(c.beat, 4), c) for c in _spread(staff.chords, self.length))
        return sorted(by_beat.values(), key=itemgetter(0))


def tidy(text: str) -> str:
    return " ".join(plain_text(text).split())


def _on_grid(beat: float) -> float:
    return round(beat * _GRID) / _GRID


def _spread(chords: list[Chord], length: float) -> list[Chord]:
    """Symbols written over one long note share the time until the next, a bar at most."""
    if len({chord.beat for chord in chords}) == len(chords):
        return chords
    ordered = sorted(dict.fromkeys(chords), key=itemgetter(0))
    stacks = [list(stack) for _, stack in groupby(ordered, key=itemgetter(0))]
    stops = [stack[0].beat for stack in stacks[1:]] + [length]
    return [
        chord._replace(beat=chord.beat + place * min(stop - chord.beat, 4) / len(stack))
        for stack, stop in zip(stacks, stops, strict=True)
        for place, chord in enumerate(stack)
    ]


def _played_marks(marks: list[_Mark], spans: list[Span], *, restate: bool) -> list[_Mark]:
    """With `restate`, the mark in force where a jump lands is given again if it differs."""
    played: list[_Mark] = []
    beats = [mark.beat for mark in marks]
    now = 0.0
    for start, stop in spans if marks else ():
        first, last = bisect_left(beats, start - _CLOSE), bisect_left(beats, stop - _CLOSE)
        if restate and first and (first == len(beats) or beats[first] > start + _CLOSE):
            first -= 1
        limits.MARKS.check(len(played) + last - first)
        for mark in marks[first:last]:
            if not (restate and played and played[-1][1:] == mark[1:]):
                beat = _on_grid(now + max(mark.beat - start, 0.0))
                played.append(mark if beat == mark.beat else mark._replace(beat=beat))
        now += stop - start
    return played


def _sound_notes(staff: Staff, length: float) -> NDArray[np.float64]:
    """A row for each note that can be heard, by onset."""
    limits.NOTES.check(len(staff.notes) // 4)
    notes = np.array(staff.notes, dtype=np.float64).reshape(-1, 4)
    if not np.isfinite(notes).all():
        raise UnreadableError("a note has a length or pitch that is not a number")
    np.minimum(notes[:, 1], length, out=notes[:, 1])
    notes = notes[(notes[:, 1] > _CLOSE) & (notes[:, 2] >= 0) & (notes[:, 2] < 128)]
    return notes[notes[:, 0].argsort(kind="stable")]


def _played_notes(
    notes: NDArray[np.float64], spans: NDArray[np.float64], notes_so_far: int
) -> NDArray[np.float64]:
    first, last = notes[:, 0].searchsorted(spans.T - _CLOSE)
    counts = last - first
    limits.NOTES.check(notes_so_far + int(counts.sum()))
    if len(spans) == 1 and spans[0, 0] == 0:
        return notes[first[0] : last[0]]
    lengths = spans[:, 1] - spans[:, 0]
    played: NDArray[np.float64] = notes[
        np.arange(counts.sum()) + np.repeat(last - counts.cumsum(), counts)
    ]
    played[:, 0] += np.repeat(lengths.cumsum() - spans[:, 1], counts)
    return played


def _part(notes: NDArray[np.float64], staff: Staff, place: int) -> Part:
    onsets = np.rint(np.maximum(notes[:, 0], 0) * _GRID)
    ends = np.rint((notes[:, 0] + notes[:, 1]) * _GRID)
    pitches = notes[:, 2].astype(np.int64)
    is_drum_notation = staff.clef == PERCUSSION_CLEF and not staff.is_drum
    if is_drum_notation:
        pitches = drums_at(pitches)
    tied = notes[:, 3] > 0
    if tied.any():
        order = np.lexsort((tied, onsets, pitches))
        onsets, ends, pitches, tied = onsets[order], ends[order], pitches[order], tied[order]
        meets = (onsets[1:] > onsets[:-1]) & (onsets[1:] <= ends[:-1] + _GRID / 32)
        held = tied[:-1] & (pitches[1:] == pitches[:-1]) & meets
        struck = np.flatnonzero(np.concatenate(([True], ~held)))
        onsets, ends, pitches = onsets[struck], np.maximum.reduceat(ends, struck), pitches[struck]
    order = np.lexsort((pitches, onsets))
    return Part(
        onsets[order] / _GRID,
        np.maximum(ends - onsets, 1)[order] / _GRID,
        pitches[order],
        np.full(len(order), DEFAULT_VELOCITY, dtype=np.int64),
        name=tidy(staff.name),
        program=staff.program if staff.program in range(128) else None,
        is_drum=staff.is_drum or is_drum_notation,
        track=place,
        instrument=staff.instrument,
        clef=staff.clef,
        sung=bool(staff.verses),
    )
