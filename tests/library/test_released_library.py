"""What a user of release 0.1.0 stored opens whole."""

import json

import pytest
from click.testing import CliRunner

from genredesk.cli.main import cli
from genredesk.library.db.connection import Library
from genredesk.library.labels import training_labels
from genredesk.library.search import browse
from tests import released, tagged
from tests.released import ANSWERS

STORED = ("piece", "title", "kind", "file_genres", "genres", "origin", "tags", "note")
WRITE = next(batch["id"] for batch in ANSWERS["history"] if batch["kind"] == "write")


@pytest.fixture
def path(tmp_path):
    return released.unpack(tmp_path)


def lines(path, *arguments):
    command = ["--library", str(path), *map(str, arguments), "--json"]
    result = CliRunner().invoke(cli, command, catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return [json.loads(line) for line in result.stdout.splitlines()]


def stored(rows):
    return sorted([row[field] for field in STORED] for row in rows)


def file_genres(path):
    files = (path.parent / "collection" / "Recordings").iterdir()
    return {file.stem: tagged.genres_in(file) for file in files}


def test_every_piece_and_decision_is_found_before_and_after_a_scan(path):
    rows = lines(path, "list")
    assert {row["origin"] for row in rows} == {"set", "confirmed", "accepted", "imported", None}
    assert stored(rows) == stored(ANSWERS["list"])
    assert {row["path"] for row in rows} == {
        str(released.relocated(row["path"], path.parent)) for row in ANSWERS["list"]
    }
    lines(path, "scan", "--jobs", 1)
    scanned = [row for row in lines(path, "list") if row["title"] != "Overdue Notice"]
    assert stored(scanned) == stored(ANSWERS["list"])
    assert not any(row["offline"] for row in scanned)


def test_own_renamed_moved_and_merged_genres_are_as_they_were(path):
    genres = {genre["slug"]: genre for genre in lines(path, "genres")}
    for old in ANSWERS["genres"]:
        if old["slug"] in ("ceilidh", "hiphop", "blues"):
            assert old.items() <= genres[old["slug"]].items()
        if parent := {"fado": "world", "punk": "rock"}.get(old["slug"]):
            joined = genres[old["slug"]]
            assert (joined["name"], joined["parent"]) == (old["name"], parent)
            assert joined["pieces"] == old["pieces"]
    assert not {"skiffle", "country"} & genres.keys()
    assert [row["title"] for row in lines(path, "list", "genre:Céilí", "origin:set")] == [
        row["title"] for row in ANSWERS["list"] if row["genres"] == ["ceilidh"]
    ]


def test_the_threshold_and_the_trusted_tag_are_kept(path):
    with Library(path) as library:
        assert library.threshold == 0.7
        [dock] = browse.find(library, "Dock")
        assert list(training_labels.labels(library)[dock].genres) == ["reggae"]


def test_the_history_is_whole_and_every_batch_can_be_undone_and_redone(path):
    history = lines(path, "history")
    for batch, old in zip(history, ANSWERS["history"], strict=True):
        assert batch.items() >= (old | {"time": batch["time"]}).items()
    assert lines(path, "redo")[0]["text"] == "Set genre Polka"
    assert lines(path, "list", "Mirror")[0]["genres"] == ["polka"]
    for _ in history:
        lines(path, "undo")
    rows = lines(path, "list")
    assert len(rows) == len(ANSWERS["list"]) + 1
    assert not any(row["genres"] or row["tags"] or row["note"] for row in rows)
    for _ in history[1:]:
        lines(path, "redo")
    assert stored(lines(path, "list")) == stored(ANSWERS["list"])


def test_its_write_is_undone_and_redone(path):
    written = file_genres(path)
    assert written["Cellar"] == ["Soul", "Disco"]
    lines(path, "undo", WRITE)
    before = {"Alfama": [], "Basement": ["Rock"], "Cellar": ["Pop"], "Dock": ["Reggae"]}
    assert file_genres(path) == before
    lines(path, "redo", WRITE)
    assert file_genres(path) == written
