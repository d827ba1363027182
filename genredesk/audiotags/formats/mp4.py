"""The item list of an MP4 file: moov/udta/meta/ilst."""

import struct
from collections.abc import Iterator, Sequence

from genredesk.audiotags.layout import Part, Source, atoms
from genredesk.audiotags.tag_block import Edit, Size, TagBlock, UnwritableError, big, damaged

_PATH = (b"moov", b"udta", b"meta", b"ilst")
_PARENTS = {b"moov", b"trak", b"mdia", b"minf", b"stbl", b"moof", b"traf", b"mfra"}
_DEEPEST = 5


def _atom(name: bytes, data: bytes) -> bytes:
    return big(len(data) + 8) + name + data


# What a new meta atom holds before its list: a version, and the handler that iTunes wants.
_META = bytes(4) + _atom(b"hdlr", bytes(8) + b"mdirappl" + bytes(9))
_FREEFORM_GENRE = _atom(b"name", bytes(4) + b"genre")


class ItemList(TagBlock):
    kind = "MP4"

    def __init__(self, source: Source) -> None:
        self._source = source
        self._path: list[Part] = []  # as far as it exists
        children = list(atoms(source, 0, source.size))
        for name in _PATH:
            if not (atom := next((atom for atom in children if atom.name == name), None)):
                break
            if atom.end > (self._path[-1].end if self._path else source.size):
                raise damaged("MP4 header")
            self._path.append(atom)
            versioned = name == b"meta" and source.read(atom.body + 4, atom.body + 8) != b"hdlr"
            self._start = atom.body + 4 * versioned
            children = list(atoms(source, self._start, atom.end))
        if not self._path or (children and children[-1].end > self._path[-1].end):
            raise damaged("MP4 header")
        self._end = children[-1].end if children else self._start
        if len(self._path) == len(_PATH):
            self.fields = [source.read(item.start, item.end) for item in children]

    def is_genre(self, field: bytes) -> bool:
        name = field[4:8]
        return name in (b"\xa9gen", b"gnre") or (
            name == b"----" and b"com.apple.itunes" + _FREEFORM_GENRE in field[:64].lower()
        )

    def encode(self, genres: Sequence[str], separator: str) -> list[bytes]:
        values = (_atom(b"data", big(1) + big(0) + genre.encode()) for genre in genres)
        return [_atom(b"\xa9gen", b"".join(values))]

    def edits(self, fields: list[bytes] | None) -> list[Edit]:
        parents = list(self._path)
        if fields is None:
            gone = parents.pop()
            while self._holds_only(parents[-1], gone):
                gone = parents.pop()
            edit = Edit(gone.start, gone.end, b"")
        else:
            data = b"".join(fields)
            for name in reversed(_PATH[len(parents) :]):
                data = _atom(name, _META * (name == b"meta") + data)
            edit = Edit(self._end if self.fields is None else self._start, self._end, data)
        self.sizes = [
            Size(atom.start, 4, "big")
            if atom.body - atom.start == 8
            else Size(atom.start + 8, 8, "big")
            for atom in parents
            if self._source.number(atom.start, 4, "big")  # 0 is "to the end of the file"
        ]
        return [edit, *self._moved_offsets(edit, 0, self._source.size, 0)]

    def _holds_only(self, parent: Part, child: Part) -> bool:
        before = self._source.read(parent.body, min(child.start, parent.body + len(_META) + 1))
        return parent.name != b"moov" and child.end == parent.end and before in (b"", _META)

    def _moved_offsets(self, edit: Edit, start: int, end: int, depth: int) -> Iterator[Edit]:
        """Tables point at the sound from the start of the file, and it may have moved."""
        for atom in atoms(self._source, start, end):
            if atom.name in _PARENTS and depth < _DEEPEST:
                yield from self._moved_offsets(edit, atom.body, min(atom.end, end), depth + 1)
            elif atom.name == b"saio":
                raise UnwritableError("it is encrypted")
            elif atom.name in (b"stco", b"co64", b"tfhd", b"tfra"):
                table = bytearray(self._source.read(atom.body, atom.end))
                try:
                    form, places = _offset_places(atom.name, table)
                    for at in places:
                        (offset,) = form.unpack_from(table, at)
                        if offset >= edit.end:
                            form.pack_into(table, at, offset + edit.growth)
                except (struct.error, IndexError) as error:
                    raise damaged("MP4 index") from error
                yield Edit(atom.body, atom.body + len(table), bytes(table))


def _offset_places(name: bytes, table: bytearray) -> tuple[struct.Struct, range]:
    if name == b"tfhd":
        width, first, step, count = 8, 8, 8, table[3] & 1
    elif name == b"tfra":
        width = 8 if table[0] else 4
        step = 2 * width + sum((table[11] >> shift & 3) + 1 for shift in (0, 2, 4))
        first, count = 16 + width, int.from_bytes(table[12:16])
    else:
        width = step = 8 if name == b"co64" else 4
        first, count = 8, int.from_bytes(table[4:8])
    return struct.Struct(">Q" if width == 8 else ">I"), range(first, first + count * step, step)
