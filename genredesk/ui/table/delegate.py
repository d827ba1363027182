"""Painting the table's cells, and editing genres and tags in place."""

from PySide6.QtCore import QAbstractItemModel, QEvent, QObject, QRect, Qt
from PySide6.QtGui import QKeyEvent, QPainter
from PySide6.QtWidgets import QHeaderView, QStyledItemDelegate, QStyleOptionViewItem, QWidget

from genredesk.library.labels.decisions import Decision
from genredesk.library.search.browse import Row
from genredesk.ui.session import LibrarySession
from genredesk.ui.table.columns import (
    COLUMNS,
    CONFIDENCE,
    GENRES,
    SUGGESTION,
    TITLE,
    Column,
    is_sure,
    known_genres,
)
from genredesk.ui.table.model import PieceModel
from genredesk.ui.theme import colours, domain_colour, font_like
from genredesk.ui.widgets.bars import RIGHT, Index, paint_bar, paint_text
from genredesk.ui.widgets.names_edit import NamesEdit
from genredesk.ui.widgets.plain import ENTER

PADDING = 8


class PieceDelegate(QStyledItemDelegate):
    """The view paints the ground of each row."""

    def __init__(self, session: LibrarySession, model: PieceModel, header: QHeaderView) -> None:
        super().__init__(header)
        self._header = header
        self._session = session
        self._model = model

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        row, column = self._model.row_at(index.row()), COLUMNS[index.column()]
        text = column.text(row, self._model.taxonomy)
        if not text:
            return
        area = option.rect.adjusted(PADDING, 0, -2, 0)
        painter.setFont(font_like(option.font, bold=True) if column is GENRES else option.font)
        if column is SUGGESTION:
            self._paint_suggestion(painter, area, row, text)
        elif column is CONFIDENCE:
            self._paint_confidence(painter, area, row, text)
        else:
            is_main = column is GENRES or (column is TITLE and not row.offline)
            paint_text(painter, area, text, colours().text if is_main else colours().muted)

    def _domain(self, row: Row) -> str | None:
        return self._model.taxonomy.domain_of(row.genre) if row.genre else None

    def _is_sure(self, row: Row) -> bool:
        return is_sure(row, self._model.taxonomy)

    def _paint_suggestion(self, painter: QPainter, area: QRect, row: Row, text: str) -> None:
        if row.genre is None:
            area.setRight(area.right() + self._empty_room_after(SUGGESTION, row))
            paint_text(painter, area, text, colours().warning if row.error else colours().muted)
            return
        colour = domain_colour(self._domain(row))
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(colour)
        painter.setBrush(colour if self._is_sure(row) else Qt.BrushStyle.NoBrush)
        painter.drawEllipse(area.left(), area.center().y() - 3, 8, 8)
        ink = colours().text if self._is_sure(row) else colours().muted
        area = area.adjusted(15, 0, 0, 0)
        paint_text(painter, area, text, ink)
        broader = self._model.taxonomy.nodes.get(row.suggestion or "")
        if broader and broader.slug != row.genre and not broader.too_broad:
            area.setLeft(area.left() + painter.fontMetrics().horizontalAdvance(text) + 6)
            sure = f"surely {broader.name}"
            if painter.fontMetrics().horizontalAdvance(sure) <= area.width():
                paint_text(painter, area, sure, colours().text)

    def _empty_room_after(self, column: Column, row: Row) -> int:
        """The width of the empty cells that follow, into which a long cause may run."""
        header, room = self._header, 0
        for visual in range(header.visualIndex(COLUMNS.index(column)) + 1, header.count()):
            place = header.logicalIndex(visual)
            if header.sectionSize(place) and COLUMNS[place].text(row, self._model.taxonomy):
                break
            room += header.sectionSize(place)
        return room

    def _paint_confidence(self, painter: QPainter, area: QRect, row: Row, text: str) -> None:
        width = painter.fontMetrics().horizontalAdvance("<00%") - 4
        figure = QRect(area.left(), area.top(), width, area.height())
        paint_text(
            painter, figure, text, colours().text if self._is_sure(row) else colours().muted, RIGHT
        )
        bar = area.adjusted(width + 6, 0, -PADDING, 0)
        if bar.width() > 0:
            colour = domain_colour(self._domain(row) if self._is_sure(row) else None)
            paint_bar(painter, bar, row.confidence, colour)

    def createEditor(self, parent: QWidget, option: QStyleOptionViewItem, index: Index) -> QWidget:
        if COLUMNS[index.column()] is GENRES:
            editor = NamesEdit("Genres", lambda: known_genres(self._session.library), parent)
        else:
            editor = NamesEdit("Tags", lambda: self._session.free_tags, parent)
        editor.setText(index.data())
        editor.setProperty("piece", self._model.row_at(index.row()).id)
        editor.entered.connect(lambda: self._finish(editor))
        return editor

    def setEditorData(self, editor: QWidget, index: Index) -> None:
        """Qt calls this whenever rows refresh, which must not overwrite what is being typed."""

    def setModelData(self, editor: QWidget, model: QAbstractItemModel, index: Index) -> None:
        assert isinstance(editor, NamesEdit)
        if editor.isModified():
            editor.setModified(False)
            is_genres = COLUMNS[index.column()] is GENRES
            decision = Decision(editor.names()) if is_genres else Decision(tags=editor.names())
            self._session.decide([editor.property("piece")], decision)

    def eventFilter(self, editor: QObject, event: QEvent) -> bool:
        """Enter is left to the editor, which may first have a completion to take."""
        if isinstance(event, QKeyEvent) and event.key() in ENTER:
            return False
        return super().eventFilter(editor, event)

    def _finish(self, editor: NamesEdit) -> None:
        self.commitData.emit(editor)
        self.closeEditor.emit(editor)
