"""The declarations. A field's column, query term, sort, table column, JSON and CSV follow."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from genredesk.analysis.facets import credits, notation
from genredesk.analysis.facets.form import find_forms
from genredesk.analysis.facets.medium import find_medium
from genredesk.library.fields.musical import KeyName, MetreName, Terms, Words
from genredesk.library.fields.types import Choice, Credit, Duration, FieldType, Number, Text
from genredesk.piece import Finding, Kind, Piece


@dataclass(frozen=True)
class Field:
    name: str  # in JSON, CSV, queries and `pieces`
    label: str
    type: FieldType
    # From the piece and its title or file name, to a value or a Finding. Else the Piece's own.
    read: Callable[[Piece, str], Any] | None = None
    derive: Callable[[Mapping[str, Any]], Any] | None = None  # from the other fields, not the file
    aliases: tuple[str, ...] = ()  # in queries and sorts
    then_by: tuple[str, ...] = ()  # columns that order pieces with the same value
    is_searched: bool = False  # by a query's plain words
    is_correctable: bool = False
    is_facet: bool = False  # it has a filter with counts
    width: int = 14  # in the table, in digits
    is_shown: bool = False  # in the table, at first

    @property
    def key(self) -> str:
        return self.type.key(self.name)

    def text(self, values: Mapping[str, Any]) -> str:
        return self.type.text(values[self.name])


def _artist(values: Mapping[str, Any]) -> Any:
    return values.get("performer") or values.get("album_artist") or values.get("composer")


HEARD = "heard"
_IN_ALBUMS = ("album_key", "name_key")
_KINDS = {str(kind): "MIDI" if kind == Kind.MIDI else kind.capitalize() for kind in Kind}

_DECLARED = (
    Field(
        "title",
        "Title",
        Text(),
        read=lambda piece, _: credits.find_title(piece),
        is_searched=True,
        is_correctable=True,
        width=26,
        is_shown=True,
    ),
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
    Field(
        "performer",
        "Performer",
        Credit(),
        read=lambda piece, _: credits.find_performer(piece),
        is_correctable=True,
    ),
    Field(
        "album_artist",
        "Album artist",
        Credit(),
        aliases=("albumartist",),
        then_by=_IN_ALBUMS,
        is_searched=True,
        is_correctable=True,
    ),
    Field(
        "composer",
        "Composer",
        Credit(),
        read=lambda piece, _: credits.find_composer(piece),
        is_searched=True,
        is_correctable=True,
        is_facet=True,
        width=18,
    ),
    Field(
        "key",
        "Key",
        KeyName(),
        read=notation.find_key,
        is_correctable=True,
        is_facet=True,
        width=11,
    ),
    Field(
        "metre",
        "Metre",
        MetreName(),
        read=lambda piece, _: notation.find_metre(piece),
        aliases=("meter",),
        is_correctable=True,
        is_facet=True,
        width=8,
    ),
    Field(
        "medium",
        "Medium",
        Terms("medium", 'piano, keyboard, SATB or "string quartet"'),
        read=find_medium,
        is_searched=True,
        is_correctable=True,
        is_facet=True,
        width=20,
    ),
    Field(
        "form",
        "Form",
        Terms("form", "reel or sonata"),
        read=find_forms,
        is_searched=True,
        is_correctable=True,
        is_facet=True,
        width=11,
    ),
    Field(
        "year",
        "Year",
        Number("1969, <1970 or 1950..1959", step=10, most=9999),
        read=lambda piece, _: credits.find_year(piece),
        is_correctable=True,
        is_facet=True,
        width=7,
    ),
    Field(
        "tempo",
        "Tempo",
        Number("120, >140 or 100..120", step=20, most=2000),
        read=lambda piece, _: notation.find_tempo(piece),
        aliases=("bpm",),
        is_correctable=True,
        is_facet=True,
        width=9,
    ),
    Field(
        "seconds",
        "Length",
        Duration("<3:00 or 90..120", step=60),
        read=lambda piece, _: notation.find_length(piece),
        aliases=("length",),
        is_facet=True,
        width=9,
    ),
    Field("kind", "Kind", Choice(_KINDS), width=11),
    # The names of those among the fields above whose values the file does not state.
    Field(HEARD, "Heard", Words("key or medium"), derive=lambda values: values.get(HEARD)),
)

FIELDS = {field.name: field for field in _DECLARED}
BY_WORD = {word: field for field in _DECLARED for word in (field.name, *field.aliases)}
FACETS = {field.name: field for field in _DECLARED if field.is_facet}
CORRECTABLE = tuple(field.name for field in _DECLARED if field.is_correctable)
CREDITS = tuple(field.name for field in _DECLARED if isinstance(field.type, Credit))
# The columns of `pieces` in which plain words are looked for.
SEARCHED = (*(field.key for field in _DECLARED if field.is_searched), "name_key", "file_genres_key")


def read_fields(piece: Piece, file_stem: str = "") -> dict[str, Any]:
    """What the file says, or else is heard in it, by field."""
    title = credits.find_title(piece)
    # A MIDI file's name often says more than its title. A tunebook's is not about each tune.
    heading = f"{title}; {file_stem}" if title and piece.kind == Kind.MIDI else title or file_stem
    values: dict[str, Any] = {HEARD: []}
    for name, field in FIELDS.items():
        if not field.derive:
            found = field.read(piece, heading) if field.read else getattr(piece, name)
            values[name], is_heard = found if isinstance(found, Finding) else (found, False)
            values[HEARD] += [name] * bool(is_heard and values[name])
    return values


def corrected(from_file: Mapping[str, Any], corrections: Mapping[str, Any]) -> dict[str, Any]:
    """The values to show. What a person has said no longer counts as heard."""
    heard = [name for name in from_file.get(HEARD, ()) if name not in corrections]
    return {**from_file, **corrections, HEARD: heard}


def to_columns(values: Mapping[str, Any]) -> dict[str, Any]:
    """The columns of `pieces` for these values. A field that is left out is unknown."""
    columns: dict[str, Any] = {}
    for name, field in FIELDS.items():
        value = field.derive(values) if field.derive else values.get(name)
        columns |= field.type.columns(name, value)
    return columns


def from_columns(columns: Mapping[str, Any]) -> dict[str, Any]:
    return {name: field.type.load(columns[name]) for name, field in FIELDS.items()}
