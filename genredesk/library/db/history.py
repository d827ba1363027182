"""Every change is a batch that `library.undo` can take back, also after a restart."""

import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from typing import Any

from genredesk.library.catalogue import albums, availability, corrections
from genredesk.library.db.connection import Library
from genredesk.library.db.schema import JOURNALLED
from genredesk.library.db.values import storable
from genredesk.library.labels import tag_mapping
from genredesk.library.predictions import suggestions

WRITE = "write"  # the kind of batch that changes files

_COLUMNS = "id, time, kind, text, count, undone"
_NEXT_TURN = "(SELECT coalesce(max(turn), 0) + 1 FROM batches)"


@dataclass
class Batch:
    id: int
    time: float
    kind: str
    text: str
    count: int = 0  # pieces or files changed
    undone: bool = False


_open: dict[Library, Batch] = {}  # so that batches nest


@contextmanager
def batch(library: Library, kind: str, text: str) -> Iterator[Batch]:
    """Gathers changes into one step of history; one opened inside another joins it.

    It is one transaction, and leaves no step if nothing changed. A WRITE batch is committed as it
    opens instead, since files that were written stay written whatever happens next.
    """
    if library in _open:
        yield _open[library]
        return
    with nullcontext() if kind == WRITE else library.transaction():
        id = library.insert(
            "INSERT INTO batches (time, kind, text, first_turn, turn)"
            f" VALUES (?, ?, ?, {_NEXT_TURN}, {_NEXT_TURN})",
            [now := time.time(), kind, storable(text)],
        )
        opened = _open[library] = Batch(id, now, kind, text)
        try:
            yield opened
        finally:
            del _open[library]
        _close(library, opened)


def change(
    library: Library,
    table: str,
    values: Mapping[str, str],
    source: str,
    parameters: Sequence[Any] = (),
) -> int:
    """Sets columns to SQL `values` in the open batch, and counts the rows that this changed.

    `source` is what follows FROM, in which the table goes by `t`. Parameters are numbered: ?1.
    """
    opened = _open[library]
    columns = JOURNALLED[table]
    old = ", ".join(f"t.{column}" for column in columns)
    new = ", ".join(values.get(column, f"t.{column}") for column in columns)
    again = ", ".join(f"new_{column} = excluded.new_{column}" for column in columns)
    sides = ", ".join(f"{side}_{column}" for side in ("old", "new") for column in columns)
    count = library.execute(
        f"INSERT INTO {table}_journal (batch_id, id, {sides})"
        f" SELECT {opened.id}, t.id, {old}, {new} FROM {source}"
        f" AND ({old}) IS NOT ({new}) ON CONFLICT (batch_id, id) DO UPDATE SET {again}",
        parameters,
    )
    _restore(library, table, opened.id, "new", f"({old}) IS NOT ({_side(table, 'new')})")
    return count


def batches(library: Library, limit: int = -1) -> list[Batch]:
    """The newest first."""
    rows = library.rows(f"SELECT {_COLUMNS} FROM batches ORDER BY id DESC LIMIT ?", [limit])
    return [_batch(row) for row in rows]


def next_undo(library: Library) -> Batch | None:
    return _find(library, "NOT undone")


def next_redo(library: Library) -> Batch | None:
    """The batch undone last, unless a new one was made since."""
    newest = "(SELECT first_turn FROM batches ORDER BY id DESC LIMIT 1)"
    return _find(library, f"undone AND turn > {newest}")


def numbered(library: Library, batch_id: int) -> Batch | None:
    return _find(library, "id = ?", batch_id)


def mark(library: Library, chosen: Batch, *, undone: bool) -> None:
    """Notes that a batch has been undone or redone."""
    chosen.undone = undone
    with library.transaction():
        library.execute(
            f"UPDATE batches SET undone = ?, turn = {_NEXT_TURN} WHERE id = ?", [undone, chosen.id]
        )
        _follow_up(library, chosen.id)


def _batch(row: Sequence[Any]) -> Batch:
    id, moment, kind, text, count, undone = row
    return Batch(id, moment, kind, text, count, bool(undone))


def _find(library: Library, condition: str, *parameters: int) -> Batch | None:
    sql = f"SELECT {_COLUMNS} FROM batches WHERE {condition} ORDER BY turn DESC LIMIT 1"
    return next(map(_batch, library.rows(sql, parameters)), None)


def _journalled(library: Library, table: str, batch_id: int) -> int:
    sql = f"SELECT count(*) FROM {table}_journal WHERE batch_id = ?"
    return int(library.value(sql, [batch_id]))


def _close(library: Library, opened: Batch) -> None:
    counts = {table: _journalled(library, table, opened.id) for table in JOURNALLED}
    opened.count = opened.count or counts["decisions"] or counts["pieces"]
    with library.transaction():
        if not opened.count and not any(counts.values()):
            library.execute("DELETE FROM batches WHERE id = ?", [opened.id])
            return
        library.execute(
            "UPDATE batches SET count = ?, text = ? WHERE id = ?",
            [opened.count, storable(opened.text), opened.id],
        )
        _follow_up(library, opened.id)


def replay_rows(library: Library, batch_id: int, *, undo: bool) -> tuple[list[str], bool]:
    """Gives what was left as it is, and False if that was everything."""
    problems, restored = [], 0
    for table, columns in JOURNALLED.items():
        current = ", ".join(f"t.{column}" for column in columns)
        untouched = (
            f"(({current}) IS ({_side(table, 'old')}) OR ({current}) IS ({_side(table, 'new')}))"
        )
        count = _restore(library, table, batch_id, "old" if undo else "new", untouched)
        restored += count
        if left := _journalled(library, table, batch_id) - count:
            problems.append(
                f"Left as they are, having changed again since: {left:,} of its {table}"
            )
    # A genre stays as long as any decision names it.
    library.execute(
        "UPDATE genres SET active = 1, merged_into = NULL WHERE (NOT active OR merged_into NOTNULL)"
        " AND EXISTS (SELECT 1 FROM (SELECT DISTINCT genres FROM decisions)"
        " WHERE instr(genres, ',' || slug || ','))"
    )
    return problems, restored > 0 or not problems


def _side(table: str, side: str) -> str:
    return ", ".join(f"j.{side}_{column}" for column in JOURNALLED[table])


def _restore(library: Library, table: str, batch_id: int, side: str, condition: str) -> int:
    return library.execute(
        f"UPDATE {table} AS t SET ({', '.join(JOURNALLED[table])}) = ({_side(table, side)})"
        f" FROM {table}_journal j WHERE j.batch_id = ? AND j.id = t.id AND {condition}",
        [batch_id],
    )


def _follow_up(library: Library, batch_id: int) -> None:
    """Brings up to date what is derived from the rows that a batch touched."""
    touched = "SELECT id FROM {}_journal WHERE batch_id = ?"
    corrections.show(library, library.ids(touched.format("corrections"), [batch_id]))
    if len(moved_or_removed := library.ids(touched.format("pieces"), [batch_id])):
        albums.assign(library.db, moved_or_removed)
    # Free tags and notes are no evidence.
    is_news = "(old_genres, old_origin, old_scope) IS NOT (new_genres, new_origin, new_scope)"
    for table, condition in ("decisions", is_news), ("pieces", "1"), ("corrections", "1"):
        library.execute(
            f"INSERT OR IGNORE INTO changed {touched.format(table)} AND {condition}", [batch_id]
        )
    availability.look_again(
        library,
        library.ids(
            "SELECT id FROM pieces_journal WHERE batch_id = ? AND old_folder_id != new_folder_id",
            [batch_id],
        ),
    )
    tag_mapping.refresh(library)
    suggestions.refresh_a_few(library)
