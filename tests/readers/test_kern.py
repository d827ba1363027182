import pytest

from genredesk.errors import UnreadableError
from genredesk.piece import Kind
from genredesk.readers import kern
from tests.readers.one_tune import KERN, played_notes
from tests.readers.reading import notes_of, pitches_of, timed_chords_of


def read(table):
    """Fields are divided by commas, and lines by semicolons."""
    return kern.read(table.replace(",", "\t").replace(";", "\n").encode())


def test_spines_split_and_join_and_the_top_staff_comes_first():
    (piece,) = read("**kern,**kern;*,*^;1C,2c,4e;.,.,4f;*,*v,*v;.,2g b;*-,*-")
    assert notes_of(piece, 0) == [(0, 2, 60), (0, 1, 64), (1, 1, 65), (2, 2, 67), (2, 2, 71)]
    assert notes_of(piece, 1) == [(0, 4, 48)]


def test_lengths_accidentals_ties_and_grace_notes():
    (piece,) = read("**kern;0CC#;8qd;4.b-;3%2r;[8ccn;8cc_;8cc];*-")
    assert notes_of(piece) == [(0, 8, 37), (8, 1.5, 70), (12.167, 1.5, 72)]


def test_chord_spines():
    (sheet,) = read("**kern,**mxhm;2c,B- major-seventh/D;2d,C none;*-,*-")
    assert timed_chords_of(sheet) == [(0, "Bbmaj7/D"), (2, "N.C.")]
    (chart,) = read("**jazz;2E-:min7;2.A-7;1D-:maj7;*-")
    assert timed_chords_of(chart) == [(0, "Ebm7"), (2, "Ab7"), (5, "Dbmaj7")]
    assert (chart.kind, chart.timed) == (Kind.CHART, True)


def test_instruments_and_words():
    (piece,) = read('**kern,**silbe;*Ivioln,*;*I"Violin,*;4c,fu3r;4d,Lie-;4e,-der;*-,*-')
    assert (piece.parts[0].name, piece.parts[0].program, piece.lyrics) == (
        "Violin",
        40,
        "für Lieder",
    )


def test_a_file_may_hold_several_pieces():
    pieces = read("!!!OTL: A;**kern;4c;*-;!!!OTL: B;**kern;4d;*-")
    assert [(piece.title, pitches_of(piece)) for piece in pieces] == [("A", [60]), ("B", [62])]


@pytest.mark.parametrize("tab", ["\t\t", "    ", " "])
def test_columns_lined_up_by_hand(tab):
    assert notes_of(kern.read(KERN.replace("\t", tab).encode())[0]) == played_notes()


def test_a_missing_field_is_refused_with_its_line():
    with pytest.raises(UnreadableError, match="line 3 has 1 tab-separated fields for 2 spines"):
        read("**kern,**kern;4c,4e;4d;*-,*-")


@pytest.mark.parametrize("table", ["**kern;*clefX;4f;4cc;*-", "**kern;4R;4ccR;*-"])
def test_percussion_is_unpitched(table):
    (part,) = read(table)[0].parts
    assert (part.is_drum, len(part)) == (True, 2)
