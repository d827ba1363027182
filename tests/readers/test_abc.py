import pytest
from hypothesis import given
from hypothesis import strategies as st

from genredesk.errors import UnreadableError
from genredesk.piece import Key
from genredesk.readers.abc import tunes as abc
from tests.readers.one_tune import ABC, played_notes
from tests.readers.reading import chords_of, notes_of, pitches_of

LETTERS = dict(zip((60, 62, 64, 65, 67, 69, 71), "CDEFGAB", strict=True))


def tune(body, key="C", header="M:4/4\nL:1/4"):
    (piece,) = abc.read(f"X:1\nT:Tune\n{header}\nK:{key}\n{body}\n".encode())
    return piece


@pytest.mark.parametrize(
    ("written", "played"),
    [
        ("|:C D:|E", "CDCDE"),
        ("C D:|E F:|", "CDCDEFEF"),
        ("C|:D::E:|F", "CDDEEF"),
        ("C||D:|", "CDD"),
        ("|:C||D:|", "CDCD"),
        ("|::C::|", "CCC"),
        ("|:C|1D:|2E||F:|", "CDCEFF"),
        ("|:C|[1D:|[2E|F|G:|", "CDCEFGFG"),
        ("C|1D:|2E|F|1G:|2A|]", "CDCEFGFA"),
        ("|:C|1,3D:|2E:|4F||G", "CDCECDCFG"),
        ("|:C|1D:|2E:|", "CDCE"),
        ("|:C|1D:|E|F", "CDCEF"),
        ("|:C|1D:|2E|:F:|", "CDCEFF"),
        ("|:C|D", "CD"),
        ("C|1D|2E|", "CDE"),
    ],
)
def test_repeats_are_played_out(written, played):
    assert "".join(LETTERS[pitch] for pitch in pitches_of(tune(written))) == played


def test_accidentals_last_for_the_bar_and_over_a_tie():
    assert pitches_of(tune("^C C =F F | C F _B2- | B B", key="G")) == [
        61,
        61,
        65,
        65,
        60,
        66,
        70,
        71,
    ]


@pytest.mark.parametrize(
    ("field", "key", "f_c_b"),
    [
        ("Ador", Key(9, minor=True), [66, 60, 71]),
        ("D Mixolydian", Key(2), [66, 60, 71]),
        ("Gm", Key(7, minor=True), [65, 60, 70]),
        ("F#min", Key(6, minor=True), [66, 61, 71]),
        ("D exp _b", Key(2), [65, 60, 70]),
        ("D =c clef=bass", Key(2), [66, 60, 71]),
        ("C transpose=-2", Key(10), [63, 58, 69]),
        ("Hp", Key(9), [66, 61, 71]),
        ("none", None, [65, 60, 71]),
    ],
)
def test_keys_and_modes(field, key, f_c_b):
    piece = tune("F C B", key=field)
    assert (piece.key, pitches_of(piece)) == (key, f_c_b)


def test_lengths_broken_rhythm_and_tuplets():
    lengths = [length for _, length, _ in notes_of(tune("C/ C3/2 C// C>C C<<C (3CCC (3:2:2C2C C"))]
    assert lengths == [0.5, 1.5, 0.25, 1.5, 0.5, 0.25, 1.75, 0.667, 0.667, 0.667, 1.333, 0.667, 1]


def test_the_unit_length_follows_the_metre():
    assert [tune("C", header=f"M:{metre}").length for metre in ("2/4", "6/8", "C|")] == [
        0.25,
        0.5,
        0.5,
    ]


def test_ornaments_and_text_are_not_notes():
    piece = tune('{ag}~C !fermata!D "^Fine"E +accent+F [r:bad] % a comment')
    assert (pitches_of(piece), piece.chords) == ([60, 62, 64, 65], [])


def test_chords_overlays_and_rests():
    assert notes_of(tune("[CE]2- [CE] z & G4 | Z2 | c")) == [
        (0, 3, 60),
        (0, 3, 64),
        (0, 4, 67),
        (12, 1, 72),
    ]


def test_voices_keep_their_own_time_and_key():
    piece = tune("V:1\nF2\nV:2\n[K:G]F,4\n[V:1]G2", header='L:1/4\nV:1 name="Flute"\nV:2')
    assert [notes_of(piece, 0), notes_of(piece, 1)] == [[(0, 2, 65), (2, 2, 67)], [(0, 4, 54)]]
    assert piece.parts[0].name == "Flute"


def test_chord_symbols_in_the_nottingham_spelling():
    assert chords_of(tune('"D/f+"C "Ed"C "(A7)"C "G(Em)"C "f"C')) == "D/F# Edim A7 G"


def test_verses_and_escapes():
    piece = tune("CDEF\nw:caf\\'e au lait_ *\nw:se-cond~verse\nW:the rest")
    assert piece.lyrics == "café au lait\nsecond verse\nthe rest"


def test_a_book_shares_its_header_and_outlives_a_bad_tune():
    book = "L:1/2\n\nX:1\nT:A\nK:C\nC\nX:2\nT:B\nK:C\nC/0\n\nA free text\n\nX:3\nT:C\nK:C\nD\n"
    first, bad, last = abc.read(book.encode())
    assert (notes_of(first), notes_of(last)) == ([(0, 2, 60)], [(0, 2, 62)])
    assert (bad.title, bad.error) == ("B", "the note length /0 divides by zero")


def test_entries_that_are_voices_make_one_piece():
    entries = [f"X:1\nT:Song\nT:{voice}\nK:C\nC\n\n" for voice in ("Cantus", "Bassus", "Cantus")]
    assert [len(piece.parts) for piece in abc.read("".join(entries).encode())] == [2, 1]


@pytest.mark.parametrize(
    "data",
    [
        ABC.replace("\n", "\r\n").encode("utf-16"),
        ABC.replace("\n", "\r").encode("utf-8-sig"),
        ABC.replace("\n", "\n\n").encode(),
        ABC.replace("\n", "  \n  ").replace("Walker", "Fauré").encode("cp1252"),
        ("My tunes, as collected\n" + ABC).encode(),
        ABC.removeprefix("X:1\n").encode(),
    ],
    ids=range(6),
)
def test_a_tune_as_people_save_it(data):
    assert [notes_of(piece) for piece in abc.read(data)] == [played_notes()]


def test_accents_are_composed_and_control_codes_dropped():
    piece = tune("C\nw:\x1b[32mcafe\u0301\x1b[0m\0")
    assert (piece.lyrics, pitches_of(piece)) == ("caf\u00e9", [60])


def test_prose_is_refused():
    with pytest.raises(UnreadableError, match="no ABC tune"):
        abc.read(b"Dear Ed, a bad cabbage.")


@given(st.lists(st.tuples(st.sampled_from(list(LETTERS)), st.integers(1, 8)), min_size=1))
def test_any_melody_is_read_back(melody):
    piece = tune(" ".join(f"{LETTERS[pitch]}{beats}" for pitch, beats in melody))
    assert [(pitch, beats) for _, beats, pitch in notes_of(piece)] == melody
    assert piece.length == sum(beats for _, beats in melody)


@pytest.mark.parametrize(
    ("key", "header"), [("C clef=perc", ""), ("perc", ""), ("none perc", ""), ("C", "V:D perc")]
)
def test_a_percussion_clef_gives_a_kit(key, header):
    (part,) = tune("F c g", key, header).parts
    assert (part.is_drum, part.pitches.tolist()) == (True, [36, 38, 42])


def test_clef_octave_and_transposition_add_up_and_each_holds():
    body = "C [K:transpose=2] C [K:clef=bass] C [K:octave=1] C"
    assert tune(body, "C clef=treble-8").parts[0].pitches.tolist() == [48, 50, 62, 74]


def test_a_symbol_line_puts_chords_over_notes():
    piece = tune('CDEF|\nGA[Bd]c|d4|\ns:* !p! "G7" | "D"')
    assert [(chord.beat, chord.root) for chord in piece.chords] == [(6, 7), (8, 2)]


def test_text_escapes_of_central_europe():
    assert tune("C", header=r"C:Sz\Holl\Hosy Wa\/l\;esa").composer == "Szőllősy Wałęsa"
