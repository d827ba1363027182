"""Uses the window as a person would: by keys, clicks and drops."""

import gc

from PySide6.QtCore import QEvent, QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QAction, QDragEnterEvent, QDropEvent, QKeySequence
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QLabel

from genredesk.ui.app import open_window
from genredesk.ui.table.columns import COLUMNS

PATIENCE = 60_000  # milliseconds; workers start slowly on a busy machine


class Driver:
    def __init__(self, qtbot, path):
        self.qtbot, self.path = qtbot, path
        self.window = None

    def open(self):
        self.window = open_window(self.path)
        self.library, self.table = self.window.session.library, self.window.browser.table
        self.settle()
        return self

    def close(self):
        if self.window is not None:
            self.window.close()
            self.window.deleteLater()
            QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
            self.library.close()
            self.window = None
            gc.collect()

    def reopen(self):
        self.close()
        return self.open()

    def wait_until(self, condition):
        self.qtbot.waitUntil(lambda: bool(condition()), timeout=PATIENCE)

    def settle(self):
        """Waits until the window shows the library as it is."""

        def is_settled():
            self.window.session.poll()
            parts = self.window.session, self.window.review.queue, self.window.browser.filters
            return all(part.is_idle for part in parts)

        QApplication.processEvents()
        self.wait_until(is_settled)
        QApplication.processEvents()

    def _keyboard(self):
        if popup := QApplication.activePopupWidget():
            return popup
        # There is no window manager to hand the keyboard back when a dialog closes.
        self.wait_until(self._activate)
        active = self.dialog or self.window
        return active.focusWidget() or active

    def _activate(self):
        active = self.dialog or self.window
        if not active.isActiveWindow():
            active.activateWindow()
        return active.isActiveWindow()

    def press(self, *keys, settle=True):
        for key in keys:
            combination = QKeySequence(key)[0]
            QTest.keyClick(self._keyboard(), combination.key(), combination.keyboardModifiers())
            if settle:
                self.settle()

    def type(self, text):
        for letter in text:
            QTest.keyClicks(self._keyboard(), letter)
            QApplication.processEvents()

    def drop(self, *paths, on=None):
        data = QMimeData()
        data.setUrls([QUrl.fromLocalFile(path) for path in paths])
        actions = Qt.DropAction.MoveAction | Qt.DropAction.CopyAction
        rest = actions, data, Qt.MouseButton.LeftButton, Qt.KeyboardModifier.ShiftModifier
        QApplication.sendEvent(on or self.window, QDragEnterEvent(QPointF(9, 9), *rest))
        event = QDropEvent(QPointF(9, 9), *rest)
        QApplication.sendEvent(on or self.window, event)
        return event.dropAction()

    def choose(self, text):
        """Chooses the menu command that starts with this text."""
        actions = self.window.findChildren(QAction)
        [action] = [one for one in actions if one.text().replace("&", "").startswith(text)]
        assert action.isEnabled()
        action.trigger()
        self.settle()

    def search(self, query):
        self.window.browser.search.setText(query)
        self.settle()

    def select(self, title):
        self.table.select(self.table.pieces.ids[self.column("Title").index(title)])
        self.table.setFocus()

    @property
    def dialog(self):
        return QApplication.activeModalWidget()

    def words(self, widget):
        return "\n".join(one.text() for one in widget.findChildren(QLabel) if one.isVisible())

    def column(self, heading):
        place, model = [column.heading for column in COLUMNS].index(heading), self.table.pieces
        return [model.index(row, place).data() for row in range(model.rowCount())]

    def by_title(self, heading):
        """The cells of a column that are not empty."""
        cells = zip(self.column("Title"), self.column(heading), strict=True)
        return {title: cell for title, cell in cells if cell}
