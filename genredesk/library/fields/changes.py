"""Which pieces' fields changed lately, so that a cache need not read them all again."""

import json
import secrets
from collections.abc import Sequence
from typing import TYPE_CHECKING

from genredesk.library.db.database import Database

if TYPE_CHECKING:
    import sqlite_utils

EVERY_ID = range(1 << 62)

_READ = "SELECT coalesce(max(value), '[]') FROM settings WHERE name = 'field_changes'"
_KEPT = 40


def record(db: "sqlite_utils.Database", ids: Sequence[int]) -> None:
    """A revision is a random number, so that none recurs when a backup is put back."""
    if ids:
        changes = json.loads(db.execute(_READ).fetchone()[0])[1 - _KEPT :]
        changes.append([secrets.randbits(50) + 1, int(min(ids)), int(max(ids))])
        db.table("settings").upsert(
            {"name": "field_changes", "value": json.dumps(changes)}, pk="name"
        )


def since(library: Database, revision: int | None) -> tuple[int, range]:
    """The present revision, and ids among which are all that changed since an earlier one."""
    changes = json.loads(library.value(_READ))
    revisions = [change[0] for change in changes] or [0]
    if revision not in revisions:
        return revisions[-1], EVERY_ID
    later = changes[revisions.index(revision) + 1 :]
    low, high = min((c[1] for c in later), default=1), max((c[2] for c in later), default=0)
    return revisions[-1], range(low, high + 1)
