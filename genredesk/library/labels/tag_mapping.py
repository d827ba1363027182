"""What files' genre tags mean among the library's genres, kept true as those genres change."""

import json
from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from genredesk.library.db.connection import Library
from genredesk.library.db.values import IN_IDS, join_slugs, split_slugs
from genredesk.taxonomy.genre_state import GenreState
from genredesk.taxonomy.tag_meaning import tag_meaning


class Meaning(NamedTuple):
    """A TagMeaning, as the columns of these names in `pieces`."""

    file_slugs: str
    tag_slugs: str
    tag_domains: str
    written_slugs: str
    tag_unknown: bool


def meaning(spelled: Sequence[str], suggested: Sequence[str], state: GenreState) -> Meaning:
    in_file, tagged, implied, written, has_unknown = tag_meaning(spelled, suggested, state)
    return Meaning(
        join_slugs(in_file),
        join_slugs(tagged),
        join_slugs(implied),
        join_slugs(written),
        has_unknown,
    )


def refresh(library: Library) -> None:
    """Follows any change among the library's genres; quick when there is none."""
    with library.transaction():
        _place_new_genres(library)
        state = library.genre_state
        if state.checksum == library.setting("genres_as_mapped"):
            return
        library.set_setting("genres_as_mapped", state.checksum)
        map_again(library)
        if state.shape != library.setting("genres_as_weighed", 0):
            library.set_setting("genres_as_weighed", state.shape)
            library.execute("UPDATE suggestions SET evidence_hash = NULL")
            library.execute("INSERT OR IGNORE INTO stale SELECT id FROM predictions")


def map_again(library: Library) -> None:
    """Maps every spelling in the library anew, as after a change to the user's spellings."""
    columns, marks = ", ".join(Meaning._fields), ", ".join("?" * len(Meaning._fields))
    with library.transaction():
        state = library.genre_state
        groups = library.rows(
            f"SELECT json_group_array(id), file_genres, suggested_genres, {columns} FROM pieces"
            f" WHERE file_genres_key > '' GROUP BY file_genres, suggested_genres, {columns}"
        )
        for ids, spelled, suggested, *stored in groups:
            meant = meaning(json.loads(spelled), json.loads(suggested), state)
            if meant != tuple(stored):
                library.execute(
                    f"UPDATE pieces SET ({columns}) = ({marks}) WHERE id {IN_IDS}", [*meant, ids]
                )
                library.execute(
                    "INSERT OR IGNORE INTO changed SELECT value FROM json_each(?)", [ids]
                )


def _place_new_genres(library: Library) -> None:
    """A genre that no one has placed goes under the domain predicted for most of its pieces."""
    if library.genre_state.house_list:
        return
    base = library.genre_state.base
    unplaced = library.rows(
        "SELECT slug, heard_domain FROM genres"
        " WHERE domain ISNULL AND active AND merged_into ISNULL"
    )
    unplaced = [row for row in unplaced if row[0] not in base]
    if not unplaced:
        return
    combinations = [row[0] for row in library.rows("SELECT DISTINCT genres FROM decisions")]
    slugs = {slug for slug, _ in unplaced}
    naming = [genres for genres in combinations if not slugs.isdisjoint(split_slugs(genres))]
    predicted: dict[str, Counter[str]] = defaultdict(Counter)
    for genres, domain, count in library.rows(
        "SELECT genres, own_domain, count(*) FROM decisions JOIN suggestions USING (id)"
        f" WHERE genres {IN_IDS} AND own_domain > '' GROUP BY 1, 2",
        [json.dumps(naming)],
    ):
        for slug in split_slugs(genres):
            predicted[slug][domain] += count
    for slug, domain in unplaced:
        for commonest, count in predicted[slug].most_common(1):
            if count > predicted[slug][domain]:
                sql = "UPDATE genres SET heard_domain = ? WHERE slug = ?"
                library.execute(sql, [commonest, slug])
