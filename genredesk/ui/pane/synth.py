"""A small synthesiser, enough to tell a score's genre by ear."""

import io
import wave
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from genredesk.analysis.lead_sheet import voiced_chords
from genredesk.analysis.pipeline import ScoreAnalysis
from genredesk.piece import Part

RATE = 22050
LONGEST_PIECE = 600.0  # seconds; the rest is not played
LONGEST_NOTE = 4.0
MOST_NOTES = 40_000
RELEASE = np.linspace(1, 0, RATE // 40, dtype=np.float32)

Samples = NDArray[np.float32]


class Timbre(NamedTuple):
    harmonics: tuple[float, ...]
    attack: float  # seconds
    decay: float  # a second


STRUCK = Timbre((1, 0.5, 0.25, 0.12, 0.06), 0.004, 2.0)
PLUCKED = Timbre((1, 0.7, 0.45, 0.3, 0.2, 0.1), 0.002, 3.0)
BASS = Timbre((1.4, 0.7, 0.25), 0.006, 1.5)
BOWED = Timbre((0.5, 0.3, 0.2, 0.15, 0.1, 0.08), 0.05, 0.15)
BLOWN = Timbre((0.7, 0.25, 0.35, 0.1, 0.15), 0.02, 0.3)
# By General MIDI family, eight programs each.
FAMILIES = [STRUCK, STRUCK, BLOWN, PLUCKED, BASS, BOWED, BOWED, BLOWN]
FAMILIES += [BLOWN, BLOWN, BLOWN, BOWED, BOWED, PLUCKED, STRUCK, STRUCK]

KICKS, SNARES = (35, 36), (37, 38, 39, 40)
TOMS = (41, 43, 45, 47, 48, 50, 60, 61, 62, 63, 64, 65, 66)
CYMBALS = (46, 49, 51, 52, 53, 55, 57, 59)


def beat_seconds(analysis: ScoreAnalysis) -> float:
    return 60 / float(np.clip(analysis.tempo or 112, 20, 400))


def played_parts(analysis: ScoreAnalysis) -> list[Part]:
    """The piece's parts, and for a lead sheet or a chart also its chords, voiced."""
    pitched = sum(not part.is_drum for part in analysis.parts)
    if analysis.chords_written and analysis.chords and pitched <= 1:
        return [*analysis.parts, voiced_chords(analysis)]
    return analysis.parts


def render(analysis: ScoreAnalysis) -> Samples:
    beat = beat_seconds(analysis)
    seconds = min(analysis.length * beat, LONGEST_PIECE)
    mix = np.zeros(int((seconds + LONGEST_NOTE) * RATE) + 1, np.float32)
    tone, drum = cache(_tone), cache(_drum)
    parts = played_parts(analysis)
    for part in parts:
        timbre = FAMILIES[(part.program or 0) // 8 % len(FAMILIES)]
        notes = np.column_stack(
            [part.onsets * beat, part.durations * beat, part.pitches, part.velocities / 127]
        )
        notes = notes[(notes[:, 0] >= 0) & (notes[:, 0] < seconds)][: MOST_NOTES // len(parts)]
        for onset, duration, pitch, loudness in notes.tolist():
            if part.is_drum:
                note = drum(int(pitch)) * loudness
            else:
                note = tone(timbre, pitch)[: int(duration * RATE) + len(RELEASE)] * loudness
                note[-len(RELEASE) :] *= RELEASE
            start = int(onset * RATE)
            mix[start : start + len(note)] += note
    mix = mix[: int((seconds + 0.5) * RATE)]
    mix *= 0.8 / max(float(np.abs(mix).max()), 1e-6)
    return mix


def _tone(timbre: Timbre, pitch: float) -> Samples:
    time = np.arange(int(LONGEST_NOTE * RATE), dtype=np.float32) / RATE
    frequency = 440 * 2 ** ((pitch - 69) / 12)
    tone = np.zeros(len(time), np.float32)
    for number, level in enumerate(timbre.harmonics, 1):
        if number * frequency < RATE / 2:
            tone += level * np.sin(2 * np.pi * number * frequency * time)
    tone *= np.minimum(time / timbre.attack, 1) * np.exp(-timbre.decay * time)
    return tone


def _drum(key: int) -> Samples:
    time = np.arange(int(0.4 * RATE)) / RATE
    noise = np.random.default_rng(key).uniform(-1, 1, len(time) + 1)
    if key in KICKS:
        sound = 2.4 * np.sin(2 * np.pi * (50 * time - 2 * np.exp(-40 * time))) * np.exp(-16 * time)
    elif key in SNARES:
        sound = (noise[1:] + 0.7 * np.sin(2 * np.pi * 185 * time)) * np.exp(-24 * time)
    elif key in TOMS:
        sound = 1.3 * np.sin(2 * np.pi * (8 * key - 240) * time) * np.exp(-16 * time)
    else:
        sound = 0.25 * np.diff(noise) * np.exp((-12 if key in CYMBALS else -60) * time)
    return np.asarray(sound, np.float32)


def as_wav(analysis: ScoreAnalysis) -> bytes:
    samples = render(analysis)
    file = io.BytesIO()
    with wave.open(file, "wb") as writer:
        writer.setparams((1, 2, RATE, len(samples), "NONE", ""))
        writer.writeframes((samples * 32767).astype(np.int16).tobytes())
    return file.getvalue()
