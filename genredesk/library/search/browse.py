"""Reading the library: ordered ids for a query, and rows for a page of them."""

import json
import os
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from genredesk.library.db.connection import Library
from genredesk.library.db.values import IN_IDS, Ids, id_list, split_slugs
from genredesk.library.fields import changes
from genredesk.library.fields.registry import BY_WORD, FIELDS, from_columns
from genredesk.library.identity.copies import HAS_COPIES
from genredesk.library.labels.decisions import Origin
from genredesk.library.predictions.store import decode
from genredesk.library.search.lists import SmartList
from genredesk.library.search.query import Filter
from genredesk.library.search.styles import pieces_by_style
from genredesk.models.prediction import Prediction
from genredesk.stored_paths import to_path


class Sort(StrEnum):
    """The orders besides those of the declared fields, which go by their names."""

    ADDED = "added"
    PATH = "path"
    FILE_GENRES = "filegenre"
    SUGGESTION = "suggestion"
    CONFIDENCE = "confidence"
    DECISION = "decision"
    REVIEW = "review"
    COPIES = "copies"
    STYLE = "style"


# Each order reads one index: its table, its columns, and what tells a row that has a value.
_ORDERS: dict[str, tuple[str, str, str]] = {
    Sort.PATH: ("folders f CROSS JOIN pieces t ON folder_id = f.id", "path, name, number", "1"),
    **{
        word: ("pieces t", ", ".join([field.key, *field.then_by]), field.type.has_value(field.name))
        for word, field in BY_WORD.items()
    },
    Sort.FILE_GENRES: ("pieces t", "file_genres_key", "file_genres_key > ''"),
    Sort.SUGGESTION: ("suggestions t", "suggestion, confidence", "suggestion > ''"),
    Sort.CONFIDENCE: ("suggestions t", "confidence", "confidence > 0"),
    Sort.DECISION: ("decisions t", "genres", "genres > ''"),
    Sort.COPIES: ("pieces t", "copy_group", "copy_group NOTNULL"),
    Sort.REVIEW: ("suggestions t", "priority DESC, confidence", "+confidence > 0"),
}
SORTS = (*map(str, _ORDERS), str(Sort.STYLE), str(Sort.ADDED))

_last_orders: WeakKeyDictionary[Library, tuple[Any, NDArray[np.int64]]] = WeakKeyDictionary()

_ROW_COLUMNS = {
    column: f"{table}.{column}"
    for table, columns in {
        "p": "id name number album_id artist_id file_genres file_slugs error write_error warnings"
        f" offline analysis {' '.join(FIELDS)}",
        "f": "path",
        "s": "suggestion style style_confidence genre confidence domain domain_confidence",
        "d": "genres origin tags note",
    }.items()
    for column in columns.split()
} | {
    "copy_group": f"iif({HAS_COPIES}, p.copy_group, NULL)",
    "implied_artist": "(SELECT name FROM artists WHERE id = p.artist_id AND p.artist = '')",
}


@dataclass(frozen=True, slots=True)
class Row:
    id: int
    path: Path
    number: int  # counts the tunes within the file, from 0
    fields: dict[str, Any]  # by the names in library.fields.registry; None or empty if unknown
    album_id: int | None
    artist_id: int | None
    file_genres: tuple[str, ...]  # as spelled
    file_slugs: tuple[str, ...]  # as understood
    error: str | None
    write_error: str | None
    warnings: tuple[str, ...]
    offline: bool
    waiting: bool  # listed, and yet to be analysed
    suggestion: str | None
    genre: str | None  # the best guess, sure or not
    confidence: float
    domain: str | None
    domain_confidence: float
    genres: tuple[str, ...]  # the decision
    origin: Origin | None
    tags: tuple[str, ...]
    note: str
    copy_group: int | None = None  # shared by the pieces that are the same music
    style: str | None = None  # the predicted one, if it is sure
    implied_artist: str = ""  # by its file's name or folders, where it credits nobody

    @property
    def kind(self) -> str:
        """A Kind; empty for a file that could not be read."""
        return self.fields["kind"] or ""

    @property
    def title(self) -> str:
        """The file's name where it gives none."""
        return str(self.fields["title"])

    @property
    def artist(self) -> str:
        return str(self.fields["artist"])

    @property
    def album(self) -> str:
        return str(self.fields["album"])

    @property
    def seconds(self) -> float | None:
        seconds: float | None = self.fields["seconds"]
        return seconds

    @property
    def suggestion_confidence(self) -> float:
        """Of the suggestion; of the best guess where there is none."""
        is_domain = self.suggestion is not None and self.suggestion != self.genre
        return self.domain_confidence if is_domain else self.confidence


class Details(NamedTuple):
    shown: Prediction  # with the evidence of tags, album and artist
    own: Prediction  # from the content alone


def find(
    library: Library,
    query: str = "",
    *,
    smart_list: SmartList = SmartList.ALL,
    genre: str | None = None,
    folder: Path | None = None,
    sort: str = Sort.ADDED,
    descending: bool = False,
) -> NDArray[np.int64]:
    """Ids in order. Pieces with nothing to sort by come last, whichever the direction."""
    wanted = Filter(query, library)
    wanted.add("list", smart_list)
    if genre:
        wanted.add("genre", genre)
    if folder:
        wanted.add("folder", os.fspath(folder))
    ids = np.sort(library.ids(f"SELECT p.id FROM {wanted.sql}", wanted.parameters))
    step = -1 if descending else 1
    if sort == Sort.ADDED and f"({HAS_COPIES})" in wanted.sql:  # copies stand together
        sort = Sort.COPIES
    if sort == Sort.ADDED or not len(ids):
        return ids[::step]
    order = _order(library, sort)
    order = order[np.isin(order, ids, kind="table")]
    return np.concatenate([order[::step], ids[~np.isin(ids, order, kind="table")]])


def is_blank(library: Library, sort: str) -> bool:
    """Whether no piece has anything to sort by in this order."""
    table, _, has_value = _ORDERS[sort]
    return not library.value(f"SELECT 1 FROM {table} WHERE {has_value} LIMIT 1")


def rows(library: Library, ids: Ids) -> list[Row]:
    """The rows of these pieces, in the same order."""
    found = library.rows(
        f"SELECT {', '.join(_ROW_COLUMNS.values())}"
        " FROM json_each(?) j CROSS JOIN pieces p ON p.id = j.value"
        " JOIN folders f ON f.id = folder_id JOIN suggestions s ON s.id = p.id"
        " JOIN decisions d ON d.id = p.id ORDER BY j.key",
        [id_list(ids)],
    )
    threshold = library.threshold
    return [_row(dict(zip(_ROW_COLUMNS, values, strict=True)), threshold) for values in found]


def details(library: Library, id: int) -> Details:
    found = library.rows(
        "SELECT coalesce(shown, own), own FROM predictions WHERE id = ?", [int(id)]
    )
    state = library.genre_state
    return Details(*(decode(text, state) for text in (found[0] if found else (None, None))))


def shown_predictions(library: Library, ids: Ids) -> dict[int, Prediction]:
    """By id, for those of the pieces that have been analysed."""
    state = library.genre_state
    sql = f"SELECT id, coalesce(shown, own) FROM predictions WHERE id {IN_IDS}"
    return {id: decode(text, state) for id, text in library.rows(sql, [id_list(ids)])}


def _texts(encoded: str) -> tuple[str, ...]:
    return () if encoded == "[]" else tuple(json.loads(encoded))


def _order(library: Library, sort: str) -> NDArray[np.int64]:
    """All the pieces that have a value. The last order is kept, as each keystroke needs it."""
    state = sort, changes.since(library, None)[0] if sort in BY_WORD else library.revision()
    if library not in _last_orders or _last_orders[library][0] != state:
        order = _by_style(library) if sort == Sort.STYLE else _in_order(library, *_ORDERS[sort])
        _last_orders[library] = state, order
    return _last_orders[library][1]


def _in_order(library: Library, table: str, columns: str, has_value: str) -> NDArray[np.int64]:
    return library.ids(f"SELECT t.id FROM {table} WHERE {has_value} ORDER BY {columns}")


def _by_style(library: Library) -> NDArray[np.int64]:
    ids = np.concatenate([np.zeros(0, np.int64), *pieces_by_style(library).values()])
    return ids[np.sort(np.unique(ids, return_index=True)[1])]


def _row(stored: dict[str, Any], threshold: float) -> Row:
    return Row(
        id=stored["id"],
        path=to_path(stored["path"] + stored["name"]),
        number=stored["number"],
        fields=from_columns(stored),
        album_id=stored["album_id"],
        artist_id=stored["artist_id"],
        file_genres=_texts(stored["file_genres"]),
        file_slugs=split_slugs(stored["file_slugs"]),
        error=stored["error"],
        write_error=stored["write_error"],
        warnings=_texts(stored["warnings"]),
        offline=bool(stored["offline"]),
        waiting=not stored["analysis"],
        suggestion=stored["suggestion"] or None,
        genre=stored["genre"] or None,
        confidence=stored["confidence"],
        domain=stored["domain"] or None,
        domain_confidence=stored["domain_confidence"],
        genres=split_slugs(stored["genres"]),
        origin=Origin(stored["origin"]) if stored["origin"] else None,
        tags=_texts(stored["tags"]),
        note=stored["note"],
        copy_group=stored["copy_group"],
        implied_artist=stored["implied_artist"] or "",
        style=stored["style"] or None if stored["style_confidence"] >= threshold else None,
    )
