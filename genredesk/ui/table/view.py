"""The table. Its selection, scroll position and open editor follow pieces, not row numbers."""

import numpy as np
from PySide6.QtCore import (
    QItemSelection,
    QItemSelectionModel,
    QModelIndex,
    QRect,
    QRectF,
    Qt,
    QTimer,
    Signal,
)
from PySide6.QtGui import QColor, QKeyEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QAbstractItemDelegate, QTableView, QWidget

from genredesk.ui.session import LibrarySession
from genredesk.ui.table.columns import COLUMNS, GENRES, TAGS
from genredesk.ui.table.delegate import PieceDelegate
from genredesk.ui.table.header import PieceHeader
from genredesk.ui.table.model import PieceModel
from genredesk.ui.table.scope import IdArray
from genredesk.ui.theme import colours
from genredesk.ui.widgets.plain import ENTER

# Qt's selections slow down with the square of their separate runs of rows.
MOST_RUNS = 200
_Select = QItemSelectionModel.SelectionFlag


class PieceTable(QTableView):
    selected = Signal()
    touched = Signal()  # the person has selected or begun to edit something
    play_asked = Signal()

    def __init__(self, session: LibrarySession) -> None:
        super().__init__()
        self.pieces = PieceModel(session.library, self)
        self.header = PieceHeader(self)
        self._held_back: IdArray | None = None
        self._is_reordering = False
        self.setAccessibleName("Pieces")
        self.setProperty("role", "flat")
        self.setHorizontalHeader(self.header)
        self.setModel(self.pieces)
        self.header.lay_out()
        self.setItemDelegate(PieceDelegate(session, self.pieces, self.header))
        self.setSelectionBehavior(self.SelectionBehavior.SelectRows)
        self.setEditTriggers(self.EditTrigger.DoubleClicked)
        self.setHorizontalScrollMode(self.ScrollMode.ScrollPerPixel)
        self.setVerticalScrollMode(self.ScrollMode.ScrollPerItem)
        self.setTabKeyNavigation(False)
        self.setShowGrid(False)
        self.verticalHeader().hide()
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 11)
        # Text may run over into the next cells, so a strip of them cannot be painted alone.
        self.horizontalScrollBar().valueChanged.connect(lambda: self.viewport().update())
        self.selectionModel().selectionChanged.connect(self._selection_changed)

    def selected_ids(self) -> IdArray:
        chosen = np.zeros(len(self.pieces.ids), bool)
        selection = self.selectionModel().selection()
        for run in map(selection.at, range(selection.count())):
            chosen[run.top() : run.bottom() + 1] = True
        return self.pieces.ids[chosen]

    def select(self, id: int) -> None:
        place = self._place_of(id)
        if place is not None and self.state() != self.State.EditingState:
            self._go_to(self.pieces.index(place, 0))

    def _go_to(self, index: QModelIndex) -> None:
        # Qt's own setCurrentIndex would heed any Ctrl or Shift that a shortcut is holding.
        self.selectionModel().setCurrentIndex(index, _Select.ClearAndSelect | _Select.Rows)

    def show_ids(self, ids: IdArray, *, is_refresh: bool) -> None:
        """A refresh keeps the person's place, and waits if it would disturb their work."""
        self._held_back = None
        is_editing = self.state() == self.State.EditingState
        if np.array_equal(ids, self.pieces.ids):
            self.pieces.show_ids(ids)
            return
        chosen = np.isin(ids, self.selected_ids())
        runs = np.flatnonzero(np.diff(chosen, prepend=False, append=False)).reshape(-1, 2)
        if is_editing or (is_refresh and len(runs) > MOST_RUNS):
            self._held_back = ids
            self.pieces.show_ids(self.pieces.ids)
            return
        self._is_reordering = True
        self.setAutoScroll(False)
        self._reorder(ids, runs.tolist() if len(runs) <= MOST_RUNS else [], is_refresh)
        self.setAutoScroll(True)
        self._is_reordering = False
        self.selected.emit()

    def _reorder(self, ids: IdArray, runs: list[list[int]], is_refresh: bool) -> None:
        old, current, top = self.pieces.ids, self.currentIndex(), self.verticalScrollBar().value()
        place, column = current.row(), max(current.column(), 0)
        anchor = place if self.viewport().rect().intersects(self.visualRect(current)) else top
        self.selectionModel().clear()
        self.pieces.show_ids(ids)
        self.updateGeometries()
        if not len(ids):
            return
        moved = self._place_of(old[place]) if place >= 0 else None
        if moved is None:
            moved = min(max(place, 0), len(ids) - 1) if is_refresh else 0
            runs = runs or [[moved, moved + 1]]
        selection = QItemSelection()
        for start, end in runs:
            selection.select(
                self.pieces.index(start, 0), self.pieces.index(end - 1, len(COLUMNS) - 1)
            )
        self.selectionModel().setCurrentIndex(self.pieces.index(moved, column), _Select.NoUpdate)
        self.selectionModel().select(selection, _Select.ClearAndSelect)
        if not is_refresh:
            self.scrollToTop()
        elif top and anchor < len(old) and (now := self._place_of(old[anchor])) is not None:
            self.verticalScrollBar().setValue(top + now - anchor)

    def _place_of(self, id: int) -> int | None:
        places = np.flatnonzero(self.pieces.ids == id)
        return int(places[0]) if len(places) else None

    def _selection_changed(self) -> None:
        if not self._is_reordering:
            self.touched.emit()
            self.selected.emit()
            QTimer.singleShot(0, self, self._catch_up)

    def _catch_up(self) -> None:
        if self._held_back is not None:
            self.show_ids(self._held_back, is_refresh=True)

    def closeEditor(self, editor: QWidget, hint: QAbstractItemDelegate.EndEditHint) -> None:
        super().closeEditor(editor, hint)
        QTimer.singleShot(0, self, self._catch_up)

    def edit_current(self) -> None:
        """Edit the genres, unless the keyboard is in the tags."""
        current = self.currentIndex()
        if current.isValid() and self.state() != self.State.EditingState:
            column = TAGS if COLUMNS[current.column()] is TAGS else GENRES
            self.showColumn(COLUMNS.index(column))
            self._go_to(current.siblingAtColumn(COLUMNS.index(column)))
            self.touched.emit()
            self.edit(self.currentIndex())

    def save_edit(self) -> None:
        if editor := self.indexWidget(self.currentIndex()):
            self.commitData(editor)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        is_plain = not event.modifiers() & ~Qt.KeyboardModifier.KeypadModifier
        if is_plain and event.key() == Qt.Key.Key_Space:
            self.play_asked.emit()
        elif is_plain and event.key() in ENTER:
            self.edit_current()
        else:
            super().keyPressEvent(event)

    def keyboardSearch(self, search: str) -> None:
        """Qt's own would read every row of the library; the search box does this job."""

    def paintEvent(self, event: QPaintEvent) -> None:
        height, width = self.verticalHeader().defaultSectionSize(), self.viewport().width()
        top = max(self.rowAt(0), 0)
        with QPainter(self.viewport()) as painter:
            for place in range(top, min(top + self.height() // height + 1, len(self.pieces.ids))):
                ground = QRect(0, self.rowViewportPosition(place), width, height)
                if self.selectionModel().isSelected(self.pieces.index(place, 0)):
                    painter.fillRect(ground, QColor(colours().selection))
                elif place % 2:
                    painter.fillRect(ground, QColor(colours().stripe))
        super().paintEvent(event)
        if self.hasFocus() and self.currentIndex().isValid():
            cell = QRectF(self.visualRect(self.currentIndex())).adjusted(1.5, 1.5, -1.5, -1.5)
            with QPainter(self.viewport()) as painter:
                painter.setRenderHint(QPainter.RenderHint.Antialiasing)
                painter.setPen(QColor(colours().link))
                painter.drawRoundedRect(cell, 4, 4)
