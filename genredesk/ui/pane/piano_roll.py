"""A few bars of a score: the melody in colour, the chords above, the whole piece below."""

from bisect import bisect_right
from collections.abc import Sequence

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QWheelEvent

from genredesk.analysis.pipeline import ScoreAnalysis
from genredesk.features.score.words import chord_name
from genredesk.piece import Chord, Part
from genredesk.ui.pane.synth import beat_seconds, played_parts
from genredesk.ui.pane.timeline import Timeline
from genredesk.ui.theme import colours, domain_colour, font_like

Span = tuple[float, float]
CHORD_LANE = 22
MAP_LANE = 14
MOST_NOTES_DRAWN = 600  # of one part


def _name(chord: Chord, analysis: ScoreAnalysis) -> str:
    return chord_name(chord._replace(bass=None), analysis.key_at(chord.beat))


class PianoRoll(Timeline):
    def __init__(self) -> None:
        super().__init__("Piano roll", height=136)
        self.setToolTip("The melody is in colour. Drag the strip below to see other bars.")
        self._analysis: ScoreAnalysis | None = None
        self._parts: list[Part] = []
        self._pitches = (48, 84)
        self._beat = 0.5  # in seconds
        self.marks: Sequence[Span] = ()

    def show_analysis(self, analysis: ScoreAnalysis) -> None:
        self._analysis = analysis
        self._beat = beat_seconds(analysis)
        self._parts = [part for part in played_parts(analysis) if not part.is_drum and len(part)]
        self.marks = ()
        self.is_empty = False
        if self._parts:
            pitches = np.concatenate([part.pitches for part in self._parts])
            low, high = np.percentile(pitches, [0.5, 99.5]).astype(int).tolist()
            margin = max(2, (24 - (high - low)) // 2)
            self._pitches = (low - margin, high + margin)
        self.seconds = max(analysis.length, 1.0) * self._beat
        # About eight chords fit with their names.
        chord_beats = np.diff([chord.beat for chord in analysis.chords])
        beats = np.clip(7 * np.median(chord_beats), 12, 32) if len(chord_beats) else 32
        self.shown = min(self.seconds, float(beats) * self._beat)
        names = " ".join(_name(chord, analysis) for chord in analysis.chords[:16])
        self.setAccessibleDescription(f"Chords: {names}")
        melody = analysis.melody
        first = melody.onsets[0] if melody is not None and len(melody) else 0.0
        self.scroll_to((first - first % analysis.metre.bar_beats) * self._beat)

    def mark(self, spans: Sequence[Span]) -> None:
        """Mark these spans of beats and go to the first; asked again, go to the next one."""
        starts = sorted(start * self._beat - self.shown / 16 for start, _ in spans)
        if starts:
            at_end = self.start >= self.seconds - self.shown
            again = spans == self.marks and not at_end
            self.scroll_to(starts[bisect_right(starts, self.start + 1e-6) % len(starts) * again])
        self.marks = spans
        self.update()

    def draw(self, painter: QPainter) -> None:
        if self._analysis is None:
            return
        floor = self.height() - MAP_LANE
        tint = QColor(colours().link)
        tint.setAlpha(48)
        for start, end in self.marks:
            painter.fillRect(QRectF(QPointF(self._x(start), 0), QPointF(self._x(end), floor)), tint)
        first, last = self.start / self._beat, (self.start + self.shown) / self._beat
        bar = max(self._analysis.metre.bar_beats, 1.0)
        for beat in np.arange(first // bar + 1, last / bar) * bar:
            line = QRectF(round(self._x(beat)), CHORD_LANE, 1, floor - CHORD_LANE)
            painter.fillRect(line, QColor(colours().track))
        painter.fillRect(QRectF(0, CHORD_LANE, self.width(), 1), QColor(colours().track))
        accompaniment = QColor(colours().faint)
        accompaniment.setAlpha(160)
        for part in self._parts:
            self._draw_notes(painter, part, accompaniment, 0, (first, last))
        if self._analysis.melody is not None:
            colour = domain_colour(self.domain or "link")
            self._draw_notes(painter, self._analysis.melody, colour, 1.5, (first, last))
        self._draw_chords(painter, self._analysis, (first, last))
        self._draw_map(painter)

    def _x(self, beat: float) -> float:
        return self.x_of(beat * self._beat)

    def _draw_notes(
        self, painter: QPainter, part: Part, colour: QColor, swell: float, shown: Span
    ) -> None:
        low, high = self._pitches
        step = (self.height() - CHORD_LANE - MAP_LANE - 4) / (high - low + 1)
        thickness = max(step - 0.5, 1.5) + swell
        visible = (part.onsets < shown[1]) & (part.onsets + part.durations > shown[0])
        visible &= (part.pitches >= low) & (part.pitches <= high)
        notes = np.column_stack([part.onsets, part.durations, part.pitches])[visible]
        scale = self.width() * self._beat / self.shown
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(colour)
        painter.drawRects(
            [
                QRectF(
                    (onset - shown[0]) * scale,
                    CHORD_LANE + 2 + (high - pitch) * step - swell / 2,
                    max(duration * scale - 0.8, 1.5),
                    thickness,
                )
                for onset, duration, pitch in notes[:MOST_NOTES_DRAWN].tolist()
            ]
        )

    def _draw_chords(self, painter: QPainter, analysis: ScoreAnalysis, shown: Span) -> None:
        painter.setFont(font_like(self.font(), scale=0.85, bold=True))
        painter.setPen(QColor(colours().text))
        ends = [*(chord.beat for chord in analysis.chords[1:]), analysis.length]
        free = 0.0
        for chord, end in zip(analysis.chords, ends, strict=False):
            if end <= shown[0] or chord.beat >= shown[1] or chord.root is None:
                continue
            name = _name(chord, analysis)
            left = max(self._x(chord.beat), 2) + 3
            right = left + painter.fontMetrics().horizontalAdvance(name)
            is_leaving = chord.beat < shown[0] and right > self._x(end)
            if left >= free and right < self.width() and not is_leaving:
                painter.drawText(QPointF(left, CHORD_LANE - 6), name)
                free = right + 3

    def _draw_map(self, painter: QPainter) -> None:
        scale = self.width() / self.seconds
        top = self.height() - MAP_LANE
        painter.fillRect(QRectF(0, top, self.width(), 1), QColor(colours().track))
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(QColor(colours().track))
        thumb = QRectF(self.start * scale, top + 2, max(self.shown * scale, 8), MAP_LANE - 4)
        painter.drawRoundedRect(thumb, 4, 4)
        for start, end in self.marks:
            width = max((end - start) * self._beat * scale - 1, 2)
            mark = QRectF(start * self._beat * scale, top + 5, width, 4)
            painter.fillRect(mark, QColor(colours().link))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.position().y() < self.height() - MAP_LANE:
            super().mousePressEvent(event)
        else:
            self.mouseMoveEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if event.position().y() >= self.height() - 2 * MAP_LANE:
            self.scroll_to(event.position().x() / self.width() * self.seconds - self.shown / 2)

    def wheelEvent(self, event: QWheelEvent) -> None:
        # Up and down is left to the pane, which scrolls.
        if sideways := event.angleDelta().x():
            self.scroll_to(self.start - sideways / 960 * self.shown)
        else:
            event.ignore()
