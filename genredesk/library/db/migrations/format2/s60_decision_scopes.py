"""Decisions on a whole album or artist."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from sqlite_utils import Database


def upgrade(db: "Database") -> None:
    db.table("decisions").add_column("scope", str, not_null_default="")
    for side in "old", "new":
        db.table("decisions_journal").add_column(f"{side}_scope", str, not_null_default="")
    for scope in "album", "artist":
        db.table(f"{scope}s").add_column("genres", str, not_null_default="")
        db.execute(
            f"CREATE TABLE {scope}s_journal (batch_id INTEGER, id INTEGER, old_genres, new_genres,"
            " PRIMARY KEY (batch_id, id)) WITHOUT ROWID"
        )
        db.execute(
            f"CREATE TRIGGER {scope}_decided AFTER UPDATE OF genres ON {scope}s BEGIN"
            f" INSERT OR IGNORE INTO changed SELECT id FROM pieces WHERE {scope}_id = new.id; END"
        )
