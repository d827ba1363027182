"""Voicing a chord chart as notes, in the ways that players do."""

from collections.abc import Iterator, Sequence
from random import Random
from typing import NamedTuple

import numpy as np

from genredesk.analysis.chords.recognition import merge_repeats
from genredesk.piece import QUALITIES, Chord, Kind, Part, Piece, Tempo
from tools.train_analysis.truth import Song, simplified

Note = tuple[float, float, int]  # onset, duration, pitch

_EXCERPT = 128  # beats
# Onsets and durations within four beats.
_RHYTHMS: dict[str, Sequence[tuple[float, float]]] = {
    "held": [(0, 4)],
    "halves": [(0, 1.9), (2, 1.9)],
    "quarters": [(beat, 0.7) for beat in range(4)],
    "eighths": [(beat / 2, 0.45) for beat in range(8)],
    "charleston": [(0, 1), (1.67, 0.5)],
    "pushed": [(-0.33, 1.5), (1.67, 1.2)],
    "backbeat": [(1, 0.6), (3, 0.6)],
    "offbeats": [(beat + 0.5, 0.25) for beat in range(4)],
    "bossa": [(0, 0.9), (1, 0.5), (2.5, 0.9), (3.5, 0.5)],
    "strummed": [(0, 1), (1, 0.5), (1.5, 1), (2.5, 0.5), (3, 0.5), (3.5, 0.5)],
}
_FIGURES = {"arpeggio": (0, 1, 2, 3, 2, 1), "alberti": (0, 2, 1, 3)}


class Style(NamedTuple):
    voicing: str
    rhythm: str
    bass: str
    melody: bool = True
    one_track: bool = False
    pad: bool = False
    second_line: bool = False


class Span(NamedTuple):
    start: float
    end: float
    root: int
    quality: str
    bass: int

    @property
    def tones(self) -> list[int]:
        return [(self.root + interval) % 12 for interval in QUALITIES[self.quality].intervals]


def random_style(domain: str, random: Random) -> Style:
    voicings = ["close", "close", "root position", "drop 2", "spread"]
    rhythms = [*_RHYTHMS, "held", "held", "arpeggio"]
    basses = ["held", "two-feel", "repeated", "riff", "walking", "none"]
    if domain == "jazz":
        voicings += ["shell", "rootless", "rootless"]
        basses += ["walking"] * 3
    elif domain == "academic":
        rhythms = ["held", "quarters", "eighths", "backbeat", *_FIGURES, *_FIGURES]
        basses = ["held", "held", "repeated", "walking", "none"]
    else:
        voicings += ["power"]
    voicing, bass = random.choice(voicings), random.choice(basses)
    if bass == "none" and voicing in ("close", "drop 2", "shell", "rootless"):
        voicing = "root position"
    probabilities = [random.random() < chance for chance in (0.8, 0.3, 0.25, 0.3)]
    return Style(voicing, random.choice(rhythms), bass, *probabilities)


def arrange(chart: Piece, style: Style, random: Random) -> Song:
    """The chart's opening as a MIDI piece, with the chords that are really played."""
    length = min(chart.length, _EXCERPT)
    chords = [chord for chord in chart.chords if chord.beat < length]
    spans = []
    for chord, end in zip(chords, [*(chord.beat for chord in chords[1:]), length], strict=True):
        if chord.root is not None and end > chord.beat:
            quality = "5" if style.voicing == "power" else simplified(chord.quality)
            bass = chord.root if chord.bass is None or quality == "5" else chord.bass
            spans.append(Span(chord.beat, end, chord.root, quality, bass))
    common = np.bincount([tone for span in spans for tone in span.tones], minlength=12)
    scale = set(common.argsort(kind="stable")[-7:].tolist())
    lines = {0: list(_comping(spans, style, random))}
    if style.bass != "none":
        lines[33] = list(_bass_line(spans, style.bass, scale, random))
    if style.pad:
        lines[48] = list(_comping(spans, style._replace(rhythm="held"), random))
    if style.second_line:
        lines[26] = list(_tune(spans, scale, 62, random))
    if style.melody:
        lines[65] = _written_tune(chart, length) or list(_tune(spans, scale, 74, random))
    if style.one_track:
        lines = {0: [note for line in lines.values() for note in line]}
    looseness = random.choice([0, 0, 0.015])
    parts = [_part(line, program, looseness, random) for program, line in lines.items() if line]
    piece = Piece(Kind.MIDI, parts=parts, metres=chart.metres, length=length, pickup=chart.pickup)
    piece.tempos = [Tempo(0, 120)]
    truth = [Chord(span.start, span.root, span.quality) for span in spans]
    truth += [Chord(chord.beat, None) for chord in chords if chord.root is None]
    truth = merge_repeats([*sorted(truth, key=lambda chord: chord.beat), Chord(length, None)])
    return Song(piece, truth, [(0.0, chart.key)] if chart.key else [])


def _part(notes: list[Note], program: int, looseness: float, random: Random) -> Part:
    played = [(max(0, on + random.gauss(0, looseness)), *rest) for on, *rest in notes]
    onsets, durations, pitches = np.array(sorted(played)).T
    velocities = np.full(len(notes), 80)
    return Part(onsets, durations, pitches.astype(np.int64), velocities, program=program)


def _above(pitch_class: int, floor: int) -> int:
    return floor + (pitch_class - floor) % 12


def _voice(span: Span, voicing: str, floor: int, random: Random) -> list[int]:
    tones = span.tones
    plain_seventh = span.quality in ("7", "maj7", "min7")
    if voicing == "power":
        return [_above(span.root, 40) + interval for interval in (0, 7, 12)]
    if voicing == "root position":
        root = _above(span.root, floor - 5)
        return [root + interval for interval in QUALITIES[span.quality].intervals]
    if voicing == "spread":
        return sorted([_above(span.bass, 43), *(_above(tone, floor + 3) for tone in tones)])
    if voicing == "shell" and plain_seventh:
        tones = tones[1::2]
    if voicing == "rootless" and (plain_seventh or span.quality in ("maj6", "min6")):
        fifth = random.choice([7, 9, 9, 8]) if span.quality == "7" else 7
        ninth = random.choice([2, 2, 2, 1]) if span.quality == "7" else 2
        tones = [*tones[1::2], span.root + fifth, span.root + ninth]
    pitches = sorted(_above(tone, floor) for tone in tones)
    if voicing == "drop 2":
        pitches[-2] -= 12
    return sorted(pitches)


def _comping(spans: list[Span], style: Style, random: Random) -> Iterator[Note]:
    floor = random.randint(51, 60)
    step, ring = random.choice([0.5, 0.5, 0.25]), random.choice([1, 1, 3])
    for span in spans:
        pitches = _voice(span, style.voicing, floor + random.randint(-1, 1), random)
        if figure := _FIGURES.get(style.rhythm):
            for count, onset in enumerate(np.arange(span.start, span.end, step).tolist()):
                pitch = pitches[figure[count % len(figure)] % len(pitches)]
                yield onset, min(step * ring, span.end - onset), pitch
            continue
        hits = [
            (bar + offset, duration)
            for bar in np.arange(span.start, span.end, 4).tolist()
            for offset, duration in _RHYTHMS[style.rhythm]
            if bar + offset < span.end - 0.4
        ]
        for onset, duration in hits or [(span.start, 1)]:
            yield from ((onset, min(duration, span.end - onset), pitch) for pitch in pitches)


def _scale_over(span: Span, scale: set[int]) -> list[int]:
    """The chord's notes, and those of the piece's scale that the chord has not altered."""
    altered = {(tone + side) % 12 for tone in set(span.tones) - scale for side in (-1, 1)}
    return sorted(set(span.tones) | (scale - altered))


def _bass_line(spans: list[Span], manner: str, scale: set[int], random: Random) -> Iterator[Note]:
    step = {"held": 4, "two-feel": 2, "walking": 1}.get(manner) or random.choice([0.5, 0.5, 1])
    floor, legato = random.randint(29, 38), random.uniform(0.5, 1)
    for span, following in zip(spans, [*spans[1:], *spans[-1:]], strict=True):
        fifth = span.tones[min(2, len(span.tones) - 1)]
        for count, onset in enumerate(np.arange(span.start, span.end, step).tolist()):
            tone = span.bass
            if count and manner == "two-feel":
                tone = fifth if count % 2 else span.bass
            elif count and manner == "riff":
                tone = random.choice([span.bass] * 8 + span.tones * 2 + _scale_over(span, scale))
            elif count and manner == "walking":
                tone = random.choice(span.tones * 2 + _scale_over(span, scale))
                if onset + step >= span.end and random.random() < 0.7:
                    tone = following.bass + random.choice([-1, 1, -1, 1, 7, 2])
            yield onset, min(step * legato, span.end - onset), _above(tone, floor)


def _written_tune(chart: Piece, length: float) -> list[Note]:
    if not chart.parts or not len(part := chart.parts[0]):
        return []
    lifted = part.pitches + 12 * round((72 - part.pitches.mean()) / 12)
    notes = zip(part.onsets.tolist(), part.durations.tolist(), lifted.tolist(), strict=True)
    return [note for note in notes if note[0] < length]


def _tune(spans: list[Span], scale: set[int], centre: int, random: Random) -> Iterator[Note]:
    pitch = centre
    for span in spans:
        onset, passing = span.start, _scale_over(span, scale)
        while onset < span.end:
            duration = min(random.choice([0.5, 0.5, 0.5, 1, 1, 1.5, 2]), span.end - onset)
            allowed = span.tones if random.random() < 0.3 * (1 + duration) else passing
            aim = pitch + random.randint(-4, 4) + (centre - pitch) // 4
            pitch = min((_above(tone, aim - 6) for tone in allowed), key=lambda p: abs(p - aim))
            if random.random() < 0.8:
                yield onset, duration, pitch
            onset += duration
