import csv
import gzip
import io
import re
import struct
from collections import Counter

import mido
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from genredesk.errors import NotMusicError, UnreadableError
from genredesk.piece import Key, Metre, Tempo
from genredesk.readers import limits
from genredesk.readers.midi.smf import read

END = b"\0\xff\x2f\0"
NOTE = b"\0\x90\x3c\x40\x60\x3c\0"
LONGEST_WAIT = b"\xff\xff\xff\x7f"


def smf(*tracks, kind=1, division=96, end=END):
    chunks = [b"MTrk" + struct.pack(">I", len(track + end)) + track + end for track in tracks]
    return b"MThd" + struct.pack(">IHHH", 6, kind, len(tracks), division) + b"".join(chunks)


def meta(kind, content):
    return bytes([0, 0xFF, kind, len(content)]) + content


def only(data):
    (piece,) = read(data)
    return piece


def pitches(piece):
    return [pitch for part in piece.parts for pitch in part.pitches.tolist()]


# Rest, length, channel, program, pitch and velocity.
notes = st.tuples(
    *(st.integers(0, most) for most in (20_000, 500, 15)),
    st.sampled_from([0, 0, 5, 127]),
    st.integers(0, 127),
    st.integers(1, 127),
)


@given(st.lists(st.lists(notes, max_size=12), min_size=1, max_size=4), st.integers(24, 960))
def test_reads_what_mido_writes(tracks, resolution):
    file = mido.MidiFile(ticks_per_beat=resolution)
    written = Counter()
    for index, played in enumerate(tracks):
        track, tick = file.add_track(), 0
        for rest, length, channel, program, pitch, velocity in played:
            note = {"channel": channel, "note": pitch}
            track.append(mido.Message("program_change", channel=channel, program=program))
            track.append(mido.Message("note_on", **note, velocity=velocity, time=rest))
            track.append(mido.Message("note_off", **note, time=length))
            times = (tick + rest) / resolution, length / resolution
            written[index, channel, program, *times, pitch, velocity] += 1
            tick += rest + length
    saved = io.BytesIO()
    file.save(file=saved)
    parts = only(saved.getvalue()).parts
    assert written == Counter(
        (part.track, part.channel, part.program, *note)
        for part in parts
        for note in zip(part.onsets, part.durations, part.pitches, part.velocities, strict=True)
    )
    assert all(part.is_drum == (part.channel == 9) for part in parts)


@given(st.lists(st.tuples(st.integers(0, 120), st.binary(max_size=3), st.integers(0, 3))))
def test_damage_gives_sound_notes_or_a_refusal(edits):
    data = bytearray(smf(meta(0x51, b"\7\xa1\x20") + meta(0x58, b"\3\2\x18\x08"), NOTE * 9))
    for place, junk, replaced in edits:
        data[place : place + replaced] = junk
    try:
        piece = only(bytes(data))
    except UnreadableError as error:
        assert str(error)
        return
    assert 0 <= piece.length <= limits.BEATS.most
    for part in piece.parts:
        assert (np.diff(part.onsets, prepend=0) >= 0).all()
        assert (part.onsets + part.durations <= piece.length).all()
        assert 0 <= part.pitches.min() <= part.pitches.max() <= 127


def test_tempo_metre_key_and_title():
    timing = meta(0x51, b"\x0f\x42\x40") + meta(0x58, b"\6\3\x18\x08") + meta(0x59, b"\xfd\1")
    piece = only(smf(meta(3, "Träumerei für Flöte".encode()) + timing, meta(3, b"Flute") + NOTE))
    assert (piece.tempos, piece.metres) == ([Tempo(0, 60)], [Metre(0, 6, 8)])
    assert (piece.key, piece.seconds) == (Key(0, minor=True), 1)
    assert (piece.title, piece.parts[0].name) == ("Träumerei für Flöte", "Flute")


@pytest.mark.parametrize("name", [b"untitled", b"Tempo Track", b"Copyright 1998 Ann", b"Seq-1"])
def test_a_sequencers_name_is_no_title(name):
    assert only(smf(meta(3, name), NOTE)).title == ""


def test_karaoke_words_are_in_text_events():
    texts = ["@KMIDI KARAOKE FILE", "@TПесня", "@TХор", "\\Во ", "по", "ле ", "/берёза ", "стояла"]
    piece = only(smf(b"".join(meta(1, text.encode("cp1251")) for text in texts), NOTE))
    assert (piece.title, piece.artist) == ("Песня", "Хор")
    assert piece.lyrics == "Во поле \nберёза стояла"


def test_lyric_events_without_spaces_are_joined_at_hyphens():
    words = b"".join(meta(5, syllable) for syllable in (b"Twin-", b"kle", b"lit-", b"tle", b"star"))
    assert only(smf(meta(1, b"a remark") + words + NOTE)).lyrics == "Twinkle little star"


def test_riff_wrapper():
    inner = smf(NOTE)
    riff = b"RIFF" + struct.pack("<I", len(inner) + 12) + b"RMIDdata"
    assert pitches(only(riff + struct.pack("<I", len(inner)) + inner + b"LIST\0\0\0\0")) == [60]


def test_a_download_left_gzipped():
    assert pitches(only(gzip.compress(smf(NOTE)))) == [60]


def test_smpte_time_keeps_its_seconds():
    assert only(smf(meta(0x51, b"\x0f\x42\x40") + NOTE, division=0xE804)).seconds == 1


def test_format_2_plays_its_tracks_in_turn():
    assert [part.onsets[0] for part in only(smf(NOTE, NOTE, kind=2)).parts] == [0, 1]


def test_a_program_may_be_set_in_another_chunk():
    assert only(smf(b"\0\xc0\x21", NOTE)).parts[0].program == 33
    assert only(smf(b"\0\xc0\x21", b"\0\xc0\0" + NOTE)).parts[0].program == 0


@pytest.mark.parametrize(
    ("setup", "is_drum"),
    [
        (b"\0\xf0\x0a\x41\x10\x42\x12\x40\x11\x15\x02\x18\xf7", True),
        (b"\0\xf0\x08\x43\x10\x4c\0\0\x7e\0\xf7\0\xb0\0\x7f", True),
        (b"\0\xb0\0\x7f", False),
    ],
)
def test_gs_and_xg_drum_channels(setup, is_drum):
    assert only(smf(setup, NOTE)).parts[0].is_drum == is_drum


@pytest.mark.parametrize(
    "damaged",
    [
        smf(b"\0\xb0\x07\xff" + NOTE * 2),
        smf(b"\0\x90\x3c\xb0\x60\x3c\0" + NOTE),
        smf(b"\0\xc0\xff" + NOTE * 2),
        smf(NOTE * 3)[:-9],
        smf(NOTE * 2 + b"\0\xf0\x7f\1"),
    ],
)
def test_damage_is_mended_with_a_warning(damaged):
    piece = only(damaged)
    assert pitches(piece) == [60, 60]
    assert piece.warnings


@pytest.mark.parametrize(
    "odd",
    [
        smf(NOTE, NOTE, end=b""),
        smf(NOTE, NOTE).replace(b"\0\0\0\x0b", b"\0\0\0\x0e", 1),
        smf(NOTE, NOTE).replace(b"\0\0\0\x0b", b"\0\0\0\x04", 1),
        smf(meta(0x59, b"\x12\xff") + NOTE * 2),
        smf(b"\0\x99\x3c\x40\x60\x3c\x40"),
    ],
)
def test_wrong_lengths_impossible_keys_and_unended_notes(odd):
    piece = only(odd)
    assert (pitches(piece), piece.key) == ([60, 60], None)


def test_a_note_never_ended_is_found_among_long_ones():
    long_note = b"\0\x90\x3c\x40\x86\0\x3c\0"
    assert only(smf(long_note * 2)).parts[0].durations.tolist() == [8, 8]
    assert sorted(pitches(only(smf(b"\0\x90\x7f\x40" + long_note * 2)))) == [60, 60, 127]


def test_a_stray_note_past_the_limit_is_left_out_but_a_piece_there_is_refused():
    stray = LONGEST_WAIT + NOTE[1:]
    piece = only(smf(NOTE * 3 + stray))
    assert (piece.length, len(piece.warnings)) == (3, 1)
    with pytest.raises(UnreadableError, match="beats in a piece"):
        read(smf(stray * 9))


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"MThd\0\0", "cut short"),
        (smf(NOTE, division=0), "resolution"),
        (smf(NOTE)[:14], "no tracks"),
        (b"\x1f\x8b and then junk", "gzip"),
        (gzip.compress(smf(NOTE) + bytes(limits.MIDI_BYTES.most), 1), "bytes in a MIDI file"),
        (b"SMF2CLIP", "MIDI 2.0"),
        (smf(*[b""] * 1001), "limit"),
    ],
    ids=range(7),
)
def test_refusals_name_the_cause(data, cause):
    with pytest.raises(UnreadableError, match=cause):
        read(data)


def test_a_web_page_is_not_music():
    with pytest.raises(NotMusicError):
        read(b"<!DOCTYPE HTML>")


def readable(paths):
    pieces = {}
    for path in paths:
        try:
            pieces[path.name] = only(path.read_bytes())
        except UnreadableError:
            continue
    return pieces


def test_public_test_files(corpus):
    paths = list((corpus("formats") / "midi").iterdir())
    pieces = readable(paths)
    refused = {"test-empty-file.mid", "test-not-a-midi-file.mid", "test-c-major-scale-m2-g0.midi2"}
    assert {path.name for path in paths} - set(pieces) == refused
    silent = re.compile(r"test-(empty|silence-|control-7[c-f]-|sysex-7e-)")
    assert all(bool(silent.match(name)) != bool(piece.parts) for name, piece in pieces.items())
    songs = readable((corpus("formats") / "karaoke").iterdir())
    assert [len(song.lyrics.split()) > 15 for song in songs.values()] == [True] * 5


def test_files_from_the_wild(corpus):
    folder = corpus("midi")
    assert sum(bool(piece.parts) for piece in readable(folder.glob("odd/*.mid")).values()) == 37
    for row in csv.DictReader((folder / "truth" / "melody.csv").read_text("utf-8").splitlines()):
        parts = only((folder / row["path"]).read_bytes()).parts
        place = int(row["track"]), int(row["channel"])
        assert sum(len(p) for p in parts if (p.track, p.channel) == place) == int(row["notes"])


GM2_ON, XG_ON = b"\0\xf0\5\x7e\x7f\x09\3\xf7", b"\0\xf0\x08\x43\x10\x4c\0\0\x7e\0\xf7"


@pytest.mark.parametrize(
    ("setup", "channel", "is_drum"),
    [
        (GM2_ON + b"\0\xb3\0\x78", 3, True),
        (GM2_ON + b"\0\xb9\0\x79", 9, False),
        (XG_ON + b"\0\xb3\0\x7e", 3, True),
        (XG_ON + b"\0\xb3\7\x64\5\x0a\x40\0\0\x7f", 3, True),
        (XG_ON + b"\0\xb3\7\0\x7f\x0a\x40", 3, False),
        (XG_ON + b"\0\xb9\0\0", 9, True),
        (b"\0\xf0\x08\x43\x10\x4c\x08\3\7\1\xf7", 3, True),
        (b"\0\xf0\x08\x43\x10\x4c\x08\x09\7\0\xf7", 9, False),
        (b"\0\xf0\x0a\x41\x10\x42\x12\x40\x10\x15\0\x1b\xf7", 9, False),
        (b"\0\xb3\0\x7f", 3, False),
    ],
)
def test_drums_follow_the_mode_and_the_bank(setup, channel, is_drum):
    note = NOTE.replace(b"\x90", bytes([0x90 | channel]))
    assert only(smf(setup, note)).parts[0].is_drum is is_drum


def test_tracks_played_in_turn_take_their_tempos_along():
    slow, quick = (meta(0x51, microseconds.to_bytes(3)) for microseconds in (1_000_000, 500_000))
    assert only(smf(slow + NOTE, quick + NOTE, kind=2)).tempos == [Tempo(0, 60), Tempo(1, 120)]


def test_drop_frame_time_runs_at_29_97():
    assert only(smf(NOTE, division=0xE301)).seconds == pytest.approx(96 / 29.97)
