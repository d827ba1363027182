"""Times the real window on a large made-up library, and watches it during a scan.

python -m benchmarks.window CORPORA_FOLDER SCRATCH_FOLDER [PIECES]

Run it on a screen, or under `xvfb-run -s "-screen 0 1366x768x24"`.
"""

import gc
import os
import resource
import shutil
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

from benchmarks.results import record
from benchmarks.timing import compile_source
from genredesk import GC_THRESHOLD

# The whole command, ended as the first cell is painted.
LAUNCH = """
import os
from genredesk.__main__ import main
from genredesk.ui.table.delegate import PieceDelegate
PieceDelegate.paint = lambda *_: os._exit(0)
main()
"""


ROWS: list[list[str]] = []


def report(what: str, seconds: list[float], target: float) -> None:
    figures = statistics.median(seconds), max(seconds), target
    ROWS.append([what, *(f"{figure * 1000:,.0f} ms" for figure in figures)])
    print(*ROWS[-1], flush=True)


def copy_of_library(scratch: Path, count: int) -> Path:
    from genredesk.library.db.connection import Library
    from genredesk.models.active import ModelChoice

    built, path = scratch / f"window-{count}.db", scratch / "window.db"
    if not built.exists():
        # In another process, to keep its memory out of the window's figure.
        build = "import sys, pathlib; from benchmarks.library_scale import build\n"
        build += "build(pathlib.Path(sys.argv[1]), int(sys.argv[2]))"
        subprocess.run([sys.executable, "-c", build, built, str(count)], check=True)
    for stale in scratch.glob("window.db*"):
        shutil.rmtree(stale) if stale.is_dir() else stale.unlink()
    shutil.copyfile(built, path)
    with Library(path) as library:
        # Made-up features cannot be rescored.
        library.execute("UPDATE predictions SET model = ?", [ModelChoice().load().version])
    return path


def launch(path: Path) -> float:
    started = time.perf_counter()
    subprocess.run([sys.executable, "-c", LAUNCH, "--library", path], check=True)
    return time.perf_counter() - started


class Bench:
    def __init__(self, path: Path) -> None:
        from PySide6.QtCore import Qt, QTimer

        from genredesk.ui.app import open_window, start_application

        gc.set_threshold(GC_THRESHOLD)
        self.application = start_application()
        self.window = open_window(path)
        self.listings, self.gaps, self.tick = 0, [], time.perf_counter()
        self.window.browser.listed.connect(self.count_listing)
        self.timer = QTimer(interval=5, timerType=Qt.TimerType.PreciseTimer)
        self.timer.timeout.connect(self.note_turn)
        self.timer.start()
        self.window.scanner.warm_up(gc.freeze)
        self.wait(lambda: self.window.is_idle)

    def count_listing(self) -> None:
        self.listings += 1

    def note_turn(self) -> None:
        now = time.perf_counter()
        self.gaps.append(now - self.tick)
        self.tick = now

    def wait(self, condition: Callable[[], object]) -> None:
        from PySide6.QtCore import QEventLoop

        deadline = time.perf_counter() + 300
        while not condition():
            assert time.perf_counter() < deadline, "the window did not answer"
            self.application.processEvents(QEventLoop.ProcessEventsFlag.WaitForMoreEvents)

    def timed(self, act: Callable[[], object]) -> float:
        """From the act until the table has painted its outcome."""
        self.wait(lambda: self.window.is_idle)
        started, listings = time.perf_counter(), self.listings
        act()
        self.wait(lambda: self.listings > listings)
        self.window.repaint()
        return time.perf_counter() - started

    def browse(self) -> None:
        from benchmarks.library_scale import QUERIES
        from genredesk.library.search.lists import SmartList
        from genredesk.ui.table.columns import COLUMNS

        browser, lists = self.window.browser, [*list(SmartList)[1:], SmartList.ALL]
        sorts = [place for place, column in enumerate(COLUMNS) if column.sort]
        for what, act, choices in (
            ("search", browser.search.setText, [*QUERIES, ""]),
            ("change of list", self.window.sidebar.show_list, lists),
            ("sort", browser.table.header.sort_by, sorts),
        ):
            report(what, [self.timed(partial(act, choice)) for choice in choices], 0.1)
        browser.table.header.clear_sort()

    def tag_all(self) -> None:
        from genredesk.ui.dialogs.history import replay

        def tag() -> None:
            self.window.browser.table.selectAll()
            self.window.pane.editor.genres.insert("Soul")
            self.window.pane.editor.save()

        report("select all and tag", [self.timed(tag)], 2)
        report("its undo", [self.timed(lambda: replay(self.window, undo=True))], 2)

    def scan(self, corpora: Path, scratch: Path) -> None:
        """Meanwhile it moves down the table, and drops a new file, every so often."""
        from genredesk.paths import RESOURCES

        window, table, answers = self.window, self.window.browser.table, []
        samples = sorted((RESOURCES / "samples").iterdir())
        table.select(table.pieces.ids[-1])
        self.wait(lambda: window.is_idle)
        before, started, self.gaps = len(table.pieces.ids), time.perf_counter(), []
        window.add_paths([corpora / "midi", corpora / "sheets"])

        def is_answered(file: Path) -> object:
            shown = window.pane.piece
            return shown and shown.path == file and shown.genre

        def linger(seconds: float) -> None:
            until = time.perf_counter() + seconds
            self.wait(lambda: time.perf_counter() > until)

        while linger(2) or window.session.jobs:
            if samples:
                file = Path(shutil.copy(samples.pop(), scratch)).resolve()
                dropped = time.perf_counter()
                window.add_paths([file])
                self.wait(partial(is_answered, file))
                answers.append(time.perf_counter() - dropped)
            for step in range(1, 6):
                table.select(table.pieces.ids[-10 * step])
                linger(0.2)
        seconds, gaps = time.perf_counter() - started, list(self.gaps)
        print(f"scanned {len(table.pieces.ids) - before:,} pieces in {seconds:.0f} s")
        report("answer for a file dropped meanwhile", answers, 1)
        report("a turn of the event loop during the scan", gaps, 0.05)

    def rescan(self) -> None:
        """As at every start. Here it also finds each made-up piece offline."""
        self.gaps = []
        self.window.scanner.rescan(asked=False)
        self.wait(lambda: self.window.is_idle)
        report("the same during a rescan", self.gaps, 0.05)


def main(corpora: str | Path, scratch: str | Path, count: str = "100000") -> None:
    corpora, scratch = Path(corpora), Path(scratch)
    scratch.mkdir(parents=True, exist_ok=True)
    os.environ.update(GENREDESK_DATA=str(scratch / "data"), OPENBLAS_NUM_THREADS="1")
    (scratch / "data" / "window.ini").unlink(missing_ok=True)
    compile_source()
    path = copy_of_library(scratch, int(count))
    report("launch to first rows", [launch(path) for _ in range(5)], 1)
    bench = Bench(path)
    bench.browse()
    bench.tag_all()
    bench.scan(corpora, scratch)
    bench.rescan()
    bench.window.close()
    unit = 2**20 if sys.platform == "darwin" else 2**10
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / unit
    ROWS.append(["the window's memory", "", f"{peak:.0f} MB", "400 MB"])
    record("window", [f"with {int(count):,} pieces", "median", "worst", "target"], ROWS)


if __name__ == "__main__":
    main(*sys.argv[1:])
