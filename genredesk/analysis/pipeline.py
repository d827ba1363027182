"""What a musician would hear in a score: its beat, keys, chords, melody and bass."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from genredesk.analysis.arrays import Integers
from genredesk.analysis.beats.grid import Grid, find_bars, find_grid, pulse_of
from genredesk.analysis.chords.blocks import with_chord_symbols
from genredesk.analysis.chords.changes import change_chances
from genredesk.analysis.chords.chroma import Chroma, find_chroma
from genredesk.analysis.chords.recognition import (
    Progression,
    as_chords,
    as_progression,
    has_harmony,
    merge_repeats,
    recognise,
)
from genredesk.analysis.key import Evidence, find_keys, gather_evidence
from genredesk.analysis.melody import find_bass, find_melody, find_strikes
from genredesk.analysis.notes import Notes, gather
from genredesk.analysis.stepping import Steps, finish
from genredesk.piece import Chord, Key, Kind, Metre, Part, Piece

# Past this many, pulses are taken several at a time, which bounds the memory that chords need.
_MOST_PULSES = 16_000


@dataclass
class ScoreAnalysis:
    """Times are heard beats: quarter notes of the music, with a bar line at 0.

    They differ from the file's beats after a pickup, and where a player ignored the tick grid.
    """

    parts: list[Part]  # drums included
    metre: Metre  # the one that lasts longest
    tempo: float | None  # heard quarters a minute, where the file gives any tempo
    length: float
    key: Key  # the one that lasts longest
    keys: list[tuple[float, Key]]  # each from its beat on; the first is at 0
    progression: Progression  # repeats merged
    chords_written: bool
    melody: Part | None  # one note at a time, with its source's track, channel and program
    bass: Part | None  # one note at a time
    heard_grid: NDArray[np.float64]  # rising heard beats, and where each lies in the file
    file_grid: NDArray[np.float64]

    @cached_property
    def chords(self) -> list[Chord]:
        return as_chords(self.progression)

    def file_beats(self, heard_beats: NDArray[np.float64]) -> NDArray[np.float64]:
        return np.interp(heard_beats, self.heard_grid, self.file_grid)

    def key_at(self, heard_beat: float) -> Key:
        return next((key for beat, key in reversed(self.keys) if beat <= heard_beat), self.key)


class Texture(NamedTuple):
    """The pitched notes on heard beats, and which of them are the melody and the bass."""

    grid: Grid
    notes: Notes
    melody: Integers | None
    bass: Integers | None

    @property
    def pulse(self) -> float:
        pulse = pulse_of(self.grid.metre)
        return pulse * (1 + int(self.grid.heard[-1] / pulse / _MOST_PULSES))

    def chroma(self) -> Chroma | None:
        """None where the notes make no harmony."""
        if self.melody is None:
            return None
        chroma = find_chroma(self.notes, self.melody, self.pulse)
        return chroma if has_harmony(chroma) else None


class Harmony(NamedTuple):
    grid: Grid  # with its bar lines settled
    progression: Progression
    written: bool
    key_evidence: Evidence


def hear(piece: Piece) -> ScoreAnalysis:
    return finish(hearing_steps(piece))


def hearing_steps(piece: Piece) -> Steps[ScoreAnalysis]:
    """Names, text and key signatures are never evidence, and transposing changes only pitches."""
    piece = with_chord_symbols(piece)
    texture = yield from find_texture(piece)
    grid, progression, written, key_evidence = yield from find_harmony(piece, texture)
    yield
    length = float(grid.heard[-1])
    keys = find_keys(key_evidence, length)
    yield
    return ScoreAnalysis(
        parts=[_placed(part, grid) for part in piece.parts if len(part)],
        metre=grid.metre,
        tempo=grid.tempo,
        length=length,
        key=longest_key(keys, length),
        keys=keys,
        progression=progression,
        chords_written=written,
        melody=None if texture.melody is None else texture.notes.line(texture.melody),
        bass=None if texture.bass is None else texture.notes.line(texture.bass),
        heard_grid=np.asarray(grid.heard, dtype=np.float64),
        file_grid=np.asarray(grid.file, dtype=np.float64),
    )


def notes_and_drums(piece: Piece) -> tuple[Notes, Notes, float]:
    """Also the length in the file's beats, which covers every note and chord."""
    notes = gather([part for part in piece.parts if len(part) and not part.is_drum])
    drums = gather([part for part in piece.parts if len(part) and part.is_drum])
    ends = [(some.onsets + some.durations).max(initial=0) for some in (notes, drums)]
    last_chord = piece.chords[-1].beat if piece.chords else 0
    return notes, drums, float(max(piece.length, last_chord, *ends))


def notes_on_grid(piece: Piece) -> tuple[Grid, Notes]:
    notes, drums, length = notes_and_drums(piece)
    grid = find_grid(piece, notes, drums, length)
    notes.onsets, notes.durations = grid.place(notes.onsets, notes.durations)
    return grid, notes


def find_texture(piece: Piece) -> Steps[Texture]:
    grid, notes = notes_on_grid(piece)
    yield
    strikes = find_strikes(notes) if len(notes) else None
    melody = find_melody(notes, strikes) if strikes else None
    yield
    bass = find_bass(notes, strikes, melody) if strikes and melody is not None else None
    yield
    return Texture(grid, notes, melody, bass)


def find_harmony(piece: Piece, texture: Texture) -> Steps[Harmony]:
    """Moves the texture's notes along with the bar lines, if the chords show those to be wrong."""
    grid = texture.grid
    written = any(chord.root is not None for chord in piece.chords)
    chroma = None if written else texture.chroma()
    yield
    if chroma:
        chances = change_chances(chroma)
        yield
        progression = recognise(chroma, chances)
        yield
        shift = 0.0
        if piece.kind == Kind.MIDI and texture.pulse == pulse_of(grid.metre):
            metre, shift = find_bars(grid, chances + 0.3 * chroma.struck_bass.sum(axis=0))
            grid = grid._replace(heard=grid.heard + shift, metre=metre)
            texture.notes.onsets += shift
        beats = progression.beats * texture.pulse + shift
    else:
        yield from (None, None)
        progression = as_progression(merge_repeats(piece.chords) if written else [])
        beats = grid.place(progression.beats, progression.beats)[0]
    progression = progression._replace(beats=beats)
    lines = texture.melody, texture.bass
    evidence = gather_evidence(texture.notes, lines, progression, grid.heard[-1], written=written)
    return Harmony(grid, progression, written, evidence)


def _placed(part: Part, grid: Grid) -> Part:
    if not grid.tracked and grid.heard[-1] == grid.file[-1]:
        return part
    return part.playing(*grid.place(part.onsets, part.durations), part.pitches, part.velocities)


def longest_key(keys: list[tuple[float, Key]], length: float) -> Key:
    lasting: dict[Key, float] = {}
    for (start, key), end in zip(keys, [*(start for start, _ in keys[1:]), length], strict=True):
        lasting[key] = lasting.get(key, 0) + end - start
    return max(lasting, key=lasting.__getitem__)
