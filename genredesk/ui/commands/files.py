"""Bringing files in, and keeping up with the disk."""

from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt, QTimer, QUrl
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QFileDialog

from genredesk.library.catalogue import folders
from genredesk.library.search.lists import SmartList
from genredesk.paths import display_path
from genredesk.ui.commands import exchange
from genredesk.ui.dialogs.base import ask, pick_folder, tell
from genredesk.ui.widgets.notice import Notice
from genredesk.ui.window import MainWindow
from genredesk.wording import counted

if TYPE_CHECKING:
    from genredesk.jobs.scan.job import ScanReport

IN_VIEW_TIME = 300  # milliseconds between looks at which rows are in view


def add_commands(window: MainWindow) -> None:
    menus, scanner = window.menus, window.scanner

    def has_folder() -> bool:
        return window.browser.scope.folder is not None

    add = menus.add("File", "Add &folder…", window.add_folder, "Ctrl+O")
    menus.add_to_toolbar(add, "add-folder", "Add folder", "Add a folder of music")
    menus.toolbar.addSeparator()
    menus.add("File", "&Add files…", lambda: _add_files(window), "Ctrl+Shift+O")
    menus.add("File", "Try the &samples", window.try_samples)
    menus["File"].addSeparator()
    exchange.add_commands(window)
    menus["File"].addSeparator()
    menus.add("File", "&Quit", window.close, "Ctrl+Q")

    menus.add("Library", "Re&scan", scanner.rescan, "F5", when=window.has_pieces)
    menus.add(
        "Library",
        "Read &every file again",
        lambda: scanner.rescan(full=True),
        when=window.has_pieces,
    )
    menus["Library"].addSeparator()
    show = menus.add(
        "Library", "&Open containing folder", lambda: _reveal(window), when=window.folder_in_hand
    )
    relocate = menus.add(
        "Library", "Re&locate folder…", lambda: _relocate(window), when=window.folder_in_hand
    )
    remove = menus.add("Library", "Re&move folder…", lambda: _remove(window), when=has_folder)
    menus["Library"].addSeparator()
    window.browser.table.addAction(show)
    window.sidebar.addActions([show, relocate, remove])
    window.sidebar.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
    scanner.finished.connect(lambda report: _tell_troubles(window, report))
    scanner.finished.connect(lambda report: _tell_doubts(window, report))
    _hear_what_is_in_view(window)


def _hear_what_is_in_view(window: MainWindow) -> None:
    table = window.browser.table

    def promote() -> None:
        top = max(table.rowAt(0), 0)
        bottom = table.rowAt(table.viewport().height() - 1) + 1 or table.pieces.rowCount()
        rows = map(table.pieces.row_at, range(top, bottom))
        window.scanner.hear_first([row.path for row in rows if row.waiting])

    soon = QTimer(window, singleShot=True, interval=IN_VIEW_TIME)
    soon.timeout.connect(promote)
    for moved in (window.browser.listed, table.verticalScrollBar().valueChanged):
        moved.connect(lambda *_: soon.isActive() or soon.start())


def _add_files(window: MainWindow) -> None:
    chosen, _ = QFileDialog.getOpenFileNames(window, "Add music files")
    window.add_paths([Path(name) for name in chosen])


def _reveal(window: MainWindow) -> None:
    if folder := window.folder_in_hand():
        QDesktopServices.openUrl(QUrl.fromLocalFile(folder))


def _relocate(window: MainWindow) -> None:
    old = window.folder_in_hand()
    if old and window.browser.scope.folder is None:
        # A piece's folder seldom moves alone: it is the one that was added that did.
        old = next(
            (root for root in folders.roots(window.session.library) if old.is_relative_to(root)),
            old,
        )
    if old and (new := pick_folder(window, f"Where is {display_path(old)} now?")):
        window.session.edit(
            lambda library: folders.relocate(library, old, new), lambda _: window.scanner.add([new])
        )


def _remove(window: MainWindow) -> None:
    if folder := window.browser.scope.folder:
        ask(
            window,
            "Remove this folder from the library?",
            f"The files in {display_path(folder)} stay where they are, and this can be undone.",
            "Remove",
            lambda: window.session.edit(lambda library: folders.remove_folder(library, folder)),
        )


def _tell_doubts(window: MainWindow, report: "ScanReport") -> None:
    def show() -> None:
        window.sidebar.show_list(SmartList.ALL)
        window.browser.search.setText("list:doubtful")

    if report.doubtful:
        words = f"An earlier decision may belong to {counted(report.doubtful, 'changed piece')}."
        window.show_notice(Notice(words, "Show", show), "doubts")


def _tell_troubles(window: MainWindow, report: "ScanReport") -> None:
    from genredesk.jobs.scan import passed_over

    parts = []
    if report.failures:
        parts.append(f"{counted(len(report.failures), 'file')} could not be read.")
    if report.skipped:
        parts.append(f"{counted(len(report.skipped), 'link')} could not be followed.")
    advice, details = list(parts), [*map(str, report.failures + report.skipped)]
    if report.failures:
        advice.append(f"Unreadable files are kept in the list “{SmartList.UNREADABLE.label}”.")
    if report.passed_over:
        parts.append(f"{passed_over.summary(report.passed_over, most=4)}.")
        advice.append("A scan passes over what is not music in a format that GenreDesk reads.")
        details.append(passed_over.summary(report.passed_over, most=None))
    if not parts:
        return

    def show_causes() -> None:
        tell(window, "Not everything was read", " ".join(advice), details)

    window.show_notice(Notice(" ".join(parts), "Show the causes", show_causes), "scan")
