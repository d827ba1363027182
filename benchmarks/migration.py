"""How long a library of format 1 takes to open for the first time.

python -m benchmarks.migration [PIECES]

The library is the one that the tests keep from release 0.1.0, with its recordings and scores
repeated under other names: ten tracks to an album, five albums to an artist, half of them decided.
"""

import sqlite3
import sys
import tempfile
import time
from contextlib import closing
from itertools import pairwise
from pathlib import Path

from benchmarks.results import record
from genredesk.library.opening import open_library
from tests import released

FIRST = 1_000_000  # the id of the first piece that is added


def enlarge(path: Path, count: int) -> None:
    with closing(sqlite3.connect(path)) as db, db:
        models = [id for (id,) in db.execute("SELECT id FROM features")]
        db.execute("CREATE TEMP TABLE new (id INTEGER PRIMARY KEY, model)")
        db.executemany(
            "INSERT INTO new VALUES (?, ?)",
            ((FIRST + number, models[number % len(models)]) for number in range(count)),
        )
        db.execute(
            "INSERT INTO folders (id, path, path_key) SELECT DISTINCT id / 10,"
            " CAST('/music/' || (id / 10) || '/' AS BLOB), '/music/' || (id / 10) || '/' FROM new"
        )
        own = {"folder_id": "n.id / 10", "name": "CAST(n.id || '.flac' AS BLOB)", "number": "0"}
        own["music_hash"] = "randomblob(16)"
        for column, each in ("title", 1), ("album", 10), ("artist", 50):
            own[column] = own[f"{column}_key"] = f"'{column} ' || (n.id / {each})"
        for table in "pieces", "features", "predictions", "portraits":
            columns = [row[1] for row in db.execute(f"PRAGMA table_info({table})")][1:]
            values = ", ".join(own.get(column, f"t.{column}") for column in columns)
            db.execute(
                f"INSERT INTO {table} SELECT n.id, {values} FROM new n"
                f" JOIN {table} t ON t.id = n.model"
            )
        db.execute(
            "UPDATE decisions SET genres = ',bop,', origin = 'set' WHERE id >= ? AND id % 2",
            [FIRST],
        )


def main(count: int) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        path = released.unpack(Path(scratch))
        enlarge(path, count)
        size, marks = path.stat().st_size, [time.perf_counter()]
        used = time.process_time()
        open_library(path, upgrading=lambda *_: marks.append(time.perf_counter())).close()
        marks.append(time.perf_counter())
        used = time.process_time() - used
    silence = max(later - earlier for earlier, later in pairwise(marks))
    figures = marks[-1] - marks[0], used, silence
    record(
        "migration",
        ["pieces", "library", "by the clock", "processor time", "longest wait for progress"],
        [[f"{count:,}", f"{size / 1e6:.0f} MB", *(f"{seconds:.0f} s" for seconds in figures)]],
    )


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 100_000)
