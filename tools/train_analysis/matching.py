"""Labelling real band arrangements with the chords of a chart of the same tune."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from genredesk.analysis import pipeline
from genredesk.analysis.chords.recognition import CHORD_TONES, QUALITY_NAMES, merge_repeats
from genredesk.array_types import Floats
from genredesk.piece import Chord, Piece
from tools.train_analysis.truth import Listed, Song, chords_at, simplified

_WINDOW = 32  # pulses that must fit the chart in one piece
_GOOD_FIT = 0.7
_SPEEDS = (0.5, 1, 2)  # beats of the chart to a beat of the arrangement


def matched_songs(midi: list[Listed], sheets: list[Listed]) -> Iterator[tuple[str, Song]]:
    """Each with its domain. Passages that fit no chart well are left without a chord."""
    charts = defaultdict(list)
    for row, piece in sheets:
        if piece.chords and piece.timed and row["domain"] != "academic":
            charts[_plain(row["title"])].append(piece)
    for row, piece in midi:
        namesakes = charts.get(_plain(row["title"]))
        if namesakes and row["source"] != "nottingham" and (chords := _match(piece, namesakes)):
            yield row["domain"], Song(piece, chords, [])


def with_chroma(piece: Piece) -> pipeline.AnalysisState:
    """The analysis up to the chroma, as if the piece had no chord symbols."""
    stages = pipeline.place_notes, pipeline.pick_melody, pipeline.measure_chroma
    return pipeline.run_stages(replace(piece, chords=[]), *stages)


def _plain(title: str) -> str:
    return re.sub(r"\b(the|a|and)\b|\(.*\)|\W", "", title.lower())


def _match(piece: Piece, charts: list[Piece]) -> list[Chord]:
    """Plain templates do the matching, so the labels owe nothing to the chord networks."""
    state = with_chroma(piece)
    chroma = state.chroma
    if chroma is None or state.grid.tracked or chroma.bass.shape[1] < _WINDOW:
        return []
    played = _standard((chroma.sounding + chroma.bass).T)
    best: tuple[float, list[Chord]] = (0, [])
    for chart in charts:
        for speed in _SPEEDS:
            step = speed * state.pulse
            written = chords_at(
                chart.chords, np.arange(chart.pickup, chart.length, step) + step / 2
            )
            if len(written) >= _WINDOW:
                best = max(best, _fit(played, written), key=lambda fit: fit[0])
    grid = state.grid
    beats = np.interp(np.arange(len(best[1])) * state.pulse, grid.musical, grid.file).tolist()
    return merge_repeats([c._replace(beat=beat) for c, beat in zip(best[1], beats, strict=True)])


def _standard(profiles: Floats) -> Floats:
    centred = profiles - profiles.mean(axis=1, keepdims=True)
    return centred / (np.linalg.norm(centred, axis=1, keepdims=True) + 1e-6)


def _fit(played: Floats, written: list[Chord]) -> tuple[float, list[Chord]]:
    """How well the chart fits in its best transposition, and a chord for each pulse."""
    expected: Floats = np.zeros((len(written), 12))
    for profile, chord in zip(expected, written, strict=True):
        if chord.root is not None:
            profile += np.roll(CHORD_TONES[QUALITY_NAMES.index(chord.quality)], chord.root)
            profile[chord.root if chord.bass is None else chord.bass] += 0.7
    expected = _standard(expected)
    windows = played[: len(played) // _WINDOW * _WINDOW].reshape(-1, _WINDOW * 12)
    places = (np.arange(len(written))[:, None] + np.arange(_WINDOW)) % len(written)
    passages = (np.roll(expected, up, axis=1)[places].reshape(len(written), -1) for up in range(12))
    fits = np.array([windows @ passage.T / _WINDOW for passage in passages])
    up = int(fits.max(axis=2).sum(axis=1).argmax())
    unknown = Chord(0, None)
    moved = [
        unknown if c.root is None else Chord(0, (c.root + up) % 12, simplified(c.quality))
        for c in written
    ]
    chords = []
    for fit in fits[up]:
        chords += [moved[at] if fit.max() > _GOOD_FIT else unknown for at in places[fit.argmax()]]
    good = float(np.maximum(fits[up].max(axis=1) - _GOOD_FIT, 0).sum())
    return good, [*chords, unknown]
