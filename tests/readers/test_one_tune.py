"""One tune gives the same piece, the same words and the same genre in every format."""

import pytest

from genredesk.analysis.pipeline import analyse
from genredesk.features.extract import extract
from genredesk.features.score.words import chord_word_name, chord_words, melody_words
from genredesk.models.active import ModelChoice
from genredesk.piece import Key, Kind
from genredesk.readers import read_pieces
from genredesk.readers.notation.chord_symbols import parse_symbol
from tests.readers import one_tune
from tests.readers.one_tune import CHARTS, SCORES
from tests.readers.reading import notes_of


@pytest.fixture(scope="module")
def pieces(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tune")
    files = {**SCORES, **CHARTS, "tune.mid": one_tune.midi()}
    for name, data in files.items():
        (folder / name).write_bytes(data)
    return {name: read_pieces(folder / name)[0] for name in files}


@pytest.mark.parametrize("name", [*SCORES, *CHARTS])
def test_the_names_key_and_chords_are_read(pieces, name):
    piece = pieces[name]
    assert (piece.title, piece.composer, piece.key) == (one_tune.TITLE, one_tune.COMPOSER, Key(7))
    assert piece.kind is (Kind.SCORE if name in SCORES else Kind.CHART)
    assert piece.chords == [
        parse_symbol(symbol)._replace(beat=piece.pickup + 4 * bar)
        for bar, symbol in enumerate(one_tune.CHORDS)
    ]
    assert piece.timed is (name != "tune.cho")


@pytest.mark.parametrize("name", SCORES)
def test_the_notes_time_and_lyrics_are_read(pieces, name):
    piece = pieces[name]
    assert notes_of(piece) == one_tune.played_notes()
    assert (piece.pickup, piece.length) == (1, 41)
    assert (piece.metres, piece.tempos) == ([(0, 4, 4)], [(0, 120)])
    assert piece.lyrics == ("" if name == "tune.gp3" else one_tune.WORDS)


def test_the_chord_words_are_the_same(pieces):
    words = {" ".join(map(chord_word_name, chord_words(analyse(each)))) for each in pieces.values()}
    assert words == {"I VIm7 IV V7 I VIm7 IV II7 V7 I"}


def test_the_melody_words_are_the_same(pieces):
    (words,) = {tuple(melody_words(analyse(pieces[name]).melody)) for name in (*SCORES, "tune.mid")}
    assert len(words) == len(one_tune.played_notes()) - 1


@pytest.mark.parametrize(
    "names",
    [[*SCORES, "tune.mid"], ["grid.cho", "book.txt", "link.txt", "page.html"]],
    ids=["with the melody", "chords alone"],
)
def test_the_genre_is_the_same(pieces, names):
    predictions = ModelChoice().load().predict([extract(pieces[name]) for name in names])
    (genre,) = {prediction.genre for prediction in predictions}
    assert genre is not None
