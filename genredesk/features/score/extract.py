"""The features of MIDI files, scores and charts."""

import numpy as np

from genredesk.analysis.arrays import pitch_classes, steps
from genredesk.analysis.pipeline import ScoreAnalysis, hearing_steps
from genredesk.analysis.stepping import Steps, finish
from genredesk.features.score import patterns
from genredesk.features.score.note_grid import TICKS, Ints, NoteGrid, Notes
from genredesk.features.score.traits import measure_traits
from genredesk.features.score.words import melody_words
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


def score_features(piece: Piece) -> Features:
    return finish(score_steps(piece))


def score_steps(piece: Piece) -> Steps[Features]:
    hearing = yield from hearing_steps(piece)
    yield
    return (yield from heard_features(hearing, timed=piece.timed))


def heard_features(hearing: ScoreAnalysis, *, timed: bool) -> Steps[Features]:
    """Empty if there is too little music to judge."""
    layers = NoteGrid(hearing, timed=timed)
    if not _enough_music(layers):
        return {}
    features: Features = {"traits": (yield from measure_traits(layers))}
    yield
    if layers.chord_count:
        features["chords"] = layers.chord_words[:MOST_CHORDS].astype(np.int16)
        features["chord_details"] = _chord_details(layers)[:MOST_CHORDS].astype(np.uint8)
    if hearing.melody is not None and len(hearing.melody) > _FEWEST_WORDS:
        features["melody"] = melody_words(hearing.melody)[: MOST_MELODY_NOTES - 1]
        features["melody_degrees"] = layers.melody_degrees[:MOST_MELODY_NOTES].astype(np.uint8)
        features["melody_places"] = _places(layers.melody)[:MOST_MELODY_NOTES].astype(np.uint8)
    if len(layers.bass) > _FEWEST_WORDS and layers.chord_count:
        # From the middle, since an introduction seldom has the groove.
        start = max(len(layers.bass) - MOST_BASS_NOTES, 0) // 2
        middle = slice(start, start + MOST_BASS_NOTES)
        features["bass_tones"] = layers.above_root(layers.bass)[middle].astype(np.uint8)
        features["bass_places"] = _places(layers.bass)[middle].astype(np.uint8)
    yield
    if len(layers.drums):
        features["drum_bars"] = patterns.drum_bars(layers).astype(np.int32)
    if len(layers.pitched):
        features["programs"] = layers.programs.astype(np.uint8)
        features["part_bars"] = patterns.part_bars(layers).astype(np.int32)
        features["figures"] = patterns.part_figures(layers).astype(np.int32)
        features["sonorities"] = patterns.sonorities(layers).astype(np.int16)
    return features


def _chord_details(layers: NoteGrid) -> Ints:
    """Length in half bars (0 to 7) << 5 | has tensions << 4 | the bass above the root."""
    halves = np.rint(layers.chord_lengths * 2 * TICKS / layers.bar_ticks - 0.01).astype(np.int64)
    lengths = np.minimum(halves, 7) if layers.timed else 0
    return lengths << 5 | layers.chord_is_tense << 4 | layers.chord_inversions


def _places(line: Notes) -> Ints:
    return line.places % (8 * TICKS)


def _enough_music(layers: NoteGrid) -> bool:
    """False for a few bars, a click track, a drone or a scale."""
    if not layers.timed:
        return layers.chord_count >= _FEWEST_UNTIMED_CHORDS
    notes = layers.pitched
    if layers.hearing.chords_written and layers.chord_count > 1:
        beats = layers.hearing.length - layers.chord_beats[0]
        if beats * TICKS >= _FEWEST_BARS * layers.bar_ticks:
            return True
    if len(notes) < _FEWEST_NOTES or notes.bars_played < _FEWEST_BARS:
        return False
    used = int(np.count_nonzero(np.bincount(pitch_classes(notes.pitches))))
    return used > 2 and not _is_exercise(layers)


def _is_exercise(layers: NoteGrid) -> bool:
    """Whether every part only runs up and down by step, or repeats a note, in even notes."""
    notes, strikes = layers.pitched, layers.strikes
    same_part = steps(layers.strike_parts) == 0
    leaps = steps(notes.pitches[strikes])[same_part]
    moves = leaps[leaps != 0]
    if np.count_nonzero(np.abs(moves) > 3) > 0.15 * len(moves):
        return False
    gaps = steps(notes.ticks[strikes])[same_part]
    turns = np.count_nonzero((moves[1:] * moves[:-1] < 0) & (np.abs(moves[1:]) <= 3))
    uneven = np.count_nonzero(gaps[1:] != gaps[:-1])
    return bool(turns <= 0.18 * len(moves) and uneven <= 0.2 * len(gaps))
