"""What a person needs to see of a group in order to decide it, and what their answer does."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from genredesk.library.catalogue.inheritance import DecisionScope
from genredesk.library.db import history
from genredesk.library.db.connection import Library
from genredesk.library.db.values import IN_IDS, Ids, id_list, split_slugs
from genredesk.library.identity.doubts import IN_DOUBT
from genredesk.library.labels import decisions, group_decisions
from genredesk.library.labels.decisions import Origin
from genredesk.library.predictions.explanations import name_says, pooled_guess
from genredesk.library.search.groups import Group

MOST_POOLED = 32  # pieces, spread over the group


class Card(NamedTuple):
    tracks: list[int]  # the odd ones first, then by album and file
    odd: set[int]  # sure of another genre than the group's
    typical: int  # the piece that is surest of the group's genre
    guesses: list[tuple[str, float]]  # mean probabilities, the likeliest first
    name_says: str
    albums: int
    artists: int
    saved: tuple[str, ...]  # the genres that most of the tracks have been given meanwhile
    # Of the album's or artist's other pieces:
    settled: Counter[str]  # by genre
    accepted: list[int]


def card_for(library: Library, group: Group) -> Card:
    rows = library.rows(
        "SELECT p.id, s.genre, s.confidence, s.suggestion, d.genres, album_id, artist_id"
        " FROM pieces p CROSS JOIN suggestions s ON s.id = p.id"
        f" CROSS JOIN decisions d ON d.id = p.id WHERE p.id {IN_IDS}"
        " ORDER BY album_key, folder_id, name_key, number",
        [id_list(group.ids)],
    )
    ids, genres, confidences, suggestions, decided, albums, artists = zip(*rows, strict=True)
    sample = ids[:: -(-len(ids) // MOST_POOLED)]
    guesses = _pooled(library, sample)
    usual = guesses[0][0] if guesses else ""
    are_compatible = library.genre_state.all.are_compatible
    odd = {
        id
        for id, genre, suggestion in zip(ids, genres, suggestions, strict=True)
        if usual and suggestion and suggestion == genre and not are_compatible(genre, usual)
    }
    typical = max(range(len(ids)), key=lambda at: (genres[at] == usual, confidences[at]))
    return Card(
        sorted(ids, key=lambda id: id not in odd),
        odd if 2 * len(odd) < len(ids) else set(),
        ids[typical],
        guesses,
        name_says(library, sample),
        len(set(filter(None, albums))),
        len(set(filter(None, artists))),
        split_slugs(Counter(decided).most_common(1)[0][0]),
        *_others(library, group),
    )


def answer(
    library: Library,
    group: Group,
    genres: Sequence[str],
    ids: Sequence[int],
    origin: Origin = Origin.SET,
) -> None:
    """Gives genres to the pieces `ids`, and splits off the rest of the group.

    It is the album's or artist's decision too, unless most of its pieces are left otherwise.
    """
    with history.batch(library, "tag", ""):
        slugs = decisions.slugs_for(library, genres)
        is_whole = group.scope != DecisionScope.PIECE and _most_agree(library, group, slugs, ids)
        scope = group.scope if is_whole else DecisionScope.PIECE
        group_decisions.decide_groups(library, scope, [group.id], slugs, only=ids, origin=origin)
        if is_whole:
            group_decisions.split_off(library, set(group.ids).difference(ids))
            group_decisions.split_off_albums(library, group.other_albums)


def _most_agree(library: Library, group: Group, slugs: Sequence[str], ids: Ids) -> bool:
    are_compatible, balance = library.genre_state.all.are_compatible, 0
    for is_answered, genres, count in library.rows(
        f"SELECT id {IN_IDS}, d.genres, count(*) FROM pieces CROSS JOIN decisions d USING (id)"
        f" WHERE {group.scope}_id = ? AND NOT removed AND coalesce(album_id, 0) NOT {IN_IDS}"
        " GROUP BY 1, 2",
        [id_list(ids), group.id, id_list(group.other_albums)],
    ):
        agrees = any(are_compatible(one, slug) for one in split_slugs(genres) for slug in slugs)
        balance += count if is_answered or agrees else -count
    return balance >= 0


def offered_genres(library: Library) -> set[str]:
    """Those on the house list, if there is one, and none that is too broad for a tag."""
    state = library.genre_state
    return {slug for slug in state.listed.nodes if not state.all.nodes[slug].too_broad}


def undecided(library: Library, ids: Ids, *, or_accepted: bool = False) -> tuple[int, ...]:
    rows = library.rows(
        f"SELECT id FROM decisions d CROSS JOIN pieces p USING (id) WHERE id {IN_IDS}"
        f" AND (+d.genres = '' OR {IN_DOUBT} OR ? AND origin = '{Origin.ACCEPTED}')"
        " AND NOT removed",
        [id_list(ids), or_accepted],
    )
    return tuple(id for (id,) in rows)


def _pooled(library: Library, ids: Sequence[int]) -> list[tuple[str, float]]:
    guess, offered = pooled_guess(library, ids), offered_genres(library)
    means = guess.probabilities | {guess.genre or "": guess.confidence}  # a domain's is its total
    return sorted((one for one in means.items() if one[0] in offered), key=lambda one: -one[1])


def _others(library: Library, group: Group) -> tuple[Counter[str], list[int]]:
    settled: Counter[str] = Counter()
    accepted: list[int] = []
    if group.scope != DecisionScope.PIECE:
        for genres, origin, count, ids in library.rows(
            "SELECT d.genres, origin, count(*), group_concat(id) FROM pieces CROSS JOIN decisions d"
            f" USING (id) WHERE {group.scope}_id = ? AND NOT removed AND +d.genres > ''"
            f" AND id NOT {IN_IDS} GROUP BY 1, 2",
            [group.id, id_list(group.ids)],
        ):
            settled.update(dict.fromkeys(split_slugs(genres), count))
            if origin == Origin.ACCEPTED:
                accepted += map(int, ids.split(","))
    return settled, accepted
