"""A person's corrections of titles, names and facets, shown in place of the file's.

`pieces` holds the values that are shown. A piece that was ever corrected has a row in
`corrections`, with what the person said and what the file says, each as JSON by field.
"""

import json
from collections.abc import Mapping
from typing import Any

from genredesk.library.catalogue import artists
from genredesk.library.db.connection import Library
from genredesk.library.db.values import IN_IDS, Ids, id_list
from genredesk.library.fields.registry import corrected, to_columns


def shown_columns(library: Library, id: int | None, from_file: Mapping[str, Any]) -> dict[str, Any]:
    """The columns of a piece whose file has just been read. `id` is None for a new one."""
    said = id and library.value("SELECT corrected FROM corrections WHERE id = ?", [id])
    if not said:
        return to_columns(from_file)
    library.execute(
        "UPDATE corrections SET from_file = ? WHERE id = ?", [json.dumps(from_file), id]
    )
    return to_columns(corrected(from_file, json.loads(said)))


def show(library: Library, ids: Ids) -> None:
    """Brings `pieces` up to date, after these pieces' corrections have changed."""
    found = library.rows(
        f"SELECT id, from_file, corrected FROM corrections WHERE id {IN_IDS}", [id_list(ids)]
    )
    if not found:
        return
    rows = [
        to_columns(corrected(json.loads(from_file), json.loads(said))) | {"id": id}
        for id, from_file, said in found
    ]
    settings = ", ".join(f"{column} = :{column}" for column in to_columns({}))
    library.execute_many(f"UPDATE pieces SET {settings} WHERE id = :id", rows)
    artists.assign(library.db, [id for id, _, _ in found])
