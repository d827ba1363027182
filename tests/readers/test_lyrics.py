import pytest
from hypothesis import given
from hypothesis import strategies as st

from genredesk.readers import lyrics, read_pieces
from tests import tagged

LRC = "[ti:Café]\n[ar:Nobody]\n[offset:-100]\n"
LRC += "[00:01.00][01:02.5]Down by <00:02.00>the café\n[00:09]I wait\n"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_lrc_gives_its_words_and_headers(encoding, newline):
    [piece] = lyrics.read(LRC.replace("\n", newline).encode(encoding))
    assert (piece.title, piece.artist) == ("Café", "Nobody")
    assert piece.lyrics == "Down by the café\nI wait"


@given(st.lists(st.tuples(st.integers(0, 599), st.text("abcé'", min_size=1)), min_size=1))
def test_time_stamps_never_reach_the_words(lines):
    text = "\n".join(f"[{at // 60:02}:{at % 60:02}.00]{word}" for at, word in lines)
    assert lyrics.sung_words(text).split("\n") == [word for _, word in lines]


@pytest.mark.parametrize("name", ["No. 1.lrc", "No. 1.txt", "No. 1.TXT"])
def test_a_file_of_the_same_name_is_the_lyrics(tmp_path, name):
    path = tagged.recording(tmp_path / "No. 1.mp3")
    assert read_pieces(path)[0].lyrics == ""
    (tmp_path / name).write_text(LRC, encoding="utf-8")
    assert read_pieces(path)[0].lyrics == "Down by the café\nI wait"


def test_a_score_or_a_folder_beside_a_piece_is_not_its_lyrics(tmp_path):
    (tmp_path / "a.txt").write_text("X:1\nT:Reel\nK:D\nDFAd|\n")
    (tmp_path / "a.lrc").mkdir()
    assert lyrics.lyrics_beside(tmp_path / "a.mp3") == ""


def test_public_lrc_files_lose_their_time_stamps(corpus):
    words = {p.name: read_pieces(p)[0].lyrics for p in (corpus("formats") / "lrc").iterdir()}
    assert words["bom-utf16-test.lrc"] == words["test.lrc"]
    assert words["test-enhanced.lrc"].startswith("Some lyrics here\nMore words")
    assert not any("00:" in text or "\ufeff" in text for text in words.values())
