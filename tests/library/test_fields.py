from dataclasses import replace

import pytest

from genredesk.errors import GenreDeskError
from genredesk.library import undo
from genredesk.library.catalogue import correcting
from genredesk.library.catalogue.scan_results import encode
from genredesk.library.db.connection import Library
from genredesk.library.labels import decisions
from genredesk.library.search import browse, facets, totals
from genredesk.library.search.syntax import QueryError, term
from genredesk.models.prediction import Prediction
from tests.library import stock
from tests.library.stock import piece, put, row, titles

PIECES = {
    "Fugue": {"composer": "Jean Mouton", "key": "G minor", "metre": "4/4", "tempo": 80}
    | {"medium": ["harpsichord"], "form": ["fugue"], "year": 1722, "heard": ["key"]},
    "Chorale": {"composer": "Mouton, Jean", "key": "D major", "metre": "3/4", "seconds": 59.9}
    | {"medium": ["mixed chorus", "bass voice"]},
    "Butterfly": {"key": "D minor", "metre": "9/8", "form": ["slip jig"], "tempo": 120},
    "Lied": {"key": "G minor", "medium": ["voice", "piano"], "year": 1970, "seconds": 200},
}


def store(library, title, fields):
    put(library, f"/music/{title}.mp3", replace(piece(title), fields=fields))


@pytest.fixture
def library(tmp_path):
    with Library(tmp_path / "library.db") as library:
        for title, fields in PIECES.items():
            store(library, title, fields)
        yield library


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("key:Gm medium:keyboard", ["Fugue", "Lied"]),
        ('key:"g-Moll" ^heard:key', ["Lied"]),
        ("key:D", ["Chorale"]),
        ("key:minor ^has:medium", ["Butterfly"]),
        ("metre:3/4", ["Chorale"]),
        ("meter:C", ["Fugue"]),
        ("tempo:100..120", ["Butterfly"]),
        ("year:<1970", ["Fugue"]),
        ("length:>3:00", ["Lied"]),
        ("medium:voice", ["Chorale", "Lied"]),
        ("medium:Klavier medium:voice", ["Lied"]),
        ("medium:SATB", ["Chorale"]),
        ("satb", ["Chorale"]),
        ("form:jigs", ["Butterfly"]),
        ("jig", ["Butterfly"]),
        ('composer:"Jean Mouton"', ["Fugue", "Chorale"]),
    ],
)
def test_facet_queries(library, query, expected):
    assert titles(library, query) == expected


@pytest.mark.parametrize("query", ["key:X", "metre:waltz", "tempo:fast", "year:nan", "form:,"])
def test_a_value_that_a_facet_cannot_have_is_refused(library, query):
    with pytest.raises(QueryError, match="such as"):
        browse.find(library, query)


@pytest.mark.parametrize("query", ["", "key:minor"])
def test_each_count_is_what_its_term_finds(library, query):
    ids = browse.find(library, query)
    found = {name: facets.counts(library, name, ids) for name in facets.in_use(library)}
    for name, counts in found.items():
        assert counts
        for value, _, pieces in counts:
            assert len(browse.find(library, f"{query} {term(name, value)}")) == pieces
    assert found["key"][0][1:] == ("G minor", 2)
    assert [count.label for count in found["year"]] == ["1720–1729", "1970–1979"]


def test_counts_and_orders_follow_the_library(library):
    def keys():
        found = facets.counts(library, "key", browse.find(library))
        return {count.label: count.pieces for count in found}, titles(library, sort="key")[0]

    assert keys() == ({"G minor": 2, "D major": 1, "D minor": 1}, "Chorale")
    store(library, "Air", {"key": "A major"})
    store(library, "Chorale", {})
    store(library, "Butterfly", {"key": "G minor"})
    assert keys() == ({"G minor": 3, "A major": 1}, "Air")


def correct(library, query, **texts):
    return correcting.correct(library, browse.find(library, query), correcting.parse(texts))


def test_a_correction_outlasts_a_rescan_and_can_be_undone(library):
    assert (
        correct(library, "mouton", composer="J. S. Bach", album="Notebook", key="Bb", year="") == 2
    )
    assert titles(library, "artist:bach key:Bb ^heard:key ^has:year") == ["Fugue", "Chorale"]
    assert len(stock.album_of(library, 1)) == 2
    assert [one.label for one in facets.counts(library, "composer", browse.find(library))] == [
        row(library, 1).artist
    ]
    store(library, "Fugue", PIECES["Fugue"] | {"composer": "Retagged", "tempo": 90})
    assert (row(library, 1).artist, row(library, 1).fields["tempo"]) == ("J. S. Bach", 90)
    undo.undo(library)
    assert titles(library, "retagged heard:key year:1722") == ["Fugue"]
    assert titles(library, "bach") == []
    undo.redo(library)
    assert correcting.restore(library, [1, 2, 3], ["composer"]) == 2
    assert titles(library, "mouton key:Bb") == ["Chorale"]


def test_the_artist_that_is_corrected_is_the_one_that_is_shown(library):
    assert correct(library, "key:Gm", artist="Ada") == 2
    assert (titles(library, "composer:ada"), titles(library, "performer:ada")) == (
        ["Fugue"],
        ["Lied"],
    )
    assert correct(library, "key:Gm", artist="Ada") == 0


@pytest.mark.parametrize("texts", [{"title": " "}, {"key": "purple"}, {"year": "soon"}])
def test_a_correction_that_cannot_be_is_refused(texts):
    with pytest.raises(GenreDeskError):
        correcting.parse(texts)


def test_a_style_is_the_decided_one_else_a_sure_prediction_that_fits(tmp_path):
    with Library(tmp_path / "styles.db") as library:
        decided = {"A": [], "B": ["rock"], "C": ["bop"], "D": ["punk"], "E": ["swing"], "F": []}
        for title, genres in decided.items():
            share = {"D": 0.0, "F": 0.5}.get(title, 0.99)
            by_node = {"punk": share, "rock": 0.99 - share, "bop": 0.01}
            heard = encode(Prediction.of(by_node, library.taxonomy))
            ids = put(library, f"/music/{title}.mp3", piece(title, prediction=heard))
            decisions.decide(library, ids, genres)
        assert titles(library, "style:punk") == titles(library, "genre:punk") == ["A", "B", "D"]
        assert titles(library, sort="style") == ["A", "B", "D", "E", "C", "F"]
        assert (row(library, 1).style, row(library, 6).style) == ("punk", None)
        found = facets.counts(library, "style", browse.find(library))
        assert [(one.value, one.pieces) for one in found] == [("punk", 3), ("swing", 1)]
        assert totals.genre_counts(library)["punk"] == 3
