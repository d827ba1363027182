"""The program itself, in an X11 window driven by the keyboard."""

import shutil
import sqlite3
import sys
from contextlib import closing
from pathlib import Path

import pytest

import genredesk
from tests.packages.user import User, x_server
from tests.readers.one_tune import ABC

pytestmark = pytest.mark.skipif(
    not (shutil.which("Xvfb") and shutil.which("xdotool")), reason="needs Xvfb and xdotool"
)


@pytest.fixture
def user(tmp_path):
    """With the library in the home folder."""
    with x_server() as display:
        command = [sys.executable, "-m", "genredesk", "--library", tmp_path / "library.db"]
        person = User(command, tmp_path, display)
        person.options["env"]["PYTHONPATH"] = str(Path(genredesk.__file__).parents[1])
        yield person


def ask(library, sql):
    """As any other program would, which deletes the log if it thinks itself the last user."""
    with closing(sqlite3.connect(library, timeout=60)) as connection:
        return connection.execute(sql).fetchone()[0]


def test_a_file_dialog_a_scan_and_other_processes_lose_no_decision(user):
    library = user.home / "library.db"
    (user.home / "tune.abc").write_text(ABC)
    with user.window(user.home) as window:

        def has_dialog():
            return len(window.ids()) > 1

        window.wait_until(lambda: ask(library, "SELECT count(*) FROM predictions"))
        window.press("ctrl+o")
        window.wait_until(has_dialog)
        window.type(f"{user.home}/lib")  # to complete it, the dialog opens the library's files
        while has_dialog():
            window.press("Escape")
        user.run("list")
        assert ask(library, "SELECT count(*) FROM pieces") == 1
        assert library.with_name("library.db-wal").exists()
        window.press("ctrl+a", "ctrl+g")
        window.wait_until(has_dialog)
        window.type("Reggae")
        while has_dialog():
            window.press("Return")
        window.wait_until(lambda: ask(library, "SELECT count(*) FROM batches"))
    assert [row["genres"] for row in user.json("list")] == [["reggae"]]
    assert [backup["decided"] for backup in user.json("backups")] == [1]
