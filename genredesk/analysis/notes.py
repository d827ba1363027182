"""The notes of many parts in one set of arrays, so that they are all worked on at once."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from genredesk.array_types import Floats, Integers
from genredesk.piece import Part

_LOW_QUANTILE = 0.08
_ON_THE_KEYBOARD = np.arange(128)


@dataclass
class VoiceNotes:
    """Sorted by voice, then onset. A voice is a part, or a MIDI channel through its programs."""

    onsets: Floats
    durations: Floats
    pitches: Integers
    velocities: Integers
    voices: Integers
    sources: list[Part]  # the longest part of each voice

    def __len__(self) -> int:
        return len(self.onsets)

    @cached_property
    def heights(self) -> Integers:
        """Semitones above the piece's own bass register, or 0: the same in any transposition."""
        below = np.bincount(self.pitches).cumsum()
        heights: Integers = self.pitches - below.searchsorted(_LOW_QUANTILE * len(self))
        return np.maximum(heights, 0, out=heights)

    def line(self, chosen: Integers) -> Part:
        """The chosen notes of one voice, each cut off where the next begins."""
        onsets, durations = self.onsets[chosen], self.durations[chosen]
        np.minimum(durations[:-1], onsets[1:] - onsets[:-1], out=durations[:-1])
        source = self.sources[self.voices[chosen[0]]]
        return source.playing(onsets, durations, self.pitches[chosen], self.velocities[chosen])


def gather(parts: list[Part]) -> VoiceNotes:
    """The notes of these parts, which are not empty, with times in the file's beats."""
    sources: list[Part] = []
    voices = []
    for part in parts:
        last = sources[-1] if sources else None
        if not (last and part.channel is not None and _place(part) == _place(last)):
            sources.append(part)
        elif len(part) > len(last):
            sources[-1] = part
        voices.append(len(sources) - 1)
    times, numbers = [np.zeros(0)], [np.zeros(0, dtype=np.int64)]
    pitches = np.concatenate(numbers + [part.pitches for part in parts])
    notes = VoiceNotes(
        np.concatenate(times + [part.onsets for part in parts]),
        np.concatenate(times + [part.durations for part in parts]),
        _ON_THE_KEYBOARD.take(pitches, mode="clip"),
        np.concatenate(numbers + [part.velocities for part in parts]),
        np.array(voices, dtype=np.int64).repeat([len(part) for part in parts]),
        sources,
    )
    if len(sources) < len(parts):
        order = (notes.voices * (notes.onsets.max() + 1) + notes.onsets).argsort(kind="stable")
        notes.onsets, notes.durations = notes.onsets[order], notes.durations[order]
        notes.pitches, notes.velocities = notes.pitches[order], notes.velocities[order]
    return notes


def _place(part: Part) -> tuple[int | None, int | None]:
    return part.track, part.channel
