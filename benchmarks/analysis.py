"""Measures chords, keys, melodies and beats on the half of the truth that tuning never saw.

python -m benchmarks.analysis CORPORA
"""

import sys
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from pathlib import Path
from random import Random
from typing import Any

import numpy as np

from benchmarks.results import record
from genredesk.analysis.pipeline import analyse, longest_key
from genredesk.array_types import Floats
from genredesk.piece import Chord, Key, Piece
from tools.train_analysis.arranging import Style, arrange
from tools.train_analysis.matching import matched_songs
from tools.train_analysis.truth import (
    KEYED_SOURCES,
    Half,
    Listed,
    Song,
    analysed_scores,
    chords_at,
    played_live,
)

Measures = Iterator[tuple[str, Sequence[Any]]]  # what is measured, and each outcome

SEVENTHS = {"7", "maj7", "min7", "hdim7", "dim7"}
JAZZ_STYLES = {
    "block chords alone": Style("root position", "held", "none", melody=False, one_track=True),
    "close, held bass, melody": Style("close", "held", "held"),
    "drop 2, quarters, walking bass, melody": Style("drop 2", "quarters", "walking"),
    "shells, Charleston, walking bass, melody": Style("shell", "charleston", "walking"),
    "rootless, pushed, walking bass, melody": Style("rootless", "pushed", "walking"),
    "stride on one track, melody": Style("close", "backbeat", "two-feel", one_track=True),
    "bossa, melody": Style("drop 2", "bossa", "two-feel"),
}
# Whether the piece keeps its own tempo rather than almost the file's, and how far that sways.
WARPS = {
    "stretched 0.1%": (False, 0),
    "steady": (True, 0),
    "tempo sways 2%": (True, 0.02),
    "tempo sways 6%": (True, 0.06),
}


def chord_pairs(
    song: Song, heard_piece: Piece | None = None, true_beats: Floats | None = None
) -> list[tuple[Chord, Chord]]:
    """The true and the heard chord on every sixteenth note that has a true one."""
    analysis = analyse(heard_piece or song.piece)
    beats = analysis.file_beats(np.array([chord.beat for chord in analysis.chords]))
    heard = [chord._replace(beat=beat) for chord, beat in zip(analysis.chords, beats, strict=True)]
    times = np.arange(0.125, song.piece.length, 0.25)
    played = times if true_beats is None else np.interp(times, range(len(true_beats)), true_beats)
    pairs = zip(chords_at(song.chords, times), chords_at(heard, played), strict=True)
    return [pair for pair in pairs if pair[0].root is not None or pair[0].quality == "other"]


def right(pairs: Iterable[tuple[Chord, Chord]]) -> list[bool]:
    return [true[1:3] == heard[1:3] for true, heard in pairs]


def measure_chords(songs: list[Song], sheets: list[Listed], files: list[Listed]) -> Measures:
    pairs = [pair for song in songs for pair in chord_pairs(song)]
    yield "pop piano: root and quality", right(pairs)
    yield "pop piano: root", [true.root == heard.root for true, heard in pairs]
    pairs = [pair for song in analysed_scores(sheets) for pair in chord_pairs(song)]
    yield "analysed scores: root and quality", right(pairs)
    yield "analysed scores: root", [true.root == heard.root for true, heard in pairs]
    matched = list(matched_songs(files, sheets))
    for domain in ("jazz", "popular"):
        pairs = [pair for found, song in matched if found == domain for pair in chord_pairs(song)]
        yield f"{domain} bands against a chart: root and quality", right(pairs)
        yield f"{domain} bands against a chart: root", [a.root == b.root for a, b in pairs]
    charts = [piece for row, piece in sheets if row["domain"] == "jazz" and piece.chords]
    for place, (name, style) in enumerate(JAZZ_STYLES.items()):
        voiced = [arrange(chart, style, Random(0)) for chart in charts[place % 4 :: 4]]
        pairs = [pair for song in voiced for pair in chord_pairs(song)]
        yield f"sevenths: {name}", right(p for p in pairs if p[0].quality in SEVENTHS)


def key_at(keys: list[tuple[float, Key]], beat: float) -> Key:
    return [key for start, key in keys if start <= beat][-1]


def measure_keys(songs: list[Song], sheets: list[Listed]) -> Measures:
    heard = [(analyse(song.piece), song.keys) for song in songs]
    longest = [h.key == longest_key(keys, h.length) for h, keys in heard]
    yield "pop piano: key is the one that lasts longest", longest
    yield "pop piano: key is the opening key", [h.key == keys[0][1] for h, keys in heard]
    yield "pop piano: key is one of its keys", [h.key in dict(keys).values() for h, keys in heard]
    moments = [
        (key_at(h.keys, beat), key_at(keys, beat))
        for h, keys in heard
        for beat in range(0, int(h.length), 4)
    ]
    yield "pop piano: key in force", [found == true for found, true in moments]
    scales = [found.relative_major == true.relative_major for found, true in moments]
    yield "pop piano: relative major in force", scales
    yield "pop piano: key changes found", [len(h.keys) > 1 for h, keys in heard if keys[1:]]
    yield "pop piano: no change invented", [len(h.keys) == 1 for h, k in heard if not k[1:]]
    by_domain = defaultdict(list)
    for row, piece in sheets:
        if row["source"] in KEYED_SOURCES and piece.key:
            by_domain[row["domain"]].append(analyse(piece).key == piece.key)
    for domain, outcomes in by_domain.items():
        yield f"{domain} sheets: the written key", outcomes


def measure_melodies(marked: list[Listed]) -> Measures:
    by_source = defaultdict(list)
    for row, piece in marked:
        melody = analyse(piece).melody
        found = melody is not None and (melody.track, melody.channel) == (
            int(row["track"]),
            int(row["channel"]),
        )
        by_source[row["source"]].append(found)
        by_source["all"].append(found)
    for source, outcomes in sorted(by_source.items()):
        yield f"melody track: {source}", outcomes


def measure_beats(songs: list[Song], marked: list[Listed]) -> Measures:
    random = np.random.default_rng(0)
    bands = [(piece, analyse(piece)) for row, piece in marked if row["source"] == "melodyid"]
    for name, (own_tempo, sway) in WARPS.items():
        on_beat, same_tempo, on_bar = [], [], []
        for piece, before in bands:
            tempo = (before.tempo or 120) * 1.03 if own_tempo else 120.12
            live, true_beats = played_live(piece, tempo, sway, random)
            after = analyse(live)
            heard = np.interp(true_beats, after.grid.file, after.grid.musical)[4:-4]
            on_beat.append(np.mean(abs(heard - heard.round()) < 0.1))
            same_tempo.append(abs(np.median(np.diff(heard)) - 1) < 0.04)
            bars = heard[::4] / 4
            on_bar.append(np.mean(abs(bars - bars.round()) < 0.03))
        yield f"bands, {name}: beats found", on_beat
        yield f"bands, {name}: tempo", same_tempo
        yield f"bands, {name}: bar lines", on_bar
        tempo = 76 if own_tempo else 120.12
        performed = [(song, *played_live(song.piece, tempo, sway, random)) for song in songs[::3]]
        pairs = [pair for song in performed for pair in chord_pairs(*song)]
        yield f"pop piano, {name}: root and quality", right(pairs)


def main() -> None:
    half = Half(Path(sys.argv[1]), tuning=False)
    songs, sheets = half.pop_songs(), half.listed("sheets/manifest.csv")
    marked, files = half.listed("midi/truth/melody.csv"), half.listed("midi/manifest.csv")
    tables = {
        "chords": measure_chords(songs, sheets, files),
        "keys-and-melody": chain(measure_keys(songs, sheets), measure_melodies(marked)),
        "beat-tracking": measure_beats(songs, marked),
    }
    for name, measures in tables.items():
        rows = [(what, f"{np.mean(right):.1%}", f"{len(right):,}") for what, right in measures]
        record(name, ["", "right", "of"], rows)


if __name__ == "__main__":
    main()
