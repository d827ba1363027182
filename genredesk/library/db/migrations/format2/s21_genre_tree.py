"""The taxonomy gained styles and three domains. Own genres join them, and tags mean them."""

import json
from typing import TYPE_CHECKING

from genredesk.library.db.values import join_slugs
from genredesk.taxonomy.genre_state import GenreEdit, GenreState
from genredesk.taxonomy.spellings import slug_named
from genredesk.taxonomy.tag_meaning import tag_meaning
from genredesk.taxonomy.tree import bundled_taxonomy

if TYPE_CHECKING:
    from sqlite_utils import Database

_FORMAT_1_NODES = {
    *("academic", "baroque", "classical", "romantic", "renaissance", "modern"),
    *("jazz", "pre-bop", "bop", "bossa", "ragtime", "popular", "blues", "pop", "celtic", "rock"),
    *("metal", "country", "soul", "disco", "hiphop", "electronic", "reggae", "latin", "folk"),
}


def upgrade(db: "Database") -> None:
    db.table("pieces").add_column("written_slugs", str, not_null_default="")
    db.table("trusted").add_column("is_trusted", int, not_null_default=1)
    db.execute(
        "CREATE TABLE trusted_journal (batch_id INTEGER, id INTEGER, old_is_trusted,"
        " new_is_trusted, PRIMARY KEY (batch_id, id)) WITHOUT ROWID"
    )
    _join_new_nodes(db)
    _map_tags(db)


def _join_new_nodes(db: "Database") -> None:
    """Slugs never change, so decisions, their history and personal models stay true."""
    base, genres = bundled_taxonomy(), db.table("genres")
    rows = [row for row in genres.rows if row["slug"] not in _FORMAT_1_NODES]
    joined = {row["slug"] for row in rows} | _FORMAT_1_NODES
    for row in rows:
        parent = None
        if row["slug"] not in base:
            # Under another slug, as "Old-time" is: it takes the new node's place.
            twin = row["active"] and not row["merged_into"] and slug_named(row["name"], base)
            if not twin or twin in joined:
                continue
            joined.add(twin)
            parent = base.nodes[twin].parent or twin
            if twin not in base.domains:
                genres.insert(
                    {"slug": twin, "name": base.name(twin), "merged_into": row["slug"]}
                    | {"heard_domain": base.domain_of(twin), "active": 1}
                )
        genres.update(row["id"], {"domain": parent})
        db.execute(
            "UPDATE genres_journal SET old_domain = ?1, new_domain = ?1 WHERE id = ?2",
            [parent, row["id"]],
        )


def _map_tags(db: "Database") -> None:
    edits = db.execute("SELECT slug, name, domain, heard_domain, merged_into, active FROM genres")
    state = GenreState.of(bundled_taxonomy(), [GenreEdit(*row) for row in edits])
    for ids, spelled, suggested in db.execute(
        "SELECT json_group_array(id), file_genres, suggested_genres FROM pieces"
        " WHERE file_genres_key > '' GROUP BY 2, 3"
    ).fetchall():
        *lists, has_unknown = tag_meaning(json.loads(spelled), json.loads(suggested), state)
        db.execute(
            "UPDATE pieces SET (file_slugs, tag_slugs, tag_domains, written_slugs, tag_unknown)"
            " = (?, ?, ?, ?, ?) WHERE id IN (SELECT value FROM json_each(?))",
            [*map(join_slugs, lists), has_unknown, ids],
        )
        db.execute("INSERT OR IGNORE INTO changed SELECT value FROM json_each(?)", [ids])
