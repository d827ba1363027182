"""Writes decisions into the genre tags of recordings: first a plan to look at, then the files."""

import json
import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from enum import StrEnum
from functools import partial
from pathlib import Path
from typing import NamedTuple

from genredesk.errors import GenreDeskError
from genredesk.jobs.progress import Cancelled, Control, Failure, Meter, OnProgress
from genredesk.library import browse, files, history
from genredesk.library.database import Library
from genredesk.library.decisions import Origin
from genredesk.library.tagfiles import journal, staging
from genredesk.library.tagfiles.changes import readings, set_genres
from genredesk.library.tagfiles.genre import DEFAULT_SEPARATOR, TaggedFile
from genredesk.library.tagfiles.home import UnwritableError
from genredesk.library.values import IN_IDS, Ids, id_list
from genredesk.piece import Kind
from genredesk.spellings import is_junk, slug_named
from genredesk.taxonomy import Taxonomy

_PAGE = 2000


class Mode(StrEnum):
    FILL = "fill"  # only files without a genre, or with a placeholder such as "Unknown"
    ADD = "add"
    REPLACE = "replace"


class Options(NamedTuple):
    mode: Mode = Mode.FILL
    keep_dates: bool = False
    separator: str = DEFAULT_SEPARATOR  # where the format has no lists
    split_links: bool = False  # write to hard-linked files too, which parts them from their twins


class Status(StrEnum):
    WRITE = "write"
    SAME = "same"  # the file says so already
    KEPT = "kept"  # it has a genre, and the mode is FILL
    BLOCKED = "blocked"


class Entry(NamedTuple):
    id: int
    path: Path
    status: Status
    old: list[str]
    new: list[str]
    cause: str | None  # why it is BLOCKED
    decided: dict[str, str]  # names by slug
    is_suggestion: bool  # accepted in bulk, rather than chosen by a person


class Plan(NamedTuple):
    options: Options
    entries: list[Entry]  # one for each recording with a decision
    scores: int  # decided pieces that are not recordings, whose files never change

    def having(self, status: Status) -> list[Entry]:
        return [entry for entry in self.entries if entry.status == status]


class Written(NamedTuple):
    path: Path
    old: list[str]
    new: list[str]


class Result(NamedTuple):
    written: list[Written]
    failures: list[Failure]  # with the plan's BLOCKED files
    cancelled: bool


def plan(
    library: Library,
    ids: Ids,
    options: Options,
    control: Control | None = None,
    on_progress: OnProgress | None = None,
) -> Plan:
    """Reads each file as it is now, and changes nothing. Raises Cancelled if it is."""
    if not options.separator.strip() or not options.separator.isprintable():
        raise GenreDeskError("The separator must be a visible character")
    decided = f"pieces JOIN decisions USING (id) WHERE id {IN_IDS} AND genres > '' AND NOT removed"
    listed = id_list(ids)
    recordings = library.ids(
        f"SELECT id FROM {decided} AND kind = ? ORDER BY folder_id, name", [listed, Kind.RECORDING]
    )
    scores = library.value(f"SELECT count(*) FROM {decided}", [listed]) - len(recordings)
    taxonomy, meter = library.vocabulary.ever, Meter(on_progress)
    entries = []
    for start in range(0, len(recordings), _PAGE):
        for row in browse.rows(library, recordings[start : start + _PAGE]):
            if control:
                control.checkpoint()
            entries.append(_entry(row, options, taxonomy))
            meter.report("Reading tags", len(entries), len(recordings))
    return Plan(options, entries, scores)


def write(
    library: Library,
    planned: Plan,
    control: Control | None = None,
    on_progress: OnProgress | None = None,
) -> Result:
    """One step of history. A file that changed after the plan is judged again as it is."""
    meter, total = Meter(on_progress), len(planned.having(Status.WRITE))
    written: list[Written] = []
    failures = [Failure(entry.path, entry.cause or "") for entry in planned.having(Status.BLOCKED)]
    if not planned.entries:
        return Result(written, failures, cancelled=False)
    text = f"Write genres to files ({planned.options.mode})"
    done = 0
    with journal.sole_writer(library), history.batch(library, history.WRITE, text) as batch:
        _record_unwritten(library, planned)
        meter.report("Writing", done, total)
        with suppress(Cancelled):
            for outcomes in journal.run(library, batch.id, _tasks(library, planned, control)):
                for path, staged, cause in outcomes:
                    if cause:
                        failures.append(Failure(path, cause))
                    elif staged and staged.copy:
                        written.append(Written(path, staged.before.genres, staged.after.genres))
                done += len(outcomes)
                meter.report("Writing", done, total)
        batch.count = len(written)
    return Result(written, failures, cancelled=done < total)


def _entry(row: browse.Row, options: Options, taxonomy: Taxonomy) -> Entry:
    decided = {slug: taxonomy.name(slug) for slug in row.genres}
    old, cause = list(row.file_genres), None
    try:
        old = staging.snapshot_of(row.path).genres
        status, new = _outcome(old, decided, options, taxonomy)
        if status == Status.WRITE:
            staging.check_writable(Path(os.path.realpath(row.path)), options.split_links)
    except UnwritableError as error:
        status, new, cause = Status.BLOCKED, old, str(error)
    return Entry(row.id, row.path, status, old, new, cause, decided, row.origin == Origin.ACCEPTED)


def _outcome(
    old: list[str], decided: dict[str, str], options: Options, taxonomy: Taxonomy
) -> tuple[Status, list[str]]:
    names = list(decided.values())
    if old in readings(names, options.separator):
        return Status.SAME, old
    if options.mode == Mode.REPLACE or (options.mode == Mode.FILL and all(map(is_junk, old))):
        return Status.WRITE, names
    # In capitals no tag is a slug, so "classical" names the domain, as it does in any file.
    present = {slug_named(text.upper(), taxonomy) for text in old}
    missing = [name for slug, name in decided.items() if slug not in present]
    if not missing:
        return Status.SAME, old
    return (Status.WRITE, old + missing) if options.mode == Mode.ADD else (Status.KEPT, old)


def _tasks(library: Library, planned: Plan, control: Control | None) -> Iterator[journal.Task]:
    options, taxonomy = planned.options, library.vocabulary.ever

    def change(entry: Entry, file: TaggedFile) -> staging.Change | None:
        status, new = _outcome(file.snapshot.genres, entry.decided, options, taxonomy)
        return set_genres(file, new, options.separator) if status == Status.WRITE else None

    for entry in planned.having(Status.WRITE):
        if control:
            control.checkpoint()
        yield journal.Task(
            entry.id,
            partial(change, entry),
            partial(_suggested, entry),
            options.keep_dates,
            options.split_links,
        )


def _suggested(entry: Entry, old: Sequence[str], new: list[str], ours: list[str]) -> list[str]:
    """The file's genres that only GenreDesk vouches for, which must never count as evidence."""
    if entry.is_suggestion:
        return [text for text in new if text in ours or text not in old]
    return [text for text in new if text in ours and text not in entry.decided.values()]


def _record_unwritten(library: Library, planned: Plan) -> None:
    """What the plan found in the files that it leaves alone."""
    left = {entry.id: entry for entry in planned.entries if entry.status != Status.WRITE}
    sql = f"SELECT id, file_genres, suggested_genres, write_error FROM pieces WHERE id {IN_IDS}"
    with library.transaction():
        for id, spelled, ours, error in library.rows(sql, [id_list(left)]):
            entry = left[id]
            if error or entry.old != json.loads(spelled):
                files.record_write(library, id, entry.old, json.loads(ours))
            if entry.cause:
                files.record_write_failure(library, id, entry.cause)
