"""Stored features, and what a model makes of them from the content alone."""

import json
from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from genredesk.features.versions import current_signatures
from genredesk.library.catalogue.scan_results import PieceReading
from genredesk.library.db.connection import Library
from genredesk.library.db.values import IN_IDS, Ids, id_list
from genredesk.models.prediction import Embedding, Prediction, Vote
from genredesk.taxonomy.genre_state import GenreState

# A piece's `analysis` is the signature of its stored features.
CURRENT_FEATURES = f"p.analysis IN {tuple(sorted(current_signatures()))}"
UNANALYSED = "[null,{},{}]"  # stands for the content of a piece that has only its context


def decode(encoded: str | None, state: GenreState) -> Prediction:
    _, given, votes = json.loads(encoded or UNANALYSED)
    return in_present_genres(given, votes, state)


def content_by_node(encoded: str, state: GenreState) -> dict[str, float]:
    """The `by_node` of `decode`, for those who need no more."""
    return _pooled(json.loads(encoded)[1], state)


def in_present_genres(
    given: dict[str, float], votes: Mapping[str, tuple[str, float]], state: GenreState
) -> Prediction:
    """The prediction in the library's present genres: merged ones pool their probability."""
    probabilities = _pooled(given, state)
    if not probabilities:
        return Prediction()
    cast = {view: Vote(state.current(slug), p) for view, (slug, p) in votes.items()}
    return Prediction.of(probabilities, state.taxonomy, cast)


def _pooled(given: dict[str, float], state: GenreState) -> dict[str, float]:
    if given.keys() <= state.taxonomy.nodes.keys():
        return given
    pooled: dict[str, float] = {}
    for slug, probability in given.items():
        if (answer := state.current(slug)) in state.taxonomy:
            pooled[answer] = pooled.get(answer, 0) + probability
    return pooled


def store(library: Library, id: int, piece: PieceReading) -> None:
    """Keeps what an analysis gave. suggestions.show then shows it."""
    library.execute("REPLACE INTO features VALUES (?, ?)", [id, piece.packed])
    library.execute(
        "REPLACE INTO predictions VALUES (?, ?, ?, NULL)", [id, piece.model, piece.prediction]
    )
    if piece.embedding:
        library.execute("REPLACE INTO embeddings VALUES (?, ?, ?, ?)", [id, *piece.embedding])
    else:
        library.execute("DELETE FROM embeddings WHERE id = ?", [id])


def forget(library: Library, id: int) -> None:
    for table in ("features", "predictions", "embeddings"):
        library.execute(f"DELETE FROM {table} WHERE id = ?", [id])


def renew(library: Library, model: str, fresh: Sequence[tuple[int, str, Embedding | None]]) -> None:
    """Replaces other models' predictions, by piece id. A piece analysed meanwhile keeps its own."""
    library.execute_many(
        "REPLACE INTO embeddings SELECT id, ?, ?, ? FROM predictions WHERE id = ? AND model != ?",
        [(*embedding, id, model) for id, _, embedding in fresh if embedding],
    )
    library.execute_many(
        "UPDATE predictions SET model = ?1, own = ?2, shown = NULL WHERE id = ?3 AND model != ?1",
        [(model, prediction, id) for id, prediction, _ in fresh],
    )


def has_features(library: Library) -> bool:
    return bool(library.value("SELECT 1 FROM features LIMIT 1"))


def packed_features(library: Library, ids: Ids) -> list[tuple[int, bytes]]:
    return library.rows(
        "SELECT id, packed FROM pieces p JOIN features USING (id)"
        f" WHERE id {IN_IDS} AND {CURRENT_FEATURES}",
        [id_list(ids)],
    )


def embedded(library: Library, ids: Ids, bundled: str) -> list[tuple[int, str, bytes, str]]:
    """Id, medium, embedding and own prediction of the pieces that this bundled model embedded."""
    return library.rows(
        "SELECT id, medium, packed, own FROM embeddings t JOIN predictions USING (id)"
        f" WHERE id {IN_IDS} AND t.model = ?",
        [id_list(ids), bundled],
    )


def outdated(library: Library, model: str) -> NDArray[np.int64]:
    """Pieces whose stored features this version of the model has yet to score."""
    return library.ids(
        "SELECT id FROM predictions JOIN pieces p USING (id)"
        f" WHERE (model < ?1 OR model > ?1) AND {CURRENT_FEATURES} ORDER BY id",
        [model],
    )
