"""Plays a recording from its file, or a score from the synthesiser."""

from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QBuffer, QIODevice, QObject, QUrl, Signal

if TYPE_CHECKING:
    from PySide6.QtMultimedia import QMediaPlayer


class Player(QObject):
    """QtMultimedia is loaded at the first play: it is slow to start, and may be unable to."""

    moved = Signal(float)
    playing_changed = Signal(bool)
    failed = Signal(str)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._media: QMediaPlayer | None = None
        self._buffer: QBuffer | None = None
        self._start_at: float | None = None
        self.is_loaded = False

    @property
    def is_playing(self) -> bool:
        return self._media is not None and self._media.isPlaying()

    def play(self, source: Path | bytes, seconds: float) -> None:
        """Play a file, or the bytes of a WAV file, from this far in."""
        self.unload()
        self._media = self._media or self._open_output()
        if self._media is None:
            return
        self._start_at = seconds
        self.is_loaded = True
        if isinstance(source, Path):
            self._media.setSource(QUrl.fromLocalFile(source))
        else:
            self._buffer = QBuffer(self)
            self._buffer.setData(source)
            self._buffer.open(QIODevice.OpenModeFlag.ReadOnly)
            self._media.setSourceDevice(self._buffer, QUrl("score.wav"))
        self._media.play()

    def pause_or_resume(self) -> None:
        if self._media is not None:
            (self._media.pause if self.is_playing else self._media.play)()

    def seek(self, seconds: float) -> None:
        if self._media is not None and self.is_loaded:
            self._media.setPosition(int(seconds * 1000))

    def unload(self) -> None:
        """Also lets go of the file, which Windows would not let be replaced while it is open."""
        if self._media is not None and self.is_loaded:
            self.is_loaded = False
            self._media.stop()
            self._media.setSource(QUrl())
        if self._buffer is not None:
            self._buffer.deleteLater()
            self._buffer = None

    def _open_output(self) -> "QMediaPlayer | None":
        try:
            from PySide6.QtMultimedia import QAudioOutput, QMediaDevices, QMediaPlayer
        except ImportError as error:
            self.failed.emit(f"Sound cannot be played on this system: {error}")
            return None
        if not QMediaDevices.audioOutputs():
            self.failed.emit("No sound output was found. Connect speakers or headphones.")
            return None
        media = QMediaPlayer(self)
        media.setAudioOutput(QAudioOutput(self))
        media.playingChanged.connect(self.playing_changed)
        media.positionChanged.connect(self._report_position)
        media.mediaStatusChanged.connect(self._seek_to_start)
        media.errorOccurred.connect(lambda _, cause: self.failed.emit(f"Cannot play: {cause}"))
        return media

    def _report_position(self, milliseconds: int) -> None:
        if self.is_loaded and self._start_at is None:
            self.moved.emit(milliseconds / 1000)

    def _seek_to_start(self, status: "QMediaPlayer.MediaStatus") -> None:
        # A position set before the source has loaded is ignored.
        if status == type(status).LoadedMedia and self._start_at is not None:
            seconds, self._start_at = self._start_at, None
            self.seek(seconds)
