"""Other projects' test files do what the `formats` corpus says of them."""

import pytest

from genredesk.errors import UnreadableError
from genredesk.readers import read_pieces
from tests.readers.reading import chords_of, notes_of, pitches_of


@pytest.fixture(scope="module")
def folder(corpus):
    return corpus("formats")


def test_every_well_formed_musicxml_file_is_read(folder):
    refused = []
    for path in (folder / "musicxml").iterdir():
        try:
            assert len(read_pieces(path)) == 1
        except UnreadableError:
            refused.append(path.name)
    assert refused == ["32ad-Notations5.musicxml"]


def test_musicxml_transposition_and_chord_kinds(folder):
    (winds,) = read_pieces(folder / "musicxml/72a-TransposingInstruments.xml")
    assert [pitches_of(winds, part) for part in range(3)] == [[60, 62, 64, 65, 67, 69, 71, 72]] * 3
    (kinds,) = read_pieces(folder / "musicxml/71f-AllChordTypes.xml")
    assert chords_of(kinds).startswith("C Cm Caug Cdim C7 Cmaj7 Cm7 Cdim7 C7#5 Cm7b5 Cm(maj7) C6")


def test_every_tune_of_the_abc_books_is_read(folder):
    books = [read_pieces(path) for path in sorted((folder / "abc").iterdir())]
    assert [len(book) for book in books] == [200, 1, 56, 129, 50, 31]
    assert all(tune.parts and tune.title and not tune.error for book in books for tune in book)
    assert len(books[1][0].parts) == 4  # Josquin's voices


@pytest.mark.parametrize("name", ["humdrum", "mei", "musescore", "guitarpro"])
def test_scores_are_read_with_their_notes(folder, name):
    pieces = {path.name: read_pieces(path)[0] for path in (folder / name).iterdir()}
    assert {name for name, piece in pieces.items() if not piece.parts} <= {"Repeat.gp4"}
    assert name == "guitarpro" or all(piece.title and piece.artist for piece in pieces.values())


@pytest.mark.parametrize("pattern", ["mei/*Aguado*", "mei/*Bach*", "guitarpro/Chords.*"])
def test_versions_of_one_file_agree(folder, pattern):
    first, *others = (read_pieces(path)[0] for path in folder.glob(pattern))
    assert [(notes_of(each), each.chords) for each in others] == [
        (notes_of(first), first.chords)
    ] * 2


def test_chordpro_gives_chords_and_words(folder):
    songs = {path.stem: read_pieces(path)[0] for path in (folder / "chordpro").iterdir()}
    assert all(song.title and song.lyrics for song in songs.values())
    assert [name for name, song in songs.items() if not song.chords] == ["example-twelvedays"]
    assert "շողում" in songs["example-armenian"].lyrics
    assert "साथी" in songs["example-nepali"].lyrics


def test_every_song_of_the_ireal_playlists_is_read(folder):
    playlists = [read_pieces(path) for path in sorted((folder / "ireal").iterdir())]
    assert [len(songs) for songs in playlists] == [54, 50, 1, 6, 1]
    assert all(song.title and song.chords for songs in playlists for song in songs)
