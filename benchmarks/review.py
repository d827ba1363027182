"""Times review in the real window, on a large made-up library.

python -m benchmarks.review SCRATCH_FOLDER [PIECES]

Run it on a screen, or under `xvfb-run -s "-screen 0 1366x768x24"`.
"""

import os
import statistics
import sys
import time
from collections.abc import Callable, Sequence
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from benchmarks import results
from benchmarks.window import Bench, copy_of_library
from genredesk.ui.review.screen import PAGES

TURNS = 20
PAUSE = 0.5  # seconds between keys, in which the window's background work goes on

Timing = tuple[float, float]  # seconds on the clock, and of processor time on the window's thread


def _cells(times: Sequence[float]) -> list[str]:
    return [f"{1000 * of(times):,.0f} ms" for of in (statistics.median, max)]


def main(scratch: str, count: str = "100000") -> None:
    folder = Path(scratch)
    folder.mkdir(parents=True, exist_ok=True)
    os.environ["GENREDESK_DATA"] = str(folder / "data")
    bench = Bench(copy_of_library(folder, int(count)))
    window, review = bench.window, bench.window.review

    def press(key: Qt.Key, is_done: Callable[[], object] = lambda: True) -> Timing:
        until = time.perf_counter() + PAUSE
        bench.wait(lambda: time.perf_counter() > until)
        return timed(lambda: QTest.keyClick(review.focusWidget(), key), is_done)

    def timed(act: Callable[[], object], is_done: Callable[[], object]) -> Timing:
        started, used = time.perf_counter(), time.thread_time()
        act()
        bench.wait(is_done)
        window.repaint()
        return time.perf_counter() - started, time.thread_time() - used

    def is_saved() -> bool:
        return not review.queue.is_saving

    seconds = {"the first card": [timed(window.start_review, lambda: review.piece)]}
    seconds["the next card"] = [press(Qt.Key.Key_Right) for _ in range(TURNS)]
    seconds["a decision on an artist, saved, and the next card"] = [
        press(Qt.Key.Key_1, is_saved) for _ in range(TURNS)
    ]
    review.modes.setCurrentIndex(PAGES)
    seconds["a page confirmed, and the next shown"] = [press(Qt.Key.Key_Return) for _ in range(5)]
    window.close()
    results.record(
        "review",
        [f"with {int(count):,} pieces", "median", "worst", "the window’s thread, median", "worst"],
        [
            [what, *(cell for times in zip(*timings, strict=True) for cell in _cells(times))]
            for what, timings in seconds.items()
        ],
    )


if __name__ == "__main__":
    main(*sys.argv[1:])
