"""The bytes of a Standard MIDI File: splitting it into track chunks, and mending damaged ones."""

import struct
import zlib
from collections import Counter
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from genredesk.errors import NotMusicError, UnreadableError
from genredesk.readers import limits

NOTE_OFF, NOTE_ON, PROGRAM_CHANGE, CHANNEL_PRESSURE = 0x80, 0x90, 0xC0, 0xD0
SYSEX, SYSEX_ESCAPE, META = 0xF0, 0xF7, 0xFF
END_OF_TRACK = b"\xff\x2f\x00"
EMPTY_TEXT = b"\xff\x01\x00"
LONGEST_DELTA = 0x0FFFFFFF
# RIFF and MacBinary wrappers put the header a little way in.
_HEADER_REACH = 4096
_GZIP = b"\x1f\x8b"  # as some web servers sent it
_CHUNK_HEADER = struct.Struct(">4sI")
_SYSTEM_DATA_BYTES = {0xF1: 1, 0xF2: 2, 0xF3: 1}
# Tempo, time signature and key signature, with their lengths.
_TIMING_METAS = {0x51: 3, 0x58: 4, 0x59: 2}


class MidiFile(NamedTuple):
    format: int
    division: int
    tracks: list[bytes]
    warnings: list[str]


class Event(NamedTuple):
    tick: int
    status: int
    data: bytes  # of a meta event: its type, then its content


def split_chunks(data: bytes) -> MidiFile:
    if data.startswith(_GZIP):
        data = _gunzip(data)
    limits.MIDI_BYTES.check(len(data))
    start = data.find(b"MThd", 0, _HEADER_REACH)
    if start < 0:
        if data.startswith(b"SMF2CLIP"):
            raise UnreadableError("a MIDI 2.0 clip; save it as a Standard MIDI File")
        raise NotMusicError("not a MIDI file: it has no MThd header" if data else "an empty file")
    if len(data) < start + 14:
        raise UnreadableError("the MIDI header is cut short")
    file_format, promised, division = struct.unpack_from(">HHH", data, start + 8)
    tracks: list[bytes] = []
    warnings = []
    position = data.find(b"MTrk", start + 14)
    while 0 <= position <= len(data) - _CHUNK_HEADER.size:
        body = position + _CHUNK_HEADER.size
        end = body + _CHUNK_HEADER.unpack_from(data, position)[1]
        if end > len(data) or not data.endswith(END_OF_TRACK, body, end):
            # The stated length may be wrong either way, so trust the next chunk's name instead.
            following = data.find(b"MTrk", body)
            if end > len(data):
                warnings.append(f"track {len(tracks)} is cut short")
            end = following if following >= 0 else len(data)
        tracks.append(data[body:end])
        limits.PARTS.check(len(tracks))
        position = data.find(b"MTrk", end)
    if promised and not tracks:
        raise UnreadableError("the MIDI file has no tracks")
    if len(tracks) < promised:
        warnings.append(f"only {len(tracks)} of {promised} tracks are there")
    return MidiFile(file_format, division, tracks, warnings)


def _gunzip(data: bytes) -> bytes:
    try:
        return zlib.decompressobj(wbits=31).decompress(data, limits.MIDI_BYTES.most + 1)
    except zlib.error as error:
        raise UnreadableError("the file's gzip compression is damaged") from error


def join_chunks(tracks: list[bytes]) -> bytes:
    """A file that holds the tracks; its resolution means nothing."""
    chunks = [_CHUNK_HEADER.pack(b"MThd", 6), struct.pack(">HHH", 1, len(tracks), 96)]
    for track in tracks:
        chunks += [_CHUNK_HEADER.pack(b"MTrk", len(track)), track]
    return b"".join(chunks)


def read_number(data: bytes, position: int) -> tuple[int, int]:
    """A variable-length quantity and the position after it. IndexError if it is cut short."""
    if data[position] < 0x80:
        return data[position], position + 1
    value = 0
    for after in range(position + 1, position + 5):
        value = value << 7 | data[after - 1] & 0x7F
        if data[after - 1] < 0x80:
            break
    return value, after


@lru_cache(maxsize=1024)
def _write_number(value: int) -> bytes:
    high = [value >> shift & 0x7F | 0x80 for shift in (21, 14, 7) if value >> shift]
    return bytes([*high, value & 0x7F])


def delayed(track: bytes, ticks: int) -> bytes:
    return _write_number(min(ticks, LONGEST_DELTA)) + EMPTY_TEXT + track if track else track


def events(track: bytes) -> Iterator[Event]:
    """Walks a track as forgivingly as a player does. Slow: valid files do not come this way."""
    position = tick = running = 0
    try:
        while True:
            delta, position = read_number(track, position)
            tick += delta
            status = track[position]
            if status < 0x80:
                status = running
            else:
                position += 1
            prefix = b""
            if status == META:
                prefix = bytes([track[position]])
                length, position = read_number(track, position + 1)
            elif status in (SYSEX, SYSEX_ESCAPE):
                length, position = read_number(track, position)
            elif status > SYSEX or not status:
                length = _SYSTEM_DATA_BYTES.get(status, 0 if status else 1)
            else:
                running = status
                length = 1 if status & 0xF0 in (PROGRAM_CHANGE, CHANNEL_PRESSURE) else 2
            if prefix == b"\x2f" or position + length > len(track):
                return
            yield Event(tick, status, prefix + track[position : position + length])
            position += length
    except IndexError:
        return


def mend(track: bytes) -> bytes:
    """The track's notes, programs and timing as valid events, with hanging notes ended."""
    mended = bytearray()
    written = last = notes = 0
    sounding: Counter[tuple[int, int]] = Counter()
    ended_early: dict[tuple[int, int], int] = {}
    for last, status, data in events(track):
        kind, channel = status & 0xF0, status & 0x0F
        if kind in (NOTE_OFF, NOTE_ON) and data[0] < 0x80:
            message = bytes([status, data[0], min(data[1], 0x7F)])
            note = channel, data[0]
            struck = kind == NOTE_ON and data[1] > 0
            if struck and ended_early.pop(note, None) == last:
                # A note of no length, whose end was sorted before its start.
                message += bytes([0, NOTE_OFF | channel, data[0], 0])
            elif struck or sounding[note]:
                sounding[note] += 1 if struck else -1
            else:
                ended_early[note] = last
            limits.NOTES.check(notes := notes + struck)
        elif kind == PROGRAM_CHANGE and data[0] < 0x80:
            message = bytes([status, data[0]])
        elif status == META and _TIMING_METAS.get(data[0]) == len(data) - 1:
            message = bytes([META, data[0], len(data) - 1]) + data[1:]
        else:
            continue
        mended += _write_number(min(last - written, LONGEST_DELTA)) + message
        written = last
    for channel, pitch in sounding.elements():
        mended += _write_number(min(last - written, LONGEST_DELTA))
        mended += bytes([NOTE_OFF | channel, pitch, 0])
        written = last
    return bytes(mended) + b"\0" + END_OF_TRACK
