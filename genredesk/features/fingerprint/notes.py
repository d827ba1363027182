"""Hashed n-grams of a score. They leave out key, tempo, rhythm and the number of repeats."""

import numpy as np
from numpy.typing import NDArray

from genredesk.features.fingerprint.sketch import ngram_hashes, starts_of_runs
from genredesk.piece import QUALITIES, Chord, Part

_INTERVALS = 6  # in an n-gram
_CHORDS = 4
_TOGETHER = 0.1  # beats; notes that start closer than this are one chord
_QUALITY_NUMBERS = {quality: number for number, quality in enumerate(QUALITIES)}


def line_hashes(parts: list[Part]) -> NDArray[np.uint32]:
    """Of the intervals in each part's top line, which adding or dropping a part leaves alone."""
    tops = [np.maximum.reduceat(part.pitches, _chord_starts(part.onsets)) for part in parts]
    return np.concatenate(
        [ngram_hashes(np.diff(top[starts_of_runs(top)]), _INTERVALS) for top in tops]
    )


def texture_hashes(parts: list[Part]) -> NDArray[np.uint32]:
    """Of the chords that all parts strike together, which is the same however they are divided."""
    onsets = np.concatenate([part.onsets for part in parts])
    order = np.argsort(onsets, kind="stable")
    pitches = np.concatenate([part.pitches for part in parts])[order]
    starts = _chord_starts(onsets[order])
    top = np.maximum.reduceat(pitches, starts)
    below_top = (np.repeat(top, np.diff(starts, append=len(pitches))) - pitches) % 12
    shapes = np.bitwise_or.reduceat(1 << below_top, starts)
    changes = starts_of_runs(top << 12 | shapes)
    return ngram_hashes(np.diff(top[changes]) << 12 | shapes[changes][1:], _INTERVALS)


def chord_hashes(chords: list[Chord]) -> NDArray[np.uint32]:
    """Of the written chords: each one's quality, and the interval from the root before."""
    sounding = [(one.root, _QUALITY_NUMBERS[one.quality]) for one in chords if one.root is not None]
    roots, qualities = np.array(sounding, np.int64).reshape(-1, 2).T
    changes = starts_of_runs(qualities * 12 + roots)
    return ngram_hashes(qualities[changes][1:] * 12 + np.diff(roots[changes]) % 12, _CHORDS)


def _chord_starts(onsets: NDArray[np.float64]) -> NDArray[np.intp]:
    starts = np.ones(len(onsets), bool)
    starts[1:] = onsets[1:] - onsets[:-1] > _TOGETHER
    return np.flatnonzero(starts)
