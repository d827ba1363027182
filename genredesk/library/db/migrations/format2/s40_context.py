"""Suggestions are weighed with names and fitted weights, and say what they make of the tag."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from sqlite_utils import Database


def upgrade(db: "Database") -> None:
    suggestions = db.table("suggestions")
    suggestions.add_column("style", str, not_null_default="")  # the likeliest, sure or not
    suggestions.add_column("style_confidence", float, not_null_default=0)
    suggestions.add_column("tag_support", int, not_null_default=0)  # a TagSupport
    suggestions.add_column("is_backed", int, not_null_default=0)
    db.execute("UPDATE suggestions SET evidence_hash = NULL")
    db.execute("INSERT OR IGNORE INTO stale SELECT id FROM pieces")
