from itertools import accumulate

import pytest
from hypothesis import given
from hypothesis import strategies as st

from genredesk.analysis.chords.recognition import as_progression
from genredesk.analysis.pipeline import analyse
from genredesk.features.score import words
from genredesk.piece import QUALITIES, Chord, Key, Kind, Piece
from tests.features.little_band import part


def chord_words(chords, key):
    analysis = analyse(Piece(Kind.CHART))
    analysis.progression, analysis.keys = as_progression(chords), [(0, key)]
    return [words.chord_word_name(code) for code in words.chord_words(analysis)]


def melody_words(notes):
    return [words.melody_word_name(code) for code in words.melody_words(part(notes))]


@pytest.mark.parametrize("key", [Key(3), Key(0, minor=True)])
def test_the_papers_example_in_a_key_and_its_relative_minor(key):
    chords = [Chord(0, 0, "min"), Chord(4, 10), Chord(6, None), Chord(8, 3)]
    assert chord_words(chords, key) == ["VIm", "V", "I"]


@given(st.integers(0, 11), st.sampled_from(list(QUALITIES)), st.integers(0, 11))
def test_a_chord_word_is_the_same_in_every_key(root, quality, tonic):
    moved = Chord(0, (root + tonic) % 12, quality)
    assert chord_words([moved], Key(tonic)) == chord_words([Chord(0, root, quality)], Key(0))


def test_every_word_has_its_own_name():
    chords, melodies = range(words.CHORD_WORD_COUNT), range(words.MELODY_WORD_COUNT)
    assert len(set(map(words.chord_word_name, chords))) == len(chords)
    assert len(set(map(words.melody_word_name, melodies))) == len(melodies)


@pytest.mark.parametrize(
    ("chord", "key", "name"),
    [
        (Chord(0, 10, "7", bass=2), Key(3), "Bb7/D"),
        (Chord(0, 1, "min"), Key(4), "C#m"),
        (Chord(0, 1), Key(8), "Db"),
        (Chord(0, 2, bass=6), Key(5), "D/F#"),
        (Chord(0, 6, "dim7"), Key(5), "F#dim7"),
        (Chord(0, 8, "maj7"), Key(2, minor=True), "Abmaj7"),
        (Chord(0, None), Key(0), "N.C."),
    ],
)
def test_chords_are_spelled_to_suit_the_key(chord, key, name):
    assert words.chord_name(chord, key) == name


def test_a_rest_counts_as_part_of_the_note_before():
    assert melody_words([(0, 0.25, 60), (2, 1, 62), (3, 1.5, 59)]) == ["+2:1/2", "-3:3/2"]


def test_wide_intervals_and_ratios_are_clipped():
    assert melody_words([(0, 0.1, 20), (0.1, 20, 100), (20.1, 0, 20)]) == ["+24:8", "-24:1/8"]


@given(
    st.lists(st.tuples(st.sampled_from([1 / 3, 0.25, 0.5, 0.75, 1, 1.5, 4]), st.integers(30, 90))),
    st.integers(-20, 20),
    st.sampled_from([0.5, 2, 3]),
)
def test_melody_words_ignore_key_and_note_values(line, up, slower):
    ends = accumulate(length for length, _ in line)
    notes = [(end - length, length, pitch) for end, (length, pitch) in zip(ends, line, strict=True)]
    moved = [(onset * slower, length * slower, pitch + up) for onset, length, pitch in notes]
    assert melody_words(moved) == melody_words(notes)
    assert len(melody_words(notes)) == max(len(notes) - 1, 0)
