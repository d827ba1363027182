"""Making and withdrawing corrections, as steps of history. No file is changed."""

import json
from collections.abc import Iterable, Mapping
from typing import Any

from genredesk.errors import GenreDeskError
from genredesk.library.db import history
from genredesk.library.db.connection import Library
from genredesk.library.db.values import IN_IDS, Ids, id_list
from genredesk.library.fields.registry import CORRECTABLE, FIELDS, from_columns

ARTIST = "artist"  # stands for whichever credit is shown as a piece's artist
LONGEST_VALUE = 1000  # characters

_LISTED = "corrections t WHERE t.id IN (SELECT value FROM json_each(?1))"
_ARTISTS_ROLE = (
    "CASE WHEN performer > '' THEN 'performer' WHEN album_artist > '' THEN 'album_artist'"
    " WHEN composer > '' OR kind = 'score' THEN 'composer' ELSE 'performer' END"
)


def parse(texts: Mapping[str, str]) -> dict[str, Any]:
    """Values by field, from what a person typed. An empty text says that there is none."""
    values = {}
    for name, text in texts.items():
        field = FIELDS[name]
        if name == "title" and not text.strip():
            raise GenreDeskError("A title cannot be empty")
        if len(text) > LONGEST_VALUE:
            raise GenreDeskError(f"{field.label} may have {LONGEST_VALUE:,} characters at most")
        try:
            values[name] = field.type.parse(text.strip()) if text.strip() else None
        except ValueError:
            raise GenreDeskError(f"{field.label} cannot be “{text}”") from None
    return values


def correct(library: Library, ids: Ids, values: Mapping[str, Any]) -> int:
    """Sets fields to values from `parse`, and counts the pieces that this changed."""
    listed = id_list(ids)
    labels = ", ".join(FIELDS[name].label.lower() for name in values)
    with history.batch(library, "correct", f"Correct {labels}") as batch:
        _keep_file_values(library, listed)
        by_role = f"SELECT {_ARTISTS_ROLE}, json_group_array(id) FROM pieces WHERE id {IN_IDS}"
        for role, some in library.rows(f"{by_role} GROUP BY 1", [listed]):
            named = {role if name == ARTIST else name: value for name, value in values.items()}
            pairs = "".join(f", '$.{name}', json(?{at})" for at, name in enumerate(named, 2))
            batch.count += history.change(
                library,
                "corrections",
                {"corrected": f"json_set(t.corrected{pairs})"},
                _LISTED,
                [some, *map(json.dumps, named.values())],
            )
    return batch.count


def restore(library: Library, ids: Ids, names: Iterable[str] = CORRECTABLE) -> int:
    """Goes back to what the files say of these fields, and counts the pieces that this changed."""
    paths = "".join(f", '$.{FIELDS[name].name}'" for name in names)
    with history.batch(library, "correct", "Withdraw corrections") as batch:
        values = {"corrected": f"json_remove(t.corrected{paths})"}
        batch.count = history.change(library, "corrections", values, _LISTED, [id_list(ids)])
    return batch.count


def shared_values(library: Library, ids: Ids) -> dict[str, Any]:
    """The correctable fields in which these pieces all agree, with their values."""
    bounds = ", ".join(
        f"min({name}), min({name}) IS max({name}) AND count({name}) IN (0, count(*))"
        for name in CORRECTABLE
    )
    [row] = library.rows(f"SELECT {bounds} FROM pieces WHERE id {IN_IDS}", [id_list(ids)])
    found = zip(CORRECTABLE, row[::2], row[1::2], strict=True)
    return {name: FIELDS[name].type.load(value) for name, value, is_shared in found if is_shared}


def _keep_file_values(library: Library, listed: str) -> None:
    rows = library.rows(
        f"SELECT id, {', '.join(FIELDS)} FROM pieces WHERE id {IN_IDS}"
        " AND id NOT IN (SELECT id FROM corrections)",
        [listed],
    )
    values = ((id, from_columns(dict(zip(FIELDS, row, strict=True)))) for id, *row in rows)
    library.db.table("corrections").insert_all(
        {"id": id, "corrected": "{}", "from_file": json.dumps(stated)} for id, stated in values
    )
