"""APE tags: the home of WavPack, Monkey's Audio and Musepack, and a lodger in some MP3s."""

from collections.abc import Sequence

from genredesk.audiotags.layout import APE_FOOTER_SIZE, ByteSource, Trailer
from genredesk.audiotags.tag_block import Edit, TagBlock, damaged, little

_HAS_HEADER, _IS_HEADER = 1 << 31, 1 << 29


class Ape(TagBlock):
    kind = "APE"

    def __init__(self, source: ByteSource, trailer: Trailer) -> None:
        self._start = self._end = trailer.start
        self._header = _frame(_HAS_HEADER | _IS_HEADER)
        self._footer = _frame(_HAS_HEADER)
        self._rest = b""
        if not (tag := trailer.ape):
            return
        self._start, self._end = tag.start, tag.end
        self._header = source.read(tag.start, tag.body)
        self._footer = source.read(tag.end - APE_FOOTER_SIZE, tag.end)
        items = source.read(tag.body, tag.end - APE_FOOTER_SIZE)
        self.fields, at = [], 0
        for _ in range(int.from_bytes(self._footer[16:20], "little")):
            value = items.find(b"\0", at + 8) + 1
            end = value + int.from_bytes(items[at : at + 4], "little")
            if not value or end > len(items):
                raise damaged("APE tag")
            self.fields.append(items[at:end])
            at = end
        self._rest = items[at:]

    def is_genre(self, field: bytes) -> bool:
        return field[8:14].lower() == b"genre\0"

    def encode(self, genres: Sequence[str], separator: str) -> list[bytes]:
        has_lists = self._footer[8:12] != little(1000)
        value = ("\0" if has_lists else separator).join(genres).encode()
        return [little(len(value)) + little(0) + b"Genre\0" + value]

    def edits(self, fields: list[bytes] | None) -> list[Edit]:
        if fields is None:
            return [Edit(self._start, self._end, b"")]
        items = b"".join(fields) + self._rest
        counts = little(len(items) + APE_FOOTER_SIZE) + little(len(fields))
        header, footer = (f and f[:12] + counts + f[20:] for f in (self._header, self._footer))
        return [Edit(self._start, self._end, header + items + footer)]


def _frame(flags: int) -> bytes:
    return b"APETAGEX" + little(2000) + bytes(8) + little(flags) + bytes(8)
