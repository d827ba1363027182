"""Vorbis comments, in a FLAC block or in the second packet of an Ogg stream."""

import zlib
from collections.abc import Iterator, Sequence
from itertools import accumulate

from genredesk.audiotags import layout
from genredesk.audiotags.layout import ByteRange, ByteSource
from genredesk.audiotags.tag_block import Edit, TagBlock, big, damaged, little

_FLAC_COMMENT, _FLAC_LAST = 4, 0x80
_CONTINUED, _LAST_PAGE = 1, 4
_FULL = 255  # bytes in a segment, and segments in a page
_REVERSED = bytes(int(f"{byte:08b}"[::-1], 2) for byte in range(256))


class _Comments(TagBlock):
    kind = "Vorbis"
    _vendor = little(0)
    _rest = b""

    def _parse(self, data: bytes) -> None:
        def number(at: int) -> int:
            if at + 4 > len(data):
                raise damaged("Vorbis comment")
            return int.from_bytes(data[at : at + 4], "little")

        self._vendor = data[: 4 + number(0)]
        self.fields, at = [], len(self._vendor) + 4
        for _ in range(number(len(self._vendor))):
            end = at + 4 + number(at)
            self.fields.append(data[at + 4 : end])
            at = end
        if at > len(data):
            raise damaged("Vorbis comment")
        self._rest = data[at:]

    def _comment(self, fields: list[bytes]) -> bytes:
        entries = b"".join(little(len(field)) + field for field in fields)
        return self._vendor + little(len(fields)) + entries + self._rest

    def is_genre(self, field: bytes) -> bool:
        return field[:6].lower() == b"genre="

    def encode(self, genres: Sequence[str], separator: str) -> list[bytes]:
        return [b"GENRE=" + genre.encode() for genre in genres]


class FlacComments(_Comments):
    def __init__(self, source: ByteSource) -> None:
        blocks = layout.flac_blocks(source)
        place = next((n for n, b in enumerate(blocks) if b.name[0] == _FLAC_COMMENT), None)
        if place == 0 or blocks[-1].end > source.size:
            raise damaged("FLAC header")
        self._before = blocks[(place or 1) - 1]
        self._end = blocks[place or 0].end
        self._last = _FLAC_LAST * (self._end == blocks[-1].end)
        if place:
            self._parse(source.read(blocks[place].body, self._end))

    def edits(self, fields: list[bytes] | None) -> list[Edit]:
        before = self._before
        block, flag = b"", self._last
        if fields is not None:
            comment = self._comment(fields)
            block, flag = bytes([_FLAC_COMMENT | self._last]) + big(len(comment), 3) + comment, 0
        return [
            Edit(before.start, before.start + 1, bytes([before.name[0] | flag])),
            Edit(before.end, self._end, block),
        ]


class OggComments(_Comments):
    def __init__(self, source: ByteSource) -> None:
        self._source = source
        self._pages: list[ByteRange] = []
        self._segments: list[bytes] = []  # of those pages: the comment, then what shares the last
        pages = layout.ogg_pages(source)
        opening = next(pages)
        serial = self._header(opening)[14:18]
        for page in pages:
            if self._header(page)[14:18] != serial or page.end > source.size:
                break
            lengths = source.read(page.start + 27, page.body)
            body = source.read(page.body, page.end)
            ends = accumulate(lengths)
            self._segments += [body[end - n : end] for n, end in zip(lengths, ends, strict=True)]
            self._pages.append(page)
            if min(lengths, default=_FULL) < _FULL:
                break
        length = next((n + 1 for n, s in enumerate(self._segments) if len(s) < _FULL), None)
        if length is None:
            raise damaged("Ogg header")
        packet, self._segments = b"".join(self._segments[:length]), self._segments[length:]
        self._is_flac = source.read(opening.body, opening.body + 5) == b"\x7fFLAC"
        signatures = [s for s in (b"\3vorbis", b"OpusTags") if packet.startswith(s)]
        self._prefix = packet[:4] if self._is_flac else b"".join(signatures)
        self._parse(packet[len(self._prefix) :])

    def _header(self, page: ByteRange) -> bytes:
        return self._source.read(page.start, page.start + 27)

    def edits(self, fields: list[bytes] | None) -> list[Edit]:
        comment = self._comment(fields or [])
        prefix = self._prefix[:1] + big(len(comment), 3) if self._is_flac else self._prefix
        packet = prefix + comment
        segments = [packet[at : at + _FULL] for at in range(0, len(packet) + 1, _FULL)]
        segments += self._segments
        counts = _spread(len(segments), [page.body - page.start - 27 for page in self._pages])
        first, last = self._header(self._pages[0]), self._header(self._pages[-1])
        number = int.from_bytes(first[18:22], "little")
        pages = []
        for n, (count, end) in enumerate(zip(counts, accumulate(counts), strict=True)):
            held = segments[end - count : end]
            flags = _CONTINUED * (n > 0 and len(segments[end - count - 1]) == _FULL)
            granule = b"\xff" * 8 if min(map(len, held)) == _FULL else bytes(8)
            if end == len(segments):
                flags, granule = flags | last[5] & _LAST_PAGE, last[6:14]
            header = first[:5] + bytes([flags]) + granule + first[14:18]
            lacing = bytes([count, *map(len, held)])
            pages.append(_sealed(header, number + n, lacing + b"".join(held)))
        edit = Edit(self._pages[0].start, self._pages[-1].end, b"".join(pages))
        shift = len(counts) - len(self._pages)
        return [edit, *(self._renumbered(first[14:18], shift) if shift else ())]

    def _renumbered(self, serial: bytes, shift: int) -> Iterator[Edit]:
        for page in layout.ogg_pages(self._source):
            if page.start < self._pages[-1].end or self._header(page)[14:18] != serial:
                continue
            data = self._source.read(page.start, page.end)
            number = int.from_bytes(data[18:22], "little") + shift
            sealed = _sealed(data[:18], number, data[26:])
            yield Edit(page.start + 18, page.start + 26, sealed[18:26])
            if data[5] & _LAST_PAGE:
                return


def _spread(total: int, counts: list[int]) -> list[int]:
    """Segments for each page: on the pages there are if it can be, so no other is renumbered."""
    counts = counts[:total]
    spare = total - sum(counts)
    for n in reversed(range(len(counts))):
        count = min(max(counts[n] + spare, 1), _FULL)
        spare -= count - counts[n]
        counts[n] = count
    return counts + [min(spare - at, _FULL) for at in range(0, spare, _FULL)]


def _sealed(header: bytes, number: int, rest: bytes) -> bytes:
    """A page with its checksum, which is zlib's with every byte mirrored and no inversion."""
    head = header + little(number)
    mirrored = zlib.crc32((head + bytes(4) + rest).translate(_REVERSED), 0xFFFFFFFF) ^ 0xFFFFFFFF
    return head + big(mirrored).translate(_REVERSED) + rest
