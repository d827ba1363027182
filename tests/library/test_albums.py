import pytest

from genredesk.library.catalogue import albums, folders
from genredesk.library.search import browse
from genredesk.library.undo import undo
from tests.library import stock
from tests.library.stock import add, piece, put, row, titles


def track(library, path, **fields):
    return put(library, library.path.parent / path, piece(path, **fields))[0]


@pytest.mark.parametrize(
    ("first", "second", "names"),
    [
        ("Wall/CD 1", "Wall/cd2", ("The Wall", "the wall")),
        ("Wall/Disc One", "Wall/Disc Two - Live", ("The Wall (Disc 1)", "The Wall [CD2]")),
        ("Wall (Disc 1)", "Wall (Disc 2)", ("The Wall", "The Wall")),
    ],
)
def test_an_album_spans_its_disc_folders(library, first, second, names):
    one = track(library, f"{first}/1.mp3", album=names[0], performer="A")
    two = track(library, f"{second}/1.mp3", album=names[1], performer="B")
    track(library, "Elsewhere/1.mp3", album="The Wall")
    assert stock.album_of(library, one).tolist() == [one, two]
    assert browse.find(library, f"album_id:{row(library, one).album_id}").tolist() == [one, two]


@pytest.mark.parametrize(
    "name", ["", "Unknown Album", "<unknown>", "Unbekanntes Album", "Untitled", "Greatest Hits"]
)
def test_a_placeholder_joins_no_strangers(library, name):
    one, _ = (track(library, f"{who}.mp3", album=name, performer=who) for who in ("Ada", "Bo"))
    assert stock.album_of(library, one).tolist() == [one]


def test_a_heap_is_no_album(library, monkeypatch):
    monkeypatch.setattr(albums, "MOST_IN_A_FOLDER", 2)
    ids = [track(library, f"{number}.mp3", album="Rips") for number in range(3)]
    assert row(library, ids[0]).album_id is None
    folders.remove(library, ids[2:])
    assert stock.album_of(library, ids[0]).tolist() == ids[:2]
    undo(library)
    assert row(library, ids[0]).album_id is None


def test_a_track_that_arrives_after_a_move_joins_its_album(library, tmp_path):
    one = track(library, "old/1.mp3", album="Post")
    (tmp_path / "new").mkdir()
    folders.relocate(library, tmp_path / "old", tmp_path / "new")
    two = track(library, "new/2.mp3", album="Post")
    assert stock.album_of(library, two).tolist() == [one, two]


def test_credits_are_searched_by_role(library):
    add(library, "Aria", performer="Glenn Gould", composer="J. S. Bach")
    add(library, "Air", composer="J. S. Bach", kind="score")
    assert titles(library, "composer:bach") == titles(library, "bach") == ["Aria", "Air"]
    assert titles(library, "composer:gould") == []
    assert titles(library, "artist:gould") == titles(library, "has:performer") == ["Aria"]
    assert titles(library, "artist:bach") == ["Air"]


def test_the_spellings_of_a_name_are_one_artist(library):
    names = "The Beatles", "Beatles, The", "Various Artists"
    first, second, nobody = (row(library, add(library, n, performer=n)).artist_id for n in names)
    assert first == second is not None
    assert nobody is None
