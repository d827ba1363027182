"""Retags files in rounds, telling the library of each step before it is taken.

A round names its copies in the library, makes and syncs them, journals each file's old and new
genre, swaps the copies in, and records the result. Cut off anywhere, it leaves every file wholly
old or wholly new, and `recover` finds out which from the files themselves. So a round costs three
commits, however many files it has.
"""

import json
import os
import shutil
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple

from genredesk.audiotags import safe_write
from genredesk.audiotags.genre_edits import TaggedFile
from genredesk.audiotags.safe_write import Change, Staged
from genredesk.audiotags.tag_block import UnwritableError
from genredesk.errors import GenreDeskError
from genredesk.library.catalogue import availability, ingest
from genredesk.library.db import history
from genredesk.library.db.connection import Library
from genredesk.library.db.locks import Turn
from genredesk.library.writes.entries import JournalEntry
from genredesk.paths import draft_beside, sync_folder
from genredesk.stored_paths import to_path

ROUND_FILES = 250
ROUND_BYTES = 256 << 20
SMALL_BYTES = 1 << 20
THREADS = 4  # they mostly wait for the disk
LOCK_SECONDS = 5.0

_PLACE = (
    "SELECT CAST(f.path || name AS BLOB), suggested_genres, music_hash FROM pieces p"
    " JOIN folders f ON f.id = folder_id WHERE p.id = ?"
)


class Task(NamedTuple):
    id: int
    change: Callable[[TaggedFile], Change | None]
    # From the genres before and after, and those that were GenreDesk's own: those that now are.
    suggested: Callable[[list[str], list[str], list[str]], list[str]]
    keep_dates: bool = False
    split_links: bool = False


class Outcome(NamedTuple):
    path: Path
    staged: Staged | None
    error: UnwritableError | None  # why it was left as it was


class BusyError(GenreDeskError):
    """Another window or command is writing this library's files."""


class _Job(NamedTuple):
    task: Task
    path: Path  # as the library knows it
    target: Path  # where its links lead
    copy: Path
    size: int
    suggested: list[str]
    music_hash: bytes | None


@contextmanager
def sole_writer(library: Library, seconds: float = LOCK_SECONDS) -> Iterator[None]:
    """The system drops this lock with its process, so whoever holds it knows no write is live."""
    with ExitStack() as held:
        try:
            held.enter_context(library.locks.turn(Turn.WRITE_TAGS, seconds))
        except TimeoutError:
            raise BusyError("Tags are being written already. Wait for that to finish") from None
        _tidy(library)
        try:
            yield
        finally:
            with suppress(GenreDeskError):  # with the disk full, the next start does it
                _tidy(library)


def recover(library: Library) -> None:
    """Clears up after a write that was cut off, unless it is still going."""
    with suppress(GenreDeskError), sole_writer(library, seconds=0):
        pass


def run(
    library: Library, batch_id: int, tasks: Iterable[Task], *, is_replay: bool = False
) -> Iterator[Outcome]:
    """Gives each task's outcome once it is stored. The caller is the `sole_writer`."""
    with ThreadPoolExecutor(THREADS) as pool:
        for jobs in _rounds(library, tasks):
            library.execute_many(
                "INSERT INTO copies VALUES (?, ?, ?, ?)",
                [(os.fsencode(job.copy), batch_id, job.task.id, is_replay) for job in jobs],
            )
            # Small files cost only the interpreter's time, which threads would fight over.
            is_small = max(job.size for job in jobs) < SMALL_BYTES
            each: Callable[..., Iterator[Outcome]] = map if is_small else pool.map
            outcomes = _secured(pool, list(each(_stage, jobs)))
            if not is_replay:
                _journal(library, batch_id, jobs, outcomes)
            outcomes = list(each(partial(_then, safe_write.swap), outcomes))
            changed = (o.staged for o in outcomes if o.staged and o.staged.copy)
            list(pool.map(sync_folder, {staged.target.parent for staged in changed}))
            _record(library, batch_id, jobs, outcomes, is_replay)
            yield from outcomes


def record_unchanged(library: Library, id: int, genres: list[str]) -> None:
    """A file that needed no writing may still hold other genres than the library knew of."""
    sql = "SELECT file_genres, suggested_genres, write_error FROM pieces WHERE id = ?"
    [(known, suggested, error)] = library.rows(sql, [id])
    if error or genres != json.loads(known):
        ingest.record_write(library, id, genres, json.loads(suggested))


def _place(library: Library, id: int) -> tuple[Path, list[str], bytes | None]:
    """The file, its genres that are GenreDesk's own opinion, and the music that it must hold."""
    [(path, suggested, music_hash)] = library.rows(_PLACE, [id])
    return to_path(path), json.loads(suggested), music_hash


def _rounds(library: Library, tasks: Iterable[Task]) -> Iterator[list[_Job]]:
    """A round's copies fit on the disk together, and no two of them are of one file."""
    jobs: dict[Path, _Job] = {}
    room, real_folder = ROUND_BYTES, cache(lambda folder: Path(os.path.realpath(folder)))
    for task in tasks:
        path, suggested, music_hash = _place(library, task.id)
        is_link = os.path.islink(path)  # noqa: PTH114 (pathlib raises where it may not look)
        target = Path(os.path.realpath(path)) if is_link else real_folder(path.parent) / path.name
        size, free = 0, ROUND_BYTES
        with suppress(OSError):  # staging will say what is wrong
            size, free = target.stat().st_size, shutil.disk_usage(target).free
        if jobs and (target in jobs or size > room or len(jobs) == ROUND_FILES):
            yield list(jobs.values())
            jobs, room = {}, ROUND_BYTES
        room = min(room, free // 2) - size
        copy = draft_beside(target)
        jobs[target] = _Job(task, path, target, copy, size, suggested, music_hash)
    if jobs:
        yield list(jobs.values())


def _stage(job: _Job) -> Outcome:
    _, change, _, keep_dates, split_links = job.task
    try:
        staged = safe_write.stage(
            job.target,
            job.copy,
            change,
            keep_dates=keep_dates,
            split_links=split_links,
            music_hash=job.music_hash,
        )
    except UnwritableError as error:
        return Outcome(job.path, None, error)
    return Outcome(job.path, staged, None)


def _secured(pool: ThreadPoolExecutor, outcomes: list[Outcome]) -> list[Outcome]:
    """One share for each thread: a task for each file would wake this one as often."""
    size = -(-len(outcomes) // THREADS)
    shares = [outcomes[start : start + size] for start in range(0, len(outcomes), size)]
    done = pool.map(lambda share: [_then(safe_write.secure, one) for one in share], shares)
    return [outcome for share in done for outcome in share]


def _then(step: Callable[[Staged], None], outcome: Outcome) -> Outcome:
    try:
        if outcome.staged:
            step(outcome.staged)
    except UnwritableError as error:
        return Outcome(outcome.path, None, error)
    return outcome


def _written(job: _Job, staged: Staged) -> JournalEntry:
    suggested = job.task.suggested(staged.before.genres, staged.after.genres, job.suggested)
    return JournalEntry(staged.after, suggested)


def _journal(
    library: Library, batch_id: int, jobs: Sequence[_Job], outcomes: Sequence[Outcome]
) -> None:
    library.execute_many(
        "INSERT INTO writes_journal VALUES (NULL, ?, ?, ?, ?, ?)",
        [
            (
                *(batch_id, job.task.id, job.task.keep_dates),
                JournalEntry(staged.before, job.suggested).encode(),
                _written(job, staged).encode(),
            )
            for job, (_, staged, _) in zip(jobs, outcomes, strict=True)
            if staged and staged.copy
        ],
    )


def _record(
    library: Library,
    batch_id: int,
    jobs: Sequence[_Job],
    outcomes: Sequence[Outcome],
    is_replay: bool,
) -> None:
    alike: dict[tuple[Sequence[str], Sequence[str]], list[int]] = defaultdict(list)
    with library.transaction():
        for job, (_, staged, error) in zip(jobs, outcomes, strict=True):
            if staged and not staged.copy and not is_replay:
                record_unchanged(library, job.task.id, staged.before.genres)
            elif staged:
                suggested = _written(job, staged).suggested
                alike[tuple(staged.after.genres), tuple(suggested)].append(job.task.id)
                if staged.made:
                    availability.restamp(library, job.task.id, staged.seen, staged.made)
            elif is_replay:
                with suppress(UnwritableError):
                    genres = safe_write.snapshot_of(job.path, job.music_hash).genres
                    record_unchanged(library, job.task.id, genres)
            else:
                ingest.record_write_failure(library, job.task.id, str(error))
                _forget(library, batch_id, job.task.id)
            library.execute("DELETE FROM copies WHERE path = ?", [os.fsencode(job.copy)])
        for tags, ids in alike.items():
            ingest.record_writes(library, ids, *tags)
        _count(library, batch_id)


def _tidy(library: Library) -> None:
    """Removes the copies that a round left, and brings the library in line with its files."""
    left = library.rows("SELECT path, batch_id, id, is_replay FROM copies")
    for copy, _, id, _ in left:  # first, since the library may need the room
        safe_write.discard(to_path(copy))
        moved = Path(os.path.realpath(_place(library, id)[0]))
        safe_write.discard(moved.with_name(to_path(copy).name))
    with library.transaction():
        for copy, batch_id, id, is_replay in left:
            is_known = _find_out(library, batch_id, id, is_replay)
            # A copy on a drive that is unplugged now is looked for again.
            if (is_known or to_path(copy).parent.exists()) and not os.path.lexists(copy):
                library.execute("DELETE FROM copies WHERE path = ?", [copy])
            _count(library, batch_id)
        library.execute("DELETE FROM batches WHERE kind = ? AND count = 0", [history.WRITE])


def _find_out(library: Library, batch_id: int, id: int, is_replay: bool) -> bool:
    """Whether a file was swapped. One that cannot be read keeps its row: undo looks first."""
    path, suggested, music_hash = _place(library, id)
    sql = "SELECT old, new FROM writes_journal WHERE batch_id = ? AND id = ?"
    versions = [
        JournalEntry.decode(text) for row in library.rows(sql, [batch_id, id]) for text in row
    ]
    try:
        now = safe_write.snapshot_of(path, music_hash)
    except UnwritableError:
        return False
    for version in versions:
        if version.snapshot.fields == now.fields:
            suggested = version.suggested
    if versions and versions[0].snapshot.fields == now.fields and not is_replay:
        _forget(library, batch_id, id)
    ingest.record_write(library, id, now.genres, suggested)
    return True


def _forget(library: Library, batch_id: int, id: int) -> None:
    library.execute("DELETE FROM writes_journal WHERE batch_id = ? AND id = ?", [batch_id, id])


def _count(library: Library, batch_id: int) -> None:
    library.execute(
        "UPDATE batches SET count = (SELECT count(*) FROM writes_journal WHERE batch_id = ?1)"
        " WHERE id = ?1",
        [batch_id],
    )
