"""Puts the review queue in the order in which its answers teach most."""

from genredesk.library.db.connection import Library
from genredesk.library.labels.training_labels import REVIEW_GROUP
from genredesk.library.predictions import suggestions
from genredesk.library.predictions.store import decode
from genredesk.library.search.lists import SmartList, list_condition
from genredesk.models.personal.active_learning import doubt, question_order

MOST_QUESTIONS = 5000  # the rest follow them, the least confident first


def order_review(library: Library) -> None:
    # In a large library the doubtful pieces are sampled from all over, by a hash of the id.
    rows = library.rows(
        f"SELECT id, {REVIEW_GROUP}, coalesce(shown, own) FROM pieces JOIN predictions USING (id)"
        " WHERE id IN (SELECT id FROM pieces p JOIN suggestions s USING (id)"
        " JOIN decisions d USING (id) WHERE NOT removed AND +s.genre > ''"
        f" AND {list_condition(SmartList.REVIEW, library.threshold, library.taxonomy)}"
        " ORDER BY confidence > 0.6, id * 2654435761 % 4294967296 LIMIT ?)",
        [MOST_QUESTIONS],
    )
    vocabulary = library.genre_state
    doubts = [doubt(decode(text, vocabulary).probabilities.values()) for _, _, text in rows]
    order = question_order(doubts, [group for _, group, _ in rows])
    suggestions.set_priorities(
        library, {rows[row][0]: len(order) - turn for turn, row in enumerate(order)}
    )
