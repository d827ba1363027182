"""The analysis of a score, stage by stage: beats, melody, bass, chords and keys.

Times are in *musical beats*: quarter notes of the music, with a bar line at 0. They differ from
the file's beats after a pickup, and where a player ignored the tick grid. Names, text and key
signatures are never evidence, and transposing a piece changes only the pitches of the result.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from genredesk.analysis.beats.grid import BeatGrid, find_bars, find_grid, pulse_of
from genredesk.analysis.chords.blocks import with_chord_symbols
from genredesk.analysis.chords.changes import change_probabilities
from genredesk.analysis.chords.chroma import Chroma, find_chroma
from genredesk.analysis.chords.recognition import (
    Progression,
    as_chords,
    as_progression,
    has_harmony,
    merge_repeats,
    recognise,
)
from genredesk.analysis.key import KeyEvidence, find_keys, gather_evidence
from genredesk.analysis.melody import OnsetGroups, find_bass, find_melody, find_onset_groups
from genredesk.analysis.notes import VoiceNotes, gather
from genredesk.array_types import Floats, Integers
from genredesk.piece import Chord, Key, Kind, Metre, Part, Piece

# Past this many, pulses are taken several at a time, which bounds the memory that chords need.
_MOST_PULSES = 16_000


@dataclass
class ScoreAnalysis:
    """What a musician would hear in a score. Times are musical beats."""

    parts: list[Part]  # drums included
    metre: Metre  # the one that lasts longest
    tempo: float | None  # musical beats a minute, where the file gives any tempo
    length: float
    key: Key  # the one that lasts longest
    keys: list[tuple[float, Key]]  # each from its beat on; the first is at 0
    progression: Progression  # repeats merged
    chords_written: bool
    melody: Part | None  # one note at a time, with its source's track, channel and program
    bass: Part | None  # one note at a time
    grid: BeatGrid

    @cached_property
    def chords(self) -> list[Chord]:
        return as_chords(self.progression)

    def file_beats(self, beats: NDArray[np.float64]) -> NDArray[np.float64]:
        """Where these musical beats lie in the file, in quarter notes from its start."""
        return np.interp(beats, self.grid.musical, self.grid.file)

    def key_at(self, beat: float) -> Key:
        return next((key for start, key in reversed(self.keys) if start <= beat), self.key)


class AnalysisState:
    """What the stages have found so far. Each fills in the next few attributes."""

    grid: BeatGrid
    notes: VoiceNotes  # the pitched ones, on musical beats
    onset_groups: OnsetGroups | None = None
    melody: Integers | None = None  # indices into `notes`
    bass: Integers | None = None
    chords_written: bool
    chroma: Chroma | None = None  # only where chords are to be recognised
    changes: Floats  # the probability of a chord change on each pulse
    progression: Progression
    key_evidence: KeyEvidence
    analysis: ScoreAnalysis

    def __init__(self, piece: Piece) -> None:
        self.piece = piece

    @property
    def pulse(self) -> float:
        """The musical beats in one frame of chord recognition."""
        pulse = pulse_of(self.grid.metre)
        return pulse * (1 + int(self.grid.musical[-1] / pulse / _MOST_PULSES))


def analyse(piece: Piece) -> ScoreAnalysis:
    """The beats, melody, bass, chords and keys of a piece that has notes or chords."""
    return run_stages(piece, *STAGES).analysis


def run_stages(piece: Piece, *stages: Callable[[AnalysisState], None]) -> AnalysisState:
    """What these stages find. The networks are trained on the findings of those before them."""
    state = AnalysisState(piece)
    for stage in stages:
        stage(state)
    return state


def notes_and_drums(piece: Piece) -> tuple[VoiceNotes, VoiceNotes, float]:
    """The pitched and the unpitched notes, and the length in file beats that covers them all."""
    notes = gather([part for part in piece.parts if len(part) and not part.is_drum])
    drums = gather([part for part in piece.parts if len(part) and part.is_drum])
    ends = [(some.onsets + some.durations).max(initial=0) for some in (notes, drums)]
    last_chord = piece.chords[-1].beat if piece.chords else 0
    return notes, drums, float(max(piece.length, last_chord, *ends))


def read_block_chords(state: AnalysisState) -> None:
    """Turns an exported lead sheet back into a melody with chord symbols."""
    state.piece = with_chord_symbols(state.piece)


def place_notes(state: AnalysisState) -> None:
    """Finds the beats, and moves the notes onto them."""
    notes, drums, length = notes_and_drums(state.piece)
    state.grid = find_grid(state.piece, notes, drums, length)
    notes.onsets, notes.durations = state.grid.place(notes.onsets, notes.durations)
    state.notes = notes


def pick_melody(state: AnalysisState) -> None:
    """Finds the melody, if there are pitched notes."""
    if len(state.notes):
        state.onset_groups = find_onset_groups(state.notes)
        state.melody = find_melody(state.notes, state.onset_groups)


def pick_bass(state: AnalysisState) -> None:
    """Finds the bass line, if there is one beside the melody."""
    if state.onset_groups and state.melody is not None:
        state.bass = find_bass(state.notes, state.onset_groups, state.melody)


def measure_chroma(state: AnalysisState) -> None:
    """Computes the chroma, unless chords are written or the notes make no harmony."""
    state.chords_written = any(chord.root is not None for chord in state.piece.chords)
    if not state.chords_written and state.melody is not None:
        chroma = find_chroma(state.notes, state.melody, state.pulse)
        state.chroma = chroma if has_harmony(chroma) else None


def detect_changes(state: AnalysisState) -> None:
    """Scores each pulse as the start of a new chord."""
    if state.chroma:
        state.changes = change_probabilities(state.chroma)


def name_chords(state: AnalysisState) -> None:
    """Recognises the chords, or places the written ones on the beats."""
    if state.chroma:
        progression = recognise(state.chroma, state.changes)
        beats = progression.beats * state.pulse
    else:
        written = merge_repeats(state.piece.chords) if state.chords_written else []
        progression = as_progression(written)
        beats = state.grid.place(progression.beats, progression.beats)[0]
    state.progression = progression._replace(beats=beats)


def correct_bar_lines(state: AnalysisState) -> None:
    """Moves a MIDI file's bar lines to where its chords change, and its notes along with them."""
    grid, chroma = state.grid, state.chroma
    if chroma and state.piece.kind == Kind.MIDI and state.pulse == pulse_of(grid.metre):
        metre, shift = find_bars(grid, state.changes + 0.3 * chroma.struck_bass.sum(axis=0))
        state.grid = grid._replace(musical=grid.musical + shift, metre=metre)
        state.notes.onsets += shift
        state.progression = state.progression._replace(beats=state.progression.beats + shift)


def collect_key_evidence(state: AnalysisState) -> None:
    """Weighs the pitch classes of the notes, the two lines and the chords."""
    state.key_evidence = gather_evidence(
        state.notes,
        (state.melody, state.bass),
        state.progression,
        state.grid.musical[-1],
        written=state.chords_written,
    )


def conclude(state: AnalysisState) -> None:
    """Finds the keys, and puts the result together."""
    grid, length = state.grid, float(state.grid.musical[-1])
    keys = find_keys(state.key_evidence, length)
    state.analysis = ScoreAnalysis(
        parts=[_placed(part, grid) for part in state.piece.parts if len(part)],
        metre=grid.metre,
        tempo=grid.tempo,
        length=length,
        key=longest_key(keys, length),
        keys=keys,
        progression=state.progression,
        chords_written=state.chords_written,
        melody=None if state.melody is None else state.notes.line(state.melody),
        bass=None if state.bass is None else state.notes.line(state.bass),
        grid=grid,
    )


STAGES = (
    read_block_chords,
    place_notes,
    pick_melody,
    pick_bass,
    measure_chroma,
    detect_changes,
    name_chords,
    correct_bar_lines,
    collect_key_evidence,
    conclude,
)


def _placed(part: Part, grid: BeatGrid) -> Part:
    if not grid.tracked and grid.musical[-1] == grid.file[-1]:
        return part
    return part.playing(*grid.place(part.onsets, part.durations), part.pitches, part.velocities)


def longest_key(keys: list[tuple[float, Key]], length: float) -> Key:
    """Of keys that each hold from a beat on, the one that holds longest up to `length`."""
    lasting: dict[Key, float] = {}
    for (start, key), end in zip(keys, [*(start for start, _ in keys[1:]), length], strict=True):
        lasting[key] = lasting.get(key, 0) + end - start
    return max(lasting, key=lasting.__getitem__)
