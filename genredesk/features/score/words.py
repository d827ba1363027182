"""Chord words and melody words, as small integers.

They are those of Pérez-Sancho, Rizo and Iñesta, "Stochastic text models for music
categorization" (2008).
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from genredesk.analysis.arrays import diff, pitch_classes, spans
from genredesk.analysis.chords.recognition import NO_ROOT
from genredesk.analysis.pipeline import ScoreAnalysis
from genredesk.features.score.bit_fields import BitFields
from genredesk.piece import QUALITIES, Chord, Key, Part

DEGREES = ("I", "bII", "II", "bIII", "III", "IV", "#IV", "V", "bVI", "VI", "bVII", "VII")
WIDEST_INTERVAL = 24
RATIOS = ("1/8", "1/6", "1/4", "1/3", "1/2", "2/3", "1", "3/2", "2", "3", "4", "6", "8")
CHORD_WORD_COUNT = len(QUALITIES) * len(DEGREES)
MELODY_WORD_COUNT = (2 * WIDEST_INTERVAL + 1) * len(RATIOS)
CHORD_DETAIL = BitFields(half_bars=3, has_tensions=1, bass_above_root=4)

_SUFFIXES = [quality.suffix for quality in QUALITIES.values()]
_EQUAL_RATIO = RATIOS.index("1")
_LETTERS = "FCGDAEB"
# Roots are spelled within twelve fifths, from this far below the key's tonic (C: Db to F#).
_FIFTHS_BELOW = 5


def chord_words(analysis: ScoreAnalysis) -> NDArray[np.int64]:
    """For each chord with a root: its quality's index * 12 + its degree in the relative major."""
    chords = analysis.progression
    changes = np.array([beat for beat, _ in analysis.keys[1:]])
    tonics = np.array([key.relative_major for _, key in analysis.keys])
    degrees = pitch_classes(chords.roots - tonics[changes.searchsorted(chords.beats, "right")])
    return (chords.qualities * 12 + degrees)[chords.roots != NO_ROOT]


def chord_word_name(code: int) -> str:
    """Such as "IIm7" or "bVII"."""
    quality, degree = divmod(int(code), 12)
    return DEGREES[degree] + _SUFFIXES[quality]


def chord_name(chord: Chord, key: Key) -> str:
    """Such as "Cm" or "Bb7/D", spelled to suit the key."""
    if chord.root is None:
        return "N.C."
    signature = (key.relative_major * 7 + 5) % 12 - 5
    # Diminished chords lead upwards, so they lie further to the sharp side, as do minor keys.
    sharper = 4 if "dim" in chord.quality else 2 * key.minor
    root = _fifths(chord.root, signature - _FIFTHS_BELOW + sharper)
    name = _note_name(root) + QUALITIES[chord.quality].suffix
    if chord.bass is None or chord.bass == chord.root:
        return name
    return f"{name}/{_note_name(_fifths(chord.bass, root - 6))}"


def _fifths(pitch_class: int, flattest: int) -> int:
    """The place on the line of fifths, C = 0, kept between Gb and A#."""
    flattest = min(max(flattest, -6), -1)
    return (pitch_class * 7 - flattest) % 12 + flattest


def _note_name(fifths: int) -> str:
    sharps, letter = divmod(fifths + 1, 7)
    return _LETTERS[letter] + ("b", "", "#")[sharps + 1]


def melody_words(part: Part) -> NDArray[np.int16]:
    """For each pair of consecutive notes: (interval + 24) * 13 + the index of their time ratio.

    A note lasts until the next one begins, so a rest counts as part of the note before.
    """
    if len(part) < 2:
        return np.zeros(0, dtype=np.int16)
    times = spans(part.onsets, part.onsets[-1] + part.durations[-1])
    ratios = _within(np.rint(diff(2 * np.log2(np.maximum(times, 1e-6)))), _EQUAL_RATIO)
    intervals = _within(diff(part.pitches), WIDEST_INTERVAL)
    return (intervals * len(RATIOS) + ratios).astype(np.int16)


def _within(values: NDArray[Any], reach: int) -> NDArray[Any]:
    """Held to `reach` on either side of zero, and counted from the lowest."""
    return np.minimum(np.maximum(values + reach, 0), 2 * reach)


def melody_word_name(code: int) -> str:
    """Such as "+2:1/2", for a tone up to a note half as long."""
    interval, ratio = divmod(int(code), len(RATIOS))
    return f"{interval - WIDEST_INTERVAL:+d}:{RATIOS[ratio]}"
