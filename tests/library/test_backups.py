import json
import os

import pytest
from click.testing import CliRunner

from genredesk.cli.main import cli
from genredesk.errors import GenreDeskError
from genredesk.library.db import backups
from genredesk.library.db.connection import Library
from genredesk.library.labels import decisions
from tests.library.stock import add, row


@pytest.fixture
def path(tmp_path):
    with Library(tmp_path / "library.db") as library:
        decisions.decide(library, [add(library, "Kept")], ["bop"])
    return tmp_path / "library.db"


def run(path, *arguments):
    return CliRunner().invoke(cli, ["--library", str(path), *arguments], catch_exceptions=False)


def listed(path):
    return [json.loads(line) for line in run(path, "backups", "--json").stdout.splitlines()]


def test_a_command_that_changes_the_library_backs_it_up_and_others_do_not(path):
    run(path, "history")
    assert listed(path) == []
    run(path, "undo")
    run(path, "redo")
    run(path, "history")
    assert [backup["decided"] for backup in listed(path)] == [1, 0]


@pytest.mark.parametrize("damage", [b"", b"my shopping list\n" * 100, None])
def test_a_damaged_or_lost_library_is_restored_and_kept(path, damage):
    run(path, "backups", "make")
    if damage is None:
        path.unlink()
    else:
        path.write_bytes(damage)
        refused = run(path, "history")
        assert refused.exit_code == 1 and "backups restore" in refused.stderr
    assert run(path, "backups", "restore").exit_code == 0
    with Library(path) as library:
        assert row(library, 1).genres == ("bop",)
    kept = [file.read_bytes() for file in path.parent.glob("*.damaged-*")]
    assert kept == ([] if damage is None else [damage])


def test_an_open_library_sees_a_restore_which_can_itself_be_taken_back(path):
    with Library(path) as library:
        backups.back_up(library)
        decisions.decide(library, [1], ["rock"])
        for genres in ("bop",), ("rock",):
            backups.restore(path, backups.backups(path)[0])
            assert row(library, 1).genres == genres


def test_a_damaged_backup_is_not_restored(path):
    with Library(path) as library:
        backups.back_up(library)
    [backup] = backups.backups(path)
    backup.file.write_bytes(backup.file.read_bytes()[:100_000])
    before = path.read_bytes()
    with pytest.raises(GenreDeskError, match="damaged"):
        backups.restore(path, backup)
    assert path.read_bytes() == before


def test_a_few_are_kept_and_a_new_library_never_pushes_out_the_fullest(path):
    with Library(path) as library:
        first = backups.back_up(library)
    first.rename(first.with_name("2020-01-01_09-00-00.db"))
    path.unlink()
    with Library(path) as library:
        for day in range(2, 7):
            for hour in (10, 11):
                made = backups.back_up(library)
                made.rename(made.with_name(f"2020-01-0{day}_{hour}-00-00.db"))
        newest = backups.back_up(library)
    old = ["2020-01-06_11-00-00", "2020-01-05_11-00-00", "2020-01-01_09-00-00"]
    assert [backup.name for backup in backups.backups(path)] == [newest.stem, *old]


def test_a_large_library_rests_between_backups(path, monkeypatch):
    monkeypatch.setattr(backups, "SMALL_BYTES", -(1 << 30))
    with Library(path) as library:
        file = backups.back_up(library)
        decisions.decide(library, [1], ["rock"])
        assert not backups.is_due(library)
        os.utime(file, (1e9, 1e9))
        assert backups.is_due(library)
