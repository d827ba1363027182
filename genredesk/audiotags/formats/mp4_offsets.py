"""An MP4 file's tables point at the sound from the start of the file, so tags may move it."""

import struct
from collections.abc import Iterator, Sequence

from genredesk.audiotags.layout import ByteRange, ByteSource, atoms
from genredesk.audiotags.tag_block import Edit, UnwritableError, damaged

_PARENTS = {b"moov", b"trak", b"mdia", b"minf", b"stbl", b"moof", b"traf", b"mfra"}
_DEEPEST = 5


def moved_offsets(source: ByteSource, edits: Sequence[Edit]) -> Iterator[Edit]:
    """What keeps the tables true once these edits are made."""
    for atom in _tables(source, 0, source.size, 0):
        table = bytearray(source.read(atom.body, atom.end))
        try:
            form, places = _offset_places(atom.name, table)
            for edit in sorted(edits, reverse=True):
                end, growth = edit.end, edit.growth
                for at in places:
                    (offset,) = form.unpack_from(table, at)
                    if offset >= end:
                        form.pack_into(table, at, offset + growth)
        except (struct.error, IndexError) as error:
            raise damaged("MP4 index") from error
        yield Edit(atom.body, atom.body + len(table), bytes(table))


def _tables(source: ByteSource, start: int, end: int, depth: int) -> Iterator[ByteRange]:
    for atom in atoms(source, start, end):
        if atom.name in _PARENTS and depth < _DEEPEST:
            yield from _tables(source, atom.body, min(atom.end, end), depth + 1)
        elif atom.name == b"saio":
            raise UnwritableError("it is encrypted")
        elif atom.name in (b"stco", b"co64", b"tfhd", b"tfra"):
            yield atom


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
