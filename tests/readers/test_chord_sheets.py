"""Song sheets as people paste them into text files."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from genredesk.errors import NotMusicError
from genredesk.piece import Kind
from genredesk.readers import chordpro, read_pieces
from tests.readers.reading import chords_of

WORDS = "Down the ferry road"


def sheet(*chord_lines):
    return "".join(f"{line}\n{WORDS}\n" for line in chord_lines)


def song(text):
    return chordpro.read(text.encode())[0]


@pytest.mark.parametrize(
    "line",
    [
        *("Intro: Am F", "[Intro] Am F", "(Solo) Am F", "Verse 2 Am F", "Припев: Am F"),
        *("Am F x2", "Am F (x4)", "Am F 2x", "Am F (2 times)", "Am (hold) F", "Am (F)", "Am* F"),
        *("Am - F", "Am-F", "Am -> F", "Am, F", "Am... F", "Am / / / F / / /", "Am/// F///"),
        *("| Am . . . | F . . . |", "|: Am | % | F :| x2", "||Am|F||", "Am\tF", "Am\xa0F"),
    ],
)
def test_marks_on_a_line_of_chords_are_passed_over(line):
    piece = song(sheet(line))
    assert (chords_of(piece), piece.lyrics) == ("Am F", WORDS)


@pytest.mark.parametrize(
    "line",
    [
        *("Tuning: E A D G B E", "Key: G", "Chords used: G C D", "e|--0--2--|", "Am x02210"),
        *("A day by the sea", "Ah", "Go, go, go", "Do do do", "Am I blue"),
    ],
)
def test_settings_tablature_and_words_are_not_chords(line):
    assert chords_of(song(sheet("C G7", line))) == "C G7"


@pytest.mark.parametrize(
    ("lines", "chords"),
    [
        (("D h fis A7", "B Es As Asus4/Cis"), "D Bm F#m A7 Bb Eb Ab Asus4/Db"),
        (("C a", "d7 G B"), "C Am Dm7 G B"),
        (("C Ami", "H7 B"), "C Am B7 Bb"),
        (("c am", "f g7"), "C Am F G7"),
        (("Sol Mim", "La la la", "Sib Ré7/Fa#"), "G Em Bb D7/F#"),
        (("DO lam", "FA SOL7"), "C Am F G7"),
        (("Do La-", "Re-7 Sol"), "C Am Dm7 G"),
    ],
)
def test_note_names_of_other_countries(lines, chords):
    assert chords_of(song(sheet(*lines))) == chords


@pytest.mark.parametrize(
    "text",
    [
        sheet("Bm7b5 E7b9", "AM7 D7(#11)"),
        sheet("G", "C", "D", "G"),
        sheet("| G | C |", "| D | G |"),
        sheet("G C\n", "D G\n"),
        sheet("Sol Do", "Re7 Sol"),
        "[G]Down the [C]ferry [D]road a[G]gain",
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_scan_finds_a_sheet_in_a_text_file(tmp_path, text, encoding):
    (tmp_path / "song.txt").write_text(text, encoding, newline="\r\n")
    (piece,) = read_pieces(tmp_path / "song.txt", named=False)
    assert (piece.kind, len(piece.chords)) == (Kind.CHART, 4)


@pytest.mark.parametrize(
    "text", [sheet("A", "B", "C", "D", "E"), sheet("[Verse]", "La la la", "[Chorus]", "Ah")]
)
def test_an_index_or_lyrics_are_no_sheet(tmp_path, text):
    (tmp_path / "notes.txt").write_text(text)
    with pytest.raises(NotMusicError):
        read_pieces(tmp_path / "notes.txt", named=False)


@settings(derandomize=True, max_examples=60)
@given(
    st.lists(st.sampled_from(["C", "F#m", "Bb7", "Am7b5", "Ebmaj7", "G/B", "Dsus4"]), min_size=1),
    st.sampled_from([" ", "   ", " | ", " - ", ", ", " / / "]),
)
def test_a_line_gives_the_chords_that_brackets_do(symbols, between):
    in_brackets = song("".join(f"[{symbol}]word " for symbol in symbols))
    assert song(sheet(between.join(symbols))).chords == in_brackets.chords
