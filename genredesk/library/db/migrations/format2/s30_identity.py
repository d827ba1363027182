"""A piece is known by its music: fingerprints, groups of copies, handovers and doubts."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from sqlite_utils import Database

# A doubt is open until a person decides the piece, or the earlier piece is found or removed.
_OPEN_DOUBTS = """
SELECT q.* FROM doubts q CROSS JOIN pieces e ON e.id = q.earlier
JOIN decisions was ON was.id = q.earlier JOIN decisions now ON now.id = q.id
WHERE e.offline AND NOT e.removed AND was.genres NOT IN ('', now.genres)
AND (q.is_conflict OR now.origin IN ('', 'accepted'))
"""


def upgrade(db: "Database") -> None:
    db.table("folders").add_column("mount", bytes)  # where its drive was attached
    db.table("pieces").add_column("copy_group", int)
    db.execute("CREATE INDEX pieces_by_copy_group ON pieces (copy_group) WHERE copy_group NOTNULL")
    db.execute("CREATE INDEX pieces_offline ON pieces (offline) WHERE offline")
    db.table("pieces").add_column("start", float)  # seconds into a disc image
    # The names are the file's own, folded. `packed` is empty until the music has been analysed.
    db.table("fingerprints").create(
        {"id": int, "is_compared": int, "keys": bytes, "title": str, "artist": str}
        | {"packed": bytes},
        pk="id",
    )
    db.execute(
        "INSERT INTO fingerprints SELECT id, 0, coalesce(substr(music_hash, 1, 8), x''),"
        " title_key, artist_key, x'' FROM pieces"
    )
    db.execute("CREATE INDEX fingerprints_new ON fingerprints (id) WHERE NOT is_compared")
    db.execute("CREATE INDEX fingerprints_missing ON fingerprints (id) WHERE packed = x''")
    # `before` is what the successor's own decision was, and `batch_id` the last batch by then.
    db.table("handovers").create(
        {"id": int, "successor": int, "batch_id": int, "before": str}, pk="id"
    )
    db.table("handovers").create_index(["successor"])
    db.table("doubts").create({"id": int, "earlier": int, "is_conflict": int}, pk="id")
    db.table("doubts").create_index(["earlier"])
    db.create_view("open_doubts", _OPEN_DOUBTS)
