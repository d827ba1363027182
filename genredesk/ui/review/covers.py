"""Album covers, read off the window's thread, and the tile that stands in for a missing one."""

import re
from collections import OrderedDict

from PySide6.QtCore import QObject, QRect, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QImage, QPainter, QPainterPath, QPaintEvent
from PySide6.QtWidgets import QWidget

from genredesk.library.search.browse import Row
from genredesk.piece import Kind
from genredesk.ui.tasks import Failed, SerialExecutor
from genredesk.ui.theme import domain_colour, font_like

PIXELS = 256
MOST_KEPT = 100


class Covers(SerialExecutor):
    loaded = Signal()

    def __init__(self, failed: Failed, parent: QObject) -> None:
        super().__init__("covers", failed, parent)
        self._images: OrderedDict[int, QImage | None] = OrderedDict()

    def of(self, piece: Row) -> QImage | None:
        """None until `loaded`, and for a piece without one."""

        def keep(image: QImage | None) -> None:
            self._images[piece.id] = image
            self.loaded.emit()

        if piece.id not in self._images:
            self._images[piece.id] = None
            self.run(lambda: _read(piece), keep, latest=piece.id)
        while len(self._images) > MOST_KEPT:
            self.forget(self._images.popitem(last=False)[0])
        return self._images[piece.id]


def _read(piece: Row) -> QImage | None:
    from genredesk.audiotags.cover import embedded_cover, folder_cover  # mutagen is slow to import

    data = embedded_cover(piece.path) if piece.kind == Kind.RECORDING else None
    if not data and piece.album_id:
        data = folder_cover(piece.path.parent)
    image = QImage.fromData(data or b"")
    if image.isNull():
        return None
    filling = Qt.AspectRatioMode.KeepAspectRatioByExpanding
    image = image.scaled(PIXELS, PIXELS, filling, Qt.TransformationMode.SmoothTransformation)
    return image.copy((image.width() - PIXELS) // 2, (image.height() - PIXELS) // 2, PIXELS, PIXELS)


def paint_cover(
    painter: QPainter, area: QRect, image: QImage | None, name: str, domain: str | None
) -> None:
    """Without an image, the name's initials in the domain's colour."""
    painter.save()
    painter.setRenderHints(
        QPainter.RenderHint.Antialiasing | QPainter.RenderHint.SmoothPixmapTransform
    )
    outline = QPainterPath()
    outline.addRoundedRect(QRectF(area), 7, 7)
    if image is not None:
        painter.setClipPath(outline)
        painter.drawImage(area, image)
    else:
        ink, ground = domain_colour(domain), QColor(domain_colour(domain))
        ground.setAlpha(44)
        painter.fillPath(outline, ground)
        font = font_like(painter.font(), bold=True)
        font.setPixelSize(round(area.height() * 0.36))
        painter.setFont(font)
        painter.setPen(ink)
        initials = "".join(re.findall(r"(?<![\w'’])\w", name)[:2]).upper()
        painter.drawText(area, Qt.AlignmentFlag.AlignCenter, initials)
    painter.restore()


class CoverView(QWidget):
    def __init__(self, covers: Covers, side: int) -> None:
        super().__init__()
        self._covers = covers
        self._shown: tuple[Row, str, str | None] | None = None
        self.setFixedSize(side, side)
        covers.loaded.connect(self.update)

    @property
    def image(self) -> QImage | None:
        return self._covers.of(self._shown[0]) if self._shown else None

    def show_cover(self, piece: Row, name: str, domain: str | None) -> None:
        self._shown = piece, name, domain
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        if self._shown:
            with QPainter(self) as painter:
                paint_cover(painter, self.rect(), self.image, *self._shown[1:])
