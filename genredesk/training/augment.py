"""Data augmentation for scores: other forms in which the same music could arrive.

Most genres come from a few collections, each with its format, length, instruments and habits of
notation. Varying those keeps a model from recognising the collection in place of the genre.
"""

from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np
from numpy.random import Generator

from genredesk.analysis.pipeline import ScoreAnalysis
from genredesk.piece import DEFAULT_VELOCITY, Kind, Metre, Part, Piece, Tempo, joined

# General MIDI: piano, harpsichord, organ, accordion, guitar, violin, harp, strings, choir, oboe,
# clarinet, flute and recorder. Any of them may be given a tune, a hymn or a motet to play.
_PLAYBACK_PROGRAMS = (0, 6, 19, 21, 24, 40, 46, 48, 52, 68, 71, 73, 74)
_FEWEST_BARS = 12  # of an excerpt


def augmented(piece: Piece, analysis: ScoreAnalysis, random: Generator) -> Iterator[Piece]:
    """One other transcription of the piece, and by chance a reduction of it."""
    if piece.timed:
        yield _transcribed(piece, random)
    if analysis.chords_written:
        if piece.chords and piece.parts and random.random() < 0.5:
            yield _transcribed(replace(piece, chords=[]), random)
        if piece.chords and piece.parts and random.random() < 0.3:
            yield replace(piece, parts=[])
        if random.random() < 0.2:
            yield _song_sheet(analysis)
    elif analysis.chords and random.random() < 0.2:
        yield _lead_sheet(analysis)


def _lead_sheet(analysis: ScoreAnalysis) -> Piece:
    """An arrangement as someone would jot it down: the melody and the chords."""
    melody = analysis.melody
    return Piece(
        Kind.SCORE,
        parts=[] if melody is None else [replace(_even(melody), program=None)],
        chords=analysis.chords,
        metres=[analysis.metre._replace(beat=0.0)],
        length=analysis.length,
    )


def _song_sheet(analysis: ScoreAnalysis) -> Piece:
    """Chords in their order and no more, as they stand above the words of a song."""
    chords = [chord._replace(beat=4.0 * place) for place, chord in enumerate(analysis.chords)]
    return Piece(Kind.CHART, chords=chords, length=4.0 * len(chords), timed=False)


def _transcribed(piece: Piece, random: Generator) -> Piece:
    changes: tuple[tuple[float, Callable[[Piece, Generator], Piece]], ...] = (
        (0.65, _other_length),
        (0.6, _other_instruments),
        (0.6, _other_touch),
        (0.6, _other_tempo),
        (0.15, _other_note_values),
        (0.12, _performed),
    )
    for chance, change in changes:
        if random.random() < chance:
            piece = change(piece, random)
    return piece


def _other_length(piece: Piece, random: Generator) -> Piece:
    """An excerpt of a long piece, or a short one played twice."""
    bar = piece.metres[0].bar_beats if piece.metres else 4.0
    bars = round((piece.length - piece.pickup) / bar)
    if bars >= 3 * _FEWEST_BARS:
        kept = int(random.integers(_FEWEST_BARS, bars * 2 // 3))
        start = piece.pickup + bar * int(random.integers(bars - kept + 1))
        return _excerpt(piece, start, start + kept * bar)
    period = bars * bar
    return replace(
        piece,
        parts=[_merged([part, replace(part, onsets=part.onsets + period)]) for part in piece.parts],
        chords=sorted(
            [*piece.chords, *(chord._replace(beat=chord.beat + period) for chord in piece.chords)],
            key=lambda chord: chord.beat,
        ),
        length=piece.length + period,
    )


def _excerpt(piece: Piece, start: float, end: float) -> Piece:
    def within(events: list) -> list:  # type: ignore[type-arg]
        in_force = [event._replace(beat=0.0) for event in events if event.beat <= start][-1:]
        return in_force + [e._replace(beat=e.beat - start) for e in events if start < e.beat < end]

    parts = (part.taken((part.onsets >= start) & (part.onsets < end)) for part in piece.parts)
    return replace(
        piece,
        parts=[replace(part, onsets=part.onsets - start) for part in parts if len(part)],
        chords=within(piece.chords),
        metres=within(piece.metres),
        tempos=within(piece.tempos),
        pickup=0.0,
        length=end - start,
    )


def _other_instruments(piece: Piece, random: Generator) -> Piece:
    """A band loses some parts. Other music may be merged into one part, and changes its sound."""
    parts = piece.parts
    if any(part.is_drum for part in parts) and len(parts) >= 5:
        return replace(piece, parts=[p for p in parts if random.random() < 0.8] or parts)
    pitched = [part for part in parts if not part.is_drum]
    if 1 < len(pitched) <= 6 and random.random() < 0.35:
        pitched = [_merged(pitched)]
    unnamed = random.random() < (0.5 if any(part.program for part in pitched) else 0.15)
    program = None if unnamed else int(random.choice(_PLAYBACK_PROGRAMS))
    return replace(piece, parts=[replace(part, program=program) for part in pitched])


def _other_touch(piece: Piece, random: Generator) -> Piece:
    """Even dynamics become lively, as a notation program plays them, and lively ones even."""
    if any(len(part) and np.ptp(part.velocities) for part in piece.parts):
        return replace(piece, parts=[_even(part) for part in piece.parts])
    spread, held = random.uniform(0, 14), random.choice([1, 0.95, 0.85])
    parts = [
        replace(
            part,
            durations=part.durations * held,
            velocities=random.normal(DEFAULT_VELOCITY, spread, len(part)).clip(1, 127).astype(int),
        )
        for part in piece.parts
    ]
    return replace(piece, parts=parts)


def _other_tempo(piece: Piece, random: Generator) -> Piece:
    """Whether a score states a tempo depends on who typed it in."""
    if not piece.tempos:
        return replace(piece, tempos=[Tempo(0.0, 110 * random.lognormal(0, 0.25))])
    if not any(part.is_drum for part in piece.parts) and random.random() < 0.6:
        return replace(piece, tempos=[])
    factor = random.lognormal(0, 0.08)
    return replace(piece, tempos=[Tempo(beat, rate * factor) for beat, rate in piece.tempos])


def _other_note_values(piece: Piece, random: Generator) -> Piece:
    """Halved or doubled, as editions of early music and of folk tunes differ."""
    if not piece.parts or not piece.metres or any(part.is_drum for part in piece.parts):
        return piece
    durations = joined(piece.parts).durations
    factor = 0.5 if len(durations) and np.median(durations) > 0.6 else 2
    return replace(
        piece,
        parts=[
            replace(part, onsets=part.onsets * factor, durations=part.durations * factor)
            for part in piece.parts
        ],
        chords=[chord._replace(beat=chord.beat * factor) for chord in piece.chords],
        metres=[_rescaled(metre, factor) for metre in piece.metres],
        tempos=[Tempo(beat * factor, rate * factor) for beat, rate in piece.tempos],
        pickup=piece.pickup * factor,
        length=piece.length * factor,
    )


def _rescaled(metre: Metre, factor: float) -> Metre:
    """2/4 and 4/4 become each other; else the unit changes, as from 3/2 to 3/4."""
    beat, numerator, denominator = metre.beat * factor, metre.numerator, metre.denominator
    if (denominator == 4 and {numerator, numerator * factor} == {2, 4}) or denominator < factor:
        return Metre(beat, int(numerator * factor), denominator)
    return Metre(beat, numerator, int(denominator / factor))


def _performed(piece: Piece, random: Generator) -> Piece:
    """As if recorded live: with rubato and loose timing, and off the file's grid."""
    if piece.chords or not piece.parts:
        return piece
    stretch = 120 / (piece.tempos[0].quarters_per_minute if piece.tempos else 120)
    stretch *= random.uniform(0.9, 1.1)
    depth = 0 if any(part.is_drum for part in piece.parts) else random.uniform(0, 0.25)
    parts = []
    for part in piece.parts:
        onsets = (part.onsets + depth * np.sin(part.onsets / 2.5)) * stretch
        onsets += 0.3 + random.normal(0, 0.015, len(part))
        parts.append(_merged([replace(part, onsets=onsets, durations=part.durations * stretch)]))
    return Piece(Kind.MIDI, parts=parts, tempos=[Tempo(0.0, 120)], length=piece.length * stretch)


def _merged(parts: list[Part]) -> Part:
    notes = joined(parts)
    return notes.taken(np.argsort(notes.onsets, kind="stable"))


def _even(part: Part) -> Part:
    return replace(part, velocities=np.full(len(part), DEFAULT_VELOCITY))
