"""ID3v2.2, v2.3 and v2.4, each kept in its own version, and ID3v1."""

import re
from collections.abc import Sequence

from mutagen.id3 import TCON

from genredesk.audiotags.layout import ID3V1_SIZE, ByteRange, ByteSource, id3_tag, syncsafe
from genredesk.audiotags.tag_block import (
    Edit,
    Size,
    TagBlock,
    UnwritableError,
    big,
    damaged,
    little,
)

_UNSYNCHRONISED, _EXTENDED, _FOOTER = 0x80, 0x40, 0x10
_FRAME_NAME = re.compile(rb"[A-Z0-9]{3}[A-Z0-9\0 ]?")
_NUMBERS = {name.casefold(): number for number, name in enumerate(TCON.GENRES)}
_NO_NUMBER = 255
_BRACKET = re.compile(r"\(")
_REFERENCE = re.compile(r"\((?:\(|(?:\d+|RX|CR)\))")
_NO_OFFSET = 0xFFFFFFFF


class Id3v2(TagBlock):
    """The tag that starts at `start`, or the place for a new one."""

    kind = "ID3"

    def __init__(self, source: ByteSource, start: int, tag: ByteRange | None) -> None:
        self.start, self.end = start, tag.end if tag else start
        self._major, self._revision, self._flags = 4, 0, 0
        self._padding = b""
        self._syncsafe = True
        if tag:
            self._parse(source, tag)
        self.version = f"v2.{self._major}"

    def _parse(self, source: ByteSource, tag: ByteRange) -> None:
        header = source.read(tag.start, tag.body)
        self._major, self._revision, self._flags = header[3:6]
        if tag.end > source.size or self._major not in (2, 3, 4):
            raise damaged("ID3 tag")
        body = source.read(tag.body, tag.body + syncsafe(header[6:]))
        if self._wholly_unsynchronised:
            body = body.replace(b"\xff\0", b"\xff")
        if self._flags & _EXTENDED and self._major > 2:
            # It holds a checksum and sizes, which would no longer be true.
            self._flags ^= _EXTENDED
            if not _FRAME_NAME.fullmatch(body[:4]):
                body = body[syncsafe(body[:4]) + 4 * (self._major == 3) :]
        self._syncsafe = self._major == 4
        self.fields, self._padding = self._frames(body, self._syncsafe)
        if self._syncsafe and self._padding.strip(b"\0"):
            frames, padding = self._frames(body, False)  # iTunes once wrote v2.3's sizes in v2.4
            if len(padding.strip(b"\0")) < len(self._padding.strip(b"\0")):
                self.fields, self._padding, self._syncsafe = frames, padding, False

    @property
    def _wholly_unsynchronised(self) -> bool:
        return self._major < 4 and bool(self._flags & _UNSYNCHRONISED)

    def _frames(self, body: bytes, is_syncsafe: bool) -> tuple[list[bytes], bytes]:
        width, header = (3, 6) if self._major == 2 else (4, 10)
        frames, at = [], 0
        while _FRAME_NAME.fullmatch(body[at : at + width]):
            size = body[at + width : at + 2 * width]
            end = at + header + (syncsafe(size) if is_syncsafe else int.from_bytes(size))
            if end > len(body):
                break
            frames.append(body[at:end])
            at = end
        return frames, body[at:]

    def is_genre(self, field: bytes) -> bool:
        return field.startswith(b"TCO" if self._major == 2 else (b"TCON", b"TCO\0"))

    def encode(self, genres: Sequence[str], separator: str) -> list[bytes]:
        for genre in genres:
            if genre in ("RX", "CR") or (genre.isdecimal() and int(genre[:9]) <= _NO_NUMBER):
                raise UnwritableError(f"ID3 takes {genre} for a genre number; rename the genre")
        # v2.4 has no escape, but its readers still take "(17)" for a number.
        escaped = _REFERENCE if self._major == 4 else _BRACKET
        names = ["(" * bool(escaped.match(genre)) + genre for genre in genres]
        if self._major == 4:
            return [self.frame(b"TCON", b"\3" + "\0".join(names).encode())]
        text = separator.join(names)
        data = b"\0" + text.encode() if text.isascii() else b"\1\xff\xfe" + text.encode("utf-16-le")
        return [
            b"TCO" + big(len(data), 3) + data if self._major == 2 else self.frame(b"TCON", data)
        ]

    def frame(self, name: bytes, data: bytes) -> bytes:
        return name + (_syncsafe(len(data)) if self._syncsafe else big(len(data))) + b"\0\0" + data

    def tag(self, fields: list[bytes]) -> bytes:
        body = b"".join(fields)
        if self._wholly_unsynchronised:
            body = re.sub(rb"\xff(?=[\xe0-\xff\0]|\Z)", b"\xff\0", body)
        body += self._padding
        header = bytes([self._major, self._revision, self._flags]) + _syncsafe(len(body))
        footer = b"3DI" + header if self._major == 4 and self._flags & _FOOTER else b""
        return b"ID3" + header + body + footer

    def edits(self, fields: list[bytes] | None) -> list[Edit]:
        if fields is None:
            return [Edit(self.start, self.end, b"")]
        if not self.start and any(field.startswith(b"CHAP") for field in fields):
            fields = self._with_chapters_moved(fields)
        return [Edit(self.start, self.end, self.tag(fields))]

    def _with_chapters_moved(self, fields: list[bytes]) -> list[bytes]:
        """A chapter may give its place in bytes from the file's start, and the sound moves."""
        growth = len(self.tag(fields)) - self.end
        moved = []
        for field in fields:
            for at in chapter_offsets(field):
                offset = int.from_bytes(field[at : at + 4])
                if self.end <= offset < _NO_OFFSET:
                    field = field[:at] + big(offset + growth) + field[at + 4 :]
            moved.append(field)
        return moved

    def unread_genres(self) -> list[str]:
        frames = filter(self.is_genre, self.fields or ())
        header = 7 if self._major == 2 else 11
        texts = (re.sub(rb"[\0- \xfe\xff]+", b" ", frame[header:]).strip() for frame in frames)
        return [text.decode("latin-1") for text in texts if text]


class DsfId3(Id3v2):
    """At the end of a DSF file, whose header points to it."""

    _POINTER = 20

    def __init__(self, source: ByteSource) -> None:
        start = source.number(self._POINTER, 8, "little")
        tag = id3_tag(source, start) if start else None
        if source.number(12, 8, "little") > source.size and not tag:
            raise damaged("sound")
        super().__init__(source, start if tag else source.size, tag)
        self.sizes = [Size(12, 8, "little")]

    def edits(self, fields: list[bytes] | None) -> list[Edit]:
        pointer = little(0 if fields is None else self.start, 8)
        return [Edit(self._POINTER, self._POINTER + 8, pointer), *super().edits(fields)]


class Id3v1(TagBlock):
    """Its one field is the genre's byte."""

    kind = "ID3v1"

    def __init__(self, source: ByteSource, start: int) -> None:
        self._block = source.read(start, start + ID3V1_SIZE)
        self._at = start + ID3V1_SIZE - 1
        self.fields = [self._block[-1:]]

    def is_genre(self, field: bytes) -> bool:
        return True

    def encode(self, genres: Sequence[str], separator: str) -> list[bytes]:
        numbers = (_NUMBERS[name] for name in map(str.casefold, genres) if name in _NUMBERS)
        return [bytes([next(numbers, _NO_NUMBER)])]

    def edits(self, fields: list[bytes] | None) -> list[Edit]:
        return [Edit(self._at, self._at + 1, fields[0] if fields else bytes([_NO_NUMBER]))]

    def as_frames(self, tag: Id3v2) -> list[bytes]:
        """Players stop reading ID3v1 once there is an ID3v2 tag, so a new one must repeat it."""
        block = self._block
        texts = {b"TIT2": block[3:33], b"TPE1": block[33:63], b"TALB": block[63:93]}
        texts |= {b"TDRC": block[93:97], b"COMM": block[97:127]}
        if block[126] and not block[125]:
            texts[b"TRCK"] = b"%d" % block[126]
        return [
            tag.frame(name, (b"\0eng\0" if name == b"COMM" else b"\0") + text)
            for name, padded in texts.items()
            if (text := padded.partition(b"\0")[0].strip())
        ]


def chapter_offsets(frame: bytes) -> tuple[int, ...]:
    """Where a CHAP frame holds its start and end in bytes. Others, and encoded ones, have none."""
    times = frame.find(b"\0", 10) + 1
    is_plain = frame.startswith(b"CHAP") and 0 < times <= len(frame) - 16 and not frame[9]
    return (times + 8, times + 12) if is_plain else ()


def fits_id3v1(genres: Sequence[str]) -> bool:
    return len(genres) == 1 and genres[0] in TCON.GENRES


def _syncsafe(number: int) -> bytes:
    if number >> 28:
        raise OverflowError
    return bytes(number >> shift & 0x7F for shift in (21, 14, 7, 0))
