"""A card's tracks, each with a tick that says whether the card's answer is for it too."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from PySide6.QtCore import QRect, QSize, Qt
from PySide6.QtGui import QColor, QKeyEvent, QMouseEvent, QPainter
from PySide6.QtWidgets import QListView, QStyledItemDelegate, QStyleOptionViewItem

from genredesk.library.db.connection import Library
from genredesk.library.search.browse import Row
from genredesk.ui.table.columns import no_answer
from genredesk.ui.table.model import PieceModel
from genredesk.ui.theme import colours, icon
from genredesk.ui.widgets.bars import RIGHT, Index, paint_highlight, paint_text
from genredesk.ui.widgets.names_edit import join_names
from genredesk.wording import percent

TICK_ROOM = 34
MOVING_KEYS = (Qt.Key.Key_Up, Qt.Key.Key_Down, Qt.Key.Key_PageUp, Qt.Key.Key_PageDown)


def paint_tick(painter: QPainter, box: QRect, is_ticked: bool) -> None:
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.setPen(QColor(colours().accent if is_ticked else colours().faint))
    painter.setBrush(QColor(colours().accent if is_ticked else colours().base))
    painter.drawRoundedRect(box, 4, 4)
    if is_ticked:
        icon("tick").paint(painter, box.adjusted(1, 1, -1, -1))


class _TrackModel(PieceModel):
    unticked: set[int]

    def data(self, index: Index, role: int = 0) -> Any:
        if index.isValid() and role == Qt.ItemDataRole.CheckStateRole:
            is_off = int(self.ids[index.row()]) in self.unticked
            return Qt.CheckState.Unchecked if is_off else Qt.CheckState.Checked
        return super().data(index, role)

    def flags(self, index: Index) -> Qt.ItemFlag:
        return super().flags(index) | Qt.ItemFlag.ItemIsUserCheckable


class TrackList(QListView):
    """It leaves all keys but the arrows to its card."""

    def __init__(self, library: Library) -> None:
        super().__init__()
        self.pieces = _TrackModel(library, self)
        self.pieces.unticked = set()
        self.odd: set[int] = set()
        self.shows_album = self.shows_artist = False
        self.setAccessibleName("Tracks")
        self.setProperty("role", "flat")
        self.setModel(self.pieces)
        self.setItemDelegate(_TrackDelegate(self))
        self.setUniformItemSizes(True)
        self.setEditTriggers(self.EditTrigger.NoEditTriggers)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)

    @property
    def current(self) -> Row | None:
        place = self.currentIndex().row()
        return self.pieces.row_at(place) if place >= 0 else None

    @property
    def ticked(self) -> list[int]:
        return [id for id in self.pieces.ids.tolist() if id not in self.pieces.unticked]

    @property
    def unticked(self) -> list[int]:
        return sorted(self.pieces.unticked)

    def show_tracks(self, ids: Sequence[int], odd: set[int]) -> None:
        """The `odd` ones start unticked."""
        self.odd, self.pieces.unticked = odd, set(odd)
        self.pieces.show_ids(np.array(ids, np.int64))
        self.setCurrentIndex(self.pieces.index(0, 0))
        self.scrollToTop()

    def toggle(self) -> None:
        if (piece := self.current) and len(self.pieces.ids) > 1:
            self.pieces.unticked ^= {piece.id}
            self.pieces.dataChanged.emit(self.currentIndex(), self.currentIndex())

    def mousePressEvent(self, event: QMouseEvent) -> None:
        super().mousePressEvent(event)
        if event.position().x() < TICK_ROOM and self.indexAt(event.position().toPoint()).isValid():
            self.toggle()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in MOVING_KEYS:
            super().keyPressEvent(event)
            event.accept()
        else:
            event.ignore()


class _TrackDelegate(QStyledItemDelegate):
    def __init__(self, view: TrackList) -> None:
        super().__init__(view)
        self._view = view

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        return QSize(60, option.fontMetrics.height() + 11)

    def editorEvent(self, *_: object) -> bool:
        """The list handles the ticks."""
        return False

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        view, theme = self._view, colours()
        piece, name = view.pieces.row_at(index.row()), view.pieces.taxonomy.name
        is_ticked = piece.id not in view.pieces.unticked
        painter.save()
        paint_highlight(painter, option.rect, option.state)
        if len(view.pieces.ids) > 1:
            box = QRect(option.rect.left() + 9, option.rect.center().y() - 7, 15, 15)
            paint_tick(painter, box, is_ticked)
        area = option.rect.adjusted(TICK_ROOM if len(view.pieces.ids) > 1 else 9, 0, -10, 0)

        def cell(start: float, end: float) -> QRect:
            left = area.left() + round(start * area.width())
            return QRect(left, area.top(), round((end - start) * area.width()) - 12, area.height())

        other = piece.artist if view.shows_artist else piece.album if view.shows_album else ""
        tag = f"tagged {join_names(piece.file_genres)}" if piece.file_genres else ""
        title = cell(0, 0.38 if other else 0.6 if tag else 0.78)
        paint_text(painter, title, piece.title, theme.text if is_ticked else theme.muted)
        paint_text(painter, cell(0.38, 0.6 if tag else 0.78), other, theme.muted)
        paint_text(painter, cell(0.6, 0.8), tag, theme.muted)
        guess = f"{name(piece.genre)} {percent(piece.confidence)}" if piece.genre else ""
        guess = guess or no_answer(piece)
        last = cell(0.78, 1).adjusted(0, 0, 12, 0)
        paint_text(
            painter, last, guess, theme.warning if piece.id in view.odd else theme.muted, RIGHT
        )
        painter.restore()
