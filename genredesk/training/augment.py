"""Other forms that a piece could arrive in. Training on them teaches the music, not the source."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from genredesk.analysis.pipeline import ScoreAnalysis
from genredesk.piece import DEFAULT_VELOCITY, Kind, Piece


def renditions(
    piece: Piece, hearing: ScoreAnalysis, random: np.random.Generator
) -> Iterator[Piece]:
    """Only a share of the pieces get each, since training time grows with the cube of them all."""
    if hearing.chords_written:
        if piece.chords and piece.parts and random.random() < 0.6:
            yield replace(piece, chords=[])
        if piece.chords and piece.parts and random.random() < 0.35:
            yield replace(piece, parts=[])
        if random.random() < 0.25:
            yield _song_sheet(hearing)
        return
    if random.random() < 0.2:
        yield _lead_sheet(hearing)
    if piece.kind == Kind.MIDI and random.random() < 0.7:
        yield _thinned_half(piece, hearing.metre.bar_beats, random)


def _lead_sheet(hearing: ScoreAnalysis) -> Piece:
    """An arrangement as someone would jot it down: the melody and the chords they hear."""
    melody = hearing.melody
    parts = []
    if melody is not None:
        parts = [replace(melody, velocities=np.full(len(melody), DEFAULT_VELOCITY), program=None)]
    return Piece(
        Kind.SCORE,
        parts=parts,
        chords=hearing.chords,
        metres=[hearing.metre._replace(beat=0.0)],
        length=hearing.length,
    )


def _song_sheet(hearing: ScoreAnalysis) -> Piece:
    """Chords in their order and no more, as they stand above the words of a song."""
    chords = [chord._replace(beat=4.0 * place) for place, chord in enumerate(hearing.chords)]
    return Piece(Kind.CHART, chords=chords, length=4.0 * len(chords), timed=False)


def _thinned_half(piece: Piece, bar: float, random: np.random.Generator) -> Piece:
    """Half of the bars, from anywhere in the piece, with one part in five of a band left out."""
    bars = int(piece.length / bar / 2)
    start = int(random.integers(bars + 1)) * bar
    parts = []
    for part in piece.parts:
        if len(piece.parts) < 5 or random.random() < 0.8:
            kept = part.taken((part.onsets >= start) & (part.onsets < start + bars * bar))
            parts += [replace(kept, onsets=kept.onsets - start)] if len(kept) else []
    return replace(piece, parts=parts, length=bars * bar)
