"""An analysis as flat arrays, from which the words and the traits of a score are counted."""

from dataclasses import dataclass
from itertools import accumulate, pairwise
from typing import Any

import numpy as np

from genredesk.analysis.arrays import (
    pitch_classes,
    run_starts,
    segment_indices,
    spans,
    stable_argsort,
)
from genredesk.analysis.chords.recognition import NO_ROOT
from genredesk.analysis.pipeline import ScoreAnalysis
from genredesk.array_types import Floats, Integers
from genredesk.features.score.bit_fields import BitFields
from genredesk.features.score.words import chord_words
from genredesk.piece import Part, joined

TICKS = 12  # to a beat: holds both sixteenths and triplets
_NOTE_ORDER = BitFields(part=24, tick=24, pitch=7)
_EARLY = 0.05  # beats by which a note may anticipate its chord or key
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
_SILENCE = Part(np.zeros(0), np.zeros(0), np.zeros(0, np.int64), np.zeros(0, np.int64))
_DRUM_OF_KEY = np.full(128, len(DRUMS) - 1)
for _drum, _keys in enumerate(DRUMS.values()):
    _DRUM_OF_KEY[list(_keys)] = _drum


@dataclass
class GridNotes:
    """Sorted by part, then onset on the grid, then pitch."""

    onsets: Floats
    durations: Floats
    pitches: Integers  # for drums, the place in DRUMS
    velocities: Integers
    parts: Integers
    ticks: Integers  # onsets on the grid
    bars: Integers
    places: Integers  # ticks into the bar
    off_beats: Integers  # ticks into the beat
    sixteenths: Integers  # the nearest in a bar of four beats; a swung eighth counts as the 'a'

    def __post_init__(self) -> None:
        self.in_bar = np.bincount(self.bars)  # how many notes each bar has
        self.bars_played = int(np.count_nonzero(self.in_bar))
        self.per_bar = len(self.onsets) / (self.bars_played or 1)

    def __len__(self) -> int:
        return len(self.onsets)


def _laid_out(groups: list[list[Part]], bar_ticks: int) -> list[GridNotes]:
    """The notes of each group of parts. All are worked on at once, and then cut apart."""
    every = [part for group in groups for part in group]
    notes = joined(every)
    parts = np.arange(len(every)).repeat([len(part) for part in every])
    ticks = np.maximum((notes.onsets * TICKS + 0.5).astype(np.int64), 0)
    pitches = notes.pitches & 127
    order = stable_argsort(_NOTE_ORDER.pack(part=parts, tick=ticks, pitch=pitches))
    ticks = ticks.take(order)
    bars = ticks // bar_ticks
    places = ticks - bars * bar_ticks
    off_beats, sixteenths = ticks - ticks // TICKS * TICKS, (places + 1) // (TICKS // 4) & 15
    times = notes.onsets.take(order), notes.durations.take(order)
    numbers = pitches.take(order), notes.velocities.take(order), parts, ticks, bars, places
    whole: tuple[Any, ...] = *times, *numbers, off_beats, sixteenths
    ends = accumulate((sum(map(len, group)) for group in groups), initial=0)
    return [GridNotes(*[column[start:end] for column in whole]) for start, end in pairwise(ends)]


class NoteGrid:
    """Notes quantised to TICKS a beat, with the key and the chord in force at each."""

    def __init__(self, analysis: ScoreAnalysis, *, timed: bool) -> None:
        self.analysis = analysis
        self.timed = timed
        self.tempo = analysis.tempo or DEFAULT_TEMPO
        self.bar_ticks = max(round(analysis.metre.bar_beats * TICKS), 1)
        pitched = [part for part in analysis.parts if len(part) and not part.is_drum]
        self.programs = np.array([part.program or 0 for part in pitched], dtype=np.int64)
        drums = [part for part in analysis.parts if part.is_drum]
        groups = [pitched, drums, [analysis.melody or _SILENCE], [analysis.bass or _SILENCE]]
        self.pitched, self.drums, self.melody, self.bass = _laid_out(groups, self.bar_ticks)
        self.drums.pitches = _DRUM_OF_KEY.take(self.drums.pitches)
        # Onset groups, where a part strikes a note or a chord: the index of the lowest note.
        self.groups = run_starts(_NOTE_ORDER.pack(part=self.pitched.parts, tick=self.pitched.ticks))
        self.group_sizes = spans(self.groups, len(self.pitched))
        self.group_parts = self.pitched.parts.take(self.groups)
        self.group_tops = self.pitched.pitches.take(self.groups + self.group_sizes - 1)

        self._key_beats = np.array([beat for beat, _ in analysis.keys])
        self._tonics = np.array([key.relative_major for _, key in analysis.keys])
        self.pitched_degrees = self.degrees(self.pitched)
        self.melody_degrees = self.degrees(self.melody)

        beats, roots, _, basses, tensions = analysis.progression
        sounding = roots != NO_ROOT
        self.chord_words = chord_words(analysis)
        self.chord_count = len(self.chord_words)
        self.chord_beats, self.chord_roots = beats[sounding], roots[sounding]
        self.chord_lengths = np.maximum(spans(beats, analysis.length)[sounding], 1 / TICKS)
        self.chord_inversions = (pitch_classes(basses - roots) * (basses != NO_ROOT))[sounding]
        self.chord_is_tense = np.fromiter(map(bool, tensions), bool, len(beats))[sounding]

    def degrees(self, notes: GridNotes) -> Integers:
        """Semitones above the relative major of the key in force."""
        if len(self._tonics) == 1:
            return pitch_classes(notes.pitches - self._tonics[0])
        keys = segment_indices(self._key_beats, notes.onsets + _EARLY)
        return pitch_classes(notes.pitches - self._tonics.take(keys))

    def rate(self, notes: GridNotes) -> float:
        """How fast these notes come, in fifths of a note a second."""
        return notes.per_bar * self.tempo / self.bar_ticks

    def roots_at(self, beats: Floats) -> Integers:
        """The root of the chord in force at each beat, as a pitch class."""
        return self.chord_roots.take(segment_indices(self.chord_beats, beats + _EARLY))

    def above_root(self, notes: GridNotes) -> Integers:
        """Semitones above the root of the chord in force; empty if there are no chords."""
        if not self.chord_count:
            return notes.pitches[:0]
        return pitch_classes(notes.pitches - self.roots_at(notes.onsets))
