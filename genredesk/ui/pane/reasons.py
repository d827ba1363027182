"""What counted for and against a genre, as a list whose passages can be clicked."""

import re
from collections.abc import Sequence

from PySide6.QtCore import QRect, QSize, Qt, Signal
from PySide6.QtGui import QColor, QPainter, QResizeEvent
from PySide6.QtWidgets import (
    QListWidget,
    QSizePolicy,
    QStyledItemDelegate,
    QStyleOptionViewItem,
)

from genredesk.models.prediction import Reason
from genredesk.ui.theme import colours, domain_colour, font_like
from genredesk.ui.widgets.bars import LEFT, Index, paint_bar, paint_highlight, paint_text

SIGN_WIDTH, BAR_WIDTH = 18, 44
_WRAPPED = LEFT | Qt.TextFlag.TextWordWrap


class Reasons(QListWidget):
    """`chosen` gives the spans of a reason that can be pointed at in the piano roll."""

    chosen = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self.reasons: Sequence[Reason] = ()
        self.domain: str | None = None
        self.setAccessibleName("Reasons")
        self.setProperty("role", "flat")
        self.setItemDelegate(_ReasonDelegate(self))
        self.setResizeMode(self.ResizeMode.Adjust)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.itemClicked.connect(self._choose)
        self.itemActivated.connect(self._choose)

    def show_reasons(self, reasons: Sequence[Reason], domain: str | None) -> None:
        self.clear()
        self.reasons, self.domain = reasons, domain
        self.addItems(
            [f"{'For' if each.weight > 0 else 'Against'}: {each.text}" for each in reasons]
        )
        for place, reason in enumerate(reasons):
            if reason.spans:
                self.item(place).setToolTip(
                    "Click to mark it in the piano roll; again for the next"
                )
        self.setVisible(bool(reasons))
        self._fit()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fit()

    def _fit(self) -> None:
        self.setFixedHeight(sum(map(self.sizeHintForRow, range(self.count()))))

    def _choose(self) -> None:
        self.chosen.emit(self.reasons[self.currentRow()].spans)


def _sentence(reason: Reason) -> str:
    """With a capital, unless it opens with a flattened degree such as bII."""
    return re.sub(r"^[a-z](?![IV])", lambda letter: letter[0].upper(), reason.text)


class _ReasonDelegate(QStyledItemDelegate):
    def __init__(self, view: Reasons) -> None:
        super().__init__(view)
        self._view = view

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        room = QRect(0, 0, self._view.width() - SIGN_WIDTH - BAR_WIDTH - 12, 1000)
        text = _sentence(self._view.reasons[index.row()])
        return QSize(60, option.fontMetrics.boundingRect(room, _WRAPPED, text).height() + 5)

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        reason = self._view.reasons[index.row()]
        is_for = reason.weight > 0
        paint_highlight(painter, option.rect, option.state)
        line = QRect(option.rect).adjusted(4, 0, -4, 0)
        line.setHeight(option.fontMetrics.height() + 5)
        painter.setFont(font_like(option.font, bold=True))
        paint_text(painter, line, "+" if is_for else "−", colours().muted)
        painter.setFont(option.font)
        painter.setPen(QColor(colours().link if reason.spans else colours().text))
        words = option.rect.adjusted(SIGN_WIDTH, 0, -BAR_WIDTH - 12, 0)
        painter.drawText(words, _WRAPPED, _sentence(reason))
        strongest = max(abs(each.weight) for each in self._view.reasons) or 1
        line.setLeft(line.right() - BAR_WIDTH)
        colour = domain_colour(self._view.domain if is_for else None)
        paint_bar(painter, line, abs(reason.weight) / strongest, colour)
