"""Other forms that a piece could arrive in. Training on them teaches the music, not the source."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from genredesk.features.hearing import Hearing
from genredesk.piece import DEFAULT_VELOCITY, QUALITIES, Kind, Part, Piece


def renditions(piece: Piece, hearing: Hearing, random: np.random.Generator) -> Iterator[Piece]:
    """Only a share of the pieces get each, since training time grows with the cube of them all."""
    if hearing.chords_written:
        if random.random() < 0.5:
            yield as_midi(piece, random)
        if piece.parts and random.random() < 0.5:
            yield replace(piece, chords=[])
    elif random.random() < 0.25:
        yield as_lead_sheet(hearing)


def as_midi(piece: Piece, random: np.random.Generator) -> Piece:
    """A lead sheet or chart as a notation program plays it: its symbols become block chords."""
    ends = [*(chord.beat for chord in piece.chords[1:]), piece.length]
    floor, doubled = int(random.integers(43, 53)), random.random() < 0.5
    rows: list[tuple[float, float, int]] = []
    for chord, end in zip(piece.chords, ends, strict=True):
        if chord.root is None or end <= chord.beat:
            continue
        root = floor + (chord.root - floor) % 12
        intervals = QUALITIES[chord.quality].intervals
        pitches = {root + step for step in intervals[:4]}
        pitches |= {root + 12 + step for step in (*intervals[4:], *chord.tensions)}
        if chord.bass is not None or doubled:
            bass = chord.root if chord.bass is None else chord.bass
            pitches.add(root - 12 + (bass - root) % 12)
        rows += [(chord.beat, end - chord.beat, pitch) for pitch in sorted(pitches)]
    onsets, durations, struck = np.array(rows).reshape(-1, 3).T
    velocities = np.full(len(rows), DEFAULT_VELOCITY)
    blocks = Part(onsets, durations, struck.astype(np.int64), velocities, track=len(piece.parts))
    return replace(piece, kind=Kind.MIDI, parts=[*piece.parts, blocks], chords=[], key=None)


def as_lead_sheet(hearing: Hearing) -> Piece:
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
