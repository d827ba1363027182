"""Which files the library knows, and whether each is still there.

A piece whose file cannot be found is offline, and is never forgotten.
"""

# ruff: noqa: PTH116, PTH120 (pathlib takes no bytes, and is slow for every folder of a scan)

import os
from collections.abc import Collection
from contextlib import suppress
from typing import NamedTuple

from genredesk.library.db.connection import Library
from genredesk.library.db.values import IN_IDS, Ids, fold, id_list
from genredesk.stored_paths import size_and_time, span, stamp_of, to_path

# Values of `offline`.
MISSING = 1
LEFT_ITS_FILE = 2
# The value of `removed` for a row that the scan, and not a person, took out of view.
HIDDEN = 2

_IN_FOLDER = "folder_id = (SELECT id FROM folders WHERE path = ?)"


class KnownFile(NamedTuple):
    stamp: str
    kind: str = ""
    analysis: str = ""
    offline: bool = False
    removed: bool = False
    unreadable: bool = False
    lacks_fingerprint: bool = False


def known_files(
    library: Library, folder: bytes, name: bytes | None = None
) -> dict[bytes, KnownFile]:
    """All of a folder's files that have pieces, or just one of them."""
    rows = library.rows(
        "SELECT name, min(stamp), max(kind), min(analysis), max(offline), min(removed),"
        " min(error NOTNULL), max(error ISNULL AND EXISTS (SELECT 1 FROM fingerprints k"
        " INDEXED BY fingerprints_missing WHERE k.id = p.id AND packed = x''))"
        f" FROM pieces p WHERE {_IN_FOLDER} {'AND name = ?' if name else ''}"
        f" AND offline != {LEFT_ITS_FILE} GROUP BY name",
        [folder, name] if name else [folder],
    )
    return {row[0]: KnownFile(*row[1:]) for row in rows}


def passed_over(library: Library, folder: bytes) -> dict[bytes, str]:
    return dict(library.rows(f"SELECT name, stamp FROM passed_over WHERE {_IN_FOLDER}", [folder]))


def set_offline(library: Library, folder: bytes, names: Collection[bytes], offline: bool) -> None:
    if names:
        library.execute_many(
            f"UPDATE pieces SET offline = ? WHERE {_IN_FOLDER} AND name = ?"
            f" AND offline != {LEFT_ITS_FILE}",
            [(MISSING if offline else 0, folder, name) for name in names],
        )


def folders_with_pieces(library: Library, within: bytes | None = None) -> list[bytes]:
    rows = library.rows(
        "SELECT path FROM folders f WHERE path >= ? AND path < ?"
        " AND EXISTS (SELECT 1 FROM pieces WHERE folder_id = f.id AND NOT removed) ORDER BY path",
        span(within) if within else (b"", b"\xff"),
    )
    return [path for (path,) in rows]


def bring_back(library: Library, folder: bytes, name: bytes) -> None:
    library.execute(
        f"UPDATE pieces SET removed = 0 WHERE {_IN_FOLDER} AND name = ? AND removed = 1",
        [folder, name],
    )


def mount_point(folder: bytes) -> bytes:
    """Where the drive that holds a stored folder path is attached."""
    path = os.fsdecode(folder)
    with suppress(OSError):
        device = os.stat(path).st_dev
        while (above := os.path.dirname(path)) != path and os.stat(above).st_dev == device:
            path = above
        return os.fsencode(path) if os.path.ismount(path) else b""
    return b""


def is_attached(mount: bytes | None) -> bool:
    """Whether a drive is at its `mount_point`. Where that is not known, it is taken to be."""
    try:
        return not mount or os.path.ismount(os.fsdecode(mount))
    except OSError:  # as Windows does for a folder that is gone
        return False


def look_again(library: Library, ids: Ids, newcomer: bytes = b"") -> None:
    """Marks each piece as offline or not, by whether its file is there now.

    Where the system ignores case, a name that only leads to `newcomer` is no longer there.
    """
    pieces = library.rows(
        "SELECT p.id, offline, path, name FROM pieces p JOIN folders f ON f.id = folder_id"
        f" WHERE p.id {IN_IDS} AND offline != {LEFT_ITS_FILE}",
        [id_list(ids)],
    )
    library.execute_many(
        "UPDATE pieces SET offline = ? WHERE id = ?",
        [
            (0 if offline else MISSING, id)
            for id, offline, folder, name in pieces
            if bool(offline) == _is_there(folder + name, newcomer)
        ],
    )


def _is_there(path: bytes, newcomer: bytes) -> bool:
    try:
        status = to_path(path).stat()
        if path != newcomer and fold(os.fsdecode(path)) == fold(os.fsdecode(newcomer)):
            return not os.path.samestat(status, to_path(newcomer).stat())
    except OSError:
        return False
    return True


def any_changed(library: Library, ids: Ids, but: bytes) -> bool:
    """Whether the file of any of these pieces, `but` for one, is there and not as it was read."""
    for folder, name, stamp in library.rows(
        "SELECT DISTINCT path, name, stamp FROM pieces p JOIN folders f ON f.id = folder_id"
        f" WHERE p.id {IN_IDS} AND NOT offline",
        [id_list(ids)],
    ):
        if folder + name != but and size_and_time(folder + name) != own_stamp(stamp):
            return True
    return False


def own_stamp(stamp: str) -> str:
    """The part that `size_and_time` gave for the file itself. "!" asks for it to be read again."""
    return stamp.lstrip("!").partition(" ")[0]


def restamp(library: Library, id: int, old: os.stat_result, new: os.stat_result) -> None:
    """After a change that the library knows all about, so that no scan reads the file for it."""
    library.execute(
        "UPDATE pieces SET stamp = ?3 || replace(substr(stamp, length(?2) + 1), ?4, ?5)"
        " WHERE id = ?1 AND (stamp = ?2 OR stamp GLOB ?2 || ' *')",
        [id, stamp_of(old), stamp_of(new), f" #{old.st_ino}", f" #{new.st_ino}"],
    )
