import sqlite3
import subprocess
import sys
from contextlib import ExitStack, closing

import pytest

from genredesk.library.db import database, history, locks
from genredesk.library.db.connection import Library, LibraryError
from genredesk.library.db.database import SIDE_FILES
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
    with ExitStack() as running:
        processes = [running.enter_context(subprocess.Popen([*command, n], **pipes)) for n in "abc"]
        for process in processes:
            process.stdout.readline()
        for process in processes:
            process.stdin.write(b"\n")
            process.stdin.close()
    assert [process.returncode for process in processes] == [0, 0, 0]
    with Library(tmp_path / "library.db") as library:
        [only] = browse.rows(library, browse.find(library))
        assert len(only.tags) == len(history.batches(library)) == 45


def test_an_emptied_library_is_damaged_and_not_new(path):
    path.write_bytes(b"")
    assert_refused_untouched(path, "damaged")


@pytest.mark.skipif(sys.platform == "win32", reason="SQLite copies a mode only on POSIX")
def test_side_files_left_while_it_was_read_only_become_writable_with_it(path):
    sides = [path.with_name(path.name + suffix) for suffix in SIDE_FILES]
    for side in sides:
        side.touch(0o444)
    with Library(path) as library:
        assert all(side.stat().st_mode & 0o200 for side in sides)
        assert decisions.decide(library, [1], ["rock"]) == 1


def test_a_checkpoint_never_overlaps_another_connections_read(path, monkeypatch):
    monkeypatch.setattr(database, "CHECKPOINT_BYTES", 0)
    with Library(path) as one, Library(path) as other:
        assert one.value("PRAGMA fullfsync") == 1 and one.value("PRAGMA wal_autocheckpoint") == 0
        before = path.stat().st_mtime_ns
        with other.locks.reading(1):
            decisions.decide(one, [1], ["rock"], note="long " * 50_000)
            assert path.stat().st_mtime_ns == before or sys.platform == "win32"
        decisions.decide(one, [1], ["pop"])
        assert path.stat().st_size > 250_000 and path.stat().st_mtime_ns != before


def test_a_library_that_another_computer_has_open_is_refused(path, monkeypatch):
    monkeypatch.setattr(locks, "computer_id", lambda: b"front desk")
    with Library(path), Library(path):
        monkeypatch.setattr(locks, "computer_id", lambda: b"archive")
        with pytest.raises(LibraryError, match="another computer"):
            Library(path)
    with Library(path) as library:
        assert row(library, 1).genres == ("bop",)
