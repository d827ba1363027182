"""Writes decisions into the genre tags of recordings: first a plan to look at, then the files."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import cache, lru_cache, partial
from pathlib import Path
from typing import NamedTuple

from genredesk.audiotags import safe_write
from genredesk.audiotags.genre_changes import set_genres
from genredesk.audiotags.genre_edits import TaggedFile
from genredesk.audiotags.tag_block import UnwritableError
from genredesk.errors import GenreDeskError
from genredesk.jobs.write.modes import Options, Status, names_to_write, outcome_of
from genredesk.jobs.write.modes import WriteMode as WriteMode
from genredesk.library.catalogue import ingest
from genredesk.library.db import history
from genredesk.library.db.connection import Library
from genredesk.library.db.values import Ids
from genredesk.library.writes import journal
from genredesk.library.writes.candidates import Candidate, candidates, decided_files
from genredesk.taxonomy.genre_state import GenreState
from genredesk.workers.progress import Cancelled, Control, Failure, OnProgress, ProgressReporter

_PAGE = 250


class PlannedWrite(NamedTuple):
    """A plan may have one for every piece, so entries share their lists, and none is changed."""

    id: int
    place: str
    status: Status
    old: list[str]
    new: list[str]
    cause: str | None  # why it is BLOCKED
    decided: dict[str, str]  # names by slug
    is_suggestion: bool  # accepted in bulk, rather than chosen by a person
    blocks: Sequence[str] = ()  # of tags in the file, once it has been read

    @property
    def path(self) -> Path:
        return Path(self.place)


class Seen(NamedTuple):
    """A file that a preview has read, and found writable."""

    genres: list[str]
    others: Sequence[str]  # genres in its less trusted tags
    blocks: Sequence[str]
    split_links: bool  # whether it may be so only because hard links were allowed


class Plan(NamedTuple):
    options: Options
    entries: list[PlannedWrite]  # one for each decided piece that is or may be a recording
    scores: int  # decided pieces that are not recordings, whose files never change

    def having(self, status: Status) -> list[PlannedWrite]:
        return [entry for entry in self.entries if entry.status == status]


class Result(NamedTuple):
    entries: list[PlannedWrite]  # the plan's, as they turned out; those still WRITE were written
    cancelled: bool

    @property
    def written(self) -> list[PlannedWrite]:
        return [entry for entry in self.entries if entry.status == Status.WRITE]

    @property
    def failures(self) -> list[Failure]:
        return [Failure(entry.path, entry.cause) for entry in self.entries if entry.cause]


def plan(
    library: Library,
    ids: Ids,
    options: Options,
    control: Control | None = None,
    on_progress: OnProgress | None = None,
    *,
    preview: bool = True,
    seen: dict[int, Seen] | None = None,
    on_entries: Callable[[list[PlannedWrite]], object] = lambda _: None,
) -> Plan:
    """Reads each file as it is now, and changes nothing. Raises Cancelled if it is.

    A plan that is no `preview` reads nothing, and leaves it to `write` to judge every file.
    Plans that share `seen` need not read a file again. `on_entries` gets them as they come.
    """
    if not options.separator.strip() or not options.separator.isprintable():
        raise GenreDeskError("The separator must be a visible character")
    files, scores = decided_files(library, ids)
    state, reporter = library.genre_state, ProgressReporter(on_progress)
    decided_as = cache(partial(names_to_write, options=options, taxonomy=state.all))

    def planned(file: Candidate) -> PlannedWrite:
        old, decided = _shared(*file.file_genres), decided_as(file.genres)
        cause = file.error or state.refusal(file.genres)
        status = Status.BLOCKED if cause else Status.WRITE
        entry = PlannedWrite(
            file.id, file.place, status, old, old, cause, decided, file.is_suggestion
        )
        if preview and not cause:
            return _previewed(entry, file.music_hash, options, state, {} if seen is None else seen)
        return entry

    entries: list[PlannedWrite] = []
    for start in range(0, len(files), _PAGE):
        if control:
            control.checkpoint()
        entries += (page := list(map(planned, candidates(library, files[start : start + _PAGE]))))
        on_entries(page)
        reporter.report("Reading tags", len(entries), len(files))
    return Plan(options, entries, scores)


def write(
    library: Library,
    planned: Plan,
    control: Control | None = None,
    on_progress: OnProgress | None = None,
) -> Result:
    """One step of history. A file that changed after the plan is judged again as it is."""
    options, state = planned.options, library.genre_state
    reporter, waiting = ProgressReporter(on_progress), planned.having(Status.WRITE)
    if not planned.entries:
        return Result([], cancelled=False)
    done: dict[int, PlannedWrite] = {}
    text = f"Write genres to files ({options.mode})"
    with journal.sole_writer(library), history.batch(library, history.WRITE, text) as batch:
        _record_unwritten(library, planned)
        reporter.report("Writing", 0, len(waiting))
        tasks = _tasks(waiting, options, state, control)
        with suppress(Cancelled):
            for entry, outcome in zip(waiting, journal.run(library, batch.id, tasks), strict=True):
                done[entry.id] = _turned_out(entry, outcome, options, state)
                reporter.report("Writing", len(done), len(waiting))
        batch.count = sum(entry.status == Status.WRITE for entry in done.values())
    entries = [
        done.get(entry.id, entry)
        for entry in planned.entries
        if entry.id in done or entry.status != Status.WRITE
    ]
    return Result(entries, cancelled=len(done) < len(waiting))


@lru_cache(maxsize=4096)
def _shared(*texts: str) -> list[str]:
    return list(texts)


def _previewed(
    entry: PlannedWrite,
    music_hash: bytes | None,
    options: Options,
    state: GenreState,
    seen: dict[int, Seen],
) -> PlannedWrite:
    found, cause = seen.get(entry.id), None
    if found is None or found.split_links > options.split_links:
        try:
            snapshot = safe_write.snapshot_of(entry.path, music_hash)
        except UnwritableError as error:
            return entry._replace(status=Status.BLOCKED, cause=str(error))
        found = Seen(
            _shared(*snapshot.genres),
            _shared(*snapshot.others),
            _shared(*snapshot.blocks),
            options.split_links,
        )
        try:
            safe_write.check_writable(Path(os.path.realpath(entry.path)), options.split_links)
            seen[entry.id] = found
        except UnwritableError as error:
            cause = str(error)
    status, new = outcome_of(found.genres, found.others, entry.decided, options, state)
    entry = entry._replace(status=status, old=found.genres, new=_shared(*new), blocks=found.blocks)
    if cause and status == Status.WRITE:
        return entry._replace(status=Status.BLOCKED, new=entry.old, cause=cause)
    return entry


def _turned_out(
    entry: PlannedWrite, outcome: journal.Outcome, options: Options, state: GenreState
) -> PlannedWrite:
    if not (staged := outcome.staged):
        return entry._replace(status=Status.BLOCKED, new=entry.old, cause=str(outcome.error))
    old, new = _shared(*staged.before.genres), _shared(*staged.after.genres)
    status, _ = outcome_of(old, staged.before.others, entry.decided, options, state)
    if status == Status.WRITE and not staged.copy:
        status = Status.SAME
    return entry._replace(status=status, old=old, new=new, blocks=_shared(*staged.after.blocks))


def _tasks(
    entries: list[PlannedWrite], options: Options, state: GenreState, control: Control | None
) -> Iterator[journal.Task]:
    def change(entry: PlannedWrite, file: TaggedFile) -> safe_write.Change | None:
        status, new = outcome_of(
            file.snapshot.genres, file.snapshot.others, entry.decided, options, state
        )
        values = [options.separator.join(new)] if options.joined else new
        return set_genres(file, values, options.separator) if status == Status.WRITE else None

    for entry in entries:
        if control:
            control.checkpoint()
        yield journal.Task(
            entry.id,
            partial(change, entry),
            partial(_suggested, entry),
            options.keep_dates,
            options.split_links,
        )


def _suggested(
    entry: PlannedWrite, old: Sequence[str], new: list[str], ours: list[str]
) -> list[str]:
    """The file's genres that only GenreDesk vouches for, which must never count as evidence."""
    if entry.is_suggestion:
        return [text for text in new if text in ours or text not in old]
    return [text for text in new if text in ours and text not in entry.decided.values()]


def _record_unwritten(library: Library, planned: Plan) -> None:
    """What the plan found in the files that it leaves alone."""
    with library.transaction():
        for entry in planned.entries:
            if entry.status != Status.WRITE:
                journal.record_unchanged(library, entry.id, entry.old)
            if entry.cause:
                ingest.record_write_failure(library, entry.id, entry.cause)
