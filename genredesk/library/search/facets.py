"""How many of the shown pieces have each value of each facet."""

from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from genredesk.library.db.connection import Library
from genredesk.library.fields.registry import FACETS, Field
from genredesk.library.fields.types import Credit
from genredesk.library.search.styles import pieces_by_style

STYLE = "style"  # it comes of predictions and decisions, and is no declared field
LABELS = {name: field.label for name, field in FACETS.items()} | {STYLE: "Style"}


class Count(NamedTuple):
    value: str  # of the query term that finds these pieces
    label: str
    pieces: int


class _Index:
    """One facet of all pieces. Pieces fall into groups, and a group has any number of values."""

    def __init__(self, library: Library, field: Field) -> None:
        rows = _groups(library, field)
        ids = np.fromstring(",".join(row[2] for row in rows), np.int64, sep=",")
        self._group_of = np.zeros(ids.max(initial=0) + 2, np.intp)  # 0 is no group
        self._group_of[ids] = np.repeat(np.arange(1, len(rows) + 1), [row[1] for row in rows])
        places: dict[str, int] = {}
        pairs = [
            (group, places.setdefault(value, len(places)))
            for group, row in enumerate(rows, 1)
            for value in field.type.filter_values(row[0])
        ]
        self._groups, self._places = np.array(pairs, np.intp).reshape(-1, 2).T
        self.values, self._size, self._type = list(places), len(rows) + 1, field.type

    def count(self, ids: NDArray[np.int64], most: int) -> list[Count]:
        in_group = np.bincount(self._group_of.take(ids, mode="clip"), minlength=self._size)
        counts = np.bincount(self._places, in_group[self._groups], len(self.values))
        places = np.argsort(-counts, kind="stable")[: min(most, np.count_nonzero(counts))]
        return [
            Count(self.values[p], self._type.filter_label(self.values[p]), int(counts[p]))
            for p in (np.sort(places) if self._type.is_ordered else places)
        ]


_indexes: WeakKeyDictionary[Library, tuple[Any, dict[str, _Index]]] = WeakKeyDictionary()
_styles: WeakKeyDictionary[Library, tuple[Any, dict[str, Any]]] = WeakKeyDictionary()


def has_scores(library: Library) -> bool:
    return bool(library.value("SELECT 1 FROM pieces WHERE metre > '' LIMIT 1"))


def in_use(library: Library) -> list[str]:
    """The facets of which any piece has a value."""
    declared = [name for name, index in _current(library).items() if index.values]
    return declared + [STYLE] * bool(_current_styles(library))


def counts(library: Library, name: str, ids: NDArray[np.int64], most: int = 200) -> list[Count]:
    """The commonest values among these pieces, the commonest first; but ranges in their order."""
    if name != STYLE:
        return _current(library)[name].count(ids, most)
    is_shown, taxonomy = np.zeros(ids.max(initial=0) + 2, bool), library.taxonomy
    is_shown[ids] = True
    found = (
        Count(slug, taxonomy.name(slug), int(is_shown.take(pieces, mode="clip").sum()))
        for slug, pieces in _current_styles(library).items()
    )
    return sorted((count for count in found if count.pieces), key=lambda count: -count.pieces)


def _current_styles(library: Library) -> dict[str, NDArray[np.int64]]:
    revision = library.revision()
    if library not in _styles or _styles[library][0] != revision:
        _styles[library] = revision, pieces_by_style(library)
    return _styles[library][1]


def _current(library: Library) -> dict[str, _Index]:
    revision = library.setting("fields_revision")
    if library not in _indexes or _indexes[library][0] != revision:
        _indexes[library] = revision, {name: _Index(library, f) for name, f in FACETS.items()}
    return _indexes[library][1]


def _groups(library: Library, field: Field) -> list[Any]:
    """Each group's stored value, its size, and its ids between commas."""
    if isinstance(field.type, Credit):
        column = f"{field.name}_id"
        value = f"(SELECT name FROM artists WHERE id = {column})"
        return library.rows(
            f"SELECT {value}, count(*), group_concat(id) FROM pieces WHERE {column} NOTNULL"
            f" GROUP BY {column}"
        )
    return library.rows(
        f"SELECT {field.name}, count(*), group_concat(id) FROM pieces"
        f" WHERE {field.type.has_value(field.name)} GROUP BY {field.type.grouping(field.name)}"
    )
