"""Puts the review queue in the order in which its answers teach most."""

from genredesk.library.db.connection import Library
from genredesk.library.predictions import suggestions
from genredesk.library.search.review_order import doubtful_pieces
from genredesk.models.personal.active_learning import doubt, question_order

MOST_QUESTIONS = 5000  # the rest follow them, the least confident first


def order_review(library: Library) -> None:
    rows = doubtful_pieces(library, MOST_QUESTIONS)
    doubts = [doubt(shown.probabilities.values()) for _, _, shown in rows]
    order = question_order(doubts, [group for _, group, _ in rows])
    suggestions.set_priorities(
        library, {rows[row][0]: len(order) - turn for turn, row in enumerate(order)}
    )
