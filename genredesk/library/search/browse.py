"""Reading the library: ordered ids for a query, rows for a page of them, and counts."""

import json
import os
from collections import Counter
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from genredesk.library.db.connection import Library
from genredesk.library.db.values import IN_IDS, Ids, id_list, split_slugs
from genredesk.library.labels.decisions import Origin
from genredesk.library.predictions.store import decode
from genredesk.library.search.query import Filter, SmartList, list_condition
from genredesk.models.prediction import Prediction
from genredesk.stored_paths import absolute, span, to_path


class Sort(StrEnum):
    ADDED = "added"
    PATH = "path"
    TITLE = "title"
    ARTIST = "artist"
    ALBUM = "album"
    KIND = "kind"
    FILE_GENRES = "filegenre"
    SUGGESTION = "suggestion"
    CONFIDENCE = "confidence"
    DECISION = "decision"
    REVIEW = "review"


# Each order reads one index: its table, its columns, and what tells a row that has a value.
_ORDERS = {
    Sort.PATH: ("folders f CROSS JOIN pieces t ON folder_id = f.id", "path, name, number", "1"),
    Sort.TITLE: ("pieces t", "title_key", "title_key > ''"),
    Sort.ARTIST: ("pieces t", "artist_key, album_key, name_key", "artist_key > ''"),
    Sort.ALBUM: ("pieces t", "album_key, folder_id, name_key", "album_key > ''"),
    Sort.KIND: ("pieces t", "kind", "kind > ''"),
    Sort.FILE_GENRES: ("pieces t", "file_genres_key", "file_genres_key > ''"),
    Sort.SUGGESTION: ("suggestions t", "suggestion, confidence", "suggestion > ''"),
    Sort.CONFIDENCE: ("suggestions t", "confidence", "confidence > 0"),
    Sort.DECISION: ("decisions t", "genres", "genres > ''"),
    Sort.REVIEW: ("suggestions t", "priority DESC, confidence", "+confidence > 0"),
}

_LIVE = (
    "pieces p CROSS JOIN suggestions s ON s.id = p.id CROSS JOIN decisions d ON d.id = p.id"
    " WHERE NOT p.removed"
)


@dataclass(frozen=True, slots=True)
class Row:
    id: int
    path: Path
    number: int  # counts the tunes within the file, from 0
    kind: str  # a Kind; empty for a file that could not be read
    title: str  # the file's name where it gives none
    artist: str
    album: str
    seconds: float | None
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
    sort: Sort = Sort.ADDED,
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
    if sort == Sort.ADDED or not len(ids):
        return ids[::step]
    table, columns, has_value = _ORDERS[sort]
    order = library.ids(f"SELECT t.id FROM {table} WHERE {has_value} ORDER BY {columns}")
    order = order[np.isin(order, ids, kind="table")]
    return np.concatenate([order[::step], ids[~np.isin(ids, order, kind="table")]])


def rows(library: Library, ids: Ids) -> list[Row]:
    """The rows of these pieces, in the same order."""
    found = library.rows(
        "SELECT p.id, f.path, p.name, number, kind, title, artist, album, seconds, file_genres,"
        " file_slugs, error, write_error, warnings, offline, analysis, suggestion, genre,"
        " confidence, domain, domain_confidence, genres, origin, tags, note"
        " FROM json_each(?) j CROSS JOIN pieces p ON p.id = j.value"
        " JOIN folders f ON f.id = folder_id JOIN suggestions s ON s.id = p.id"
        " JOIN decisions d ON d.id = p.id ORDER BY j.key",
        [id_list(ids)],
    )
    return [_row(values) for values in found]


def details(library: Library, id: int) -> Details:
    found = library.rows(
        "SELECT coalesce(shown, own), own FROM predictions WHERE id = ?", [int(id)]
    )
    vocabulary = library.genre_state
    return Details(*(decode(text, vocabulary) for text in (found[0] if found else (None, None))))


def shown_predictions(library: Library, ids: Ids) -> dict[int, Prediction]:
    """By id, for those of the pieces that have been analysed."""
    vocabulary = library.genre_state
    sql = f"SELECT id, coalesce(shown, own) FROM predictions WHERE id {IN_IDS}"
    return {id: decode(text, vocabulary) for id, text in library.rows(sql, [id_list(ids)])}


def album_of(library: Library, id: int) -> NDArray[np.int64]:
    """The piece and the others of its album: those with the same album name in its folder."""
    return library.ids(
        "SELECT p.id FROM pieces one JOIN pieces p USING (album_key, folder_id) WHERE one.id = ?"
        " AND NOT p.removed AND (album_key > '' OR p.id = one.id) ORDER BY p.name_key",
        [int(id)],
    )


def shelf_counts(library: Library) -> dict[SmartList, int]:
    threshold, taxonomy = library.threshold, library.taxonomy
    counts = (
        f"count(*) FILTER (WHERE {list_condition(smart_list, threshold, taxonomy)})"
        for smart_list in SmartList
    )
    return dict(
        zip(SmartList, library.rows(f"SELECT {', '.join(counts)} FROM {_LIVE}")[0], strict=True)
    )


def genre_counts(library: Library) -> dict[str, int]:
    """Pieces by node, as `genre:` finds them. A node counts those under it too."""
    taxonomy = library.taxonomy
    # Counted by SQLite: Python would be quicker, but would hold up the window meanwhile.
    found = library.rows(
        "SELECT d.genres, s.genre, count(*)"
        " FROM suggestions s CROSS JOIN decisions d ON d.id = s.id"
        " WHERE s.id NOT IN (SELECT id FROM pieces WHERE removed) GROUP BY 1, 2"
    )
    counts: Counter[str] = Counter()
    for genres, guess, count in found:
        slugs = {slug for slug in split_slugs(genres) if slug in taxonomy}
        if guess in taxonomy and genres in ("", f",{taxonomy.domain_of(guess)},"):
            slugs.add(guess)
        counts.update(
            dict.fromkeys({one for slug in slugs for one in taxonomy.lineage(slug)}, count)
        )
    return dict(counts)


def folder_counts(library: Library, within: Path | None = None) -> dict[Path, int]:
    """Pieces in and below each added folder, or each folder directly `within` another.

    The folder of a file that was added on its own counts as added.
    """
    low, high = span(absolute(within)) if within else (b"", b"\xff")
    found = library.rows(
        "SELECT path, is_root, (SELECT count(*) FROM pieces WHERE folder_id = f.id"
        " AND id NOT IN (SELECT id FROM pieces WHERE removed))"
        " FROM folders f WHERE path >= ? AND path < ? ORDER BY path",
        [low, high],
    )
    counts: dict[bytes, int] = {}
    top = None
    for path, is_root, count in found:
        if path == low or not (count or is_root):
            continue
        if top is None or not path.startswith(top):
            top = path[: path.index(low[-1:], len(low)) + 1] if within else path
        counts[top] = counts.get(top, 0) + count
    return {to_path(path): count for path, count in counts.items()}


def confidence_histogram(library: Library, bins: int = 10) -> list[int]:
    """How many undecided pieces have a best guess in each equal step of confidence."""
    counts = dict(
        library.rows(
            f"SELECT min(CAST(confidence * ?1 AS INTEGER), ?1 - 1), count(*) FROM {_LIVE}"
            " AND +s.genre > '' AND +d.genres = '' GROUP BY 1",
            [bins],
        )
    )
    return [counts.get(step, 0) for step in range(bins)]


def _texts(encoded: str) -> tuple[str, ...]:
    return () if encoded == "[]" else tuple(json.loads(encoded))


def _row(values: tuple[Any, ...]) -> Row:
    id, folder, name, number, kind, title, artist, album, seconds, spelled, slugs = values[:11]
    error, write_error, warnings, offline, analysis = values[11:16]
    suggestion, genre, confidence, domain, domain_confidence = values[16:21]
    genres, origin, tags, note = values[21:]
    return Row(
        id=id,
        path=to_path(folder + name),
        number=number,
        kind=kind,
        title=title,
        artist=artist,
        album=album,
        seconds=seconds,
        file_genres=_texts(spelled),
        file_slugs=split_slugs(slugs),
        error=error,
        write_error=write_error,
        warnings=_texts(warnings),
        offline=bool(offline),
        waiting=not analysis,
        suggestion=suggestion or None,
        genre=genre or None,
        confidence=confidence,
        domain=domain or None,
        domain_confidence=domain_confidence,
        genres=split_slugs(genres),
        origin=Origin(origin) if origin else None,
        tags=_texts(tags),
        note=note,
    )
