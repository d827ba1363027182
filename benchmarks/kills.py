"""Kills scans, writes and undos at random moments, fills a disk, and checks that nothing is lost.

python -m benchmarks.kills SCRATCH_FOLDER [KILLS] [--small-disk FOLDER]

The small disk is a file system of a few megabytes that may be filled, such as one from
`mount -t tmpfs -o size=8m tmpfs FOLDER`. Jobs run in forked processes, so that the kills land in
their work and not in Python's start. Not for Windows.
"""

import argparse
import itertools
import os
import random
import shutil
import signal
import tempfile
import time
import traceback
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from genredesk.audiotags import safe_write
from genredesk.audiotags.read import read_tags
from genredesk.errors import GenreDeskError
from genredesk.jobs.scan.job import Scan
from genredesk.jobs.write import job as write
from genredesk.jobs.write.job import Result
from genredesk.library.db import history
from genredesk.library.labels import decisions
from genredesk.library.opening import open_library
from genredesk.library.search import browse
from genredesk.library.undo import Replayed, undo
from genredesk.library.writes import journal
from tests.tagged import FORMATS, recording

GENRES = ("bop", "bossa")


class Collection:
    """Files of every format, each with the bytes that an undisturbed job would leave."""

    def __init__(self, folder: Path, library_folder: Path, copies: int) -> None:
        self.music, self.library = folder / "music", library_folder / "library.db"
        for number, extension in enumerate(list(FORMATS) * copies):
            path = self.music / f"{number}.{extension}"
            recording(path, "Rock" * (number % 3 == 0), str(number), pitch=200 + 7 * number)
        self.scan()
        self.whole = {name: {data} for name, data in self.contents().items()}
        for job in [*GENRES, self.undo, self.undo, *reversed(GENRES), self.undo, self.undo]:
            if job in GENRES:
                self.decide(job)
            (self.write if job in GENRES else job)()
            for name, data in self.contents().items():
                self.whole[name].add(data)
        self.original = self.genres()

    def contents(self) -> dict[str, bytes]:
        return {path.name.lstrip("_"): path.read_bytes() for path in self.music.iterdir()}

    def genres(self) -> dict[str, list[str]]:
        return {path.name.lstrip("_"): read_tags(path).genres for path in self.music.iterdir()}

    def scan(self) -> None:
        scan = Scan(self.library, jobs=1, full=True, sound=False)
        scan.add([self.music])
        scan.run()

    def decide(self, genre: str) -> None:
        with open_library(self.library) as library:
            decisions.decide(library, browse.find(library), [genre])
        self.decided = genre

    def write(self) -> Result:
        with open_library(self.library) as library:
            options = write.Options(write.WriteMode.REPLACE)
            return write.write(library, write.plan(library, browse.find(library), options))

    def undo(self) -> Replayed | None:
        with open_library(self.library) as library:
            writes = (b for b in history.batches(library) if b.kind == history.WRITE)
            batch = next((batch for batch in writes if not batch.undone), None)
            return undo(library, batch.id) if batch else None

    def check(self) -> None:
        """After the next start."""
        with open_library(self.library) as library:
            assert library.value("PRAGMA integrity_check") == "ok"
            rows = browse.rows(library, browse.find(library))
        contents = self.contents()
        assert contents.keys() == self.whole.keys(), "a stray or missing file"
        assert all(data in self.whole[name] for name, data in contents.items()), "a torn file"
        assert [row.genres for row in rows] == [(self.decided,)] * len(contents), "a lost decision"
        for row in rows:
            assert not row.path.exists() or read_tags(row.path).genres == list(row.file_genres)

    def check_that_all_can_be_undone(self) -> None:
        while replayed := self.undo():
            assert not replayed.problems, replayed.problems
        assert self.genres() == self.original
        self.check()


def run(job: Callable[[], object], seconds: float) -> float | None:
    """Gives None if the job was killed, or how long it took if it ended first."""
    started = time.monotonic()
    if not (child := os.fork()):
        os.setsid()
        try:
            job()
        except BaseException:
            traceback.print_exc()
            os._exit(1)
        os._exit(0)
    while not (ended := os.waitpid(child, os.WNOHANG))[0]:
        if time.monotonic() - started > seconds:
            with suppress(ProcessLookupError):
                os.killpg(child, signal.SIGKILL)  # with its workers
        time.sleep(0.001)
    assert os.waitstatus_to_exitcode(ended[1]) in (0, -signal.SIGKILL)
    return None if ended[1] else time.monotonic() - started


def kill(folder: Path, wanted: int) -> None:
    chance, files = random.Random(1), Collection(folder, folder, copies=3)
    journal.ROUND_FILES = 8  # several rounds to a job
    kills, seconds, halfway = Counter(), {}, 0
    for job in itertools.cycle([files.write, files.scan, files.write, files.undo]):
        if kills.total() == wanted:
            break
        if job == files.write:
            files.decide(GENRES[files.decided == GENRES[0]])
        elif job == files.scan:
            moved = chance.choice(sorted(files.music.iterdir()))
            moved.rename(moved.with_name("_" + moved.name))
        before = files.contents()
        took = run(job, chance.uniform(0, seconds[job]) if job in seconds else 60)
        if took is None:
            kills[job.__name__] += 1
        else:
            seconds[job] = max(took, seconds.get(job, 0) * 0.9)
        halfway += any(files.music.glob(".*"))
        files.check()
        if job == files.scan:
            assert files.contents() == before
            files.scan()
            files.check()
    files.check_that_all_can_be_undone()
    print(f"{kills.total()} kills {dict(kills)}, {halfway} with copies on the disk: nothing lost")


def fill(folder: Path, library_folder: Path, most_room: int) -> None:
    """Each attempt finds a little more room."""
    files, outcomes = Collection(folder, library_folder, copies=1), Counter()
    safe_write._SPARE_BYTES = -(1 << 40)  # or it would not even try
    for room in range(0, most_room, most_room // 20):
        files.decide(GENRES[files.decided == GENRES[0]])
        ballast = folder / "ballast"
        ballast.write_bytes(bytes(shutil.disk_usage(folder).free - room))
        try:
            outcomes["some files failed" if files.write().failures else "written"] += 1
        except GenreDeskError:
            outcomes["the library was full"] += 1
        with suppress(GenreDeskError):
            files.scan()
        ballast.unlink()
        files.check()
    files.check_that_all_can_be_undone()
    print(f"{outcomes.total()} writes and scans on a full disk {dict(outcomes)}: nothing lost")


@contextmanager
def scratch(parent: Path) -> Iterator[Path]:
    with tempfile.TemporaryDirectory(dir=parent) as folder:
        yield Path(folder)


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("scratch", type=Path)
    parser.add_argument("kills", type=int, nargs="?", default=200)
    parser.add_argument("--small-disk", type=Path)
    arguments = parser.parse_args()
    with scratch(arguments.scratch) as roomy:
        kill(roomy, arguments.kills)
    if arguments.small_disk:
        with scratch(arguments.small_disk) as small:
            fill(small, small, 700_000)
        with scratch(arguments.small_disk) as small, scratch(arguments.scratch) as roomy:
            fill(small, roomy, 80_000)
