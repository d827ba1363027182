"""What a musician would hear in a score: its beat, keys, chords, melody and bass."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from genredesk.piece import Chord, Key, Metre, Part


@dataclass(slots=True)
class Hearing:
    """Times are heard beats: quarter notes of the music, with a bar line at 0.

    They differ from the file's beats after a pickup, and where a player ignored the tick grid.
    """

    parts: list[Part]  # drums included
    metre: Metre  # the one that lasts longest
    tempo: float | None  # heard quarters a minute, where the file gives any tempo
    length: float
    key: Key  # the one that lasts longest
    keys: list[tuple[float, Key]]  # each from its beat on; the first is at 0
    chords: list[Chord]  # repeats merged
    chords_written: bool
    melody: Part | None  # one note at a time, with its source's track, channel and program
    bass: Part | None  # one note at a time
    heard_grid: NDArray[np.float64]  # rising heard beats, and where each lies in the file
    file_grid: NDArray[np.float64]

    def file_beats(self, heard_beats: NDArray[np.float64]) -> NDArray[np.float64]:
        return np.interp(heard_beats, self.heard_grid, self.file_grid)
