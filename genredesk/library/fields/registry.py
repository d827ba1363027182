"""The declarations. A field's column, query term, sort, table column, JSON and CSV follow."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from genredesk.library.fields.types import Choice, Credit, Duration, FieldType, Number, Text
from genredesk.piece import Kind, Piece


@dataclass(frozen=True)
class Field:
    name: str  # in JSON, CSV, queries and `pieces`
    label: str
    type: FieldType
    read: Callable[[Piece], Any] | None = None  # else it is the Piece's attribute of that name
    derive: Callable[[Mapping[str, Any]], Any] | None = None  # from the other fields, not the file
    aliases: tuple[str, ...] = ()  # in queries and sorts
    then_by: tuple[str, ...] = ()  # columns that order pieces with the same value
    is_searched: bool = False  # by a query's plain words
    is_correctable: bool = False
    width: int = 14  # in the table, in digits
    is_shown: bool = False  # in the table, at first

    @property
    def key(self) -> str:
        return self.type.key(self.name)

    def text(self, values: Mapping[str, Any]) -> str:
        return self.type.text(values[self.name])


def _artist(values: Mapping[str, Any]) -> Any:
    return values.get("performer") or values.get("album_artist") or values.get("composer")


_IN_ALBUMS = ("album_key", "name_key")
_KINDS = {str(kind): "MIDI" if kind == Kind.MIDI else kind.capitalize() for kind in Kind}

_DECLARED = (
    Field("title", "Title", Text(), is_searched=True, is_correctable=True, width=26, is_shown=True),
    Field(
        "artist",
        "Artist",
        Credit(),
        derive=_artist,
        then_by=_IN_ALBUMS,
        is_searched=True,
        width=19,
        is_shown=True,
    ),
    Field(
        "album",
        "Album",
        Text(),
        then_by=("folder_id", "name_key"),
        is_searched=True,
        is_correctable=True,
        width=17,
        is_shown=True,
    ),
    Field("performer", "Performer", Credit(), is_correctable=True),
    Field(
        "album_artist",
        "Album artist",
        Credit(),
        aliases=("albumartist",),
        then_by=_IN_ALBUMS,
        is_searched=True,
        is_correctable=True,
    ),
    Field("composer", "Composer", Credit(), is_searched=True, is_correctable=True, width=18),
    Field("year", "Year", Number("1969, <1970 or 1950..1959", 9999), is_correctable=True, width=7),
    Field("seconds", "Length", Duration("<3:00 or 90..120"), aliases=("length",), width=9),
    Field("kind", "Kind", Choice(_KINDS), width=11),
)

FIELDS = {field.name: field for field in _DECLARED}
BY_WORD = {word: field for field in _DECLARED for word in (field.name, *field.aliases)}
CREDITS = tuple(field.name for field in _DECLARED if isinstance(field.type, Credit))
# The columns of `pieces` in which plain words are looked for.
SEARCHED = (*(field.key for field in _DECLARED if field.is_searched), "name_key", "file_genres_key")


def read_fields(piece: Piece) -> dict[str, Any]:
    """What the file says, by field."""
    return {
        name: field.read(piece) if field.read else getattr(piece, name)
        for name, field in FIELDS.items()
        if not field.derive
    }


def to_columns(values: Mapping[str, Any]) -> dict[str, Any]:
    """The columns of `pieces` for these values. A field that is left out is unknown."""
    columns: dict[str, Any] = {}
    for name, field in FIELDS.items():
        value = field.derive(values) if field.derive else values.get(name)
        columns |= field.type.columns(name, value)
    return columns


def from_columns(columns: Mapping[str, Any]) -> dict[str, Any]:
    return {name: field.type.load(columns[name]) for name, field in FIELDS.items()}
