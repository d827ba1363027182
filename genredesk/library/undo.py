"""Undoes and redoes the batches of history: changes to the library, and writes to files."""

from collections.abc import Iterator
from typing import NamedTuple

from genredesk.errors import GenreDeskError
from genredesk.library.db import history
from genredesk.library.db.connection import Library
from genredesk.library.db.history import Batch
from genredesk.library.writes.replay import Watch, replay_write


class Replayed(NamedTuple):
    batch: Batch
    problems: list[str]  # what was left as it is, and why
    is_done: bool  # if not, the batch keeps its place, and the next try takes it up again


def undo(
    library: Library,
    batch_id: int | None = None,
    watch: Watch = lambda *_: None,
    *,
    skip: bool = False,
) -> Replayed | None:
    """Undoes the last batch, or any other. What has changed again since is left as it is.

    It is not done while a file is out of reach or if nothing was restored, unless told to `skip`.
    """
    return _replay(library, batch_id, watch, skip, undo=True)


def redo(
    library: Library,
    batch_id: int | None = None,
    watch: Watch = lambda *_: None,
    *,
    skip: bool = False,
) -> Replayed | None:
    return _replay(library, batch_id, watch, skip, undo=False)


def undo_since(
    library: Library, batch_id: int, watch: Watch = lambda *_: None, *, skip: bool = False
) -> Iterator[Replayed]:
    """Undoes a batch and all later ones, the last first. It stops at one that is not done."""
    if history.numbered(library, batch_id) is None:
        raise GenreDeskError(f"The history has no batch {batch_id}")
    for (id,) in library.rows(
        "SELECT id FROM batches WHERE id >= ? AND NOT undone ORDER BY turn DESC", [batch_id]
    ):
        if replayed := undo(library, id, watch, skip=skip):
            yield replayed
            if not replayed.is_done:
                return


def _replay(
    library: Library, batch_id: int | None, watch: Watch, skip: bool, *, undo: bool
) -> Replayed | None:
    def finish(chosen: Batch, problems: list[str], is_done: bool) -> Replayed:
        if is_done or skip:
            history.mark(library, chosen, undone=undo)
        return Replayed(chosen, problems, is_done or skip)

    with library.transaction():
        chosen = _choose(library, batch_id, undo=undo)
        if chosen is None:
            return None
        if chosen.kind != history.WRITE:
            return finish(chosen, *history.replay_rows(library, chosen.id, undo=undo))
    # The batch is marked only after its files, so that an interrupted undo can be given again.
    return finish(chosen, *replay_write(library, chosen.id, watch, undo=undo))


def _choose(library: Library, batch_id: int | None, *, undo: bool) -> Batch | None:
    if batch_id is None:
        return history.next_undo(library) if undo else history.next_redo(library)
    chosen = history.numbered(library, batch_id)
    if chosen is None:
        raise GenreDeskError(f"The history has no batch {batch_id}")
    # A write may be given again, for the files that were skipped.
    if chosen.undone == undo and chosen.kind != history.WRITE:
        raise GenreDeskError(f"Batch {batch_id} is {'already' if undo else 'not'} undone")
    return chosen
