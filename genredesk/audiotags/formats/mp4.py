"""The genre of an MP4 file: in iTunes' item list, moov/udta/meta/ilst, and in QuickTime's tags."""

from collections.abc import Sequence
from itertools import pairwise, takewhile

from genredesk.audiotags import quicktime
from genredesk.audiotags.layout import ByteRange, ByteSource, atoms
from genredesk.audiotags.tag_block import Edit, Size, TagBlock, big, damaged

_PATH = (b"moov", b"udta", b"meta", b"ilst")
_NO_LANGUAGE = b"\x55\xc4"  # "und", which also says that the text is UTF-8


def _atom(name: bytes, data: bytes) -> bytes:
    return big(len(data) + 8) + name + data


# What a new meta atom holds before its list: a version, and the handler that iTunes wants.
_META = bytes(4) + _atom(b"hdlr", bytes(8) + b"mdirappl" + bytes(9))
_FREEFORM_GENRE = _atom(b"name", bytes(4) + b"genre")


class ItemList(TagBlock):
    kind = "MP4"

    def __init__(self, source: ByteSource) -> None:
        self._source = source
        self._path: list[ByteRange] = []  # as far as it exists
        children = atoms(source, 0, source.size)
        for name in _PATH:
            if not (atom := next((atom for atom in children if atom.name == name), None)):
                break
            if atom.end > (self._path[-1].end if self._path else source.size):
                raise damaged("MP4 header")
            self._path.append(atom)
            self._start = quicktime.first_child(source, atom)
            children = atoms(source, self._start, atom.end)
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
        return [_atom(b"\xa9gen", b"".join(map(_text, genres)))]

    def edits(self, fields: list[bytes] | None) -> list[Edit]:
        parents = list(self._path)
        if fields is None:
            gone = parents.pop()
            while self._holds_only(parents[-1], gone):
                gone = parents.pop()
            edit = Edit(gone.start, gone.end, b"")
        elif self.fields is not None:
            # Only from the first item that differs: keyed items before it have their own edits.
            pairs = takewhile(
                lambda pair: pair[0] == pair[1], zip(fields, self.fields, strict=False)
            )
            same = [len(field) for field, _ in pairs]
            edit = Edit(self._start + sum(same), self._end, b"".join(fields[len(same) :]))
        else:
            data = b"".join(fields)
            for name in reversed(_PATH[len(parents) :]):
                data = _atom(name, _META * (name == b"meta") + data)
            edit = Edit(self._end, self._end, data)
        self.sizes = _sizes(self._source, parents)
        return [edit]

    def _holds_only(self, parent: ByteRange, child: ByteRange) -> bool:
        before = self._source.read(parent.body, min(child.start, parent.body + len(_META) + 1))
        return parent.name != b"moov" and child.end == parent.end and before in (b"", _META)


class _QuickTimeBlock(TagBlock):
    """Its fields are only its genres: each other atom stays where it is."""

    kind = "QuickTime"

    def __init__(
        self, source: ByteSource, parents: list[ByteRange], genres: list[ByteRange]
    ) -> None:
        self._source, self._genres = source, genres
        inside = quicktime.children(source, parents[-1])
        self._end = inside[-1].end if inside else parents[-1].body
        if self._end > parents[-1].end or any(b.end > a.end for a, b in pairwise(parents)):
            raise damaged("MP4 header")
        self.fields = [source.read(atom.body, atom.end) for atom in genres]
        self.sizes = _sizes(source, parents)

    def is_genre(self, field: bytes) -> bool:
        return True

    def _in_place(self, name: bytes, fields: list[bytes]) -> list[Edit]:
        data = b"".join(_atom(name, field) for field in fields)
        places = [(atom.start, atom.end) for atom in self._genres] or [(self._end, self._end)]
        return [Edit(*places[0], data), *(Edit(*place, b"") for place in places[1:])]


class UserData(_QuickTimeBlock):
    version = " text"
    foreign = True

    def encode(self, genres: Sequence[str], separator: str) -> list[bytes]:
        text = separator.join(genres).encode()
        return [big(len(text), 2) + _NO_LANGUAGE + text]

    def edits(self, fields: list[bytes] | None) -> list[Edit]:
        return self._in_place(b"\xa9gen", fields or [])


class KeyedItems(_QuickTimeBlock):
    version = " keys"

    def __init__(self, source: ByteSource, keyed: quicktime.KeyedList) -> None:
        names = [quicktime.key_name(source, key) for key in keyed.keys]
        numbers = [big(place) for place, name in enumerate(names, 1) if name == "genre"]
        items = [item for item in quicktime.children(source, keyed.list) if item.name in numbers]
        super().__init__(source, [*keyed.parents, keyed.list], items)
        if keyed.keys and keyed.keys[-1].end != keyed.table.end:
            raise damaged("MP4 header")
        self._keyed, self._has_key = keyed, bool(numbers)
        self._number = items[0].name if items else next(iter(numbers), big(len(names) + 1))
        # FFmpeg names keys plainly, and Apple in full.
        is_apple = b"com.apple.quicktime." in source.read(keyed.table.body, keyed.table.end)
        self._key = _atom(b"mdta", b"com.apple.quicktime." * is_apple + b"genre")
        self.sizes = _sizes(source, keyed.parents)

    def encode(self, genres: Sequence[str], separator: str) -> list[bytes]:
        return [_text(separator.join(genres))]

    def edits(self, fields: list[bytes] | None) -> list[Edit]:
        table, keys = self._keyed.table, self._keyed.keys
        edits = self._in_place(self._number, fields or [])
        edits.append(self._resized(self._keyed.list, sum(edit.growth for edit in edits)))
        if fields and not self._has_key:
            key, count = Edit(table.end, table.end, self._key), len(keys) + 1
        elif not fields and self._number == big(len(keys)):
            key, count = Edit(keys[-1].start, keys[-1].end, b""), len(keys) - 1
        else:
            return edits
        counted = Edit(table.body + 4, table.body + 8, big(count))
        return [*edits, key, counted, self._resized(table, key.growth)]

    def _resized(self, atom: ByteRange, growth: int) -> Edit:
        width, at = (4, atom.start) if atom.body - atom.start == 8 else (8, atom.start + 8)
        return Edit(at, at + width, big(atom.end - atom.start + growth, width))


def mp4_blocks(source: ByteSource) -> list[TagBlock]:
    """The iTunes list gets the genre, unless a keyed list has taken its place."""
    items = ItemList(source)
    blocks: list[TagBlock] = [items]
    for keyed in quicktime.keyed_lists(source):
        blocks.append(KeyedItems(source, keyed))
        is_in_its_place = len(keyed.parents) == len(_PATH) - 1
        blocks[-1].foreign = not is_in_its_place
        items.foreign |= is_in_its_place
    if parents := quicktime.user_data(source):
        inside = quicktime.children(source, parents[-1])
        if genres := [atom for atom in inside if atom.name == b"\xa9gen"]:
            blocks.append(UserData(source, parents, genres))
    return blocks


def _text(text: str) -> bytes:
    return _atom(b"data", big(1) + big(0) + text.encode())


def _sizes(source: ByteSource, parents: Sequence[ByteRange]) -> list[Size]:
    return [
        Size(atom.start, 4, "big")
        if atom.body - atom.start == 8
        else Size(atom.start + 8, 8, "big")
        for atom in parents
        if source.number(atom.start, 4, "big")  # 0 is "to the end of the file"
    ]
