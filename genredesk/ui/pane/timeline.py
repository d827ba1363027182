"""What the piano roll and the waveform share: a framed picture of time, with a playhead."""

from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QWidget

from genredesk.ui.theme import colours

STEP_SECONDS = 5.0


class Timeline(QWidget):
    """Shows `shown` of its `seconds`, from `start`. A click or an arrow key emits `sought`."""

    sought = Signal(float)
    play_asked = Signal()

    def __init__(self, name: str, height: int) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setFixedHeight(height)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.domain: str | None = None
        self.seconds = self.shown = 1.0
        self.start = self.playhead = 0.0
        self.is_empty = True

    def clear(self) -> None:
        self.is_empty = True
        self.start = self.playhead = 0.0
        self.update()

    def draw(self, painter: QPainter) -> None:
        raise NotImplementedError

    def x_of(self, seconds: float) -> float:
        return (seconds - self.start) / self.shown * self.width()

    def scroll_to(self, seconds: float) -> None:
        self.start = max(0.0, min(seconds, self.seconds - self.shown))
        self.update()

    def move_playhead(self, seconds: float) -> None:
        self.playhead = seconds
        if not self.start <= seconds < self.start + self.shown:
            self.scroll_to(seconds - self.shown / 16)
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            border = QRectF(self.rect()).adjusted(0.5, 0.5, -0.5, -0.5)
            painter.setPen(QColor(colours().link if self.hasFocus() else colours().line))
            painter.setBrush(QColor(colours().base))
            painter.drawRoundedRect(border, 6, 6)
            painter.setClipRect(border.adjusted(2, 1, -2, -1))
            if self.is_empty:
                painter.setPen(QColor(colours().muted))
                painter.drawText(self.rect(), Qt.AlignmentFlag.AlignCenter, "Reading…")
                return
            self.draw(painter)
            if self.playhead > 0:
                x = self.x_of(self.playhead)
                painter.setPen(QPen(QColor(colours().text), 1.5))
                painter.drawLine(QPointF(x, 0), QPointF(x, self.height()))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._seek(self.start + event.position().x() / self.width() * self.shown)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Left:
            self._seek(self.playhead - STEP_SECONDS)
        elif event.key() == Qt.Key.Key_Right:
            self._seek(self.playhead + STEP_SECONDS)
        elif event.key() == Qt.Key.Key_Space:
            self.play_asked.emit()
        elif event.key() == Qt.Key.Key_Home:
            self._seek(0.0)
        else:
            super().keyPressEvent(event)

    def _seek(self, seconds: float) -> None:
        self.move_playhead(max(0.0, min(seconds, self.seconds)))
        self.sought.emit(self.playhead)
