"""Which files the library knows in a folder, and whether each is still there."""

from collections.abc import Collection
from typing import NamedTuple

from genredesk.library.catalogue.folders import folder_id, is_walked
from genredesk.library.catalogue.offline import LEFT_ITS_FILE, MISSING
from genredesk.library.db.connection import Library
from genredesk.library.db.values import IN_IDS, id_list
from genredesk.stored_paths import span

_IN_FOLDER = "folder_id = (SELECT id FROM folders WHERE path = ?)"


class KnownFile(NamedTuple):
    stamp: str
    kind: str = ""
    analysis: str = ""
    offline: bool = False
    removed: bool = False
    unreadable: bool = False


def known_files(
    library: Library, folder: bytes, name: bytes | None = None
) -> dict[bytes, KnownFile]:
    """All of a folder's files that have pieces, or just one of them."""
    rows = library.rows(
        "SELECT name, min(stamp), max(kind), min(analysis), max(offline), min(removed),"
        f" min(error NOTNULL) FROM pieces WHERE {_IN_FOLDER} {'AND name = ?' if name else ''}"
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


def add_root(library: Library, folder: bytes) -> None:
    """From now on rescans walk the folder. If it is new to them, what was removed comes back."""
    if is_walked(library, folder):
        return
    with library.transaction():
        within = library.ids("SELECT id FROM folders WHERE path >= ? AND path < ?", span(folder))
        library.execute(
            f"UPDATE pieces SET removed = 0 WHERE removed AND NOT offline AND folder_id {IN_IDS}",
            [id_list(within)],
        )
        library.execute("UPDATE folders SET is_root = 1 WHERE id = ?", [folder_id(library, folder)])


def bring_back(library: Library, folder: bytes, name: bytes) -> None:
    library.execute(
        f"UPDATE pieces SET removed = 0 WHERE {_IN_FOLDER} AND name = ? AND removed", [folder, name]
    )


def music_hash(library: Library, id: int) -> bytes | None:
    """What a file must hold to be this piece's."""
    found: bytes | None = library.value("SELECT music_hash FROM pieces WHERE id = ?", [int(id)])
    return found
