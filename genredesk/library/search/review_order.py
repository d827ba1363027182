"""The pieces among which the order of review is chosen."""

from genredesk.library.db.connection import Library
from genredesk.library.labels.training_labels import REVIEW_GROUP
from genredesk.library.predictions.store import decode
from genredesk.library.search.lists import SmartList, list_condition
from genredesk.models.prediction import Prediction


def doubtful_pieces(library: Library, most: int) -> list[tuple[int, str, Prediction]]:
    """Id, group and shown prediction. A large library is sampled all over, by a hash of the id."""
    rows = library.rows(
        f"SELECT id, {REVIEW_GROUP}, coalesce(shown, own) FROM pieces JOIN predictions USING (id)"
        " WHERE id IN (SELECT id FROM pieces p JOIN suggestions s USING (id)"
        " JOIN decisions d USING (id) WHERE NOT removed AND +s.genre > ''"
        f" AND {list_condition(SmartList.REVIEW, library.threshold, library.taxonomy)}"
        " ORDER BY confidence > 0.6, id * 2654435761 % 4294967296 LIMIT ?)",
        [most],
    )
    state = library.genre_state
    return [(id, group, decode(text, state)) for id, group, text in rows]
