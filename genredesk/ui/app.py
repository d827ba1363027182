"""Starts the window."""

import gc
import signal
import sys
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from PySide6.QtCore import QEvent, QSettings, QTimer, Signal
from PySide6.QtGui import QFileOpenEvent
from PySide6.QtWidgets import QApplication, QProgressDialog

from genredesk.errors import GenreDeskError
from genredesk.library.db import backups
from genredesk.library.db.connection import Library
from genredesk.library.db.database import DamagedLibraryError
from genredesk.library.opening import open_library
from genredesk.paths import data_folder
from genredesk.ui.commands import backups as backing_up
from genredesk.ui.commands import (
    editing,
    files,
    genre_tags,
    guiding,
    model,
    reviewing,
    undoing,
    viewing,
)
from genredesk.ui.dialogs.backups import BackupsDialog
from genredesk.ui.dialogs.base import tell
from genredesk.ui.failures import start_log
from genredesk.ui.layout import remember_layout
from genredesk.ui.retraining import commands as retraining
from genredesk.ui.theme import apply_theme, icon
from genredesk.ui.window import MainWindow

# In the order in which they fill the menus and the toolbar.
COMMANDS = (
    undoing.add_commands,
    backing_up.add_commands,
    editing.add_commands,
    files.add_commands,
    reviewing.add_commands,
    genre_tags.add_commands,
    retraining.add_commands,
    model.add_commands,
    viewing.add_commands,
    guiding.add_commands,
)
SCAN_AFTER = 300  # milliseconds: the rows come first
# The window needs the interpreter for every cell it paints, and waits this long for it each time
# while a job's thread is busy. Python's own 5 ms would add up to a stall.
SWITCH_SECONDS = 0.0002


def open_window(library: Path) -> MainWindow:
    settings = QSettings(str(data_folder() / "window.ini"), QSettings.Format.IniFormat)
    window = MainWindow(_open(library), settings)
    remember_layout(window)
    for add_commands in COMMANDS:
        add_commands(window)
    window.session.poll()
    window.menus.refresh()
    window.show()
    window.browser.table.setFocus()
    return window


def _open(path: Path) -> Library:
    """Shows the progress of an upgrade, and offers the backups of a damaged library."""
    shown: list[QProgressDialog] = []

    def upgrading(done: int, total: int) -> None:
        if not shown:
            apply_theme()
            shown.append(QProgressDialog(labelText="Upgrading the library…", maximum=total))
            shown[0].setCancelButton(None)
            shown[0].show()
        shown[0].setValue(done)
        QApplication.processEvents()

    try:
        return open_library(path, upgrading=upgrading)
    except DamagedLibraryError:
        if not backups.backups(path):
            raise
        apply_theme()
        dialog = BackupsDialog(None, path, "The library is damaged", "Choose a backup to put back.")
        if not dialog.exec() or not dialog.chosen:
            raise
        backups.restore(path, dialog.chosen)
        return _open(path)
    finally:
        for progress in shown:
            progress.close()


class Application(QApplication):
    opened = Signal(Path)  # on macOS, what is dropped on the Dock's icon

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QFileOpenEvent) and event.file():
            self.opened.emit(Path(event.file()))
            return True
        return super().event(event)


def start_application() -> Application:
    application = Application(sys.argv[:1])
    application.setApplicationName("GenreDesk")
    application.setApplicationDisplayName("GenreDesk")
    application.setDesktopFileName("genredesk")
    application.setWindowIcon(icon("genredesk"))
    sys.setswitchinterval(SWITCH_SECONDS)
    start_log()
    return application


def run(library: Path, paths: Sequence[Path]) -> int:
    application = start_application()
    try:
        window = open_window(library)
    except GenreDeskError as error:
        apply_theme()
        print(f"Error: {error}", file=sys.stderr)
        tell(None, "The library cannot be opened", f"{error}.").exec()
        return 1
    application.opened.connect(lambda path: window.add_paths([path]))
    sys.excepthook = lambda _kind, error, _trace: window.failures.report(error)
    for stop in (signal.SIGINT, signal.SIGTERM):
        signal.signal(stop, lambda *_: QTimer.singleShot(0, window, application.closeAllWindows))

    def keep_up_with_the_disk() -> None:
        gc.freeze()  # a full collection of all that start-up made would be a stall
        window.scanner.rescan(asked=False)
        window.add_paths(paths)

    QTimer.singleShot(SCAN_AFTER, window, lambda: window.scanner.warm_up(keep_up_with_the_disk))
    status = application.exec()
    with suppress(GenreDeskError), Library(library, create=False, check=False) as closed:
        if backups.is_due(closed):
            backups.back_up(closed)
    return status
