"""What a reader returns. Times in a score are beats: quarter notes from the start of the file."""

import re
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

NOTE_NAMES = ("C", "Db", "D", "Eb", "E", "F", "F#", "G", "Ab", "A", "Bb", "B")
DEFAULT_VELOCITY = 80


class Quality(NamedTuple):
    suffix: str
    intervals: tuple[int, ...]


# Keyed by Harte name. Stored chord words count on this order: add new ones at the end.
QUALITIES = {
    "maj": Quality("", (0, 4, 7)),
    "min": Quality("m", (0, 3, 7)),
    "7": Quality("7", (0, 4, 7, 10)),
    "maj7": Quality("maj7", (0, 4, 7, 11)),
    "min7": Quality("m7", (0, 3, 7, 10)),
    "dim": Quality("dim", (0, 3, 6)),
    "hdim7": Quality("m7b5", (0, 3, 6, 10)),
    "dim7": Quality("dim7", (0, 3, 6, 9)),
    "aug": Quality("aug", (0, 4, 8)),
    "sus4": Quality("sus4", (0, 5, 7)),
    "sus2": Quality("sus2", (0, 2, 7)),
    "maj6": Quality("6", (0, 4, 7, 9)),
    "min6": Quality("m6", (0, 3, 7, 9)),
    "minmaj7": Quality("m(maj7)", (0, 3, 7, 11)),
    "aug7": Quality("7#5", (0, 4, 8, 10)),
    "7sus4": Quality("7sus4", (0, 5, 7, 10)),
    "9": Quality("9", (0, 4, 7, 10, 2)),
    "maj9": Quality("maj9", (0, 4, 7, 11, 2)),
    "min9": Quality("m9", (0, 3, 7, 10, 2)),
    "11": Quality("11", (0, 7, 10, 2, 5)),
    "min11": Quality("m11", (0, 3, 7, 10, 5)),
    "13": Quality("13", (0, 4, 7, 10, 9)),
    "5": Quality("5", (0, 7)),
}


class Kind(StrEnum):
    MIDI = "midi"
    SCORE = "score"
    CHART = "chart"
    RECORDING = "recording"
    LYRICS = "lyrics"


class Key(NamedTuple):
    tonic: int
    minor: bool = False

    @property
    def relative_major(self) -> int:
        return (self.tonic + 3 * self.minor) % 12

    def __str__(self) -> str:
        name = NOTE_NAMES[self.tonic]
        if self.minor:
            return {"Db": "C#", "Ab": "G#"}.get(name, name) + " minor"
        return name + " major"


class Chord(NamedTuple):
    """A chord that lasts until the next one. Pitch classes count from C = 0."""

    beat: float
    root: int | None  # None is "no chord"
    quality: str = "maj"
    bass: int | None = None  # only where it is not the root
    tensions: tuple[int, ...] = ()  # semitones above the root, beyond the quality's: b9 is 1


class Metre(NamedTuple):
    beat: float
    numerator: int
    denominator: int

    @property
    def bar_beats(self) -> float:
        return 4 * self.numerator / self.denominator


class Tempo(NamedTuple):
    beat: float
    quarters_per_minute: float


@dataclass(slots=True)
class Part:
    """One instrument's notes at sounding pitch, sorted by onset, with ties joined."""

    onsets: NDArray[np.float64]
    durations: NDArray[np.float64]
    pitches: NDArray[np.int64]
    velocities: NDArray[np.int64]
    name: str = ""
    program: int | None = None  # General MIDI, from 0
    is_drum: bool = False
    track: int | None = None  # MIDI track chunk, or the part's place in a score, from 0
    channel: int | None = None
    instrument: str = ""  # the format's own word for it, such as "wind.reed.oboe" or "violn"
    clef: str = ""  # the first: "G", "F", "C" or "TAB"
    sung: bool = False  # it has words under its notes

    def __len__(self) -> int:
        return len(self.onsets)

    def playing(
        self,
        onsets: NDArray[Any],
        durations: NDArray[Any],
        pitches: NDArray[Any],
        velocities: NDArray[Any],
    ) -> "Part":
        """The same player with other notes."""
        player = self.name, self.program, self.is_drum, self.track, self.channel
        return Part(onsets, durations, pitches, velocities, *player)

    def taken(self, notes: NDArray[np.intp] | NDArray[np.bool_]) -> "Part":
        """The same part with only these notes."""
        return self.playing(
            self.onsets[notes], self.durations[notes], self.pitches[notes], self.velocities[notes]
        )


def joined(parts: list[Part]) -> Part:
    """The parts' notes one after another, so no longer sorted, with the first part's player."""
    columns = zip(*((p.onsets, p.durations, p.pitches, p.velocities) for p in parts), strict=True)
    return parts[0].playing(*map(np.concatenate, columns))


@dataclass(slots=True)
class Sound:
    """Mono excerpts from across a recording, silence passed over."""

    excerpts: list[NDArray[np.float32]]
    sample_rate: int


class Heard(NamedTuple):
    """What the analysis of a score finds of the piece as a whole."""

    key: Key | None  # within its signature, if it has one
    metre: Metre
    tempo: float | None
    is_tracked: bool  # the beats were found by ear, as the file's own were no use


class Finding(NamedTuple):
    """The value of a field, and whether it was heard or is what the file states."""

    value: Any
    is_heard: bool = False


@dataclass(slots=True)
class Piece:
    kind: Kind
    title: str = ""
    performer: str = ""
    album_artist: str = ""
    composer: str = ""
    album: str = ""
    year: int | None = None
    forms: list[str] = field(default_factory=list)  # the file's words for it, such as ABC's "Reel"
    scoring: list[str] = field(default_factory=list)  # the file's words for who plays it
    file_genres: list[str] = field(default_factory=list)  # as the file's tags spell them
    lyrics: str = ""
    seconds: float | None = None
    start: float | None = None  # seconds into the file, for a track of a disc image

    parts: list[Part] = field(default_factory=list)
    chords: list[Chord] = field(default_factory=list)  # written symbols, in order
    key: Key | None = None  # as written, which may be wrong
    mode_stated: bool = False  # else `key` is only a signature, which two keys share
    metres: list[Metre] = field(default_factory=list)
    tempos: list[Tempo] = field(default_factory=list)
    pickup: float = 0.0  # beats before the first full bar
    length: float = 0.0  # in beats; it ends the last chord
    timed: bool = True  # False for a chart without bar lines, whose beats only give an order

    heard: Heard | None = None  # once it has been analysed
    sound: Sound | None = None
    warnings: list[str] = field(default_factory=list)  # what was mended or left out
    error: str | None = None  # set on a tune that could not be read, so the rest of its book can

    @property
    def track(self) -> tuple[float, float] | None:
        """The start and length, in seconds, of a track of a disc image."""
        return None if self.start is None else (self.start, self.seconds or 0)

    @property
    def artist(self) -> str:
        return self.performer or self.album_artist or self.composer


def year_in(date: str) -> int | None:
    """The first year in a date of any layout: "1969-09-26", "26/09/1969", "19690926", "c.1720"."""
    found = re.search(r"(?<!\d)(1\d{3}|20\d\d)(?:[01]\d[0-3]\d)?(?!\d)", date[:100])
    return int(found[1]) if found else None
