"""The library and model that release 0.1.0 made; see data/release-1/README.md."""

import json
import os
import sqlite3
import zipfile
from contextlib import closing
from pathlib import Path

from genredesk.library.db.values import fold

DATA = Path(__file__).parent / "data" / "release-1"
EXPORTED_MODEL = DATA / "exported.gdmodel"
ANSWERS = json.loads((DATA / "answers.json").read_text("utf-8"))


def unpack(folder):
    """Gives the path of the library, still in format 1, as if it had been made in `folder`."""
    with zipfile.ZipFile(DATA / "library.zip") as archive:
        archive.extractall(folder)
    with closing(sqlite3.connect(folder / "library.db")) as connection, connection:
        for id, path in connection.execute("SELECT id, path FROM folders").fetchall():
            moved = f"{relocated(path.decode(), folder)}{os.sep}"
            sql = "UPDATE folders SET path = ?, path_key = ? WHERE id = ?"
            connection.execute(sql, [os.fsencode(moved), fold(moved), id])
    return folder / "library.db"


def relocated(path, folder):
    return folder.resolve() / path.removeprefix("/music/")
