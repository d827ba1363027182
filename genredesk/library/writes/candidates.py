"""The decided pieces whose files a write may change."""

import json
import os
from collections.abc import Iterator
from typing import NamedTuple

from genredesk.library.db.connection import Library
from genredesk.library.db.values import IN_IDS, Ids, id_list, split_slugs
from genredesk.library.labels.decisions import Origin
from genredesk.piece import Kind
from genredesk.stored_paths import reachable

_DECIDED = f"pieces p JOIN decisions d USING (id) WHERE id {IN_IDS} AND genres > '' AND NOT removed"


class Candidate(NamedTuple):
    id: int
    place: str  # its path
    genres: tuple[str, ...]  # the decided slugs
    is_suggestion: bool  # accepted in bulk, rather than chosen by a person
    file_genres: list[str]  # as last read
    music_hash: bytes | None
    error: str | None  # why it is not known to be a recording


def decided_files(library: Library, ids: Ids) -> tuple[list[int], int]:
    """Those that may be whole recordings, folder by folder, and how many others are decided."""
    listed = id_list(ids)
    files = library.ids(
        f"SELECT id FROM {_DECIDED} AND kind IN (?, '') AND start ISNULL ORDER BY folder_id, name",
        [listed, Kind.RECORDING],
    )
    return files.tolist(), library.value(f"SELECT count(*) FROM {_DECIDED}", [listed]) - len(files)


def candidates(library: Library, ids: Ids) -> Iterator[Candidate]:
    """In the order given, but for those whose decision has been withdrawn meanwhile."""
    rows = library.rows(
        "SELECT p.id, CAST(f.path || name AS BLOB), genres, origin, file_genres, music_hash, kind,"
        " error FROM json_each(?) j CROSS JOIN pieces p ON p.id = j.value"
        " JOIN decisions d ON d.id = p.id JOIN folders f ON f.id = folder_id"
        " WHERE genres > '' ORDER BY j.key",
        [id_list(ids)],
    )
    for id, path, genres, origin, file_genres, music_hash, kind, error in rows:
        yield Candidate(
            id,
            os.fsdecode(reachable(path)),
            split_slugs(genres),
            origin == Origin.ACCEPTED,
            json.loads(file_genres),
            music_hash,
            None if kind else error or "it is unreadable",
        )
