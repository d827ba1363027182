"""Two tables are named for what they hold."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from sqlite_utils import Database


def upgrade(db: "Database") -> None:
    db.rename_table("portraits", "embeddings")
    db.rename_table("unsettled", "stale")
