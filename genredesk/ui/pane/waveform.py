"""A recording's loudness from start to end."""

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter

from genredesk.ui.pane.timeline import Timeline
from genredesk.ui.theme import domain_colour

PIXELS_PER_STROKE = 3


class Waveform(Timeline):
    def __init__(self) -> None:
        super().__init__("Waveform", height=72)
        self._peaks = np.zeros(1, np.float32)

    def show_peaks(self, peaks: NDArray[np.float32], seconds: float) -> None:
        self._peaks = peaks / max(float(peaks.max()), 1e-6)
        self.seconds = self.shown = max(seconds, 0.1)
        self.is_empty = False
        self.update()

    def draw(self, painter: QPainter) -> None:
        lefts = np.arange(0, self.width(), PIXELS_PER_STROKE)
        peaks = np.maximum.reduceat(self._peaks, lefts * len(self._peaks) // self.width())
        heights = np.maximum(peaks * (self.height() - 14), 1.5)
        colour = domain_colour(self.domain)
        for left, height in zip(lefts.tolist(), heights.tolist(), strict=True):
            colour.setAlpha(255 if left < self.x_of(self.playhead) else 165)
            painter.fillRect(QRectF(left, (self.height() - height) / 2, 2, height), colour)
