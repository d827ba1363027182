"""Remembering the window's size, panes, columns and order from one run to the next."""

import json

from PySide6.QtCore import QByteArray

from genredesk.ui.window import MainWindow

FIRST_SIZE = (1340, 800)


def remember_layout(window: MainWindow) -> None:
    """Puts the last layout back, and saves this one when the window closes."""
    settings, header, overview = (
        window.settings,
        window.browser.table.header,
        window.browser.overview,
    )

    def saved(name: str) -> QByteArray:
        value = settings.value(f"layout/{name}")
        return value if isinstance(value, QByteArray) else QByteArray()

    def save() -> None:
        settings.setValue("layout/window", window.saveGeometry())
        settings.setValue("layout/panes", window.splitter.saveState())
        settings.setValue("layout/columns", header.saveState())
        settings.setValue("layout/shares", json.dumps(header.shares))
        settings.setValue("layout/overview", not overview.isHidden())
        settings.sync()

    if not window.restoreGeometry(saved("window")):
        room = window.screen().availableSize()
        window.resize(min(FIRST_SIZE[0], room.width()), min(FIRST_SIZE[1], room.height() - 40))
    window.splitter.restoreState(saved("panes"))
    if header.restoreState(saved("columns")):
        header.shares = json.loads(str(settings.value("layout/shares", "[]")))
    overview.setVisible(bool(settings.value("layout/overview", False, bool)))
    window.closing.connect(save)
