"""Decisions on a whole album or artist."""

from collections.abc import Sequence

from genredesk.library.catalogue.inheritance import NO_GENRES, SPLIT_OFF, DecisionScope
from genredesk.library.db import history
from genredesk.library.db.connection import Library
from genredesk.library.db.values import IN_IDS, Ids, id_list, join_slugs
from genredesk.library.labels import decisions
from genredesk.library.labels.decisions import Decision, Mode, Origin
from genredesk.wording import some_names

_UNCLAIMED = f"d.scope = '' AND d.origin IN ('', '{Origin.ACCEPTED}')"
# The pieces of a group for which a person has said nothing narrower.
_GOVERNED = {
    DecisionScope.ALBUM: f"d.scope IN ('album', 'artist') OR {_UNCLAIMED}",
    DecisionScope.ARTIST: f"(d.scope = 'artist' OR {_UNCLAIMED})"
    " AND NOT EXISTS (SELECT 1 FROM albums WHERE id = p.album_id AND genres > '')",
}
_LISTED = "t WHERE t.id IN (SELECT value FROM json_each(?1))"


def reach(library: Library, scope: DecisionScope, groups: Ids) -> dict[int, bool]:
    """The pieces of these albums or artists, and for each whether a decision on them reaches it."""
    rows = library.rows(
        f"SELECT p.id, {_GOVERNED[scope]} FROM pieces p CROSS JOIN decisions d ON d.id = p.id"
        f" WHERE p.{scope}_id {IN_IDS} AND NOT removed",
        [id_list(groups)],
    )
    return {id: bool(is_reached) for id, is_reached in rows}


def decide_groups(
    library: Library,
    scope: DecisionScope,
    groups: Sequence[int],
    genres: Sequence[str],
    *,
    only: Ids | None = None,
    origin: Origin = Origin.SET,
) -> int:
    """Decides albums or artists, also for their later pieces, and counts the pieces changed.

    It replaces accepted genres, and no narrower decision. `only` names the pieces to change
    instead. With the scope of a piece, those are decided each for itself.
    """
    if scope == DecisionScope.PIECE:
        return decisions.decide(library, groups if only is None else only, genres, origin=origin)
    with history.batch(library, "tag", "") as batch:
        slugs = decisions.slugs_for(library, genres)
        names = library.rows(f"SELECT name FROM {scope}s WHERE id {IN_IDS}", [id_list(groups[:3])])
        which = some_names([name for (name,) in names], len(groups))
        what = decisions.describe(library, Decision(slugs), Mode.SET)
        batch.text = batch.text or f"{what} for the {scope}{'s' * (len(groups) > 1)} {which}"
        listed = join_slugs(slugs)
        history.change(
            library, f"{scope}s", {"genres": "?2"}, f"{scope}s {_LISTED}", [id_list(groups), listed]
        )
        if only is None:
            only = [id for id, is_reached in reach(library, scope, groups).items() if is_reached]
        return history.change(
            library,
            "decisions",
            {"genres": "?2", "origin": "?3", "scope": "?4"},
            f"decisions {_LISTED}",
            [id_list(only), listed, *((origin, scope) if slugs else ("", ""))],
        )


def split_off_albums(library: Library, albums: Ids) -> None:
    """Within a batch: until they are decided, these inherit nothing from their artists."""
    source = f"albums {_LISTED} AND t.genres = ''"
    history.change(library, "albums", {"genres": "?2"}, source, [id_list(albums), NO_GENRES])


def split_off(library: Library, ids: Ids) -> int:
    """Leaves pieces to be decided by themselves: they inherit nothing from album or artist.

    A genre that they had from either is withdrawn.
    """
    with history.batch(library, "tag", f"Split off {decisions.name_pieces(library, ids)}"):
        return history.change(
            library,
            "decisions",
            {"genres": "''", "origin": "''", "scope": f"'{SPLIT_OFF}'"},
            f"decisions {_LISTED} AND (t.genres = '' OR t.scope IN ('album', 'artist'))",
            [id_list(ids)],
        )
