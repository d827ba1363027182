"""Queries as a shell hands them over."""

import json
from pathlib import Path

import pytest
from click.testing import CliRunner

from genredesk.__main__ import expand_wildcards
from genredesk.cli.main import cli
from genredesk.library.db.connection import Library
from tests.library.stock import piece, put


@pytest.fixture(autouse=True)
def collection(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for home in "HOME", "USERPROFILE":
        monkeypatch.setenv(home, str(tmp_path))
    for folder in "Rock", "My Music":
        Path(folder).mkdir()
    with Library(tmp_path / "library.db") as library:
        put(library, "Rock/a.mp3", piece("So What", {"bop": 0.9}, performer="Miles Davis"))
        put(library, "My Music/b.mp3", piece("Rock On", performer="Davis Miles"))
        put(library, "Unplugged/c.mp3", piece("Far Away"))


def run(*arguments):
    return CliRunner().invoke(cli, ["--library", "library.db", *arguments], catch_exceptions=False)


def titles(*query):
    result = run("list", "--json", "--sort", "added", *query)
    assert result.exit_code == 0, result.output
    return [json.loads(line)["title"] for line in result.stdout.splitlines()]


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        (["./Rock"], ["So What"]),
        (["words:Rock", "has:artist"], ["Rock On"]),
        (["^Rock/"], ["Rock On", "Far Away"]),
        (["^~/My Music", "^./Unplugged"], ["So What"]),
        (["artist:Miles Davis"], ["So What"]),
        (["genre:bop miles"], ["So What"]),
        (["folder:My Music"], ["Rock On"]),
    ],
)
def test_arguments_mean_what_was_typed(query, expected):
    assert titles(*query) == expected


@pytest.mark.parametrize(
    ("query", "cause"),
    [
        ("Rock", "both a word and a folder"),
        ("^My Music", "both a word and a folder"),
        ("colour:red", "no field colour:"),
        ("compser:bach", "Did you mean composer:?"),
        ("^./Rokc", "to leave out"),
        ("^Rock/Masters", "to leave out"),
    ],
)
def test_a_doubtful_query_is_refused_with_the_cause(query, cause):
    result = run("write", query)
    assert result.exit_code
    assert cause in result.output


def test_a_drive_s_colon_stays_in_its_term():
    assert titles(r"^path:C:\My Music", "far") == ["Far Away"]


def test_tag_decides_what_a_query_selects():
    assert run("tag", "--query", "artist:miles ^title:rock", "--genre", "cool").exit_code == 0
    assert titles("list:confirmed") == ["So What"]
    assert run("tag", "--query", "nowhere", "--genre", "bop").exit_code == 1
    assert run("tag", "--query", "", "--genre", "bop").exit_code == 2
    assert titles("list:confirmed") == ["So What"]


def test_windows_wildcards_leave_brackets_and_texts_alone():
    for name in "Disc 1", "Disc [1]":
        Path(name).mkdir()
    given = ["tag", "Disc [1]", "Disc [1-2]", "R*", "--note", "R*"]
    assert expand_wildcards(given) == ["tag", "Disc [1]", "Disc [1-2]", "Rock", "--note", "R*"]


def test_correct_changes_the_library_until_it_is_restored():
    assert run("correct", "Rock/a.mp3", "--title", "Freddie", "--year", "1959").exit_code == 0
    assert titles("year:1959") == ["Freddie"]
    assert run("correct", "--title", "All of them").exit_code == 2
    assert run("correct", "freddie", "--restore", "title").exit_code == 0
    assert titles("year:1959") == ["So What"]
