"""Remembering the window's size, panes, columns and order from one run to the next."""

import json

from PySide6.QtCore import QByteArray

from genredesk.ui.table.columns import COLUMNS
from genredesk.ui.window import MainWindow

FIRST_SIZE = (1340, 800)


def remember_layout(window: MainWindow) -> None:
    """Puts the last layout back, and saves this one when the window closes."""
    settings, header, overview = (
        window.settings,
        window.browser.table.header,
        window.browser.overview,
    )

    filters, headings = window.browser.filters, "|".join(column.heading for column in COLUMNS)

    def saved(name: str) -> QByteArray:
        value = settings.value(f"layout/{name}")
        return value if isinstance(value, QByteArray) else QByteArray()

    def save() -> None:
        settings.setValue("layout/window", window.saveGeometry())
        settings.setValue("layout/panes", window.splitter.saveState())
        settings.setValue("layout/columns", header.saveState())
        settings.setValue("layout/shares", json.dumps(header.shares))
        settings.setValue("layout/overview", not overview.isHidden())
        settings.setValue("layout/headings", headings)
        settings.setValue("layout/filters", json.dumps(filters.is_wanted))
        settings.sync()

    if not window.restoreGeometry(saved("window")):
        room = window.screen().availableSize()
        window.resize(min(FIRST_SIZE[0], room.width()), min(FIRST_SIZE[1], room.height() - 40))
    window.splitter.restoreState(saved("panes"))
    # Qt saves columns by their places, which other columns may have in another release.
    if settings.value("layout/headings") == headings and header.restoreState(saved("columns")):
        header.shares = json.loads(str(settings.value("layout/shares", "[]")))
    overview.setVisible(bool(settings.value("layout/overview", False, bool)))
    filters.is_wanted = json.loads(str(settings.value("layout/filters", "null")))
    window.closing.connect(save)
