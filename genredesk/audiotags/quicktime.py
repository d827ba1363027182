"""Where an MP4 file keeps tags in QuickTime's two ways, which mutagen does not read.

A `meta` atom of type `mdta` has a table of keys, and its items are named by their place in that
table. Older files put text straight into `moov/udta`.
"""

from typing import NamedTuple

from genredesk.audiotags.layout import ByteRange, ByteSource, atoms, once

_LONGEST_TEXT = 1 << 20  # bytes
_UTF8 = (1).to_bytes(4)
_MAC_LANGUAGES = 0x400  # a language code below this means a Macintosh code page


class KeyedList(NamedTuple):
    parents: list[ByteRange]  # from `moov` to `meta`
    table: ByteRange
    keys: list[ByteRange]
    list: ByteRange


def child(source: ByteSource, parent: ByteRange, name: bytes) -> ByteRange | None:
    return next((atom for atom in children(source, parent) if atom.name == name), None)


def children(source: ByteSource, parent: ByteRange) -> list[ByteRange]:
    return atoms(source, first_child(source, parent), parent.end)


def first_child(source: ByteSource, parent: ByteRange) -> int:
    """`meta` begins with a version in MP4, and has none in QuickTime."""
    versioned = parent.name == b"meta" and source.read(parent.body + 4, parent.body + 8) != b"hdlr"
    return parent.body + 4 * versioned


def movie(source: ByteSource) -> ByteRange | None:
    return child(source, ByteRange(b"", 0, 0, source.size), b"moov")


@once
def user_data(source: ByteSource) -> list[ByteRange]:
    """`moov` and its `udta`, or neither."""
    moov = movie(source)
    udta = moov and child(source, moov, b"udta")
    return [moov, udta] if moov and udta else []


@once
def keyed_lists(source: ByteSource) -> list[KeyedList]:
    found = []
    moov = movie(source)
    for parents in filter(None, [moov and [moov], user_data(source)]):
        if meta := child(source, parents[-1], b"meta"):
            table, items = child(source, meta, b"keys"), child(source, meta, b"ilst")
            if table and items:
                keys = atoms(source, table.body + 8, table.end)
                found.append(KeyedList([*parents, meta], table, keys, items))
    return found


def key_name(source: ByteSource, key: ByteRange) -> str:
    name = source.read(key.body, min(key.end, key.body + 200)).decode("utf-8", "replace")
    return name.lower().removeprefix("com.apple.quicktime.")


def read_fields(source: ByteSource) -> dict[str, list[str]]:
    fields: dict[str, list[str]] = {}
    for keyed in keyed_lists(source):
        for item in children(source, keyed.list):
            if 0 < (number := int.from_bytes(item.name)) <= len(keyed.keys):
                name = key_name(source, keyed.keys[number - 1])
                fields.setdefault(name, []).extend(_values(source, item))
    for udta in user_data(source)[1:]:
        for atom in children(source, udta):
            if atom.name.startswith(b"\xa9"):
                texts = _values(source, atom) or [_plain_text(source, atom)]
                fields.setdefault(atom.name.decode("latin-1").lower(), []).extend(texts)
    return fields


def _values(source: ByteSource, item: ByteRange) -> list[str]:
    return [
        source.read(data.body + 8, min(data.end, data.body + _LONGEST_TEXT)).decode(
            errors="replace"
        )
        for data in children(source, item)
        if data.name == b"data" and source.read(data.body, data.body + 4) == _UTF8
    ]


def _plain_text(source: ByteSource, atom: ByteRange) -> str:
    length, language = (source.number(atom.body + at, 2, "big") for at in (0, 2))
    text = source.read(atom.body + 4, min(atom.body + 4 + length, atom.end))
    if text.startswith(b"\xfe\xff"):
        return text.decode("utf-16", "replace")
    return text.decode("mac-roman" if language < _MAC_LANGUAGES else "utf-8", "replace")
