"""A piece whose file cannot be found is offline, and is never forgotten."""

import os

from genredesk.library.database import Library
from genredesk.library.locations import reachable
from genredesk.library.values import IN_IDS, Ids, id_list

# Values of `offline`.
MISSING = 1
LEFT_ITS_FILE = 2


def look_again(library: Library, ids: Ids) -> None:
    """Marks each piece as offline or not, by whether its file is there now."""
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
            if bool(offline) == os.path.exists(reachable(folder + name))  # noqa: PTH110
        ],
    )
