from contextlib import suppress

import mutagen
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from mutagen import flac

from genredesk.errors import UnreadableError
from genredesk.readers import read_pieces
from genredesk.readers.audio import cue
from tests import sounds
from tests.readers.cue_sheets import FILE_A_TRACK, IMAGE


def tone(hertz, seconds):
    return np.sin(
        2 * np.pi * hertz * np.arange(int(seconds * sounds.RATE)) / sounds.RATE, dtype="f"
    )


@pytest.fixture
def image(tmp_path):
    return sounds.save(tmp_path / "image.flac", tone(300, 8), tone(600, 8.4), tone(900, 40))


@pytest.mark.parametrize(
    ("name", "encoding"),
    [("image.cue", "utf-8-sig"), ("image.flac.CUE", "cp1252"), ("Other.cue", "utf-16"), ("", "")],
)
def test_an_image_gives_a_piece_for_each_track(image, name, encoding):
    if name:
        image.with_name(name).write_text(IMAGE, encoding, newline="\r\n")
    else:
        tags = mutagen.File(image)
        tags["CUESHEET"] = IMAGE
        tags.save()
    pieces = read_pieces(image, sound=False)
    assert [(one.title, one.performer, one.composer, one.start) for one in pieces] == [
        ("Première", "Trio Légère", "", 0),
        ("Second", "A Guest", "Ann Example", 8),
        ("Track 03", "Trio Légère", "", 16.4),
    ]
    assert [one.seconds for one in pieces] == pytest.approx([8, 8.4, 40])
    assert {(one.album, one.year, *one.file_genres) for one in pieces} == {
        ('The "Blue" Room', 1969, "Free Jazz")
    }


def test_a_flac_files_own_cue_sheet_block(image):
    tags = mutagen.File(image)
    sheet = flac.CueSheet(bytes(396))
    for number, seconds in enumerate([0, 8], 1):
        sheet.tracks.append(flac.CueSheetTrack(number, seconds * sounds.RATE, isrc=b""))
        sheet.tracks[-1].indexes.append(flac.CueSheetTrackIndex(1, 0))
    tags.metadata_blocks.append(sheet)
    tags.save()
    pieces = read_pieces(image, sound=False)
    assert [(one.title, one.start) for one in pieces] == [("Track 01", 0), ("Track 02", 8)]


def test_each_track_is_heard_alone(image):
    image.with_suffix(".cue").write_text(IMAGE, "utf-8")
    for piece, hertz in zip(read_pieces(image), (300, 600, 900), strict=True):
        samples = np.concatenate(piece.sound.excerpts)
        power = np.abs(np.fft.rfft(samples)) ** 2
        is_near = np.abs(np.fft.rfftfreq(len(samples), 1 / sounds.RATE) - hertz) < 20
        assert power[is_near].sum() > 0.95 * power.sum()


def test_a_file_that_is_one_track_stays_whole_and_gains_its_names(image):
    image.with_name("Docks.cue").write_text(FILE_A_TRACK)
    [piece] = read_pieces(image, sound=False)
    assert (piece.title, piece.artist, piece.album, piece.start) == (
        *("Two", "Quay Trio", "Docks"),
        None,
    )


@pytest.mark.parametrize(
    ("sheet", "cause"),
    [
        (IMAGE.replace("00:16:30", "09:00:00"), "begins after the recording ends"),
        (IMAGE.replace("00:16:30", "00:01:00"), "does not begin after"),
        ("TRACK 01 AUDIO\n" * 201, "200 tracks"),
        ("REM\n" * 300_000, "bytes in a cue sheet"),
    ],
    ids=["too long", "out of order", "many tracks", "large"],
)
def test_a_sheet_that_does_not_fit_leaves_the_image_whole(image, sheet, cause):
    image.with_suffix(".cue").write_text(sheet, "utf-8")
    [piece] = read_pieces(image, sound=False)
    assert cause in piece.warnings[0]


@given(st.lists(st.sampled_from((IMAGE + FILE_A_TRACK).splitlines()) | st.text(max_size=12)))
def test_any_lines_give_tracks_in_order_or_a_refusal(lines):
    with suppress(UnreadableError):
        for tracks in cue.parse("\n".join(lines)).files.values():
            starts = [track.start for track in tracks]
            assert starts == sorted(set(starts))
