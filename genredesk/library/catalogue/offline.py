"""A piece whose file cannot be found is offline, and is never forgotten."""

import os

from genredesk.library.db.connection import Library
from genredesk.library.db.values import IN_IDS, Ids, fold, id_list
from genredesk.stored_paths import to_path

# Values of `offline`.
MISSING = 1
LEFT_ITS_FILE = 2
# The value of `removed` for a row that the scan, and not a person, took out of view.
HIDDEN = 2


def mount_point(folder: bytes) -> bytes:
    """Where the drive that holds a stored folder path is attached."""
    path = to_path(folder)
    return os.fsencode(next((one for one in (path, *path.parents) if os.path.ismount(one)), ""))


def is_attached(mount: bytes | None) -> bool:
    """Whether a drive is at its `mount_point`. Where that is not known, it is taken to be."""
    return not mount or os.path.ismount(mount)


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
