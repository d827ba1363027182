"""More like this: the pieces that measure, and are classed, most like the chosen ones."""

import numpy as np

from genredesk.errors import GenreDeskError
from genredesk.library.db.connection import Library
from genredesk.library.db.values import Ids
from genredesk.library.predictions import embeddings, store
from genredesk.models.active import ModelChoice
from genredesk.models.personal.local_regression import similarity
from genredesk.models.reference_set import Embeddings

COUNT = 100
MOST_CHOSEN = 50


def more_like(library: Library, ids: Ids, count: int = COUNT) -> list[int]:
    """The chosen pieces, then the closest others. Scores meet scores, and recordings recordings."""
    bundled = ModelChoice().load()
    drawn = store.embedded(library, list(ids)[:MOST_CHOSEN], bundled.version)
    if not drawn:
        raise GenreDeskError("There is nothing to compare: it has not been analysed")
    medium = drawn[0][1]
    chosen = {id: packed for id, kind, packed, _ in drawn if kind == medium}
    reference = bundled.reference_set(medium)
    wanted = reference.coordinates(Embeddings.unpack(list(chosen.values())))
    found: list[int] = []
    likeness = []
    for rows in embeddings.of_medium(library, bundled.version, medium):
        found += [id for id, _ in rows]
        coordinates = reference.coordinates(Embeddings.unpack([packed for _, packed in rows]))
        likeness.append(similarity(coordinates, wanted).mean(axis=1))
    closest = np.argsort(-np.concatenate([[], *likeness]), kind="stable")[: count + len(chosen)]
    return [*chosen, *[found[row] for row in closest if found[row] not in chosen][:count]]
