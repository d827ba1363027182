"""Undo, redo and the history."""

from collections.abc import Callable

from PySide6.QtGui import QAction, QKeySequence

from genredesk.library.db import history
from genredesk.library.db.connection import Library
from genredesk.ui.dialogs.history import HistoryDialog, is_writing, replay
from genredesk.ui.widgets.plain import without_mnemonic
from genredesk.ui.window import MainWindow

LONGEST_LABEL = 50


def add_commands(window: MainWindow) -> None:
    menus, session, keys = window.menus, window.session, QKeySequence.StandardKey

    def label(action: QAction, verb: str, step: Callable[[Library], history.Batch | None]) -> None:
        batch = step(session.library)
        text = f": {without_mnemonic(batch.text[:LONGEST_LABEL])}" if batch else ""
        action.setText(verb + text)

    def is_free() -> bool:
        return not is_writing(session)

    undo = menus.add("Edit", "&Undo", lambda: replay(window, undo=True), keys.Undo, when=is_free)
    redo = menus.add(
        "Edit", "&Redo", lambda: replay(window, undo=False), "Ctrl+Shift+Z", "Ctrl+Y", when=is_free
    )
    menus["Edit"].aboutToShow.connect(lambda: label(undo, "&Undo", history.next_undo))
    menus["Edit"].aboutToShow.connect(lambda: label(redo, "&Redo", history.next_redo))
    menus.add("Edit", "&History…", lambda: HistoryDialog(window).open(), "Ctrl+Shift+H")
    menus["Edit"].addSeparator()
