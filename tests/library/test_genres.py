import sqlite3
from contextlib import closing

import pytest

from genredesk.errors import GenreDeskError
from genredesk.library.db.connection import Library
from genredesk.library.labels import accept, decisions, genres, training_labels
from genredesk.library.labels.decisions import Decision, Origin
from genredesk.library.search import browse, totals
from genredesk.library.undo import undo
from genredesk.taxonomy.genre_state import GenreState
from tests import released
from tests.library.stock import add, row, titles


def test_a_piece_accepted_at_its_domain_keeps_its_best_guess(library):
    broad = add(library, "broad", {"baroque": 0.6, "classical": 0.35})
    decisions.decide(library, [add(library, "overruled", {"baroque": 0.9})], ["jazz"])
    accept.accept(library, [broad])
    assert row(library, broad).genres == ("academic",)
    assert titles(library, "genre:baroque") == ["broad"]
    assert titles(library, "genre:romantic") == []
    assert totals.genre_counts(library) == {"baroque": 1, "academic": 1, "jazz": 1}
    assert titles(library, "list:broad") == ["broad", "overruled"]
    decisions.confirm(library, browse.find(library))
    assert titles(library, "decided:baroque") == ["broad"]
    assert titles(library, "list:broad") == ["overruled"]


def test_accept_decides_the_genre_or_when_asked_its_sure_style(library):
    ids = [add(library, "A", {"punk": 0.97}), add(library, "B", {"punk": 0.5, "rock": 0.47})]
    assert accept.preview(library, ids).by_genre == {"rock": 2}
    accept.accept(library, ids, styles=True)
    assert [row(library, id).genres for id in ids] == [("punk",), ("rock",)]


def test_no_domain_that_is_too_broad_is_accepted(library):
    ids = [add(library, "A", {"hymn": 0.5, "gospel": 0.45})]
    assert accept.preview(library, ids).too_broad == 1


@pytest.mark.parametrize(
    ("tag", "genre", "change"),
    [
        ("Hip Hop", "hiphop", lambda library: genres.rename(library, "hiphop", "Rap")),
        ("Modern classical", "modern", lambda library: genres.rename(library, "modern", "Modern")),
        ("Choro", "Choro", lambda library: genres.rename(library, "choro", "Chorinho")),
        ("Country", "country", lambda library: genres.merge(library, "country", "folk")),
    ],
)
def test_a_renamed_or_merged_genre_is_not_yet_written(library, tag, genre, change):
    id = add(library, "A", kind="recording", file_genres=[tag])
    decisions.decide(library, [id], [genre])
    assert titles(library, "list:unwritten") == []
    change(library)
    assert titles(library, "list:unwritten") == ["A"]
    name = library.taxonomy.name(row(library, id).genres[0])
    decisions.decide(library, [add(library, "B", kind="recording", file_genres=[name])], [name])
    assert titles(library, "list:unwritten") == ["A"]


def test_a_style_is_decided_and_agrees_with_its_genre(library):
    id = add(library, "A", {"rock": 0.95}, file_genres=["Punk"])
    assert accept.preview(library, [id]).count == 1
    decisions.decide(library, [id], ["Punk; Ska"])
    assert row(library, id).genres == ("punk", "ska")
    assert titles(library, "genre:rock") == titles(library, "genre:reggae") == ["A"]
    assert library.genre_state.own() == []


def test_a_genre_is_added_or_moved_under_any_node(library):
    genres.add(library, "Oi", "punk")
    genres.move(library, "punk", "classical")
    assert library.taxonomy.lineage("oi") == ("oi", "punk", "academic")
    assert library.taxonomy.genre_of("oi") == "punk"
    with pytest.raises(GenreDeskError, match="under itself"):
        genres.move(library, "punk", "oi")


def test_a_rename_can_absorb_the_genre_that_has_the_name(library):
    id = add(library, "A", {"celtic": 0.95})
    decisions.decide(library, [id], ["Trad"])
    with pytest.raises(GenreDeskError, match="already"):
        genres.rename(library, "celtic", "Trad")
    genres.rename(library, "celtic", "Trad", absorb=True)
    assert row(library, id).genres == (genres.resolve(library, "trad"),) == ("celtic",)
    undo(library)
    assert (row(library, id).genres, library.taxonomy.name("celtic")) == (("trad",), "Celtic")


def test_many_new_genres_are_added_in_one_go(library, monkeypatch):
    given = {add(library, f"P{n}"): Decision([f"Wave {n}", f"wave-{n}"]) for n in range(30)}
    built, build = [], GenreState.of
    monkeypatch.setattr(GenreState, "of", lambda *given: built.append(1) or build(*given))
    decisions.assign(library, given, Origin.IMPORTED, "Import")
    assert len(library.genre_state.own()) == 30
    assert len(built) <= 3


def test_trust_is_undone_with_the_genres_that_it_added(library):
    ids = [add(library, f"P{n}", {"latin": 0.5}, file_genres=["Choro"]) for n in range(3)]
    assert training_labels.trust(library, ids) == (3, ["Choro"])
    assert training_labels.distrust(library, ids[:1]) == 1
    undo(library)
    assert len(training_labels.labels(library)) == 3
    undo(library)
    assert not training_labels.has_trusted(library)
    assert "choro" not in library.taxonomy


def test_a_released_librarys_genre_takes_the_place_of_a_node_of_its_name(tmp_path):
    path = released.unpack(tmp_path)
    with closing(sqlite3.connect(path)) as connection, connection:
        connection.executemany(
            "INSERT INTO genres (slug, name, heard_domain, active) VALUES (?, ?, 'jazz', 1)",
            [("old-time", "Old-time"), ("world-music", "World Music"), ("sacred", "Church")],
        )
    with Library(path) as library:
        assert library.taxonomy.genre_of("old-time") == "folk"  # into which Country was merged
        assert genres.resolve(library, "oldtime") == "old-time"
        assert genres.resolve(library, "World Music") == "world-music"
        assert library.taxonomy.domain_of("world-music") == "world"
        assert library.taxonomy.domains["sacred"].name == "Church"
