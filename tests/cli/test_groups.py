"""Finishing a review from the command line."""

from pathlib import Path

import pytest

from genredesk.library.db.connection import Library
from tests.cli.test_library_commands import lines, run
from tests.library import stock


@pytest.fixture(autouse=True)
def stocked(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with Library(Path("library.db").absolute()) as library:
        for title in "abc":
            stock.add(library, title, {"soul": 0.6}, artist="Zed Quill")
        stock.add(library, "d", {"bop": 0.6}, artist="Yan Orb", album="First")


def test_each_group_is_decided_by_its_query_and_undone_back_to_the_first():
    groups = lines("groups")
    assert [(one["name"], one["scope"], one["pieces"], one["genre"]) for one in groups] == [
        ("Zed Quill", "artist", 3, "soul"),
        ("First", "album", 1, "bop"),
    ]
    for group in groups:
        [done] = lines("tag", "--query", group["query"], "--genre", group["genre"])
        assert done["changed"] == group["pieces"]
    assert "Nothing is left" in run("groups").stderr
    assert len(lines("undo", "--since", str(lines("history")[-1]["id"]))) == 2
    assert len(lines("groups")) == 2
    assert [one["name"] for one in lines("groups", "artist:orb")] == ["First"]


def test_a_narrower_decision_is_kept_and_reported_unless_each_piece_is_meant():
    run("tag", "--query", "title:a", "--genre", "pop")
    assert "narrower decision: 1 piece" in run("tag", "--query=artist:zed", "--genre=rock").stderr
    assert [one["genres"] for one in lines("list", "zed")] == [["pop"], ["rock"], ["rock"]]
    run("tag", "--query=artist:zed", "--genre=rock", "--each")
    assert len(lines("list", "decided:rock")) == 3


@pytest.mark.parametrize(
    ("arguments", "status"),
    [([], 2), (["--query", " "], 2), ([".", "--query", "a"], 2), (["--query", "nobody"], 1)],
)
def test_tag_needs_to_know_which_pieces(arguments, status):
    run("tag", *arguments, "--genre", "Zydeco rock", status=status)
    assert lines("history") == []


def test_a_piece_number_beyond_any_book_is_refused():
    run("tag", ".", "--piece", "9" * 30, "--genre", "folk", status=2)
