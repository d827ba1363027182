"""A house list, its lock, and what the person has said that tags mean."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from sqlite_utils import Database

_TABLES = (
    # `since` is the batch that brought the first of the lists that the library has had in a row.
    # `version` changes with any of these tables, and goes back with a rollback.
    "CREATE TABLE house_list (id INTEGER PRIMARY KEY, name TEXT NOT NULL, since INTEGER,"
    " is_locked INTEGER NOT NULL, version INTEGER NOT NULL)",
    "INSERT INTO house_list VALUES (1, '', NULL, 0, random())",
    "CREATE TABLE house_list_journal (batch_id INTEGER, id INTEGER, old_name, old_since,"
    " old_is_locked, new_name, new_since, new_is_locked, PRIMARY KEY (batch_id, id)) WITHOUT ROWID",
    # `slugs` is null where the tag is not mapped, and empty where it is no genre.
    "CREATE TABLE mapped_tags (id INTEGER PRIMARY KEY, key TEXT NOT NULL UNIQUE, slugs TEXT)",
    "CREATE TABLE mapped_tags_journal (batch_id INTEGER, id INTEGER, old_slugs, new_slugs,"
    " PRIMARY KEY (batch_id, id)) WITHOUT ROWID",
)


def upgrade(db: "Database") -> None:
    db.table("genres").add_column("listing", str)
    columns = ("name", "domain", "merged_into", "active")
    sides = [f"{side}_{name}" for side in ("old", "new") for name in (*columns, "listing")]
    kept = ", ".join(f"{side}_{name}" for side in ("old", "new") for name in columns)
    for statement in (
        *_TABLES,
        "ALTER TABLE genres_journal RENAME TO old_journal",
        f"CREATE TABLE genres_journal (batch_id INTEGER, id INTEGER, {', '.join(sides)},"
        " PRIMARY KEY (batch_id, id)) WITHOUT ROWID",
        f"INSERT INTO genres_journal (batch_id, id, {kept}) SELECT * FROM old_journal",
        "DROP TABLE old_journal",
    ):
        db.execute(statement)
    for name, event in (
        ("genre_added", "INSERT ON genres"),
        ("genre_changed", "UPDATE ON genres"),
        ("tag_mapped", "UPDATE ON mapped_tags"),
        ("house_list_changed", "UPDATE OF name, is_locked ON house_list"),
    ):
        db.execute(
            f"CREATE TRIGGER {name} AFTER {event}"
            " BEGIN UPDATE house_list SET version = random(); END"
        )
