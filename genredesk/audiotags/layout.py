"""Where the tags and the sound lie in each audio container, in byte offsets."""

import os
from collections.abc import Callable, Hashable, Iterator
from enum import Enum, auto
from functools import wraps
from typing import Any, BinaryIO, Literal, NamedTuple, TypeVar

from genredesk.errors import UnreadableError

ASF_HEADER = bytes.fromhex("3026b2758e66cf11a6d900aa0062ce6c")
ID3V1_SIZE = 128
APE_FOOTER_SIZE = 32
SOUND_PARTS = {b"data", b"SSND", b"DSD ", b"DST ", b"mdat"}
MAX_PARTS = 100_000  # chunks, blocks or atoms side by side; real files have dozens

Found = TypeVar("Found")


class Container(Enum):
    MPEG = auto()
    TRUE_AUDIO = auto()
    FLAC = auto()
    OGG = auto()
    MP4 = auto()
    ASF = auto()
    WAVE = auto()
    AIFF = auto()
    DSF = auto()
    DSDIFF = auto()
    MONKEYS_AUDIO = auto()
    WAVPACK = auto()
    MUSEPACK = auto()
    OPTIMFROG = auto()
    TAK = auto()
    AAC = auto()
    AC3 = auto()
    MATROSKA = auto()
    CAF = auto()
    RF64 = auto()
    WAVE64 = auto()
    AU = auto()


_MAGIC = {
    b"fLaC": Container.FLAC,
    b"OggS": Container.OGG,
    b"DSD ": Container.DSF,
    b"FRM8": Container.DSDIFF,
    b"MAC ": Container.MONKEYS_AUDIO,
    b"wvpk": Container.WAVPACK,
    b"MPCK": Container.MUSEPACK,
    b"MP+": Container.MUSEPACK,
    b"OFR ": Container.OPTIMFROG,
    b"tBaK": Container.TAK,
    b"TTA1": Container.TRUE_AUDIO,
    b"ADIF": Container.AAC,
    b"\x0b\x77": Container.AC3,
    ASF_HEADER: Container.ASF,
    b"\x1aE\xdf\xa3": Container.MATROSKA,
    b"caff\0\1": Container.CAF,
    b"RF64": Container.RF64,
    b"BW64": Container.RF64,
    b"riff.\x91\xcf\x11": Container.WAVE64,
    b".snd": Container.AU,
} | {bytes([0xFF, adts]): Container.AAC for adts in (0xF0, 0xF1, 0xF8, 0xF9)}
_FORMS = {b"RIFFWAVE": Container.WAVE, b"FORMAIFF": Container.AIFF, b"FORMAIFC": Container.AIFF}


class ByteSource:
    """An open file, read by offset."""

    def __init__(self, file: BinaryIO) -> None:
        self.file = file
        self.size = file.seek(0, os.SEEK_END)
        self.found: dict[Hashable, Any] = {}  # see `once`

    def read(self, start: int, end: int) -> bytes:
        """These bytes, or as many of them as there are."""
        if end > self.size:
            end = self.size
        if not 0 <= start < end:
            return b""
        self.file.seek(start)
        return self.file.read(end - start)

    def number(self, start: int, width: int, order: Literal["little", "big"]) -> int:
        return int.from_bytes(self.read(start, start + width), order)


def once(find: Callable[[ByteSource], Found]) -> Callable[[ByteSource], Found]:
    """Looks in a source only once: reading, editing and checking all ask the same things."""

    @wraps(find)
    def remembered(source: ByteSource) -> Found:
        if find not in source.found:
            source.found[find] = find(source)
        return source.found[find]

    return remembered


class ByteRange(NamedTuple):
    """A chunk, block, atom or object. In a file cut short, `end` may lie past the file's."""

    name: bytes
    start: int
    body: int
    end: int


class Trailer(NamedTuple):
    """The tags that follow the sound."""

    start: int
    id3v1: int | None
    ape: ByteRange | None  # its body is the items and the footer
    id3v2: ByteRange | None


class ChunkStyle(NamedTuple):
    width: int
    order: Literal["little", "big"]


CHUNK_STYLES = {
    Container.WAVE: ChunkStyle(4, "little"),
    Container.AIFF: ChunkStyle(4, "big"),
    Container.DSDIFF: ChunkStyle(8, "big"),
}


@once
def container_of(source: ByteSource) -> Container:
    """By content, never by name. MPEG audio has no signature, so it is what remains."""
    start = after_id3(source)
    head = source.read(start, start + 16)
    if head[4:8] == b"ftyp":
        return Container.MP4
    for magic, container in _MAGIC.items():
        if head.startswith(magic):
            return container
    return _FORMS.get(head[:4] + head[8:12], Container.MPEG)


def syncsafe(field: bytes) -> int:
    """ID3's numbers, with seven bits in each byte."""
    number = 0
    for byte in field:
        number = number << 7 | byte & 0x7F
    return number


def id3_tag(source: ByteSource, start: int) -> ByteRange | None:
    header = source.read(start, start + 10)
    if len(header) < 10 or header[:3] != b"ID3":
        return None
    footer = 10 if header[3] == 4 and header[5] & 0x10 else 0
    return ByteRange(b"ID3", start, start + 10, start + 10 + syncsafe(header[6:]) + footer)


@once
def leading_id3_tags(source: ByteSource) -> list[ByteRange]:
    """Some programs put a new tag in front of the old one, and some put one on a FLAC file."""
    tags: list[ByteRange] = []
    while tag := id3_tag(source, tags[-1].end if tags else 0):
        tags.append(tag)
        if len(tags) > MAX_PARTS:
            raise _too_many_parts()
    return tags


def after_id3(source: ByteSource) -> int:
    tags = leading_id3_tags(source)
    return tags[-1].end if tags else 0


@once
def trailer_of(source: ByteSource) -> Trailer:
    """Peels ID3v1, APE, Lyrics3 and appended ID3v2 tags off the end, in whatever order."""
    end, id3v1, ape, id3v2 = source.size, None, None, None
    for _ in range(8):
        tail = source.read(max(end - ID3V1_SIZE, 0), end)
        footer = tail[-APE_FOOTER_SIZE:]
        size = int.from_bytes(footer[12:16], "little")
        if footer.startswith(b"APETAGEX") and APE_FOOTER_SIZE <= size <= end:
            body = end - size
            headed = source.read(body - APE_FOOTER_SIZE, body).startswith(b"APETAGEX")
            found = ByteRange(b"APE", body - APE_FOOTER_SIZE * headed, body, end)
            ape, end = ape or found, found.start
        elif tail.endswith(b"LYRICS200") and tail[-15:-9].isdigit():
            end = max(end - 15 - int(tail[-15:-9]), 0)
        elif tail[-10:-7] == b"3DI" and (tag := id3_tag(source, end - 20 - syncsafe(tail[-4:]))):
            id3v2, end = id3v2 or tag, tag.start
        elif len(tail) == ID3V1_SIZE and tail.startswith(b"TAG"):
            end -= ID3V1_SIZE
            id3v1 = end if id3v1 is None else id3v1
        else:
            break
    return Trailer(end, id3v1, ape, id3v2)


def chunks(source: ByteSource, start: int, end: int, style: ChunkStyle) -> Iterator[ByteRange]:
    """RIFF and IFF chunks, up to the first thing that is not one. An `end` leaves out padding."""
    for _ in range(MAX_PARTS):
        body = start + 4 + style.width
        name = source.read(start, start + 4)
        if body > end or not all(32 <= byte < 127 for byte in name):
            return
        size = source.number(start + 4, style.width, style.order)
        yield ByteRange(name, start, body, body + size)
        start = body + size + size % 2
    raise _too_many_parts()


def form_chunks(source: ByteSource, container: Container) -> list[ByteRange]:
    """The top-level chunks of a WAV, AIFF or DSDIFF file, whatever its header says of its size."""
    style = CHUNK_STYLES[container]
    first = after_id3(source) + 8 + style.width
    return list(chunks(source, first, trailer_of(source).start, style))


def info_lists(source: ByteSource, parts: list[ByteRange]) -> list[ByteRange]:
    return [
        part
        for part in parts
        if part.name == b"LIST" and source.read(part.body, part.body + 4) == b"INFO"
    ]


def info_fields(source: ByteSource, info: ByteRange) -> list[ByteRange]:
    end = min(info.end, source.size)
    return list(chunks(source, info.body + 4, end, CHUNK_STYLES[Container.WAVE]))


def atoms(source: ByteSource, start: int, end: int) -> list[ByteRange]:
    if (start, end) not in source.found:
        source.found[start, end] = list(_atoms(source, start, end))
    return source.found[start, end]


def _atoms(source: ByteSource, start: int, end: int) -> Iterator[ByteRange]:
    last = min(end, source.size) - 8
    for _ in range(MAX_PARTS):
        if start > last:
            return
        header = source.read(start, start + 8)
        size, body = int.from_bytes(header[:4]), start + 8
        if size == 1:
            size, body = source.number(body, 8, "big"), body + 8
        size = size or end - start
        if start + size < body:
            return
        yield ByteRange(header[4:], start, body, start + size)
        start += size
    raise _too_many_parts()


@once
def flac_blocks(source: ByteSource) -> list[ByteRange]:
    """The metadata blocks, each named by its type's byte."""
    blocks: list[ByteRange] = []
    start = after_id3(source) + 4
    while len(header := source.read(start, start + 4)) == 4:
        end = start + 4 + int.from_bytes(header[1:], "big")
        blocks.append(ByteRange(bytes([header[0] & 0x7F]), start, start + 4, end))
        if len(blocks) > MAX_PARTS:
            raise _too_many_parts()
        if header[0] & 0x80:
            return blocks
        start = end
    raise UnreadableError("the file ends inside its FLAC header")


def ogg_pages(source: ByteSource) -> Iterator[ByteRange]:
    """Each page is named by its granule position."""
    start = after_id3(source)
    while len(header := source.read(start, start + 27)) == 27 and header.startswith(b"OggS"):
        body = start + 27 + header[26]
        end = body + sum(source.read(start + 27, body))
        yield ByteRange(header[6:14], start, body, end)
        start = end


def _too_many_parts() -> UnreadableError:
    return UnreadableError(f"the file has more than {MAX_PARTS:,} parts")
