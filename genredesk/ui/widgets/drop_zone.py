"""Taking files that are dropped on a widget."""

from pathlib import Path

from PySide6.QtCore import QEvent, QObject, Qt, Signal
from PySide6.QtGui import QDropEvent
from PySide6.QtWidgets import QLineEdit, QWidget


class FileDrops(QObject):
    """Makes a widget take local files and folders, and lights up `zone` while they hover."""

    dropped = Signal(list)

    def __init__(self, target: QWidget, zone: QWidget) -> None:
        super().__init__(target)
        self._zone = zone
        for line in target.findChildren(QLineEdit):
            line.setAcceptDrops(False)  # it would take the file's address as text
        target.setAcceptDrops(True)
        target.installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.DragLeave:
            self._light(False)
        if not isinstance(event, QDropEvent):
            return False
        paths = [Path(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile()]
        if not paths:
            return False
        # Never the proposed action: a file manager deletes what it believes was moved.
        event.setDropAction(Qt.DropAction.CopyAction)
        event.accept()
        self._light(event.type() != QEvent.Type.Drop)
        if event.type() == QEvent.Type.Drop:
            self.dropped.emit(paths)
        return True

    def _light(self, active: bool) -> None:
        if self._zone.property("active") != active:
            self._zone.setProperty("active", active)
            self._zone.style().polish(self._zone)
