"""ChordPro and iReal Pro."""

from urllib.parse import quote

from genredesk.readers import chordpro, ireal
from tests.readers.one_tune import ABC, ireal_song, played_notes
from tests.readers.reading import chords_of, notes_of, timed_chords_of


def song(text):
    return chordpro.read(text.encode())[0]


def chart(text):
    return ireal.read(("irealb://" + quote(ireal_song(chart=text))).encode())[0]


def test_only_sung_words_and_real_chords_are_kept():
    piece = song(
        "# [A]\n{c: [B]}\n{sot}\ne|--[E]--\n{eot}\n[Intro]\n[C]Swing <b>lo[*soft][G7]w</b>"
    )
    assert (chords_of(piece), piece.lyrics, piece.timed) == ("C G7", "Swing low", False)


def test_the_chorus_is_recalled_in_the_key_of_the_moment():
    assert chords_of(song("{SOC}\n[C]la\n{eoc}\n[F]la\n{transpose: 2}\n{chorus}")) == "C F D"


def test_chords_on_a_line_of_their_own():
    piece = song("Am    G/B  | C\nA day by the sea")
    assert (chords_of(piece), piece.lyrics) == ("Am G/B C", "A day by the sea")


def test_do_is_c_in_solfege_and_d_diminished_elsewhere():
    assert chords_of(song("[Do]a [Lam]b [Sol7/Si]c")) == "C Am G7/B"
    assert chords_of(song("[C]a [Do]b")) == "C Ddim"


def test_quoted_abc_gives_the_melody():
    piece = song(f"{{title: Outer}}\n{{start_of_abc}}\n{ABC}{{end_of_abc}}\n")
    assert (piece.title, notes_of(piece)) == ("Outer", played_notes())


def test_a_songbook_gives_a_piece_for_each_song():
    pieces = chordpro.read(b"{t:One}\n[C]a\n{new_song}\n{meta: title Two}\n[D]b")
    assert [(piece.title, chords_of(piece)) for piece in pieces] == [("One", "C"), ("Two", "D")]


def test_cells_give_the_beats():
    assert timed_chords_of(chart("[T44C  G7|sA-,D7,lG |T34F G7 |ppn Z")) == [
        *[(0, "C"), (3, "G7"), (4, "Am"), (5, "D7"), (6, "G")],
        *[(8, "F"), (10, "G7"), (13, "N.C.")],
    ]


def test_repeated_bars_counted_repeats_and_invisible_roots():
    assert chords_of(chart("[C(A-)   | x  |F W/A | r|  ]{Do<3x>   }")) == (
        "C C F F/A C F F/A Ddim Ddim Ddim"
    )


def test_a_playlist_gives_a_piece_for_each_song():
    link = "irealb://" + quote("===".join([ireal_song("One"), ireal_song("Two"), "My list"]))
    assert [piece.title for piece in ireal.read(link.encode())] == ["One", "Two"]


def test_a_bare_transpose_takes_back_the_latest():
    assert (
        chords_of(song("{transpose: 1}\n[C]a\n{transpose: 4}\n[C]a\n{transpose}\n[C]a"))
        == "Db F Db"
    )


def test_selectors_are_read_for_a_guitar():
    assert chords_of(song("{transpose-piano: 1}\n{transpose-piano!: 2}\n[C]a")) == "D"


def test_a_backslash_joins_lines():
    assert song("{title: Caf\\u00e9 \\\n  au lait}\n[C]a").title == "Café au lait"


def test_a_grid_repeats_two_bars_and_has_strum_rows():
    grid = "{sog}\n| D . | A . | %% . | . . |\n|S dn up | dn up |\n| G . |\n{eog}"
    assert timed_chords_of(song(grid)) == [(0, "D"), (4, "A"), (8, "D"), (12, "A"), (16, "G")]
