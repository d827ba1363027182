"""What files' genre tags mean among the library's genres, kept true as those genres change."""

import json
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from genredesk.library.db.connection import Library, Vocabulary
from genredesk.library.db.values import IN_IDS, join_slugs
from genredesk.taxonomy.spellings import genres_meant, is_junk
from genredesk.taxonomy.tree import bundled_taxonomy


class Meaning(NamedTuple):
    """The columns of the same names in `pieces`."""

    file_slugs: str
    tag_slugs: str
    tag_domains: str  # the tags' nodes, with all those above them
    tag_unknown: bool


def meaning(spelled: Sequence[str], suggested: Sequence[str], vocabulary: Vocabulary) -> Meaning:
    """What GenreDesk wrote from its own suggestion is in the file, but is no one's tag."""
    meant = {
        text: [
            vocabulary.successors.get(slug, slug) for slug in genres_meant(text, vocabulary.spelled)
        ]
        for text in spelled
    }
    tags = [slugs for text, slugs in meant.items() if text not in suggested]
    lineage = vocabulary.taxonomy.lineage
    return Meaning(
        join_slugs(slug for slugs in meant.values() for slug in slugs),
        join_slugs(slug for slugs in tags for slug in slugs),
        join_slugs(one for slugs in tags for slug in slugs for one in lineage(slug)),
        any(not (slugs or text in suggested or is_junk(text)) for text, slugs in meant.items()),
    )


def refresh(library: Library) -> None:
    """Follows any change among the library's genres; quick when there is none."""
    with library.transaction():
        _place_new_genres(library)
        _, ever, successors, _ = library.vocabulary
        names = repr([ever.to_json(), successors])
        if names == library.setting("genres_as_mapped"):
            return
        library.set_setting("genres_as_mapped", names)
        map_again(library)
        moved = library.rows("SELECT slug, domain FROM genres WHERE domain NOTNULL")
        merged = library.rows("SELECT slug, merged_into FROM genres WHERE merged_into NOTNULL")
        shape = repr([moved, merged])
        if shape != library.setting("genres_as_weighed", repr([[], []])):
            library.set_setting("genres_as_weighed", shape)
            library.execute("UPDATE suggestions SET evidence_hash = NULL")
            library.execute("INSERT OR IGNORE INTO unsettled SELECT id FROM predictions")


def map_again(library: Library) -> None:
    """Maps every spelling in the library anew, as after a change to the user's spellings."""
    columns = ", ".join(Meaning._fields)
    with library.transaction():
        vocabulary = library.vocabulary
        groups = library.rows(
            f"SELECT json_group_array(id), file_genres, suggested_genres, {columns} FROM pieces"
            f" WHERE file_genres_key > '' GROUP BY file_genres, suggested_genres, {columns}"
        )
        for ids, spelled, suggested, *stored in groups:
            meant = meaning(json.loads(spelled), json.loads(suggested), vocabulary)
            if meant != tuple(stored):
                library.execute(
                    f"UPDATE pieces SET ({columns}) = (?, ?, ?, ?) WHERE id {IN_IDS}", [*meant, ids]
                )
                library.execute(
                    "INSERT OR IGNORE INTO changed SELECT value FROM json_each(?)", [ids]
                )


def _place_new_genres(library: Library) -> None:
    """A genre that no one has placed goes under the domain most of its examples are heard as."""
    unplaced = library.rows(
        "SELECT slug, heard_domain FROM genres"
        " WHERE domain ISNULL AND active AND merged_into ISNULL"
    )
    unplaced = [row for row in unplaced if row[0] not in bundled_taxonomy()]
    if not unplaced:
        return
    combinations = [row[0] for row in library.rows("SELECT DISTINCT genres FROM decisions")]
    for slug, domain in unplaced:
        naming = json.dumps([genres for genres in combinations if f",{slug}," in genres])
        heard = Counter(
            dict(
                library.rows(
                    "SELECT own_domain, count(*) FROM decisions JOIN suggestions USING (id)"
                    f" WHERE genres {IN_IDS} AND own_domain > '' GROUP BY own_domain",
                    [naming],
                )
            )
        )
        if heard and heard[domain] < heard.most_common(1)[0][1]:
            library.execute(
                "UPDATE genres SET heard_domain = ? WHERE slug = ?",
                [heard.most_common(1)[0][0], slug],
            )
