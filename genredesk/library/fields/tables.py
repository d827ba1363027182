"""Gives `pieces` the columns and indexes of the declared fields. For migrations to call."""

from typing import TYPE_CHECKING

from genredesk.library.fields.registry import CREDITS, FIELDS, SEARCHED

if TYPE_CHECKING:
    from sqlite_utils import Database


def add_columns(db: "Database") -> None:
    pieces = db.table("pieces")
    present = pieces.columns_dict
    for name, field in FIELDS.items():
        for column in dict.fromkeys([name, field.key]):
            if column not in present:
                pieces.add_column(column, field.type.sql_type, not_null_default=field.type.empty)
        if name in CREDITS and f"{name}_id" not in present:
            pieces.add_column(f"{name}_id", int)


def add_indexes(db: "Database") -> None:
    """One for each sort and each credit, and the index of words."""
    pieces = db.table("pieces")
    present = [index.columns for index in pieces.indexes]
    wanted = [[field.key, *field.then_by] for field in FIELDS.values()]
    for columns in *wanted, *([f"{name}_id"] for name in CREDITS):
        if columns not in present:
            pieces.create_index(columns)
    db.executescript("DROP TRIGGER IF EXISTS words_added; DROP TRIGGER IF EXISTS words_changed")
    pieces.enable_fts(SEARCHED, replace=True)
    # sqlite-utils' own triggers would index a piece again whenever any of its columns is set.
    names, old, new = (", ".join(row + c for c in SEARCHED) for row in ("", "old.", "new."))
    add = f"INSERT INTO pieces_fts (rowid, {names}) VALUES (new.id, {new});"
    db.executescript(
        f"""CREATE TRIGGER words_added AFTER INSERT ON pieces BEGIN {add} END;
        CREATE TRIGGER words_changed AFTER UPDATE OF {names} ON pieces WHEN ({old}) != ({new})
        BEGIN
            INSERT INTO pieces_fts (pieces_fts, rowid, {names}) VALUES ('delete', old.id, {old});
            {add}
        END;"""
    )
