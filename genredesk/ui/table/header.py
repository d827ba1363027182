"""The table's header: which columns show, how wide they are, and which one sorts."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QByteArray, QRect, Qt
from PySide6.QtGui import QColor, QContextMenuEvent, QPainter, QResizeEvent
from PySide6.QtWidgets import QHeaderView, QMenu, QWidget

from genredesk.library.search.browse import Sort
from genredesk.ui.table.columns import COLUMNS, TITLE
from genredesk.ui.table.delegate import PADDING
from genredesk.ui.theme import colours, font_like, icon
from genredesk.ui.widgets.bars import paint_text

LEAST_SQUEEZE = 0.75  # of a column's own width, before the table scrolls sideways instead


class PieceHeader(QHeaderView):
    def __init__(self, table: QWidget) -> None:
        super().__init__(Qt.Orientation.Horizontal, table)
        self.setAccessibleName("Columns")
        self.setSectionsClickable(True)
        self.setSectionsMovable(True)
        self.setSortIndicatorShown(True)
        self.setSortIndicatorClearable(True)
        self.clear_sort()
        self.setStretchLastSection(True)
        self.menu = QMenu("&Columns", self)
        self.menu.aboutToShow.connect(self._list_columns)
        self._shares = [float(column.width) for column in COLUMNS]
        self._is_fitting = False
        self._blank: set[int] = set()  # columns that are hidden only for want of values
        self._chosen: set[int] = set()  # and those that a person has shown or hidden
        self.sectionResized.connect(self._keep_shares)

    def lay_out(self) -> None:
        for place, column in enumerate(COLUMNS):
            self.setSectionHidden(place, not column.shown)

    def hide_blank(self, is_blank: Callable[[str], bool]) -> None:
        """Leaves more room for the rest: a library of scores has no albums and no genre tags."""
        blank = {
            place
            for place, column in enumerate(COLUMNS)
            if column.needs_values and column.sort and place not in self._chosen
            if (place in self._blank or not self.isSectionHidden(place)) and is_blank(column.sort)
        }
        if changed := blank ^ self._blank:
            for place in changed:
                self.setSectionHidden(place, place in blank)
            self._blank = blank
            self._fit()

    def saveState(self) -> QByteArray:
        self.hide_blank(lambda _: False)
        return super().saveState()

    def order(self) -> tuple[str, bool]:
        place = self.sortIndicatorSection()
        sort = COLUMNS[place].sort if 0 <= place < len(COLUMNS) else None
        descending = self.sortIndicatorOrder() == Qt.SortOrder.DescendingOrder
        return (sort, descending) if sort else (Sort.ADDED, False)

    def clear_sort(self) -> None:
        self.setSortIndicator(-1, Qt.SortOrder.AscendingOrder)

    def sort_by(self, place: int) -> None:
        """As a click does: up first, then down."""
        is_up = self.sortIndicatorSection() == place and not self.order()[1]
        order = Qt.SortOrder.DescendingOrder if is_up else Qt.SortOrder.AscendingOrder
        self.setSortIndicator(place, order)

    @property
    def shares(self) -> list[float]:
        """The columns' widths relative to each other, which hold as the window is resized."""
        return self._shares

    @shares.setter
    def shares(self, shares: list[float]) -> None:
        if len(shares) == len(COLUMNS):
            self._shares = shares

    def _shown(self) -> list[int]:
        return [place for place in range(self.count()) if not self.isSectionHidden(place)]

    def _fit(self) -> None:
        shown = self._shown()
        least = self.fontMetrics().horizontalAdvance("0") * LEAST_SQUEEZE
        unit = max(self.width() / sum(self._shares[place] for place in shown), least)
        self._is_fitting = True
        for place in shown:
            self.resizeSection(place, int(self._shares[place] * unit))
        self._is_fitting = False

    def _keep_shares(self, place: int, old: int, new: int) -> None:
        if old and new and not self._is_fitting and self.underMouse():
            self._shares[place] *= new / old

    def _list_columns(self) -> None:
        self.menu.clear()
        for place, column in enumerate(COLUMNS):
            action = self.menu.addAction(column.heading, partial(self._toggle, place))
            action.setCheckable(True)
            action.setChecked(not self.isSectionHidden(place))
            action.setEnabled(column is not TITLE)

    def _toggle(self, place: int) -> None:
        self._chosen.add(place)
        self._blank.discard(place)
        self.setSectionHidden(place, not self.isSectionHidden(place))
        self._fit()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fit()

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        self.menu.popup(event.globalPos())

    def paintSection(self, painter: QPainter, rect: QRect, place: int) -> None:
        """Qt's own asks the model about every selected row, which stalls on a select-all."""
        line = QColor(colours().line)
        painter.fillRect(rect.left(), rect.bottom(), rect.width(), 1, line)
        if rect.left() > 0:
            painter.fillRect(rect.left(), rect.top() + 8, 1, rect.height() - 16, line)
        area = rect.adjusted(PADDING, 0, 0, 0)
        sorts = place == self.sortIndicatorSection() and COLUMNS[place].sort is not None
        if sorts:
            area.setRight(area.right() - 14)
            arrow = QRect(area.right(), area.center().y() - 6, 13, 13)
            icon("down" if self.order()[1] else "up").paint(painter, arrow)
        painter.setFont(font_like(self.font(), scale=0.92, bold=True))
        paint_text(
            painter, area, COLUMNS[place].heading, colours().text if sorts else colours().muted
        )
