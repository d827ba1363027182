"""WMA's attributes. The first genre lives in one header object, and any others in a second."""

import struct
from collections.abc import Sequence
from uuid import UUID

from genredesk.audiotags.layout import ByteRange, ByteSource
from genredesk.audiotags.tag_block import Edit, Size, TagBlock, damaged, little

_PROPERTIES = UUID("8cabdca1-a947-11cf-8ee4-00c00c205365").bytes_le
_EXTENSION = UUID("5fbf03b5-a92e-11cf-8ee3-00c00c205365").bytes_le
_DESCRIPTION = UUID("d2d0a440-e307-11d2-97f0-00a0c95ea850").bytes_le
_METADATA = UUID("c5f8cbea-5baf-4877-8467-aa8c44fa4cca").bytes_le
_LIBRARY = UUID("44231c94-9498-49d1-a141-1d134e457054").bytes_le
_NAME = "WM/Genre\0".encode("utf-16-le")


class Attributes(TagBlock):
    """Each field starts with the 16 bytes that name its object."""

    kind = "ASF"

    def __init__(self, source: ByteSource) -> None:
        self._source = source
        self._header = ByteRange(b"", 0, 30, source.number(16, 8, "little"))
        self._objects = self._inside(self._header.body, self._header.end)
        if extension := self._objects.get(_EXTENSION):
            self._objects |= self._inside(extension.body + 22, extension.end)
        self.sizes = [Size(16, 8, "little")]
        if properties := self._objects.get(_PROPERTIES):
            file_size = Size(properties.body + 16, 8, "little")
            self.sizes += [file_size] * bool(source.number(*file_size))
        self.fields = [f for name in (_DESCRIPTION, _METADATA, _LIBRARY) for f in self._read(name)]

    def _inside(self, start: int, end: int) -> dict[bytes, ByteRange]:
        objects: dict[bytes, ByteRange] = {}
        while start + 24 <= end:
            name, size = (
                self._source.read(start, start + 16),
                self._source.number(start + 16, 8, "little"),
            )
            if size < 24 or start + size > min(end, self._source.size):
                raise damaged("ASF header")
            objects.setdefault(name, ByteRange(name, start, start + 24, start + size))
            start += size
        return objects

    def _read(self, name: bytes) -> list[bytes]:
        if not (part := self._objects.get(name)):
            return []
        data = self._source.read(part.body, part.end)
        fields, at = [], 2
        try:
            for _ in range(int.from_bytes(data[:2], "little")):
                if name == _DESCRIPTION:
                    value = at + 6 + struct.unpack_from("<H", data, at)[0]
                    end = value + struct.unpack_from("<H", data, value - 2)[0]
                else:
                    end = at + 12 + sum(struct.unpack_from("<H2xI", data, at + 4))
                fields.append(name + data[at:end])
                at = end
        except struct.error as error:
            raise damaged("ASF header") from error
        return fields

    def is_genre(self, field: bytes) -> bool:
        at = 18 if field.startswith(_DESCRIPTION) else 28
        return field[at : at + len(_NAME)].lower() == _NAME.lower()

    def encode(self, genres: Sequence[str], separator: str) -> list[bytes]:
        if _EXTENSION not in self._objects:
            genres = [separator.join(genres)]
        first, *others = ((genre + "\0").encode("utf-16-le") for genre in genres)
        length = little(len(_NAME), 2)
        return [_DESCRIPTION + length + _NAME + bytes(2) + little(len(first), 2) + first] + [
            _LIBRARY + bytes(4) + length + bytes(2) + little(len(value)) + _NAME + value
            for value in others
        ]

    def edits(self, fields: list[bytes] | None) -> list[Edit]:
        edits = []
        if extension := self._objects.get(_EXTENSION):
            edits = [
                e for name in (_METADATA, _LIBRARY) for e in self._put(name, fields, extension)
            ]
            growth = sum(edit.growth for edit in edits)
            for at, width in (extension.start + 16, 8), (extension.body + 18, 4):
                size = self._source.number(at, width, "little") + growth
                edits.append(Edit(at, at + width, little(size, width)))
        for edit in self._put(_DESCRIPTION, fields, self._header):
            count = self._source.number(24, 4, "little") + (_DESCRIPTION not in self._objects)
            edits += [edit, Edit(24, 28, little(count))]
        return edits

    def _put(self, name: bytes, fields: list[bytes] | None, parent: ByteRange) -> list[Edit]:
        own = [field for field in fields or () if field.startswith(name)]
        if own == [field for field in self.fields or () if field.startswith(name)]:
            return []
        data = little(len(own), 2) + b"".join(field[16:] for field in own)
        part = self._objects.get(name, ByteRange(name, parent.end, parent.end, parent.end))
        return [Edit(part.start, part.end, name + little(len(data) + 24, 8) + data)]
