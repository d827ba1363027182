"""Standard MIDI Files, with their RIFF and karaoke forms. symusic parses the events."""

import math
import re
from collections.abc import Iterator
from itertools import islice
from typing import Any

import numpy as np
from symusic import Score

from genredesk.errors import UnreadableError
from genredesk.piece import Key, Kind, Metre, Part, Piece, Tempo
from genredesk.readers import limits
from genredesk.readers.midi.chunks import (
    EMPTY_TEXT,
    END_OF_TRACK,
    NOTE_OFF,
    NOTE_ON,
    PROGRAM_CHANGE,
    MidiFile,
    delayed,
    events,
    join_chunks,
    mend,
    split_chunks,
)
from genredesk.readers.midi.drums import drum_channels
from genredesk.readers.midi.text import read_texts

DEFAULT_TEMPO = 120.0
_SEQUENTIAL_FORMAT = 2
_NOTE_ONS = range(NOTE_ON, NOTE_ON + 16)
_OTHER_KEYS = b"".join(bytes([0, key, 0]) for key in range(1, 128))  # under a running status
_PROGRAM_CHANGES = [re.compile(b"%c[\x00-\x7f]" % (PROGRAM_CHANGE | n)) for n in range(16)]


def read(data: bytes) -> list[Piece]:
    midi = split_chunks(data)
    ticks_per_beat = _ticks_per_beat(midi.division)
    piece = Piece(Kind.MIDI, warnings=midi.warnings)
    if midi.format == _SEQUENTIAL_FORMAT:
        midi = midi._replace(tracks=list(_played_in_turn(midi.tracks, ticks_per_beat)))
    score, slots = _parse(midi)
    piece.parts = list(islice(_parts(score, slots, ticks_per_beat), limits.PARTS.most + 1))
    limits.PARTS.check(len(piece.parts))
    _assign_instruments(piece.parts, midi.tracks)
    _end(piece)
    _read_timing(piece, score, ticks_per_beat, has_tempo=midi.division < 0x8000)
    first_is_silent = all(part.track for part in piece.parts)
    piece.title, piece.performer, piece.lyrics = read_texts(
        midi.tracks, first_name_is_title=first_is_silent or len(midi.tracks) == 1
    )
    if not piece.parts:
        piece.warnings.append("the file has no notes")
    return [piece]


def _ticks_per_beat(division: int) -> float:
    ticks: float = division
    if division & 0x8000:  # SMPTE: frames a second, negated, then ticks a frame
        frames = 256 - (division >> 8)
        ticks = (29.97 if frames == 29 else frames) * (division & 0xFF) * 60 / DEFAULT_TEMPO
    if not ticks:
        raise UnreadableError("the MIDI header gives no time resolution")
    return ticks


def _parse(midi: MidiFile) -> tuple[Any, list[tuple[int, int]]]:
    """The symusic score, and the chunk and channel of each of its tracks with program 0."""
    tracks = list(midi.tracks)
    try:
        score, slots = _parse_marked(tracks)
        if not (_notes_may_hang(score, len(slots)) and _notes_hang(tracks, score, slots)):
            return score, slots
        tracks = list(map(mend, tracks))  # symusic drops notes that are never ended
    except (RuntimeError, ValueError):
        for index, track in enumerate(tracks):
            try:
                _parse_marked([track])
            except (RuntimeError, ValueError):
                tracks[index] = mend(track)
                midi.warnings.append(f"track {index} is damaged; what makes sense in it was read")
    try:
        return _parse_marked(tracks)
    except (RuntimeError, ValueError) as error:
        raise UnreadableError("the MIDI events are damaged beyond repair") from error


def _notes_may_hang(score: Any, markers: int) -> bool:
    """Whether no note ends, or in a lone part many last past a bar, as exported symbols do."""
    if score.note_num() <= markers:
        return markers > 0
    played = list(islice((track for track in score.tracks if len(track.notes) > 1), 2))
    if len(played) != 1:
        return False
    ticks = played[0].notes.numpy()["duration"]
    return bool((ticks > 4 * score.ticks_per_quarter).mean() > 0.05)


def _notes_hang(tracks: list[bytes], score: Any, slots: list[tuple[int, int]]) -> bool:
    """Whether more notes come to light once every key is released at the end."""
    if not all(track.endswith(END_OF_TRACK) for track in tracks):
        return True
    released = [track.removesuffix(END_OF_TRACK) + EMPTY_TEXT for track in tracks]
    for index, channel in slots:
        released[index] += bytes([0, NOTE_OFF | channel, 0, 0]) + _OTHER_KEYS
    return bool(_parse_marked(released)[0].note_num() > score.note_num())


def _parse_marked(tracks: list[bytes]) -> tuple[Any, list[tuple[int, int]]]:
    # symusic orders its tracks by chunk, channel and program, but names only the program. A marker
    # note that opens each channel gives each a track of program 0, so they can be counted off.
    slots, marked = [], []
    for index, track in enumerate(tracks):
        channels = [status - NOTE_ON for status in _NOTE_ONS if status in track]
        slots += [(index, channel) for channel in channels]
        markers = [bytes([0, NOTE_ON | c, 0, 1, 0, NOTE_OFF | c, 0, 0]) for c in channels]
        marked.append(b"".join([*markers, track or b"\0" + END_OF_TRACK]))
    score: Any = Score.from_midi(join_chunks(marked))
    limits.NOTES.check(score.note_num() - len(slots))
    return score, slots


def _parts(score: Any, slots: list[tuple[int, int]], ticks_per_beat: float) -> Iterator[Part]:
    slot = -1
    for track in score.tracks:
        played, program = track.notes, track.program
        count = len(played)
        marker = int(count > 0 and program == 0)
        slot += marker
        if count == marker:
            continue
        notes = played.numpy()
        ticks = notes["time"][marker:]
        kept: Any = slice(marker, None)
        if np.count_nonzero(ticks[1:] < ticks[:-1]):
            kept = np.argsort(ticks, kind="stable") + marker
        chunk, channel = slots[slot]
        yield Part(
            # Unsigned, so that a count of ticks which overflows lies far ahead, not before 0.
            notes["time"][kept].view(np.uint32) / ticks_per_beat,
            notes["duration"][kept].view(np.uint32) / ticks_per_beat,
            notes["pitch"][kept].astype(np.int64),
            notes["velocity"][kept].astype(np.int64),
            name=track.name.strip(),
            program=program,
            track=chunk,
            channel=channel,
        )


def _played_in_turn(tracks: list[bytes], ticks_per_beat: float) -> Iterator[bytes]:
    """Each track starts on the beat after the last note of the track before it."""
    start = notes = 0
    for track in tracks:
        yield delayed(track, round(start * ticks_per_beat))
        end = 0
        for tick, status, _ in events(track):
            if status & 0xF0 in (NOTE_OFF, NOTE_ON):
                end, notes = tick, notes + 1
                limits.NOTES.check(notes // 2)
        start += math.ceil(end / ticks_per_beat)
        limits.BEATS.check(start)


def _assign_instruments(parts: list[Part], tracks: list[bytes]) -> None:
    """A channel's program may be set in any chunk."""
    drums = drum_channels(tracks)
    unset = []
    for part in parts:
        assert part.track is not None and part.channel is not None
        part.is_drum = part.channel in drums
        if not part.program and not _PROGRAM_CHANGES[part.channel].search(tracks[part.track]):
            unset.append((part, part.channel))
    programs = {part.channel: part.program for part in reversed(parts) if part.program}
    wanted = {channel for _, channel in unset if channel not in programs}
    for index in sorted(set(range(len(tracks))) - {part.track or 0 for part in parts}):
        if any(_PROGRAM_CHANGES[channel].search(tracks[index]) for channel in wanted):
            for _, status, data in events(tracks[index]):
                if status & 0xF0 == PROGRAM_CHANGE:
                    programs.setdefault(status & 0x0F, data[0] & 0x7F)
    for part, channel in unset:
        part.program = programs.get(channel, 0)


def _end(piece: Piece) -> None:
    """Sets the length. Damage can throw a few notes far past the rest: those are left out."""
    most = limits.BEATS.most
    ends = [part.onsets + part.durations for part in piece.parts]
    piece.length = float(np.concatenate([[0.0], *ends]).max())
    if piece.length <= most:
        return
    strays = sum(int((end > most).sum()) for end in ends)
    if strays * 2 > sum(map(len, ends)):
        limits.BEATS.check(piece.length)
    for part, end in zip(piece.parts, ends, strict=True):
        kept = end <= most
        part.onsets, part.durations = part.onsets[kept], part.durations[kept]
        part.pitches, part.velocities = part.pitches[kept], part.velocities[kept]
    piece.parts = [part for part in piece.parts if len(part)]
    piece.warnings.append(f"left out {strays:,} notes that lie beyond beat {most:,}")
    _end(piece)


def _read_timing(piece: Piece, score: Any, ticks_per_beat: float, *, has_tempo: bool) -> None:
    limits.MARKS.check(len(score.tempos) + len(score.time_signatures) + len(score.key_signatures))
    piece.metres = [
        Metre(metre.time / ticks_per_beat, metre.numerator, metre.denominator)
        for metre in score.time_signatures
        if metre.time >= 0 and metre.numerator and 0 < metre.denominator <= 64
    ]
    signatures = [key for key in score.key_signatures if abs(key.key) <= 7]
    if signatures and signatures[0].tonality in (0, 1):
        minor = signatures[0].tonality == 1
        piece.key = Key((signatures[0].key * 7 - 3 * minor) % 12, minor)
        piece.mode_stated = minor  # sequencers write major unless told otherwise
    tempos = score.tempos.numpy()
    valid = (tempos["mspq"] > 0) & (tempos["time"] >= 0) & has_tempo
    beats, rates = tempos["time"][valid] / ticks_per_beat, 60e6 / tempos["mspq"][valid]
    if not len(beats) or beats[0] > 0:
        beats, rates = np.append(0.0, beats), np.append(DEFAULT_TEMPO, rates)
    piece.tempos = list(map(Tempo, beats.tolist(), rates.tolist()))
    bounds = np.minimum(np.append(beats, piece.length), piece.length)
    piece.seconds = float(((bounds[1:] - bounds[:-1]) / rates).sum() * 60)
