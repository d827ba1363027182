"""Deciding what a query selects: as albums or artists, where it asks for them as such."""

from collections.abc import Sequence
from typing import NamedTuple

from genredesk.library.catalogue.inheritance import DecisionScope
from genredesk.library.db import history
from genredesk.library.db.connection import Library
from genredesk.library.db.values import id_list
from genredesk.library.labels import decisions, group_decisions
from genredesk.library.labels.decisions import Decision, Mode
from genredesk.library.search import browse
from genredesk.library.search.query import parse_group
from genredesk.library.search.syntax import parse


class Selection(NamedTuple):
    ids: Sequence[int]
    scope: DecisionScope = DecisionScope.PIECE
    groups: Sequence[int] = ()  # the albums or artists among them
    other_albums: Sequence[int] = ()  # an artist's albums that were left out


def select(library: Library, query: str) -> Selection:
    ids = browse.find(library, query).tolist()
    terms = [term for term in parse(query) if not term.is_excluded]
    for term in terms:
        if term.field.lower() == "group":
            scope, id = parse_group(term.value)
            left_out = [
                one.value for one in parse(query) if one.is_excluded and one.field == "album_id"
            ]
            albums = [int(album) for value in left_out for album in value.split(",")]
            others = f" ^album_id:{','.join(left_out)}" if left_out else ""
            size = len(browse.find(library, f"group:{scope}-{id}{others}"))
            if scope == DecisionScope.PIECE or 2 * len(ids) < size:
                return Selection(ids)  # a few pieces do not speak for the rest
            return Selection(ids, scope, [id], albums)
    fields = {term.field.lower().removesuffix("_id") for term in terms}
    if not fields or not fields <= {"album", "artist"}:
        return Selection(ids)
    scope = DecisionScope.ALBUM if "album" in fields else DecisionScope.ARTIST
    whole = library.rows(
        f"WITH found AS (SELECT value AS id FROM json_each(?)) SELECT {scope}_id FROM pieces"
        f" WHERE {scope}_id IN (SELECT {scope}_id FROM found JOIN pieces USING (id))"
        " AND NOT removed GROUP BY 1 HAVING min(id IN found)",
        [id_list(ids)],
    )
    return Selection(ids, scope, [id for (id,) in whole])


def decide_selection(
    library: Library, selection: Selection, decision: Decision, mode: Mode = Mode.SET
) -> tuple[int, int]:
    """Counts the pieces that changed, and those left as they are for a narrower decision."""
    ids, scope, groups, other_albums = selection
    genres, tags, note = decision
    if not groups or genres is None or mode != Mode.SET:
        return decisions.decide(library, ids, genres, tags=tags, note=note, mode=mode), 0
    with history.batch(library, "tag", "") as batch:
        reach = group_decisions.reach(library, scope, groups)
        reached = [id for id in ids if reach.get(id)]
        group_decisions.decide_groups(library, scope, groups, genres, only=reached)
        if genres:
            group_decisions.split_off_albums(library, other_albums)
        decisions.decide(library, [id for id in ids if id not in reach], genres)
        if tags is not None or note is not None:
            decisions.decide(library, ids, tags=tags, note=note)
    return batch.count, sum(not reach.get(id, True) for id in ids)
