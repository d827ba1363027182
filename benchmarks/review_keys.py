"""Counts the keys with which a librarian who knows every genre finishes the window's review.

They go through the pages first and then the cards, and leave no track with a wrong genre. Every
key counts but those for listening. A tick that needs changing takes two: an arrow and the minus.
"""

from collections import Counter
from collections.abc import Sequence

from genredesk.library.catalogue.inheritance import DecisionScope
from genredesk.library.db.connection import Library
from genredesk.library.predictions import suggestions
from genredesk.library.search.cards import answer, card_for, offered_genres
from genredesk.library.search.groups import Group, review_groups
from genredesk.ui.review.card import DIGITS
from genredesk.ui.review.page import COLUMNS, ROWS, next_page
from genredesk.ui.table.columns import known_genres
from genredesk.ui.widgets.names_edit import completions
from tools.context.librarians import Track

CHOICES = len(DIGITS)


def keys_to_finish(library: Library, tracks: Sequence[Track]) -> int:
    """`tracks` are in the order of their ids, from 1."""
    by_id = dict(enumerate(tracks, 1))
    keys = 1 + _pages(library, by_id)  # one opens the review
    while groups := _left(library):
        keys += _card(library, groups[0], by_id)
    return keys


def _left(library: Library) -> list[Group]:
    suggestions.refresh(library)
    return review_groups(library)


def _pages(library: Library, tracks: dict[int, Track]) -> int:
    keys, passed, genres = 0, set[int](), offered_genres(library)
    while page := next_page([one for one in _left(library) if passed.isdisjoint(one.ids)], genres):
        keys += 1
        for group in page[: COLUMNS * ROWS]:
            passed.update(group.ids)
            if group.genre and all(tracks[id].is_right(group.genre) for id in group.ids):
                answer(library, group, [group.genre], group.ids)
            else:
                keys += 1
    return keys


def _card(library: Library, group: Group, tracks: dict[int, Track]) -> int:
    card = card_for(library, group)
    guesses = [slug for slug, _ in card.guesses]
    commonest = Counter(tracks[id].labels[0] for id in group.ids).most_common(1)[0][0]
    genre = max(
        [*guesses[:CHOICES], commonest],
        key=lambda slug: sum(tracks[id].is_right(slug) for id in group.ids),
    )
    wrong = tuple(id for id in group.ids if not tracks[id].is_right(genre))
    keys = 1 if genre in guesses[:CHOICES] else _typed(library, genre, guesses)
    keys += 2 * len(card.odd.symmetric_difference(wrong))
    right = [id for id in group.ids if id not in wrong]
    answer(library, group, [genre], right)
    if wrong:
        rest = Group(DecisionScope.PIECE, wrong[0], group.name, wrong, None, 0)
        keys += _card(library, rest, tracks)
    return keys


def _typed(library: Library, genre: str, guesses: Sequence[str]) -> int:
    """The letters until it is the first completion, and Enter."""
    name, known = library.taxonomy.name, known_genres(library)
    wanted, likely = name(genre), [name(slug) for slug in guesses]
    return 1 + next(
        letters
        for letters in range(1, len(wanted) + 1)
        if completions(wanted[:letters], known, likely)[0] == wanted
    )
