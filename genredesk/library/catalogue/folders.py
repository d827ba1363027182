"""Where pieces are: finding them by path, removing them, and following a folder that moved."""

import os
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from genredesk.errors import GenreDeskError
from genredesk.library.catalogue.availability import LEFT_ITS_FILE, mount_point
from genredesk.library.db import history
from genredesk.library.db.connection import Library
from genredesk.library.db.values import IN_IDS, Ids, fold, id_list
from genredesk.paths import display_path
from genredesk.stored_paths import absolute, as_folder, span, split_path, to_path

_FOLDERS_WITHIN = "SELECT id FROM folders WHERE path >= ?1 AND path < ?2"
_LISTED = "pieces t WHERE id IN (SELECT value FROM json_each(?1))"


def folder_id(library: Library, folder: bytes) -> int:
    """The id of a stored folder path, which is added if it is new."""
    id: int | None = library.value("SELECT id FROM folders WHERE path = ?", [folder])
    return id or library.insert(
        "INSERT INTO folders (path, path_key) VALUES (?, ?)",
        [folder, fold(display_path(os.fsdecode(folder)))],
    )


def note_drive(library: Library, folder: bytes) -> int:
    """Remembers the drive of a folder that is within reach, and gives the folder's id."""
    id = folder_id(library, folder)
    library.execute(
        "UPDATE folders SET mount = ?1 WHERE id = ?2 AND mount IS NOT ?1", [mount_point(folder), id]
    )
    return id


def roots(library: Library) -> list[Path]:
    """The folders that were added, which a rescan walks."""
    rows = library.rows("SELECT path FROM folders WHERE is_root ORDER BY path")
    return [to_path(path) for (path,) in rows]


def add_root(library: Library, folder: bytes) -> None:
    """From now on rescans walk the folder. If it is new to them, what was removed comes back."""
    if is_walked(library, folder):
        return
    with library.transaction():
        within = library.ids("SELECT id FROM folders WHERE path >= ? AND path < ?", span(folder))
        library.execute(
            f"UPDATE pieces SET removed = 0 WHERE removed = 1 AND NOT offline"
            f" AND folder_id {IN_IDS}",
            [id_list(within)],
        )
        library.execute("UPDATE folders SET is_root = 1 WHERE id = ?", [folder_id(library, folder)])


def is_walked(library: Library, folder: bytes) -> bool:
    """Whether a stored folder path is a root, or lies below one."""
    above = "SELECT 1 FROM folders WHERE is_root AND path = substr(?, 1, length(path))"
    return bool(library.value(above, [folder]))


def ids_at(library: Library, path: Path, number: int | None = None) -> NDArray[np.int64]:
    """The pieces of a file, or just one of them, or all those in and below a folder."""
    stored = absolute(path)
    folder, name = split_path(stored)
    return library.ids(
        f"SELECT id FROM pieces WHERE (folder_id IN ({_FOLDERS_WITHIN})"
        " OR folder_id = (SELECT id FROM folders WHERE path = ?3) AND name = ?4)"
        f" AND NOT removed AND offline != {LEFT_ITS_FILE} AND number = coalesce(?5, number)"
        " ORDER BY folder_id, name, number",
        [*span(stored), folder, name, number],
    )


def remove(library: Library, ids: Ids) -> int:
    """Takes pieces out of the library, undoably. Their files are not touched."""
    with history.batch(library, "remove", "Remove from the library"):
        return history.change(library, "pieces", {"removed": "1"}, _LISTED, [id_list(ids)])


def remove_folder(library: Library, folder: Path) -> int:
    """Takes out the pieces in and below a folder, which rescans then leave alone."""
    bounds = span(absolute(folder))
    with history.batch(library, "remove", f"Remove {display_path(folder)}"):
        within = f"folders t WHERE id IN ({_FOLDERS_WITHIN})"
        history.change(library, "folders", {"is_root": "0"}, within, bounds)
        pieces = f"pieces t WHERE folder_id IN ({_FOLDERS_WITHIN}) AND NOT removed"
        return history.change(library, "pieces", {"removed": "1"}, pieces, bounds)


def relocate(library: Library, old: Path, new: Path) -> int:
    """Says that a folder is now elsewhere, and counts the pieces that follow it there."""
    if not os.path.isdir(new):  # noqa: PTH112
        raise GenreDeskError(f"{display_path(new)} is not a folder")
    target = as_folder(absolute(new))
    # A link may have been left in the old place.
    source = as_folder(os.fsencode(os.path.abspath(old)))  # noqa: PTH100
    within = "SELECT id, path, is_root FROM folders WHERE path >= ? AND path < ?"
    if not library.rows(within, span(source)):
        source = as_folder(absolute(old))
    text = f"Relocate {display_path(old)} to {display_path(new)}"
    with history.batch(library, "relocate", text):
        folders = library.rows(within, span(source))
        if not folders:
            raise GenreDeskError(f"The library has nothing in {display_path(old)}")
        if source == target:
            return 0
        moves = {id: folder_id(library, target + path[len(source) :]) for id, path, _ in folders}
        library.define("moved", moves.get)
        new_roots = [moves[id] for id, _, is_root in folders if is_root]
        if is_walked(library, source) and not is_walked(library, target):
            new_roots.append(folder_id(library, target))
        history.change(
            library,
            "folders",
            {"is_root": "t.id IN (SELECT value FROM json_each(?1))"},
            "folders t WHERE id IN (SELECT value FROM json_each(?2))",
            [id_list(new_roots), id_list([*moves, *new_roots])],
        )
        return _move_pieces(library, id_list(moves))


def _move_pieces(library: Library, folder_ids: str) -> int:
    """Where the new place was scanned already, the row that holds a decision is the one kept."""
    moving = "folder_id IN (SELECT value FROM json_each(?1))"
    twins = library.rows(
        "SELECT p.id, twin.id, d.genres > '' OR d.words > '' FROM pieces p CROSS JOIN pieces twin"
        " ON (twin.folder_id, twin.name, twin.number) = (moved(p.folder_id), p.name, p.number)"
        f" JOIN decisions d ON d.id = twin.id WHERE p.{moving} AND NOT p.removed"
        " AND NOT twin.removed AND moved(twin.folder_id) ISNULL",
        [folder_ids],
    )
    remove(library, [twin for _, twin, decided in twins if not decided])
    staying = id_list(id for id, _, decided in twins if decided)
    return history.change(
        library,
        "pieces",
        {"folder_id": "moved(t.folder_id)"},
        f"pieces t WHERE {moving} AND id NOT IN (SELECT value FROM json_each(?2))",
        [folder_ids, staying],
    )
