"""Staves that do not sound as they are written: drum notation, and tablature that doubles."""

import numpy as np
from numpy.typing import NDArray

from genredesk.piece import Part

PERCUSSION_CLEF, TABLATURE_CLEF = "percussion", "TAB"
SNARE_DRUM = 38  # stands for any drum that a score does not name
SNARE_PLACE = 72

# General MIDI's drums by where a kit is written, the staff being read as treble (Weinberg, 1998).
_KIT = np.full(128, SNARE_DRUM)
_KIT[[62, 64, 65, 66, 67, 69, 74, 76, 77, 78, 79, 81]] = (
    44,
    35,
    36,
    36,
    41,
    43,
    47,
    48,
    51,
    51,
    42,
    49,
)
_SHARED_NOTES = 0.8  # tablature leaves out some tied notes and ornaments


def drums_at(pitches: NDArray[np.int64]) -> NDArray[np.int64]:
    return _KIT[pitches]


def doubles(part: Part, other: Part) -> bool:
    """Whether the other part has nearly all of this one's notes, in whichever octave."""
    ours, theirs = (np.rint(each.onsets * 48) * 12 + each.pitches % 12 for each in (part, other))
    return bool(np.isin(ours, theirs).mean() >= _SHARED_NOTES)
