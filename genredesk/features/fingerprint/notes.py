"""Hashed n-grams of a score. They leave out key, tempo, rhythm and the number of repeats."""

import numpy as np
from numpy.typing import NDArray

from genredesk.features.fingerprint.sketch import ngram_hashes, starts_of_runs
from genredesk.piece import QUALITIES, Chord, Part, Piece

_INTERVALS = 6  # in an n-gram
_CHORDS = 4
_TOGETHER = 0.1  # beats; notes that start closer than this are one chord
_SHORTEST = 0.02  # beats
_BLOCKS = 0.9  # the share of onsets with three notes or more, in a chart that was saved as notes
_THIRDS_AND_SEVENTHS = 0b110000011000  # above the bass; programs voice the rest differently


def sounding_parts(piece: Piece) -> list[Part]:
    """Without drums, or the notes of no length that exports make of ornaments and chord symbols."""
    played = [part for part in piece.parts if len(part)]
    parts = [part for part in played if not part.is_drum] or played
    held = [part.taken(part.durations > _SHORTEST) for part in parts]
    return [part for part in held if len(part)] or parts


def line_hashes(parts: list[Part]) -> NDArray[np.uint32]:
    """Of the intervals in each part's top line, which adding or dropping a part leaves alone."""
    tops = [np.maximum.reduceat(part.pitches, _chord_starts(part.onsets)) for part in parts]
    lines = [np.diff(top[starts_of_runs(top)]) for top in tops]
    # To tune a temperament, some MIDI files give each pitch class a channel of its own.
    hashes = [ngram_hashes(line, _INTERVALS) for line in lines if (line % 12).any()]
    return np.concatenate([np.zeros(0, np.uint32), *hashes])


def texture_hashes(parts: list[Part]) -> NDArray[np.uint32]:
    """Of the chords that all parts strike together, which is the same however they are divided."""
    pitches, starts = _struck_together(parts)
    top = np.maximum.reduceat(pitches, starts)
    below_top = (np.repeat(top, np.diff(starts, append=len(pitches))) - pitches) % 12
    shapes = np.bitwise_or.reduceat(1 << below_top, starts)
    changes = starts_of_runs(top << 12 | shapes)
    return ngram_hashes(np.diff(top[changes]) << 12 | shapes[changes][1:], _INTERVALS)


def chord_hashes(chords: list[Chord]) -> NDArray[np.uint32]:
    """Of the written chords, as they would be played over their bass notes."""
    basses, shapes = [], []
    for chord in chords:
        if chord.root is not None:
            basses.append(bass := chord.root if chord.bass is None else chord.bass)
            steps = (*QUALITIES[chord.quality].intervals, *chord.tensions)
            shapes.append(sum({1 << (chord.root + step - bass) % 12 for step in steps}))
    return _progression_hashes(np.array(basses, np.int64), np.array(shapes, np.int64))


def block_chord_hashes(parts: list[Part]) -> NDArray[np.uint32]:
    """As `chord_hashes` gives for the chart, if the notes are nothing but its chords."""
    pitches, starts = _struck_together(parts)
    sizes = np.diff(starts, append=len(pitches))
    if len(parts) > 1 or (sizes >= 3).mean() < _BLOCKS:
        return np.zeros(0, np.uint32)
    basses = np.minimum.reduceat(pitches, starts)
    shapes = np.bitwise_or.reduceat(1 << (pitches - np.repeat(basses, sizes)) % 12, starts)
    return _progression_hashes(basses % 12, shapes)


def _progression_hashes(basses: NDArray[np.int64], shapes: NDArray[np.int64]) -> NDArray[np.uint32]:
    shapes = shapes & _THIRDS_AND_SEVENTHS
    changes = starts_of_runs(basses << 12 | shapes)
    return ngram_hashes(np.diff(basses[changes]) % 12 << 12 | shapes[changes][1:], _CHORDS)


def _struck_together(parts: list[Part]) -> tuple[NDArray[np.int64], NDArray[np.intp]]:
    """All pitches in order of time, and where each chord starts among them."""
    onsets = np.concatenate([part.onsets for part in parts])
    order = np.argsort(onsets, kind="stable")
    return np.concatenate([part.pitches for part in parts])[order], _chord_starts(onsets[order])


def _chord_starts(onsets: NDArray[np.float64]) -> NDArray[np.intp]:
    starts = np.ones(len(onsets), bool)
    starts[1:] = onsets[1:] - onsets[:-1] > _TOGETHER
    return np.flatnonzero(starts)
