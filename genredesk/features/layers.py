"""A hearing laid out as flat arrays, which the words and the traits of a score are counted from."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from genredesk.features.arrays import run_starts, spans, steps
from genredesk.features.hearing import Hearing
from genredesk.features.words import chord_words
from genredesk.piece import Part

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]

TICKS = 12  # to a beat: holds both sixteenths and triplets
DEFAULT_TEMPO = 120.0  # what a score without one gets when it is saved as MIDI
DRUMS = {
    "kick drum": (35, 36),
    "snare drum": (38, 40),
    "hi-hat": (42,),
    "open hi-hat": (46,),
    "pedal hi-hat": (44,),
    "ride cymbal": (51, 53, 59),
    "side stick": (37,),
    "hand claps": (39,),
    "crash cymbal": (49, 52, 55, 57),
    "tom-toms": (41, 43, 45, 47, 48, 50),
    "tambourine": (54,),
    "cowbell": (56, 67, 68),
    "congas and bongos": (60, 61, 62, 63, 64),
    "timbales": (65, 66),
    "shakers": (69, 70, 82),
    "claves and guiro": (73, 74, 75, 76, 77),
    "other percussion": (),
}
_DRUM_OF_KEY = np.full(128, len(DRUMS) - 1)
for _drum, _keys in enumerate(DRUMS.values()):
    _DRUM_OF_KEY[list(_keys)] = _drum


@dataclass(slots=True)
class Notes:
    """Sorted by part, then onset, then pitch."""

    onsets: Floats
    durations: Floats
    pitches: Ints  # for drums, the place in DRUMS
    velocities: Ints
    parts: Ints
    ticks: Ints  # onsets on the grid
    bars: Ints
    places: Ints  # ticks into the bar

    def __len__(self) -> int:
        return len(self.onsets)


class Layers:
    def __init__(self, hearing: Hearing, *, timed: bool) -> None:
        self.hearing = hearing
        self.timed = timed
        self.tempo = hearing.tempo or DEFAULT_TEMPO
        self.bar_ticks = max(round(hearing.metre.bar_beats * TICKS), 1)
        pitched = [part for part in hearing.parts if len(part) and not part.is_drum]
        self.programs = np.array([part.program or 0 for part in pitched], dtype=np.int64)
        self.pitched = self._notes(pitched)
        self.drums = self._notes([part for part in hearing.parts if part.is_drum])
        self.drums.pitches = _DRUM_OF_KEY[self.drums.pitches]
        self.melody = self._notes([hearing.melody] if hearing.melody else [])
        self.bass = self._notes([hearing.bass] if hearing.bass else [])
        # Where a part strikes a note or a chord: the index of its lowest note, and how many.
        self.strikes = run_starts(self.pitched.parts << 32 | self.pitched.ticks)
        self.strike_sizes = spans(self.strikes, len(self.pitched))

        self._key_beats = np.array([beat for beat, _ in hearing.keys])
        self._tonics = np.array([key.relative_major for _, key in hearing.keys])
        sounding = np.array([chord.root is not None for chord in hearing.chords], dtype=bool)
        edges = np.array([*(chord.beat for chord in hearing.chords), hearing.length])
        self.chords = [chord for chord in hearing.chords if chord.root is not None]
        self.chord_words = chord_words(hearing).astype(np.int64)
        self.chord_beats = edges[:-1][sounding]
        self.chord_lengths = np.maximum(steps(edges)[sounding], 1 / TICKS)
        self.chord_roots = np.array([chord.root for chord in self.chords], dtype=np.int64)
        self.chord_basses = np.array(
            [((c.root or 0) if c.bass is None else c.bass) for c in self.chords], dtype=np.int64
        )

    def degrees(self, notes: Notes) -> Ints:
        """Semitones above the relative major of the key in force."""
        if len(self._tonics) == 1:
            return (notes.pitches - int(self._tonics[0])) % 12
        return (notes.pitches - self._tonics[_in_force(self._key_beats, notes.onsets)]) % 12

    def chords_at(self, beats: Floats) -> Ints:
        return _in_force(self.chord_beats, beats)

    def above_root(self, notes: Notes) -> Ints:
        """Semitones above the root of the chord in force; empty if there are no chords."""
        if not self.chords:
            return notes.pitches[:0]
        return (notes.pitches - self.chord_roots[self.chords_at(notes.onsets)]) % 12

    def _notes(self, parts: list[Part]) -> Notes:
        def joined(column: str, dtype: type) -> NDArray[Any]:
            return np.concatenate([np.empty(0, dtype), *(getattr(part, column) for part in parts)])

        onsets, pitches = joined("onsets", float), joined("pitches", int) & 127
        places = np.repeat(np.arange(len(parts)), [len(part) for part in parts])
        ticks = np.maximum(onsets * TICKS + 0.5, 0).astype(np.int64)
        order = np.argsort(places << 40 | ticks << 7 | pitches, kind="stable")
        ticks = ticks[order]
        bars = ticks // self.bar_ticks
        return Notes(
            onsets[order],
            joined("durations", float)[order],
            pitches[order],
            joined("velocities", int)[order],
            places,
            ticks,
            bars,
            ticks - bars * self.bar_ticks,
        )


def _in_force(starts: Floats, beats: Floats) -> Ints:
    return np.maximum(starts.searchsorted(beats + 0.05, side="right") - 1, 0)
