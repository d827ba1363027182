"""The tags of containers that mutagen does not know, as FFmpeg reads them."""

import errno
from typing import NamedTuple

from genredesk.audiotags.layout import ByteSource, Container
from genredesk.errors import UnreadableError

DEMUXERS = {
    Container.MATROSKA: "matroska",
    Container.CAF: "caf",
    Container.RF64: "wav",
    Container.WAVE64: "w64",
    Container.AU: "au",
}
# FFmpeg puts a Matroska tag's level before its name. Wave64 has RIFF INFO's names.
_KEYS = {
    "album/title": "album",
    "album/artist": "album_artist",
    "date_released": "date",
    "date_recorded": "date",
    "recorded date": "date",
    "initial_key": "key",
    "key signature": "key",
    "tempo": "bpm",
}


class StreamInfo(NamedTuple):
    length: float  # seconds; 0 where the file does not say


class _Reader:
    """A damaged size makes FFmpeg seek to nowhere. PyAV would print what a file then raises."""

    def __init__(self, source: ByteSource) -> None:
        self._file = source.file
        self.read, self.tell = source.file.read, source.file.tell

    def seek(self, offset: int, whence: int) -> int:
        try:
            return self._file.seek(offset, whence)
        except (OSError, ValueError, OverflowError):
            return -errno.EINVAL


def load(source: ByteSource, container: Container) -> tuple[StreamInfo, dict[str, list[str]]]:
    import av

    source.file.seek(0)
    try:
        with av.open(
            _Reader(source), "r", DEMUXERS[container], metadata_errors="replace"
        ) as opened:
            if not opened.streams.audio:
                raise UnreadableError("the file has no sound track")
            # A track's own title is most often that of its language or mix, so it comes last.
            tags = [*opened.metadata.items(), *opened.streams.audio[0].metadata.items()]
            info = StreamInfo((opened.duration or 0) / av.time_base)
    except av.FFmpegError as error:
        raise UnreadableError("it is damaged or cut short") from error
    fields: dict[str, list[str]] = {}
    for name, value in tags:
        key = name.lower().partition("-")[0]  # a language may follow
        fields.setdefault(_KEYS.get(key, key.rpartition("/")[2]), [value])
    return info, fields
