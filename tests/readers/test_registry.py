import os
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from genredesk.errors import NotMusicError, UnreadableError
from genredesk.piece import Kind
from genredesk.readers import is_candidate, read_pieces
from tests.readers.one_tune import CHARTS, SCORES, TITLE, midi

FILES = {**SCORES, **CHARTS}


@pytest.fixture
def read(tmp_path):
    def write_and_read(name, data, **options):
        (tmp_path / name).write_bytes(data)
        return read_pieces(tmp_path / name, **options)

    return write_and_read


def test_which_names_a_scan_tries():
    assert all(map(is_candidate, ["SONG.MID", "a.Mxl", "a.txt", "a.flac", "a.sib", "a.html"]))
    assert not any(map(is_candidate, ["._a.mid", "cover.jpg", "a.lrc", "mid", "booklet.pdf"]))


@pytest.mark.parametrize("name", [name for name in FILES if not FILES[name].startswith(b"PK")])
def test_content_decides_where_the_name_misleads(read, name):
    for wrong_name in ("a.txt", "a.mid", "a"):
        assert read(wrong_name, FILES[name], named=False)[0].title == TITLE


def test_midi_under_another_name(read):
    assert read("a.mp3", midi())[0].kind is Kind.MIDI


def test_a_text_with_chords_over_the_words_is_a_chart(read):
    assert read("a.txt", b"C   G\nla la\nAm  F\nla la\n", named=False)[0].kind is Kind.CHART


def test_plain_text_is_lyrics_only_when_named(read):
    assert read("a.txt", b"Down the road")[0].kind is Kind.LYRICS
    with pytest.raises(NotMusicError):
        read("a.txt", b"Down the road", named=False)


def test_lyrics_beside_a_piece_are_attached(read, tmp_path):
    (tmp_path / "a.lrc").write_text("[00:01.00]Down the road")
    assert read("a.mid", midi())[0].lyrics == "Down the road"


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("a.gp", b"plot sin(x)"),
        ("a.xml", b"<plist/>"),
        ("a.html", b"<html/>"),
        ("._a.mid", b"\0\5"),
        ("a.gpx", b"<gpx>"),
    ],
)
def test_other_files_are_not_music(read, name, data):
    with pytest.raises(NotMusicError):
        read(name, data)


@pytest.mark.parametrize("name", ["a.sib", "a.MUSX", "a.mgu", "a.pdf"])
def test_a_known_format_that_is_not_read_says_how_to_export(read, name):
    with pytest.raises(UnreadableError, match=r"export.*MusicXML") as refusal:
        read(name, b"\1\2\3")
    assert not isinstance(refusal.value, NotMusicError)


@pytest.mark.parametrize("name", ["a.mid", "a.musicxml", "a.mscx", "a.mei", "a.mp3"])
def test_a_file_that_only_claims_to_be_music_is_not_passed_over(read, name):
    with pytest.raises(UnreadableError) as refusal:
        read(name, b"<html>Not found</html>", named=False)
    assert not isinstance(refusal.value, NotMusicError)


def test_missing_and_empty_files_name_the_cause(read, tmp_path):
    with pytest.raises(UnreadableError, match=r"no such file|cannot find|not found"):
        read_pieces(tmp_path / "gone.mid")
    with pytest.raises(UnreadableError, match="empty"):
        read("a.mid", b"")


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="no named pipes here")
def test_a_pipe_is_not_waited_on(tmp_path):
    os.mkfifo(tmp_path / "a.mid")
    with pytest.raises(NotMusicError):
        read_pieces(tmp_path / "a.mid")


@pytest.mark.parametrize("name", FILES)
@given(start=st.floats(0, 1), cut=st.integers(0, 40), patch=st.binary(max_size=4))
def test_a_damaged_file_is_read_soundly_or_refused(tmp_path_factory, name, start, cut, patch):
    data, path = FILES[name], tmp_path_factory.getbasetemp() / name
    at = int(start * len(data))
    path.write_bytes(data[:at] + patch + data[at + cut :])
    with suppress(UnreadableError):
        for piece in read_pieces(path):
            assert all(0 <= chord.beat <= piece.length for chord in piece.chords)
            for part in piece.parts:
                assert (part.durations > 0).all()
                assert part.onsets.tolist() == sorted(part.onsets)
