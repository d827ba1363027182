"""Measures chords, keys, melodies, beats and speed on the half of the truth that tuning never saw.

python -m benchmarks.analysis CORPORA [--tuning-half]
"""

import sys
import time
from collections import defaultdict
from pathlib import Path
from random import Random

import numpy as np

from genredesk.analysis.pipeline import analyse, longest_key
from genredesk.features.score.words import chord_words, melody_words
from genredesk.readers.midi import smf as midi
from tools.train_analysis.arranging import Style, arrange
from tools.train_analysis.matching import matched_songs
from tools.train_analysis.truth import KEYED_SOURCES, Half, analysed_scores, chords_at, played_live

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


def report(name, outcomes):
    print(f"{name:60} {np.mean(outcomes):6.1%}  of {len(outcomes):,}", flush=True)


def chord_pairs(song, heard_piece=None, true_beats=None):
    """The true and the heard chord on every sixteenth note that has a true one."""
    analysis = analyse(heard_piece or song.piece)
    beats = analysis.file_beats(np.array([chord.beat for chord in analysis.chords]))
    heard = [chord._replace(beat=beat) for chord, beat in zip(analysis.chords, beats, strict=True)]
    times = np.arange(0.125, song.piece.length, 0.25)
    played = times if true_beats is None else np.interp(times, range(len(true_beats)), true_beats)
    pairs = zip(chords_at(song.chords, times), chords_at(heard, played), strict=True)
    return [pair for pair in pairs if pair[0].root is not None or pair[0].quality == "other"]


def right(pairs):
    return [true[1:3] == heard[1:3] for true, heard in pairs]


def measure_chords(songs, sheets, files):
    pairs = [pair for song in songs for pair in chord_pairs(song)]
    report("pop piano: root and quality, share of time", right(pairs))
    report("pop piano: root", [true.root == heard.root for true, heard in pairs])
    pairs = [pair for song in analysed_scores(sheets) for pair in chord_pairs(song)]
    report("analysed scores: root and quality", right(pairs))
    report("analysed scores: root", [true.root == heard.root for true, heard in pairs])
    matched = list(matched_songs(files, sheets))
    for domain in ("jazz", "popular"):
        pairs = [pair for found, song in matched if found == domain for pair in chord_pairs(song)]
        report(f"{domain} bands against a chart: root and quality", right(pairs))
        report(f"{domain} bands against a chart: root", [a.root == b.root for a, b in pairs])
    charts = [piece for row, piece in sheets if row["domain"] == "jazz" and piece.chords]
    for place, (name, style) in enumerate(JAZZ_STYLES.items()):
        voiced = [arrange(chart, style, Random(0)) for chart in charts[place % 4 :: 4]]
        pairs = [pair for song in voiced for pair in chord_pairs(song)]
        report(f"sevenths: {name}", right(p for p in pairs if p[0].quality in SEVENTHS))


def key_at(keys, beat):
    return [key for start, key in keys if start <= beat][-1]


def measure_keys(songs, sheets):
    heard = [(analyse(song.piece), song.keys) for song in songs]
    longest = [h.key == longest_key(keys, h.length) for h, keys in heard]
    report("pop piano: key is the one that lasts longest", longest)
    report("pop piano: key is the opening key", [h.key == keys[0][1] for h, keys in heard])
    report("pop piano: key is one of its keys", [h.key in dict(keys).values() for h, keys in heard])
    moments = [
        (key_at(h.keys, beat), key_at(keys, beat))
        for h, keys in heard
        for beat in range(0, int(h.length), 4)
    ]
    report("pop piano: key in force", [found == true for found, true in moments])
    scales = [found.relative_major == true.relative_major for found, true in moments]
    report("pop piano: relative major in force", scales)
    report("pop piano: key changes found", [len(h.keys) > 1 for h, keys in heard if keys[1:]])
    report("pop piano: no change invented", [len(h.keys) == 1 for h, k in heard if not k[1:]])
    by_domain = defaultdict(list)
    for row, piece in sheets:
        if row["source"] in KEYED_SOURCES and piece.key:
            by_domain[row["domain"]].append(analyse(piece).key == piece.key)
    for domain, outcomes in by_domain.items():
        report(f"{domain} sheets: the written key", outcomes)


def measure_melodies(marked):
    by_source = defaultdict(list)
    for row, piece in marked:
        melody = analyse(piece).melody
        found = (melody.track, melody.channel) == (int(row["track"]), int(row["channel"]))
        by_source[row["source"]].append(found)
        by_source["all"].append(found)
    for source, outcomes in sorted(by_source.items()):
        report(f"melody track: {source}", outcomes)


def measure_beats(songs, marked):
    random = np.random.default_rng(0)
    bands = [(piece, analyse(piece)) for row, piece in marked if row["source"] == "melodyid"]
    for name, (own_tempo, sway) in WARPS.items():
        on_beat, same_tempo, on_bar = [], [], []
        for piece, before in bands:
            tempo = before.tempo * 1.03 if own_tempo else 120.12
            live, true_beats = played_live(piece, tempo, sway, random)
            after = analyse(live)
            heard = np.interp(true_beats, after.grid.file, after.grid.musical)[4:-4]
            on_beat.append(np.mean(abs(heard - heard.round()) < 0.1))
            same_tempo.append(abs(np.median(np.diff(heard)) - 1) < 0.04)
            bars = heard[::4] / 4
            on_bar.append(np.mean(abs(bars - bars.round()) < 0.03))
        report(f"bands, {name}: beats found", on_beat)
        report(f"bands, {name}: tempo", same_tempo)
        report(f"bands, {name}: bar lines", on_bar)
        tempo = 76 if own_tempo else 120.12
        performed = [(song, *played_live(song.piece, tempo, sway, random)) for song in songs[::3]]
        pairs = [pair for song in performed for pair in chord_pairs(*song)]
        report(f"pop piano, {name}: root and quality", right(pairs))


def measure_speed(paths):
    files = [path.read_bytes() for path in paths]
    spent = np.zeros(3)
    for data in files:
        times = [time.process_time()]
        piece = midi.read(data)[0]
        times.append(time.process_time())
        analysis = analyse(piece)
        times.append(time.process_time())
        chord_words(analysis)
        melody_words(analysis.melody or piece.parts[0])
        spent += np.diff([*times, time.process_time()])
    read, heard, words = spent / len(files) * 1000
    print(f"ms of CPU a file: read {read:.2f}, hear {heard:.2f}, words {words:.2f}")


if __name__ == "__main__":
    half = Half(Path(sys.argv[1]), tuning="--tuning-half" in sys.argv)
    songs, sheets = half.pop_songs(), half.listed("sheets/manifest.csv")
    marked, files = half.listed("midi/truth/melody.csv"), half.listed("midi/manifest.csv")
    measure_chords(songs, sheets, files)
    measure_keys(songs, sheets)
    measure_melodies(marked)
    measure_beats(songs, marked)
    measure_speed([half.corpora / "midi" / row["path"] for row, _ in files])
