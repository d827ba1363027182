import pytest
from hypothesis import given
from hypothesis import strategies as st

from genredesk.piece import NOTE_NAMES, QUALITIES, Chord, Key
from genredesk.readers.notation.chord_symbols import parse_symbol, placed
from genredesk.readers.notation.roman import parse_numeral
from tests.readers.reading import name_of

SPELLINGS = {
    "maj": "C Cmaj CM (C) c",
    "min": "Cm C- Cmi Cmin CMIN",
    "min7": "C-7 Cm7 Cmi7 Cmin7 CMI7 C−7 Cm⁷",
    "maj7": "CΔ C^ C^7 CΔ7 C∆7 Cmaj7 CM7 CMa7 CMAJ7 C7M Cj7",
    "hdim7": "Cø Cø7 Ch7 Cm7b5 Cm7(♭5) C-7b5 Cm7-5",
    "dim": "Co C° Cdim Cm(b5)",
    "dim7": "Co7 C°7 Cdim7",
    "aug": "C+ Caug C(#5) C5+",
    "aug7": "C+7 C7+ C7#5 Caug7 C7+5",
    "minmaj7": "CmM7 C-^7 C-Δ Cm(maj7) Cminmaj7 Cm#7",
    "sus4": "Csus Csus4 C4",
    "7sus4": "C7sus C7sus4 Csus7",
    "9": "C9 C7(9) C7/9",
    "5": "C5 C(no3)",
}


@pytest.mark.parametrize("quality", SPELLINGS)
def test_spellings_of_one_chord_agree(quality):
    for text in SPELLINGS[quality].split():
        assert parse_symbol(text) == Chord(0, 0, quality), text


@pytest.mark.parametrize(
    ("text", "chord"),
    [
        ("C6/9", (0, "maj6", None, (2,))),
        ("C69/E", (0, "maj6", 4, (2,))),
        ("B♭7(#11)/D", (10, "7", 2, (6,))),
        ("F#7alt", (6, "7", None, (1, 3, 8))),
        ("G13b9", (7, "13", None, (1,))),
        ("Dadd9", (2, "maj", None, (2,))),
        ("A9sus4", (9, "7sus4", None, (2,))),
        ("C/C", (0, "maj", None, ())),
        ("H7", (11, "7", None, ())),
    ],
)
def test_bass_and_tensions(text, chord):
    assert parse_symbol(text)[1:] == chord


def test_no_chord_has_no_root():
    assert [parse_symbol(text).root for text in ("N.C.", "NC", "n.c.")] == [None] * 3


def test_words_are_not_chords():
    words = ["Fine", "Coda", "Chorus", "Bridge", "D.C.", "Andante", "End", "", "x2", "Bass"]
    assert [word for word in words if parse_symbol(word)] == []


@given(st.integers(0, 11), st.sampled_from(list(QUALITIES)), st.integers(-30, 30))
def test_a_chord_is_read_back_from_its_name_in_any_key(root, quality, shift):
    text = NOTE_NAMES[root] + QUALITIES[quality].suffix
    assert placed(parse_symbol(text), 2, shift) == Chord(2, (root + shift) % 12, quality)


@given(st.text("ABCm#b/()-+^79135 majsudioøΔ", max_size=12))
def test_any_text_is_a_known_quality_or_nothing(text):
    chord = parse_symbol(text)
    assert chord is None or chord.quality in QUALITIES


def test_roman_numerals():
    def named(numerals, key):
        return " ".join(name_of(parse_numeral(text, key)) for text in numerals.split())

    assert named("I ii7 V7b viio7 V/V -VI Nb I7", Key(0)) == "C Dm7 G7/B Bm7b5 D Ab Db/F Cmaj7"
    assert named("i iio V7 viio7 VI V7/iv", Key(9, minor=True)) == "Am Bdim E7 Abdim7 F A7"
