"""Times the window's commands and dialogs on a small and a large library.

python -m benchmarks.dialogs CORPORA SCRATCH [PIECES ...]

Each line gives the time until all the work is done, and the longest that the window stood still
meanwhile. Run it on a screen, or under `xvfb-run -s "-screen 0 1366x768x24"`.
"""

import os
import subprocess
import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtGui import QAction
from PySide6.QtWidgets import QApplication

from benchmarks.collection import collection
from benchmarks.timing import compile_source
from benchmarks.window import Bench
from genredesk.ui.commands import exchange


class Tour(Bench):
    def step(self, what: str, act: Callable[[], object]) -> None:
        self.wait(lambda: self.window.is_idle)
        self.gaps, self.tick = [], time.perf_counter()
        started = self.tick
        act()
        self.wait(lambda: self.gaps and self.window.is_idle)
        seconds = time.perf_counter() - started
        shown = f": {dialog.heading.text()}" if (dialog := QApplication.activeModalWidget()) else ""
        print(f"{seconds:7.2f} s {max(self.gaps) * 1000:6.0f} ms  {what}{shown}", flush=True)

    def action(self, text: str) -> QAction:
        actions = self.window.findChildren(QAction)
        return next(one for one in actions if one.text().replace("&", "").startswith(text))

    def choose(self, text: str) -> Any:
        self.step(text, self.action(text).trigger)
        return QApplication.activeModalWidget()

    def preview_write(self) -> None:
        started = time.perf_counter()
        self.action("Write tags").trigger()
        dialog: Any = QApplication.activeModalWidget()
        self.wait(dialog.files.model().rowCount)
        print(f"{time.perf_counter() - started:7.2f} s to a write preview's first rows")
        dialog.reject()

    def look_at(self, text: str) -> None:
        if dialog := self.choose(text):
            dialog.reject()

    def agree_to(self, text: str, prepare: Callable[[Any], object] = lambda dialog: None) -> None:
        prepare(dialog := self.choose(text))
        self.wait(lambda: self.window.is_idle)
        self.step(f"  {dialog.default.text()}", dialog.default.click)

    def run(self, folder: Path) -> None:
        window, table = self.window, self.window.browser.table
        self.step("select a piece", partial(table.select, table.pieces.ids[7]))
        self.look_at("More like this")
        self.look_at("All")
        self.step("select a piece", partial(table.select, table.pieces.ids[8]))
        for text in (
            *("Rescan", "Overview", "Overview", "Review", "Review", "Confirm best guess"),
            *("Set for the whole album", "Set for the whole folder", "Genres", "Audio encoder"),
            *("Keyboard shortcuts", "About", "Dark", "Light", "Retrain", "Models", "Select all"),
        ):
            self.look_at(text)
        self.agree_to("Confidence threshold", lambda dialog: dialog.threshold.slider.setValue(60))
        self.agree_to("Accept suggestions")
        self.agree_to("Learn from these tags")
        self.agree_to("Set genre and tags", lambda dialog: dialog.genres.insert("Soul"))
        exchange.pick_new_file = exchange.pick_file = lambda *_: folder / "all.csv"
        for text in ("Export", "Clear your genre", "Import decisions", "History"):
            self.look_at(text)
        self.preview_write()
        self.agree_to("Write tags", lambda it: self.step("  an option", it.keep_dates.toggle))
        self.look_at("Undo")
        self.agree_to("Remove from library")
        self.look_at("Undo")
        window.close()


if __name__ == "__main__":
    corpora, scratch = (Path(name).resolve() for name in sys.argv[1:3])
    os.environ.update(GENREDESK_DATA=str(scratch / "data"), OPENBLAS_NUM_THREADS="1")
    compile_source()
    *counts, last = sys.argv[3:] or ["200", "100000"]
    for count in counts:  # a process has one window
        subprocess.run([sys.executable, "-m", __spec__.name, corpora, scratch, count], check=True)
    (scratch / "data" / "window.ini").unlink(missing_ok=True)
    print(f"a library of {int(last):,} recordings")
    folder = scratch / f"collection-{last}"
    Tour(collection(corpora, folder, int(last))).run(folder)
