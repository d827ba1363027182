"""Stored features, and what a model makes of them from the content alone."""

import json
from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from genredesk.features.stored import FEATURES_VERSION, Features, unpack
from genredesk.library.database import Library, Vocabulary
from genredesk.library.values import IN_IDS, Ids, id_list
from genredesk.models.prediction import Prediction, Vote

# A piece's `analysis` is FEATURES_VERSION, with a suffix where the encoder took part.
CURRENT_FEATURES = f"CAST(p.analysis AS INTEGER) = {FEATURES_VERSION}"


def decode(encoded: str | None, vocabulary: Vocabulary) -> Prediction:
    """The prediction in the library's present genres: merged ones pool their probability."""
    genre, given, votes = json.loads(encoded or "[null, {}, {}]")
    if genre is None:
        return Prediction()
    taxonomy, ever, successors, _ = vocabulary
    probabilities: dict[str, float] = given
    if successors or not given.keys() <= ever.genres.keys() | ever.domains.keys():
        probabilities = {}
        for slug, probability in given.items():
            if (answer := successors.get(slug, slug)) in taxonomy:
                probabilities[answer] = probabilities.get(answer, 0) + probability
    if not probabilities:
        return Prediction()
    votes = {view: Vote(successors.get(slug, slug), p) for view, (slug, p) in votes.items()}
    return Prediction.of(probabilities, taxonomy, votes)


def store(library: Library, id: int, packed: bytes | None, model: str, encoded: str) -> None:
    """Keeps what an analysis gave. suggestions.show then shows it."""
    library.execute("REPLACE INTO features VALUES (?, ?)", [id, packed])
    library.execute("REPLACE INTO predictions VALUES (?, ?, ?, NULL)", [id, model, encoded])


def forget(library: Library, id: int) -> None:
    library.execute("DELETE FROM features WHERE id = ?", [id])
    library.execute("DELETE FROM predictions WHERE id = ?", [id])


def renew(library: Library, model: str, encoded: Sequence[tuple[int, str]]) -> None:
    """Replaces other models' predictions, by piece id. A piece analysed meanwhile keeps its own."""
    library.execute_many(
        "UPDATE predictions SET model = ?1, own = ?2, shown = NULL WHERE id = ?3 AND model != ?1",
        [(model, prediction, id) for id, prediction in encoded],
    )


def features(library: Library, ids: Ids) -> Iterator[tuple[int, Features]]:
    """The stored features of those pieces that have any of the present version."""
    wanted = np.fromiter(ids, np.int64)
    for start in range(0, len(wanted), 1000):
        for id, packed in packed_features(library, wanted[start : start + 1000]):
            yield id, unpack(packed)


def packed_features(library: Library, ids: Ids) -> list[tuple[int, bytes]]:
    return library.rows(
        "SELECT id, packed FROM pieces p JOIN features USING (id)"
        f" WHERE id {IN_IDS} AND {CURRENT_FEATURES}",
        [id_list(ids)],
    )


def outdated(library: Library, model: str) -> NDArray[np.int64]:
    """Pieces whose stored features this version of the model has yet to judge."""
    return library.ids(
        "SELECT id FROM predictions JOIN pieces p USING (id)"
        f" WHERE (model < ?1 OR model > ?1) AND {CURRENT_FEATURES} ORDER BY id",
        [model],
    )
