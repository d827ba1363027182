import json

import pytest
from click.testing import CliRunner

from genredesk.cli.main import cli
from genredesk.library.labels import accept, decisions
from genredesk.library.labels.tag_cleanup import map_tags, tags_in_use
from genredesk.library.undo import undo
from genredesk.taxonomy.spellings import typo_of
from genredesk.taxonomy.tree import bundled_taxonomy
from tests.library.stock import add, titles


def run(library, *arguments):
    return CliRunner().invoke(cli, ["--library", str(library.path), "genres", *arguments])


@pytest.mark.parametrize(
    ("tag", "typo"),
    [
        ("Clasical", ("academic", True)),
        ("Electornic", ("electronic", True)),
        ("Jaz", ("jazz", False)),
        ("Unknown", None),
        ("Wedding set", None),
    ],
)
def test_only_one_slip_in_a_long_word_is_plain(tag, typo):
    assert typo_of(tag, bundled_taxonomy()) == typo


def test_distinct_tags_are_counted_with_typos_first(library):
    for number, tags in enumerate([["Rock"], ["rock ", "Blus"], ["Rock"], ["Shelf B"], ["Other"]]):
        add(library, f"P{number}", file_genres=tags)
    assert tags_in_use(library) == [
        ("Blus", 1, "typo", [], "blues"),
        ("Shelf B", 1, "unknown", [], None),
        ("Rock", 3, "known", ["rock"], None),
        ("Other", 1, "junk", [], None),
    ]


def test_a_plain_typo_holds_back_no_sure_piece_and_is_mended_by_a_write(library):
    fugue = add(library, "Fugue", {"baroque": 0.97}, file_genres=["Clasical"])
    assert accept.preview(library, [fugue]).count == 1
    decisions.decide(library, [fugue], ["Classical"])
    assert titles(library, "list:unwritten") == ["Fugue"]


def test_a_mapping_reaches_every_piece_and_later_ones_until_it_is_undone(library):
    add(library, "A", {"soul": 0.97}, file_genres=["Shelf B"])
    map_tags(library, {"shelf  b": ["Soul"]})
    ids = [1, add(library, "B", {"soul": 0.97}, file_genres=["SHELF B"])]
    assert titles(library, "filegenre:soul") == ["A", "B"]
    assert accept.preview(library, ids).count == 2
    undo(library)
    assert titles(library, "filegenre:soul") == []
    assert accept.preview(library, ids).unknown_tag == 2
    map_tags(library, {"Shelf B": []})
    assert accept.preview(library, ids).count == 2


def test_the_commands_list_and_map(library):
    for tag in "Blus", "Shelf B", "Pop":
        add(library, tag, file_genres=[tag])
    assert (
        run(library, "map", "--typos").exit_code
        == run(library, "map", "Pop", "Rock").exit_code
        == 0
    )
    assert "No genre is called" in run(library, "map", "Shelf B", "Sowl").stderr
    assert run(library, "map", "Shelf B").exit_code == 2
    listed = map(json.loads, run(library, "tags", "--json").stdout.splitlines())
    assert {one["tag"]: one["means"] for one in listed} == {
        "Blus": ["blues"],
        "Pop": ["rock"],
        "Shelf B": [],
    }
    run(library, "map", "pop", "--reset")
    assert titles(library, "filegenre:rock") == []
