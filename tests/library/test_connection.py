import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

from genredesk.library.db import history
from genredesk.library.db.connection import Library, LibraryError
from genredesk.library.labels import decisions
from genredesk.library.search import browse
from tests.library.stock import add, row


@pytest.fixture
def path(tmp_path):
    with Library(tmp_path / "library.db") as library:
        decisions.decide(library, [add(library, "Kept")], ["bop"])
    return tmp_path / "library.db"


def run_sql(path, statement):
    with closing(sqlite3.connect(path)) as connection:
        return connection.execute(statement).fetchall()


def assert_refused_untouched(path, advice):
    before = path.read_bytes()
    with pytest.raises(LibraryError, match=advice):
        Library(path)
    assert path.read_bytes() == before


def test_a_newer_library_is_refused_untouched(path):
    run_sql(path, "PRAGMA user_version = 99")
    assert_refused_untouched(path, "newer GenreDesk")


@pytest.mark.parametrize(
    "damage",
    [
        lambda data: b"my shopping list\n" * 100,
        lambda data: data[: len(data) // 2],
        lambda data: data[:50_000] + b"\xff" * 100_000 + data[150_000:],
    ],
)
def test_a_damaged_library_is_refused_untouched(path, damage):
    path.write_bytes(damage(path.read_bytes()))
    assert_refused_untouched(path, "damaged.*backup")


def test_another_programs_database_is_refused_untouched(tmp_path):
    run_sql(tmp_path / "other.db", "CREATE TABLE items (title)")
    assert_refused_untouched(tmp_path / "other.db", "not a GenreDesk library")


def test_looking_at_a_missing_library_does_not_make_it(tmp_path):
    with Library(tmp_path / "new" / "library.db", create=False) as library:
        assert not len(browse.find(library))
    assert not (tmp_path / "new").exists()


def test_a_full_disk_loses_only_the_edit_in_hand(path):
    with Library(path) as library:
        library.execute(f"PRAGMA max_page_count = {library.value('PRAGMA page_count')}")
        with pytest.raises(LibraryError, match="disk is full"):
            decisions.decide(library, [1], ["rock"], note="long " * 50_000)
        assert row(library, 1).genres == ("bop",)
        assert len(history.batches(library)) == 1


def test_the_revision_tells_of_another_connections_change(path):
    with Library(path) as one, Library(path) as other:
        before = one.revision()
        assert one.revision() == before
        decisions.decide(other, [1], ["Fado"])
        assert one.revision() != before
        assert "fado" in one.taxonomy


def test_processes_create_and_edit_one_library_at_once(tmp_path):
    script = """
import pathlib, sys
from genredesk.library.labels import decisions
from genredesk.library.db.connection import Library
from tests.library.stock import add
print(flush=True), input()
with Library(pathlib.Path(sys.argv[1])) as library:
    for number in range(15):
        id = add(library, "Shared")
        decisions.decide(library, [id], tags=[f"{sys.argv[2]}{number}"], mode=decisions.Mode.ADD)
"""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    command = [sys.executable, "-c", script, tmp_path / "library.db"]
    processes = [subprocess.Popen([*command, name], **pipes) for name in "abc"]
    for process in processes:
        process.stdout.readline()
    for process in processes:
        process.stdin.write(b"\n")
        process.stdin.close()
    assert [process.wait() for process in processes] == [0, 0, 0]
    with Library(tmp_path / "library.db") as library:
        [only] = browse.rows(library, browse.find(library))
        assert len(only.tags) == len(history.batches(library)) == 45
