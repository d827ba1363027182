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

    _reported = Signal(object)

    def __init__(self, window: QWidget) -> None:
        super().__init__(window)
        self._window = window
        self._unexpected: set[str] = set()
        self._reported.connect(self._show, Qt.ConnectionType.QueuedConnection)

    def report(self, error: BaseException) -> None:
        self._reported.emit(error)

    def _show(self, error: BaseException) -> None:
        if isinstance(error, GenreDeskError | OSError):
            tell(self._window, "That could not be done", str(error))
            return
        details = "".join(traceback.format_exception(error))
        # A fault in painting comes back with every frame; one dialog at a time says it.
        if details in self._unexpected:
            return
        self._unexpected.add(details)
        log.error("Unexpected error", exc_info=error)
        dialog = tell(
            self._window,
            "Something went wrong",
            "This is a fault in GenreDesk. The decisions you have made are saved, and you can go "
            f"on working. The details are also in {display_path(log_file())}.",
            [
                f"{platform.platform()}, Python {platform.python_version()}, Qt {qVersion()}",
                details,
            ],
        )
        dialog.finished.connect(lambda: self._unexpected.discard(details))
