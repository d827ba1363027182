"""One album or artist on a page: its cover, its key and a tick."""

from PySide6.QtCore import QRect, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QKeyEvent, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QAbstractButton, QSizePolicy

from genredesk.library.catalogue.inheritance import DecisionScope
from genredesk.library.search.browse import Row
from genredesk.library.search.groups import Group
from genredesk.ui.review.covers import Covers, paint_cover
from genredesk.ui.review.tracks import paint_tick
from genredesk.ui.theme import colours, font_like
from genredesk.ui.widgets.bars import RIGHT, paint_text
from genredesk.ui.widgets.plain import tooltip
from genredesk.wording import counted, joined, percent


class Tile(QAbstractButton):
    def __init__(self, letter: str, covers: Covers) -> None:
        super().__init__()
        self._letter, self._covers = letter, covers
        self._lines = "", "", ""
        self._is_current = False
        self.piece: Row | None = None  # the one that is heard and shown for it
        self.setCheckable(True)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setAttribute(Qt.WidgetAttribute.WA_Hover)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Maximum)
        self.setAccessibleName(letter)
        covers.loaded.connect(self.update)

    def sizeHint(self) -> QSize:
        return QSize(200, 3 * self.fontMetrics().height() + 14)

    def minimumSizeHint(self) -> QSize:
        return QSize(100, 2 * self.fontMetrics().height() + 10)

    def offer(self, group: Group, piece: Row) -> None:
        self.piece = piece
        other = piece.title if group.scope == DecisionScope.ARTIST else piece.artist
        size = counted(len(group.ids), "piece") if group.scope != DecisionScope.PIECE else ""
        self._lines = group.name, other, joined(percent(group.confidence), size)
        self.setAccessibleName(f"{self._letter}: {joined(*self._lines)}")
        self.setToolTip(tooltip("\n".join(filter(None, self._lines))))
        self.setChecked(True)
        self.update()

    def mark(self, is_current: bool) -> None:
        self._is_current = is_current
        self.update()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        super().keyPressEvent(event) if event.key() == Qt.Key.Key_Space else event.ignore()

    def paintEvent(self, event: QPaintEvent) -> None:
        theme, (name, *details) = colours(), self._lines
        is_marked = self._is_current or self.hasFocus()
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(QPen(QColor(theme.link if is_marked else theme.line), 1 + is_marked))
            ground = theme.base if self.isChecked() else theme.window
            painter.setBrush(QColor(theme.hover if self.underMouse() else ground))
            painter.drawRoundedRect(QRectF(self.rect()).adjusted(1, 1, -1, -1), 8, 8)

            area = self.rect().adjusted(6, 6, -9, -6)
            box = QRect(area.right() - 15, area.top() + 3, 15, 15)
            paint_tick(painter, box, self.isChecked())
            painter.setFont(font_like(self.font(), scale=0.9, bold=True))
            key = QRect(box.left() - 4, area.bottom() - 17, box.width() + 1, 18)
            paint_text(painter, key, self._letter, theme.link, RIGHT)

            painter.setOpacity(1 if self.isChecked() else 0.45)
            cover = QRect(area.left(), area.top(), area.height(), area.height())
            if self.piece:
                paint_cover(painter, cover, self._covers.of(self.piece), name, self.piece.domain)
            lines = [name, *filter(None, details)]
            height = min(self.fontMetrics().height(), area.height() // len(lines))
            line = QRect(
                cover.right() + 10, area.center().y() - height * len(lines) // 2, 0, height
            )
            line.setRight(box.left() - 6)
            for place, text in enumerate(lines):
                painter.setFont(font_like(self.font(), scale=0.88 if place else 1, bold=not place))
                paint_text(painter, line, text, theme.muted if place else theme.text)
                line.translate(0, height)
