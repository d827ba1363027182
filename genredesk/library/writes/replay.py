"""Undoes or redoes a write to files, from its journal."""

from collections.abc import Callable, Iterator
from functools import partial

from genredesk.audiotags.genre_changes import GenreChangedError, blocks_changed, put_back
from genredesk.library.db.connection import Library
from genredesk.library.writes import journal
from genredesk.library.writes.entries import JournalEntry
from genredesk.paths import display_path

# Told how many of a write's files have been taken up, and how many it has. It may raise to stop.
Watch = Callable[[int, int], object]


def replay_write(
    library: Library, batch_id: int, watch: Watch, *, undo: bool
) -> tuple[list[str], bool]:
    """Gives what was left as it is, and whether the work is done. It is safe to give it twice.

    It is done once some file is restored, and every other has a genre that someone else chose.
    """
    problems, restored, out_of_reach = [], 0, 0
    with journal.sole_writer(library):
        rows = library.rows(
            "SELECT id, keep_dates, old, new FROM writes_journal WHERE batch_id = ? ORDER BY place",
            [batch_id],
        )
        if undo:
            rows = [(id, keep_dates, new, old) for id, keep_dates, old, new in reversed(rows)]

        def tasks() -> Iterator[journal.Task]:
            for done, row in enumerate(rows):
                watch(done, len(rows))
                yield _task(*row)

        outcomes = journal.run(library, batch_id, tasks(), is_replay=True)
        for row, (path, staged, error) in zip(rows, outcomes, strict=True):
            cause = str(error or "")
            restored += staged is not None
            out_of_reach += staged is None and not isinstance(error, GenreChangedError)
            if staged and staged.copy:
                kinds = blocks_changed(staged.before, JournalEntry.decode(row[2]).snapshot)
                if kinds:
                    cause = f"its {min(kinds)} genre has been changed since, and stays so"
            if cause:
                problems.append(f"{display_path(path)}: {cause}")
    return problems, not rows or (restored > 0 and not out_of_reach)


def _task(id: int, keep_dates: bool, present: str, to_be: str) -> journal.Task:
    left, wanted = JournalEntry.decode(present), JournalEntry.decode(to_be)
    change = partial(put_back, left=left.snapshot, wanted=wanted.snapshot)
    return journal.Task(id, change, lambda *_: wanted.suggested, keep_dates)
