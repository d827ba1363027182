"""The open library, and the threads that read and change it for the window."""

import threading
import time
from collections.abc import Callable, Hashable, Sequence
from pathlib import Path

from PySide6.QtCore import QObject, QTimer, Signal

from genredesk.library.active_model import SWITCHING_SETTING
from genredesk.library.db import history
from genredesk.library.db.connection import Library
from genredesk.library.db.values import Ids
from genredesk.library.labels import genres
from genredesk.library.labels.decisions import Decision, Mode
from genredesk.library.predictions import suggestions
from genredesk.library.search.selection import Selection, decide_selection
from genredesk.ui.counts import Counts, count
from genredesk.ui.tasks import Failed, Result, SerialExecutor
from genredesk.wording import batch_words, counted, kept_words
from genredesk.workers.progress import Cancelled, Control, Progress

POLL_EVERY = 250  # milliseconds, for what jobs and other programs have changed
COUNTING_REST = 10  # times what a count took: how long a running job is left in peace after it


class LibraryExecutor(SerialExecutor):
    """An executor with its own connection to the library."""

    def __init__(self, name: str, path: Path, failed: Failed, parent: QObject) -> None:
        super().__init__(name, failed, parent)
        self._path = path
        self._library: Library | None = None

    def library(self) -> Library:
        """For use within a task."""
        self._library = self._library or Library(self._path, check=False)
        return self._library

    def last_task(self) -> None:
        if self._library:
            self._library.close()


class Job:
    """Long work, as the progress strip shows it. The work passes `report` its progress."""

    def __init__(self, title: str, *, can_stop: bool = True) -> None:
        self.title = title
        self.can_stop = can_stop
        self.control = Control()
        self.progress: Progress | None = None

    def report(self, progress: Progress) -> None:
        self.progress = progress


class LibrarySession(QObject):
    """`read`, `edit` and `start` run work in the background and call `done` with its result.

    `library` is for reads that take no time, such as one piece's row. It is never written to.
    """

    changed = Signal()
    counted = Signal()
    jobs_changed = Signal()
    status_message = Signal(str)
    new_genres_typed = Signal(list, object)  # the names, and what to call with those agreed on

    def __init__(self, library: Library, failed: Failed, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.library = library
        self.failed = failed
        self.counts: Counts | None = None
        self.jobs: dict[Job, LibraryExecutor] = {}
        self._reads, self._counting, self._edits, self._upkeep = self._executors = [
            LibraryExecutor(name, library.path, failed, self)
            for name in ("reads", "counting", "edits", "upkeep")
        ]
        self._opened_folders: set[Path] = set()
        self._revision: object = None
        self._kept_up: object = None
        self._are_counts_stale = False
        self._rest_until = 0.0
        self._closing = Control()
        self._timer = QTimer(self, singleShot=True, interval=POLL_EVERY)
        self._timer.timeout.connect(self._poll_if_free)
        self._timer.start()

    @property
    def free_tags(self) -> list[str]:
        return self.counts.free_tags if self.counts else []

    @property
    def is_idle(self) -> bool:
        is_current = self._revision == self.library.revision() and not self._are_counts_stale
        return (
            is_current and not self.jobs and all(executor.is_idle for executor in self._executors)
        )

    def read(
        self,
        work: Callable[[Library], Result],
        done: Callable[[Result], object],
        *,
        failed: Failed | None = None,
        latest: Hashable = None,
    ) -> None:
        """Of the reads with one `latest` key, only the newest reports."""
        self._reads.run(lambda: work(self._reads.library()), done, failed=failed, latest=latest)

    def forget(self, latest: Hashable) -> None:
        """For a dialog that closes before its read has reported."""
        self._reads.forget(latest)

    def edit(
        self,
        work: Callable[[Library], Result],
        done: Callable[[Result], object] | None = None,
        *,
        failed: Failed | None = None,
    ) -> None:
        """Edits run in the order given, and all of them before the window closes."""

        def watched() -> tuple[Result, list[history.Batch]]:
            library = self._edits.library()
            before = [batch.id for batch in history.batches(library, 1)]
            result = work(library)
            return result, [new for new in history.batches(library, 1) if new.id not in before]

        def finish(outcome: tuple[Result, list[history.Batch]]) -> None:
            for batch in outcome[1]:
                self.status_message.emit(batch_words(batch))
            self.poll()
            if done is not None:
                done(outcome[0])

        self._edits.run(watched, finish, failed=failed)

    def decide(
        self,
        pieces: Selection | Ids,
        decision: Decision,
        mode: Mode = Mode.SET,
        then: Callable[[], object] | None = None,
    ) -> None:
        """A name that is no genre yet takes a confirmation first."""
        selection = pieces if isinstance(pieces, Selection) else Selection(list(pieces))
        typed = decision.genres

        def report(counts: tuple[int, int]) -> None:
            if counts[1]:
                self.status_message.emit(
                    f"Changed {counted(counts[0], 'piece')}. {kept_words(counts[1])}"
                )

        def save(names: Sequence[str] | None) -> None:
            agreed = decision._replace(genres=names)
            self.edit(lambda library: decide_selection(library, selection, agreed, mode), report)
            if then is not None:
                then()

        if typed and mode != Mode.REMOVE:
            self.confirm_genres(typed, save)
        else:
            save(typed)

    def confirm_genres(self, names: Sequence[str], then: Callable[[list[str]], object]) -> None:
        """Calls `then` at once if all are genres, else only if the person agrees or corrects."""
        state = self.library.genre_state
        if all(genres.find(state, name) for name in names):
            then(list(names))
        else:
            self.new_genres_typed.emit(list(names), then)

    def start(
        self,
        job: Job,
        work: Callable[[Library], Result],
        done: Callable[[Result], object] | None = None,
    ) -> None:
        """Runs a job on a thread of its own, after the edits made so far.

        If it raises Cancelled, it ends quietly.
        """
        if self._closing.cancelled:
            return
        edited = threading.Event()
        self._edits.run(edited.set)
        executor = self.jobs[job] = LibraryExecutor(job.title, self.library.path, self.failed, self)

        def work_when_edited() -> Result:
            edited.wait()
            return work(executor.library())

        def end() -> None:
            self.jobs.pop(job).close()
            executor.deleteLater()
            self.jobs_changed.emit()
            self.poll()

        def finish(result: Result) -> None:
            end()
            if done is not None:
                done(result)

        def fail(error: BaseException) -> None:
            end()
            if not isinstance(error, Cancelled):
                self.failed(error)

        executor.run(work_when_edited, finish, failed=fail)
        self.jobs_changed.emit()

    def poll(self) -> None:
        """Emits `changed` if the library has."""
        revision = self.library.revision()
        if revision != self._revision:
            self._revision = revision
            self._are_counts_stale = True
            self.changed.emit()
        self._count()
        if not self.jobs and self._upkeep.is_idle and revision != self._kept_up:
            self._kept_up = revision
            if not suggestions.is_fresh(self.library) or self.library.setting(SWITCHING_SETTING):
                self._upkeep.run(self._refresh_suggestions)
        # Started again only after a poll that worked: a lost drive is reported once.
        if not self._closing.cancelled:
            self._timer.start()

    def count_within(self, folder: Path) -> None:
        """Adds the folders in this one to the counts."""
        if folder not in self._opened_folders:
            self._opened_folders.add(folder)
            self._are_counts_stale, self._rest_until = True, 0.0
            self._count()

    def close(self) -> None:
        self._timer.stop()
        self._closing.cancel()
        for job in self.jobs:
            job.control.cancel()
        for executor in (*self.jobs.values(), *self._executors):
            executor.close()

    def _poll_if_free(self) -> None:
        if self._reads.is_idle:
            self.poll()
        else:
            self._timer.start()

    def _count(self) -> None:
        is_resting = self.jobs and time.monotonic() < self._rest_until
        if not self._are_counts_stale or not self._counting.is_idle or is_resting:
            return
        self._are_counts_stale = False
        folders, started = list(self._opened_folders), time.monotonic()

        def keep(counts: Counts) -> None:
            self.counts = counts
            self._rest_until = started + (time.monotonic() - started) * COUNTING_REST
            self.counted.emit()
            self._count()

        self._counting.run(lambda: count(self._counting.library(), folders), keep)

    def _refresh_suggestions(self) -> None:
        def breathe() -> None:
            time.sleep(0.03)  # lets an edit have the write lock
            self._closing.checkpoint()

        library = self._upkeep.library()
        if library.setting(SWITCHING_SETTING):
            from genredesk.jobs.rescore import finish_switch

            finish_switch(library, breathe, nice=True)
        suggestions.refresh(library, breathe)
