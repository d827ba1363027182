"""The features of MIDI files, scores and charts."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from genredesk.analysis import pipeline
from genredesk.analysis.arrays import diff, pitch_classes
from genredesk.analysis.pipeline import AnalysisState, ScoreAnalysis
from genredesk.array_types import Integers
from genredesk.features.score import patterns
from genredesk.features.score.note_grid import TICKS, GridNotes, NoteGrid
from genredesk.features.score.traits import COLUMNS, PHRASES, quantised
from genredesk.features.score.traits.table import TraitGroup
from genredesk.features.score.words import CHORD_DETAIL, melody_words
from genredesk.features.storage import Features
from genredesk.piece import Piece

# Sequences are cut so that a library stays small; the traits count the whole piece.
MOST_CHORDS = 300
MOST_MELODY_NOTES = 600
MOST_BASS_NOTES = 200

_FEWEST_WORDS = 3
_FEWEST_BARS = 5.5  # four bars with a pickup and a held last note are still four bars
_FEWEST_UNTIMED_CHORDS = 8
_FEWEST_NOTES = 20


class ScoreState(AnalysisState):
    """An analysis under way, and then the features that are counted from it."""

    note_grid: NoteGrid | None = None  # stays None if there is too little music to judge

    def __init__(self, piece: Piece, features: Features) -> None:
        super().__init__(piece)
        self.features = features
        self.traits = np.zeros(len(PHRASES))


def score_features(piece: Piece, analysis: ScoreAnalysis | None = None) -> Features:
    """The piece's traits, words and patterns; empty if there is too little music to judge.

    Give its `analysis` if that is at hand, and it is not made again.
    """
    state = ScoreState(piece, {})
    if analysis:
        state.analysis = analysis
    for stage in _COUNTING if analysis else STAGES:
        stage(state)
    return state.features


def _lay_out(state: ScoreState) -> None:
    grid = NoteGrid(state.analysis, timed=state.piece.timed)
    if _enough_music(grid):
        state.note_grid = grid


def _measure(group: TraitGroup[Any], state: ScoreState) -> None:
    if state.note_grid:
        group.measure(state.note_grid, state.traits[COLUMNS[group]])


def _store_traits(state: ScoreState) -> None:
    if state.note_grid:
        state.features["traits"] = quantised(state.traits)


def _store_words(state: ScoreState) -> None:
    if not (grid := state.note_grid):
        return
    features, melody = state.features, state.analysis.melody
    if grid.chord_count:
        features["chords"] = grid.chord_words[:MOST_CHORDS].astype(np.int16)
        features["chord_details"] = _chord_details(grid)[:MOST_CHORDS].astype(np.uint8)
    if melody is not None and len(melody) > _FEWEST_WORDS:
        features["melody"] = melody_words(melody)[: MOST_MELODY_NOTES - 1]
        features["melody_degrees"] = grid.melody_degrees[:MOST_MELODY_NOTES].astype(np.uint8)
        features["melody_places"] = _places(grid.melody)[:MOST_MELODY_NOTES].astype(np.uint8)
    if len(grid.bass) > _FEWEST_WORDS and grid.chord_count:
        # From the middle, since an introduction seldom has the groove.
        start = max(len(grid.bass) - MOST_BASS_NOTES, 0) // 2
        middle = slice(start, start + MOST_BASS_NOTES)
        features["bass_tones"] = grid.above_root(grid.bass)[middle].astype(np.uint8)
        features["bass_places"] = _places(grid.bass)[middle].astype(np.uint8)


def _store_patterns(state: ScoreState) -> None:
    if not (grid := state.note_grid):
        return
    features = state.features
    if len(grid.drums):
        features["drum_bars"] = patterns.drum_bars(grid).astype(np.int32)
    if len(grid.pitched):
        features["programs"] = grid.programs.astype(np.uint8)
        features["part_bars"] = patterns.part_bars(grid).astype(np.int32)
        features["figures"] = patterns.part_figures(grid).astype(np.int32)
        features["sonorities"] = patterns.sonorities(grid).astype(np.int16)


_COUNTING: tuple[Callable[[ScoreState], None], ...] = (
    _lay_out,
    *(partial(_measure, group) for group in COLUMNS),
    _store_traits,
    _store_words,
    _store_patterns,
)
STAGES = (*pipeline.STAGES, *_COUNTING)


def _chord_details(grid: NoteGrid) -> Integers:
    halves = np.rint(grid.chord_lengths * 2 * TICKS / grid.bar_ticks - 0.01).astype(np.int64)
    return CHORD_DETAIL.pack(
        half_bars=np.minimum(halves, 7) if grid.timed else 0,
        has_tensions=grid.chord_is_tense,
        bass_above_root=grid.chord_inversions,
    )


def _places(line: GridNotes) -> Integers:
    return line.places % (8 * TICKS)


def _enough_music(grid: NoteGrid) -> bool:
    """False for a few bars, a click track, a drone or a scale."""
    if not grid.timed:
        return grid.chord_count >= _FEWEST_UNTIMED_CHORDS
    notes, metre = grid.pitched, grid.analysis.metre
    # A long bar, as of 9/8, 12/8 or 4/2, holds the music of up to two short ones.
    fewest_bars = _FEWEST_BARS / min(max(metre.bar_beats / 4, metre.numerator / 6, 1), 2)
    if grid.analysis.chords_written and grid.chord_count > 1:
        beats = grid.analysis.length - grid.chord_beats[0]
        if beats * TICKS >= fewest_bars * grid.bar_ticks:
            return True
    if len(notes) < _FEWEST_NOTES or notes.bars_played < fewest_bars:
        return False
    used = int(np.count_nonzero(np.bincount(pitch_classes(notes.pitches))))
    return used > 2 and not _is_exercise(grid)


def _is_exercise(grid: NoteGrid) -> bool:
    """Whether every part only runs up and down by step, or repeats a note, in even notes."""
    notes, groups = grid.pitched, grid.groups
    same_part = diff(grid.group_parts) == 0
    leaps = diff(notes.pitches[groups])[same_part]
    moves = leaps[leaps != 0]
    if np.count_nonzero(np.abs(moves) > 3) > 0.15 * len(moves):
        return False
    gaps = diff(notes.ticks[groups])[same_part]
    turns = np.count_nonzero((moves[1:] * moves[:-1] < 0) & (np.abs(moves[1:]) <= 3))
    uneven = np.count_nonzero(gaps[1:] != gaps[:-1])
    return bool(turns <= 0.18 * len(moves) and uneven <= 0.2 * len(gaps))
