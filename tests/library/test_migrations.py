import sqlite3
from contextlib import closing

import pytest

from genredesk.library.db import migrations
from genredesk.library.db.connection import Library
from genredesk.library.db.migrations import format1
from genredesk.library.db.schema import APPLICATION_ID


@pytest.fixture
def old(tmp_path):
    """A library of format 1 with one decided piece."""
    with closing(sqlite3.connect(tmp_path / "library.db")) as connection:
        connection.executescript(
            f"""{format1.SCRIPT}
            PRAGMA application_id = {APPLICATION_ID}; PRAGMA user_version = 1;
            INSERT INTO folders VALUES (1, CAST('/music/' AS BLOB), '/music/', 1);
            INSERT INTO pieces (folder_id, name, number) VALUES (1, CAST('a.mid' AS BLOB), 0);
            UPDATE decisions SET genres = ',bop,';"""
        )
    return tmp_path / "library.db"


def run_sql(path, statement):
    with closing(sqlite3.connect(path)) as connection:
        return connection.execute(statement).fetchall()


def add_step(monkeypatch, step):
    steps = migrations.steps() | {"last": step}
    monkeypatch.setattr(migrations, "steps", lambda: steps)
    return len(steps)


def test_a_migration_keeps_a_backup_and_reports_its_steps(old, monkeypatch):
    count = add_step(monkeypatch, lambda db: db["decisions"].add_column("rating", int))
    reports = []
    with Library(old, upgrading=lambda *report: reports.append(report)) as library:
        assert library.rows("SELECT genres, rating FROM decisions") == [(",bop,", None)]
    assert reports == [(done, count) for done in range(count + 1)]
    [backup] = old.parent.glob("*.backup")
    assert run_sql(backup, "PRAGMA user_version") == [(1,)]
    assert run_sql(backup, "SELECT genres FROM decisions") == [(",bop,",)]


def test_a_failed_migration_changes_nothing(old, monkeypatch):
    before = run_sql(old, "SELECT sql FROM sqlite_schema")
    add_step(monkeypatch, lambda db: db.executescript("UPDATE decisions SET genres = ''; no;"))
    with pytest.raises(sqlite3.OperationalError):
        Library(old)
    assert run_sql(old, "SELECT sql FROM sqlite_schema") == before
    assert run_sql(old, "SELECT genres FROM decisions") == [(",bop,",)]
    assert run_sql(old, "PRAGMA user_version") == [(1,)]


def test_a_migrated_library_has_the_tables_of_a_new_one(old, tmp_path):
    schema = "SELECT name, sql FROM sqlite_schema ORDER BY name"
    with Library(old) as migrated, Library(tmp_path / "new.db") as new:
        assert migrated.rows(schema) == new.rows(schema)
