"""What the person sees when something goes wrong, and the log that keeps it."""

import logging
import platform
import traceback
from logging.handlers import RotatingFileHandler
from pathlib import Path

from PySide6.QtCore import QObject, Qt, Signal, qVersion
from PySide6.QtWidgets import QWidget

from genredesk.errors import GenreDeskError
from genredesk.paths import data_folder, display_path
from genredesk.ui.dialogs.base import tell

log = logging.getLogger("genredesk")


def log_file() -> Path:
    return data_folder() / "genredesk.log"


def start_log() -> None:
    data_folder().mkdir(parents=True, exist_ok=True)
    handler = RotatingFileHandler(
        log_file(), "a", 1_000_000, 1, encoding="utf-8", delay=True, errors="backslashreplace"
    )
    handler.setFormatter(logging.Formatter("%(asctime)s %(levelname)s %(message)s"))
    log.addHandler(handler)


class Failures(QObject):
    """`report` may be called from any thread, and from within a paint event."""

    repeated = Signal(str)
    _reported = Signal(object)

    def __init__(self, window: QWidget) -> None:
        super().__init__(window)
        self._window = window
        self._told: set[str] = set()
        self._reported.connect(self._show, Qt.ConnectionType.QueuedConnection)

    def report(self, error: BaseException) -> None:
        self._reported.emit(error)

    def _show(self, error: BaseException) -> None:
        if isinstance(error, GenreDeskError | OSError):
            self._show_cause(str(error))
        else:
            self._show_fault("".join(traceback.format_exception(error)))

    def _show_cause(self, cause: str) -> None:
        if cause not in self._told:
            self._told.add(cause)
            dialog = tell(self._window, "That could not be done", cause)
            dialog.finished.connect(lambda: self._told.discard(cause))

    def _show_fault(self, details: str) -> None:
        where = display_path(log_file())
        # A fault in painting comes back with every frame, and would keep its dialog open.
        if details in self._told:
            self.repeated.emit(f"The same fault happened again. Its details are in {where}")
            return
        self._told.add(details)
        log.error("Unexpected error\n%s", details)
        system = f"{platform.platform()}, Python {platform.python_version()}, Qt {qVersion()}"
        tell(
            self._window,
            "Something went wrong",
            "This is a fault in GenreDesk. The decisions you have made are saved, and you can go "
            f"on working. The details are also in {where}",
            [system, details],
        )
