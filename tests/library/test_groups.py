"""Decisions on albums and artists, and the groups that are left to review."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from genredesk.library import undo
from genredesk.library.db import history
from genredesk.library.db.connection import Library
from genredesk.library.exchange.house_list_file import use_ready_list
from genredesk.library.labels import accept, decisions, genres, group_decisions
from genredesk.library.labels.decisions import Decision
from genredesk.library.search import browse, cards
from genredesk.library.search.groups import review_groups
from genredesk.library.search.selection import decide_selection, select
from genredesk.library.search.syntax import QueryError
from tests.library import stock


def add(library, titles, heard="soul", **fields):
    return [stock.add(library, title, {heard: 0.6}, **fields) for title in titles]


def tag(library, query, *names):
    return decide_selection(library, select(library, query), Decision(names))


def decided(library):
    rows = browse.rows(library, browse.find(library, "has:decision"))
    return {row.title: row.genres[0] for row in rows}


def summary(library):
    return [(one.scope, one.name, len(one.ids)) for one in review_groups(library)]


@pytest.mark.parametrize("step", [1, -1])
def test_the_narrowest_decision_wins_in_any_order(library, step):
    add(library, "ab", artist="Zed Quill", album="First")
    add(library, "c", artist="Zed Quill")
    edits = [("artist:quill", "rock"), ("album:first", "blues"), ("title:a", "pop")]
    for query, genre in edits[::step]:
        tag(library, query, genre)
    assert decided(library) == {"a": "pop", "b": "blues", "c": "rock"}
    assert tag(library, "artist:quill", "metal") == (1, 2)


def test_a_decision_on_an_artist_replaces_an_accepted_genre(library):
    accept.accept(library, [stock.add(library, "a", {"bop": 0.99}, artist="Zed Quill")])
    assert decided(library) == {"a": "bop"}
    tag(library, "artist:quill", "rock")
    assert decided(library) == {"a": "rock"}


def test_later_pieces_inherit_until_the_decision_is_undone(library):
    add(library, "a", artist="Zed Quill", album="First")
    tag(library, "artist:quill", "rock")
    add(library, "b", artist="Zed Quill")
    add(library, "c", artist="Yan Orb")
    assert stock.titles(library, "list:inherited") == ["b"]
    assert history.batches(library)[0].text == "Set genre Rock for the artist “Zed Quill”"
    undo.undo(library)
    assert (stock.titles(library, "list:inherited"), decided(library)) == ([], {})
    undo.redo(library)
    assert (stock.titles(library, "list:inherited"), decided(library)) == (["b"], {"a": "rock"})


def test_some_pieces_of_an_artist_decide_nothing_for_the_rest(library):
    add(library, "ab", artist="Zed Quill")
    tag(library, "artist:quill ^title:b", "rock")
    assert (stock.titles(library, "list:inherited"), decided(library)) == ([], {"a": "rock"})


def test_a_few_pieces_of_a_group_decide_nothing_for_the_rest(library):
    add(library, "abc", artist="Zed Quill")
    [group] = review_groups(library)
    tag(library, f"{group.query} title:a", "rock")
    assert (stock.titles(library, "list:inherited"), decided(library)) == ([], {"a": "rock"})


def test_a_piece_that_is_split_off_stands_alone(library):
    odd, *_ = add(library, "abc", artist="Zed Quill", album="First")
    group_decisions.split_off(library, [odd])
    assert summary(library) == [("album", "First", 2), ("piece", "a", 1)]
    tag(library, "album:first", "rock")
    assert decided(library) == {"b": "rock", "c": "rock"}
    assert stock.titles(library, "list:inherited") == []


def test_a_merge_of_genres_reaches_what_is_inherited(library):
    add(library, "a", artist="Zed Quill")
    tag(library, "artist:quill", "disco")
    genres.merge(library, "disco", "soul")
    assert library.rows("SELECT genres FROM artists") == [(",soul,",)]


def test_an_artist_is_one_group_less_its_albums_of_another_genre(library):
    add(library, "abcg", artist="Zed Quill", album="First")
    add(library, "dehj", artist="Zed Quill", album="Second")
    add(library, "f", artist="Zed Quill")
    add(library, "wxyz", "metal", artist="Zed Quill", album="Loud")
    add(library, "i")
    assert summary(library) == [("artist", "Zed Quill", 9), ("album", "Loud", 4), ("piece", "i", 1)]


def test_a_compilation_is_one_group_only_if_its_tracks_are_alike(library):
    for title, heard, album in zip(
        "abcde",
        ["bop", "bop", "bop", "metal", "reggae"],
        [*["Blue"] * 3, *["Mix"] * 2],
        strict=True,
    ):
        add(library, title, heard, artist=f"Zed {title * 4}", album=album)
    assert [one[::2] for one in summary(library)] == [("album", 3), ("artist", 1), ("artist", 1)]


@settings(max_examples=12, deadline=None, derandomize=True)
@given(
    st.lists(
        st.tuples(
            st.sampled_from(["", "Zed Quill", "Yan Orb"]),
            st.sampled_from(["", "First", "Second"]),
            st.sampled_from(["bop", "metal"]),
        ),
        max_size=9,
    )
)
def test_each_query_selects_its_group_and_all_of_them_finish_the_review(tmp_path_factory, pieces):
    with Library(tmp_path_factory.mktemp("groups") / "library.db") as library:
        for number, (artist, album, heard) in enumerate(pieces):
            add(library, [f"t{number}"], heard, artist=artist, album=album)
        groups = review_groups(library)
        assert sum(len(group.ids) for group in groups) == len(pieces)
        for group in groups:
            assert tuple(browse.find(library, group.query)) == group.ids
            assert tag(library, group.query, "rock") == (len(group.ids), 0)
            assert tuple(browse.find(library, group.query)) == group.ids
        assert review_groups(library) == []


@pytest.mark.parametrize("value", ["artist", "band-1", "album-x", "piece-" + "9" * 30])
def test_a_mistyped_group_is_refused(library, value):
    with pytest.raises(QueryError, match="group:"):
        browse.find(library, f"group:{value}")


def test_history_names_the_pieces_and_undoes_back_to_a_step(library):
    ids = add(library, "abcd")
    for some, genre in (ids, "rock"), (ids[:2], "pop"), (ids[:1], "blues"):
        decisions.decide(library, some, [genre])
    steps = history.batches(library)
    assert [step.text for step in steps] == [
        "Set genre Blues for “a”",
        "Set genre Pop for “a” and “b”",
        "Set genre Rock for “a”, “b” and 2 more",
    ]
    assert len(list(undo.undo_since(library, steps[1].id))) == 2
    assert decided(library) == dict.fromkeys("abcd", "rock")
    undo.redo(library)
    assert decided(library)["a"] == "pop"


def test_a_recording_that_is_yet_to_be_heard_is_in_its_group(library):
    add(library, "a", artist="Zed Quill")
    stock.add(library, "b", artist="Zed Quill", analysis="", packed=None, prediction=None)
    [group] = review_groups(library)
    assert (len(group.ids), tag(library, group.query, "rock")) == (2, (2, 0))


@pytest.mark.parametrize("by_query", [True, False])
def test_an_album_left_out_of_its_artists_group_inherits_nothing(library, by_query):
    add(library, "abcdeghijklm", artist="Zed Quill")
    add(library, "wxyz", "metal", artist="Zed Quill", album="Loud")
    artist, album = review_groups(library)
    if by_query:
        tag(library, artist.query, "soul")
    else:
        cards.answer(library, artist, ["soul"], artist.ids)
    add(library, "f", artist="Zed Quill")
    assert stock.titles(library, "list:inherited") == ["f"]
    assert tag(library, album.query, "metal") == (4, 0)
    undo.undo(library)
    undo.undo(library)
    assert library.rows("SELECT genres FROM albums") == [("",)]


def test_a_house_list_keeps_an_album_apart_from_its_artist(library):
    add(library, "abcdeghijklm", artist="Zed Quill")
    add(library, "wxyz", "metal", artist="Zed Quill", album="Loud")
    tag(library, review_groups(library)[0].query, "soul")
    use_ready_list(library, "discogs")
    assert stock.titles(library, "list:inherited") == []
