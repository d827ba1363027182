"""Labelled bars, as a list that the keyboard and screen readers can walk."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from PySide6.QtCore import QModelIndex, QPersistentModelIndex, QRect, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QColor, QKeyEvent, QPainter
from PySide6.QtWidgets import (
    QListWidget,
    QListWidgetItem,
    QSizePolicy,
    QStyle,
    QStyledItemDelegate,
    QStyleOptionViewItem,
)

from genredesk.ui.theme import colours, domain_colour, font_like
from genredesk.ui.widgets.plain import ENTER, tooltip

Index = QModelIndex | QPersistentModelIndex
# Plain integers: combining enum flags for each cell would take a tenth of a repaint.
_MIDDLE = Qt.AlignmentFlag.AlignVCenter | Qt.AlignmentFlag.AlignAbsolute
LEFT, RIGHT = int(Qt.AlignmentFlag.AlignLeft | _MIDDLE), int(Qt.AlignmentFlag.AlignRight | _MIDDLE)
_SINGLE_LINE = int(Qt.TextFlag.TextSingleLine)


@dataclass(frozen=True)
class Bar:
    label: str
    share: float
    figure: str  # the bar's value in words, so that its length and colour are never all there is
    colour: str | None = None  # a domain, or another of the theme's colours
    bold: bool = False
    depth: int = 0  # of its indent
    hint: str = ""


def paint_bar(painter: QPainter, area: QRect, share: float, colour: QColor) -> None:
    track = QRectF(area.left(), area.center().y() - 2, area.width(), 6)
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(QColor(128, 136, 152, 56))
    painter.drawRoundedRect(track, 3, 3)
    if share > 0:
        track.setWidth(max(3, min(share, 1) * area.width()))
        painter.setBrush(colour)
        painter.drawRoundedRect(track, 3, 3)


def paint_text(painter: QPainter, area: QRect, text: str, colour: str, align: int = LEFT) -> None:
    painter.setPen(QColor(colour))
    text = painter.fontMetrics().elidedText(text, Qt.TextElideMode.ElideRight, area.width())
    painter.drawText(area, align | _SINGLE_LINE, text)


def paint_highlight(painter: QPainter, area: QRect, state: QStyle.StateFlag) -> None:
    """The rounded ground of a list's selected, hovered or focused row."""
    selected = state & QStyle.StateFlag.State_Selected
    focused = state & QStyle.StateFlag.State_HasFocus
    if not (selected or focused or state & QStyle.StateFlag.State_MouseOver):
        return
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.setPen(QColor(colours().link if focused else Qt.GlobalColor.transparent))
    painter.setBrush(QColor(colours().selection if selected else colours().hover))
    painter.drawRoundedRect(QRectF(area).adjusted(0.5, 0.5, -0.5, -0.5), 6, 6)


class BarList(QListWidget):
    """`chosen` gives the place of a bar that was clicked, or entered from the keyboard."""

    chosen = Signal(int)

    def __init__(self, name: str, *, bar_share: float = 0.4, scrolls: bool = False) -> None:
        super().__init__()
        self.bars: Sequence[Bar] = ()
        self.bar_share = bar_share
        self.figure_width = 0
        self._scrolls = scrolls
        self.setAccessibleName(name)
        self.setProperty("role", "flat")
        self.setItemDelegate(_BarDelegate(self))
        self.setUniformItemSizes(True)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Expanding)
        if not scrolls:
            self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.itemClicked.connect(lambda item: self.chosen.emit(self.row(item)))

    @property
    def row_height(self) -> int:
        return self.fontMetrics().height() + 5

    @property
    def width_needed(self) -> int:
        """For the widest label and figure, with no bar between them, and a scroll bar."""
        return self._widest(bar.label for bar in self.bars) + self.figure_width + 32

    def _widest(self, texts: Iterable[str]) -> int:
        """Only the longest few are measured, as a list may have hundreds."""
        longest = sorted(texts, key=len)[-5:]
        return max(map(self.fontMetrics().horizontalAdvance, longest), default=0)

    def show_bars(self, bars: Sequence[Bar]) -> None:
        before, self.bars = self.bars, bars
        self.figure_width = self._widest(bar.figure for bar in bars) + 4
        # Items are reused, so that the keyboard's place survives a refresh.
        while self.count() > len(bars):
            self.takeItem(self.count() - 1)
        for place, bar in enumerate(bars):
            if place >= len(before) or bar != before[place]:
                item = self.item(place) or QListWidgetItem(self)
                item.setText(f"{bar.label}: {bar.figure}")
                item.setToolTip(tooltip(bar.hint or bar.label))
        if not self._scrolls:
            self.setFixedHeight(len(bars) * self.row_height)
        self.viewport().update()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in ENTER and self.currentRow() >= 0:
            self.setCurrentRow(self.currentRow())
            self.chosen.emit(self.currentRow())
        else:
            super().keyPressEvent(event)


class _BarDelegate(QStyledItemDelegate):
    def __init__(self, view: BarList) -> None:
        super().__init__(view)
        self._view = view

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        return QSize(60, self._view.row_height)

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        bar = self._view.bars[index.row()]
        painter.save()
        paint_highlight(painter, option.rect, option.state)
        area = option.rect.adjusted(4, 0, -4, 0)
        track = QRect(area)
        track.setRight(area.right() - self._view.figure_width - 6)
        track.setLeft(track.right() - int(area.width() * self._view.bar_share))
        label = QRect(area)
        label.setLeft(area.left() + 12 * bar.depth)
        label.setRight(track.left() - 6)
        painter.setFont(font_like(option.font, bold=bar.bold))
        paint_text(painter, label, bar.label, colours().text)
        paint_text(
            painter, area, bar.figure, colours().text if bar.bold else colours().muted, RIGHT
        )
        if self._view.bar_share:
            paint_bar(painter, track, bar.share, domain_colour(bar.colour))
        painter.restore()
