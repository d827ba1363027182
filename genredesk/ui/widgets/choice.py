"""A button for one likely genre: its key, its name and its probability."""

from PySide6.QtCore import QRect, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QAbstractButton

from genredesk.ui.theme import colours, domain_colour, font_like, icon
from genredesk.ui.widgets.bars import RIGHT, paint_bar, paint_text
from genredesk.wording import percent


class ChoiceButton(QAbstractButton):
    def __init__(self, number: int, *, is_large: bool) -> None:
        super().__init__()
        self._number, self._is_large = number, is_large
        self._name, self._share, self._domain = "", 0.0, ""
        self.setCheckable(True)
        self.setFixedHeight(self.fontMetrics().height() + (38 if is_large else 18))
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setAttribute(Qt.WidgetAttribute.WA_Hover)
        self.setAccessibleName(f"Choice {number}")

    def offer(self, name: str, share: float, domain: str) -> None:
        self._name, self._share, self._domain = name, share, domain
        self.setAccessibleName(f"{self._number}: {name}, {percent(share)}")
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        theme, is_chosen = colours(), self.isChecked()
        ground = theme.selection if is_chosen else theme.hover if self.underMouse() else theme.base
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            is_marked = is_chosen or self.hasFocus()
            painter.setPen(QPen(QColor(theme.link if is_marked else theme.line), 1 + is_chosen))
            painter.setBrush(QColor(ground))
            painter.drawRoundedRect(QRectF(self.rect()).adjusted(1, 1, -1, -1), 8, 8)

            side = 26 if self._is_large else 20
            key = QRect(12 if self._is_large else 7, (self.height() - side) // 2, side, side)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(QColor(theme.accent if is_chosen else theme.track))
            painter.drawRoundedRect(key, 6, 6)
            painter.setFont(font_like(self.font(), bold=True))
            if is_chosen:
                icon("tick").paint(painter, key.adjusted(4, 4, -4, -4))
            else:
                paint_text(
                    painter, key, str(self._number), theme.text, Qt.AlignmentFlag.AlignCenter
                )

            area = self.rect().adjusted(key.right() + key.left(), 0, -key.left() - 2, 0)
            if self._is_large:
                bar = QRect(area.left(), area.bottom() - 17, area.width(), 8)
                paint_bar(painter, bar, self._share, domain_colour(self._domain))
                area.adjust(0, 9, 0, -19)
            painter.setFont(self.font())
            paint_text(painter, area, percent(self._share), theme.muted, RIGHT)
            area.setRight(area.right() - painter.fontMetrics().horizontalAdvance("<00%"))
            if self._is_large:
                painter.setFont(font_like(self.font(), scale=1.15, bold=True))
            paint_text(painter, area, self._name, theme.text)
