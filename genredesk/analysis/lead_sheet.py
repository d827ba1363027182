"""The melody and chords of an analysis as a MIDI lead sheet."""

import io
from collections.abc import Iterator
from pathlib import Path

import mido
import numpy as np

from genredesk.analysis.pipeline import ScoreAnalysis
from genredesk.errors import GenreDeskError
from genredesk.paths import display_path, replacing
from genredesk.piece import QUALITIES, Part

MARK = "Lead sheet made by GenreDesk"
_TICKS = 480  # to a quarter note
_CHORD_VELOCITY = 48
_LONGEST_CHORD = 16  # bars


def voiced_chords(analysis: ScoreAnalysis) -> Part:
    """The chords in close position over their bass notes, struck again in each bar."""
    bar = max(analysis.metre.bar_beats, 1.0)
    ends = [*(chord.beat for chord in analysis.chords[1:]), analysis.length]
    notes = []
    for chord, end in zip(analysis.chords, ends, strict=False):
        if chord.root is None:
            continue
        bass = 36 + (chord.root if chord.bass is None else chord.bass)
        upper = [50 + (chord.root + step - 2) % 12 for step in QUALITIES[chord.quality].intervals]
        last = min(end, chord.beat + _LONGEST_CHORD * bar)
        for onset in np.arange(chord.beat, last, bar).tolist():
            notes += [(onset, min(bar, end - onset), pitch) for pitch in (bass, *upper)]
    onsets, durations, pitches = np.array(notes, dtype=np.float64).reshape(-1, 3).T
    return Part(onsets, durations, pitches.astype(np.int64), np.full(len(notes), _CHORD_VELOCITY))


def save_lead_sheet(analysis: ScoreAnalysis, title: str, path: Path) -> None:
    """Writes a type 1 MIDI file with a track for the melody and one for the chords."""
    parts = {"Melody": analysis.melody, "Chords": voiced_chords(analysis)}
    if not any(parts.values()):
        raise GenreDeskError("no melody or chords were heard, so there is no lead sheet")
    file = mido.MidiFile(ticks_per_beat=_TICKS, charset="utf-8")
    file.tracks.append(mido.MidiTrack(_heading(analysis, title)))
    for channel, (name, part) in enumerate(parts.items()):
        if part:
            file.add_track(name).extend(_messages(part, channel))
    data = io.BytesIO()
    file.save(file=data)
    try:
        with replacing(path) as draft:
            draft.write_bytes(data.getvalue())
    except OSError as error:
        raise GenreDeskError(f"{display_path(path)}: {error.strerror}") from error


def is_lead_sheet(path: Path) -> bool:
    """Whether the file is one that `save_lead_sheet` wrote."""
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return MARK.encode() in file.read(64)


def _heading(analysis: ScoreAnalysis, title: str) -> Iterator[mido.MetaMessage]:
    yield mido.MetaMessage("text", text=MARK)
    yield mido.MetaMessage("track_name", name=title)
    _, count, unit = analysis.metre
    if unit.bit_count() == 1:  # MIDI has no 4/3
        yield mido.MetaMessage("time_signature", numerator=count, denominator=unit)
    tonic = str(analysis.key).split()[0]
    yield mido.MetaMessage("key_signature", key=tonic + "m" * analysis.key.minor)
    if analysis.tempo:
        yield mido.MetaMessage("set_tempo", tempo=mido.bpm2tempo(max(analysis.tempo, 4)))


def _messages(part: Part, channel: int) -> Iterator[mido.Message]:
    yield mido.Message("program_change", channel=channel, program=part.program or 0)
    starts = np.rint(np.maximum(part.onsets, 0) * _TICKS).astype(int)
    ends = np.maximum(np.rint((part.onsets + part.durations) * _TICKS).astype(int), starts + 1)
    struck = zip(starts, part.velocities.clip(1, 127), part.pitches, strict=True)
    released = zip(ends, np.zeros_like(ends), part.pitches, strict=True)
    now = 0
    for tick, velocity, pitch in np.array(sorted([*struck, *released])).tolist():
        yield mido.Message(
            "note_on", channel=channel, note=pitch, velocity=velocity, time=tick - now
        )
        now = tick
