"""The stored embeddings, as retraining and More like this read them."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from genredesk.library.db.connection import Library
from genredesk.library.db.values import IN_IDS, Ids, id_list

_PRESENT = "id NOT IN (SELECT id FROM pieces WHERE removed)"
_CHUNK = 4000


def undecided(library: Library) -> NDArray[np.int64]:
    """The pieces that have an embedding and no decision."""
    return library.ids(
        f"SELECT id FROM embeddings JOIN decisions USING (id) WHERE +genres = '' AND {_PRESENT}"
    )


def of_medium(library: Library, bundled: str, medium: str) -> Iterator[list[tuple[int, bytes]]]:
    """Ids and packed embeddings, some thousands at a time."""
    rows = [(-1, b"")]
    while rows := library.rows(
        "SELECT id, packed FROM embeddings WHERE id > ? AND model = ? AND medium = ?"
        f" AND {_PRESENT} ORDER BY id LIMIT ?",
        [rows[-1][0], bundled, medium, _CHUNK],
    ):
        yield rows


def signed_features(library: Library, ids: Ids) -> dict[int, tuple[bytes, str]]:
    """The packed features that embeddings were made from, with their signatures."""
    sql = f"SELECT id, packed, analysis FROM pieces JOIN features USING (id) WHERE id {IN_IDS}"
    return {id: (packed, signature) for id, packed, signature in library.rows(sql, [id_list(ids)])}


def stored_suggestions(library: Library, ids: Ids) -> dict[int, str]:
    return dict(
        library.rows(f"SELECT id, suggestion FROM suggestions WHERE id {IN_IDS}", [id_list(ids)])
    )


def analysed_count(library: Library) -> int:
    return int(library.value("SELECT count(*) FROM features"))
