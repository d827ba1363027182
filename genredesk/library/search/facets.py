"""How many of the shown pieces have each value of each facet."""

from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from genredesk.library.db.connection import Library
from genredesk.library.fields import changes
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

    def __init__(self, field: Field) -> None:
        self._field, self._type = field, field.type
        self._group_of = np.zeros(1, np.intp)  # by id; 0 is no group
        self._known: dict[Any, int] = {}  # each group, by its stored value
        self._place_of: dict[str, int] = {}  # each value's place in `values`
        self._groups = self._places = np.zeros(0, np.intp)  # in pairs: a group has a value
        self.values: list[str] = []

    def read(self, library: Library, changed: range) -> None:
        rows = _groups(library, self._field, changed)
        ids = np.fromstring(",".join(row[2] for row in rows), np.int64, sep=",")
        room = max(int(ids.max(initial=0)) + 2 - len(self._group_of), 0)
        self._group_of = np.pad(self._group_of, (0, room))
        groups, places = [], []
        for stored, _, _ in rows:
            if stored not in self._known:
                group = self._known[stored] = len(self._known) + 1
                for value in self._type.filter_values(stored):
                    groups.append(group)
                    places.append(self._place_of.setdefault(value, len(self._place_of)))
        self._group_of[changed.start : changed.stop] = 0
        self._group_of[ids] = np.repeat([self._known[r[0]] for r in rows], [r[1] for r in rows])
        self._groups = np.append(self._groups, np.array(groups, np.intp))
        self._places = np.append(self._places, np.array(places, np.intp))
        self.values = list(self._place_of)

    @property
    def is_used(self) -> bool:
        return bool(self._group_of.any())

    def count(self, ids: NDArray[np.int64], most: int) -> list[Count]:
        in_group = np.bincount(
            self._group_of.take(ids, mode="clip"), minlength=len(self._known) + 1
        )
        counts = np.bincount(self._places, in_group[self._groups], len(self.values))
        places = np.argsort(-counts, kind="stable")[: min(most, np.count_nonzero(counts))]
        found = [
            Count(self.values[p], self._type.filter_label(self.values[p]), int(counts[p]))
            for p in places
        ]
        if self._type.is_ordered:
            found.sort(key=lambda count: self._type.parse(count.value.partition("..")[0]))
        return found


_indexes: WeakKeyDictionary[Library, tuple[Any, dict[str, _Index]]] = WeakKeyDictionary()
_styles: WeakKeyDictionary[Library, tuple[Any, dict[str, Any]]] = WeakKeyDictionary()


def has_scores(library: Library) -> bool:
    return bool(library.value("SELECT 1 FROM pieces WHERE metre > '' LIMIT 1"))


def in_use(library: Library) -> list[str]:
    """The facets of which any piece has a value."""
    declared = [name for name, index in _current(library).items() if index.is_used]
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
    known, indexes = _indexes.pop(library, (None, {}))
    revision, changed = changes.since(library, known)
    if changed is changes.EVERY_ID:
        indexes = {name: _Index(field) for name, field in FACETS.items()}
    for index in indexes.values() if changed else ():
        index.read(library, changed)
    _indexes[library] = revision, indexes
    return indexes


def _groups(library: Library, field: Field, ids: range) -> list[Any]:
    """Each group's stored value, its size, and its ids between commas."""
    value, group = field.name, field.type.grouping(field.name)
    condition = field.type.has_value(field.name)
    if isinstance(field.type, Credit):
        group = f"{field.name}_id"
        value, condition = f"(SELECT name FROM artists WHERE id = {group})", f"{group} NOTNULL"
    if ids is not changes.EVERY_ID:
        condition = f"+{condition} AND id BETWEEN {ids.start} AND {ids.stop - 1}"
    return library.rows(
        f"SELECT {value}, count(*), group_concat(id) FROM pieces WHERE {condition} GROUP BY {group}"
    )
