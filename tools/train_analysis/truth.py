"""The labelled music that analysis learns from and is measured on, split in two halves by group."""

import csv
import hashlib
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from genredesk.array_types import Floats
from genredesk.errors import UnreadableError
from genredesk.piece import QUALITIES, Chord, Key, Part, Piece, Tempo
from genredesk.readers import read_pieces
from genredesk.readers.midi.chunks import META, events, split_chunks

NOTE_NAMES = ("C", "C#", "D", "Eb", "E", "F", "F#", "G", "Ab", "A", "Bb", "B")
# These sources write a mode as well as a signature, and write both with care.
KEYED_SOURCES = {
    *("ireal", "wir-analyses", "dcml", "cocopops-billboard", "cocopops-rollingstone"),
    *("nottingham", "tuneworks", "openbook", "lilypond-lead-sheets", "mpb"),
}
_FEWEST_SYLLABLES = 60
_SIMPLER = {
    **{"9": "7", "13": "7", "aug7": "7", "maj9": "maj7", "min9": "min7", "min11": "min7"},
    **{"11": "7sus4", "minmaj7": "min"},
}
_KEY_IN_TITLE = re.compile(r"\b([A-G])[ -]?(flat|sharp|b|#)?[ -](major|minor)\b", re.IGNORECASE)


class Song(NamedTuple):
    """A piece without chord symbols, and its true chords and keys in the file's beats."""

    piece: Piece
    chords: list[Chord]
    keys: list[tuple[float, Key]]


class Listed(NamedTuple):
    row: dict[str, str]
    piece: Piece


def simplified(quality: str) -> str:
    """The nearest quality that is recognised from notes."""
    return _SIMPLER.get(quality, quality)


class Half:
    """The half for tuning, or the half for measuring.

    The MIDI manifest holds no keys, chords or melodies, so both get all of it.
    """

    def __init__(self, corpora: Path, *, tuning: bool) -> None:
        self.corpora = corpora
        self.tuning = tuning

    def _rows(self, table: str) -> Iterator[dict[str, str]]:
        with (self.corpora / table).open(encoding="utf-8", newline="") as lines:
            for row in csv.DictReader(lines):
                digest = hashlib.sha256((row.get("group") or row["path"]).encode()).digest()
                if table == "midi/manifest.csv" or digest[0] % 2 != self.tuning:
                    yield row

    def listed(self, table: str) -> list[Listed]:
        folder = self.corpora / table.partition("/")[0]
        found = []
        for row in self._rows(table):
            try:
                found.append(Listed(row, read_pieces(folder / row["path"])[0]))
            except UnreadableError as error:
                print(f"{row['path']}: {error}")
        return found

    def pop_songs(self) -> list[Song]:
        chords: dict[str, list[Chord]] = defaultdict(list)
        for row in self._rows("midi/truth/chords.csv"):
            song, start = chords[row["path"]], float(row["start_beat"])
            if song and song[-1].beat >= start - 1e-3:
                song.pop()
            if row["quality"] in QUALITIES:
                song.append(Chord(start, NOTE_NAMES.index(row["root"]), row["quality"]))
            else:
                song.append(Chord(start, None, "other"))
            song.append(Chord(float(row["end_beat"]), None))
        keys = defaultdict(list)
        for row in self._rows("midi/truth/keys.csv"):
            key = Key(NOTE_NAMES.index(row["tonic"]), row["mode"] == "minor")
            keys[row["path"]].append((float(row["start_beat"]), key))
        return [
            Song(read_pieces(self.corpora / "midi" / path)[0], song, keys[path])
            for path, song in chords.items()
        ]


def analysed_scores(sheets: list[Listed]) -> list[Song]:
    """Scores that also have an analysis of the same length."""
    analyses = {
        Path(row["path"]).stem: piece for row, piece in sheets if row["source"] == "wir-analyses"
    }
    songs = []
    for row, piece in sheets:
        chart = analyses.get(Path(row["path"]).stem)
        if chart and row["source"] == "wir-scores" and chart.length == piece.length:
            late = piece.pickup - chart.pickup
            songs.append(Song(piece, [c._replace(beat=c.beat + late) for c in chart.chords], []))
    return songs


def sung_part(path: Path, piece: Piece) -> Part | None:
    """The part whose notes fall on the syllables of a karaoke file."""
    midi = split_chunks(path.read_bytes())
    timings = [
        [event.tick for event in events(track) if event.status == META and event.data[0] in (1, 5)]
        for track in midi.tracks
        if track.count(b"\xff\x01") + track.count(b"\xff\x05") > _FEWEST_SYLLABLES
    ]
    syllables = np.unique(max(timings, key=len, default=[])) / midi.division
    parts = [part for part in piece.parts if not part.is_drum]
    if len(syllables) < _FEWEST_SYLLABLES or not parts:
        return None

    def agreement(part: Part) -> float:
        following = np.append(part.onsets, np.inf)[part.onsets.searchsorted(syllables - 0.1)]
        return float(2 * (following < syllables + 0.15).sum() / (len(part) + len(syllables)))

    best = max(parts, key=agreement)
    return best if agreement(best) > 0.65 else None


def key_in_title(title: str) -> Key | None:
    if not (match := _KEY_IN_TITLE.search(title)):
        return None
    accidental = {"flat": -1, "b": -1, "sharp": 1, "#": 1}.get((match[2] or "").lower(), 0)
    return Key((NOTE_NAMES.index(match[1].upper()) + accidental) % 12, match[3].lower() == "minor")


def chords_at(chords: list[Chord], beats: Floats) -> list[Chord]:
    places = np.searchsorted([chord.beat for chord in chords], beats, "right")
    padded = [Chord(0, None), *chords]
    return [padded[place] for place in places.tolist()]


def played_live(
    piece: Piece, tempo: float, sway: float, random: np.random.Generator
) -> tuple[Piece, Floats]:
    """The piece off the grid, its tempo swaying by that share; and where its beats then lie."""
    beats = np.arange(int(piece.length) + 3)
    wander = np.convolve(random.normal(size=len(beats) + 23), np.hanning(24), "valid") / 3
    lengths = 120 / tempo * np.exp(sway * (wander + 0.3 * random.normal(size=len(beats))))
    placed = lengths.cumsum() + random.uniform(0, 2)
    parts = []
    for part in piece.parts:
        onsets = np.interp(part.onsets, beats, placed)
        durations = np.interp(part.onsets + part.durations, beats, placed) - onsets
        onsets = np.maximum(onsets + random.normal(0, 0.02, len(part)), 0)
        order = onsets.argsort()
        parts.append(
            replace(
                part,
                onsets=onsets[order],
                durations=durations[order],
                pitches=part.pitches[order],
                velocities=part.velocities[order],
            )
        )
    live = replace(piece, parts=parts, metres=[], tempos=[Tempo(0, 120)], length=float(placed[-1]))
    return live, placed
