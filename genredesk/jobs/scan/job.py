"""Adds files to the library and keeps it up with the disk."""

import threading
import time
from collections import Counter, deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from genredesk.jobs.rescore import rescore
from genredesk.jobs.review_order import order_review
from genredesk.jobs.scan.diff import Changes, Found
from genredesk.jobs.scan.passed_over import kind_of
from genredesk.jobs.scan.pending import Pending
from genredesk.jobs.scan.reorder import ReorderBuffer
from genredesk.library.active_model import active_model
from genredesk.library.catalogue.ingest import Writer
from genredesk.library.catalogue.scan_results import FileReading
from genredesk.library.db.connection import Library
from genredesk.library.identity import copies, doubts, handover
from genredesk.library.labels import tag_mapping
from genredesk.library.predictions import suggestions
from genredesk.models.active import ACTIVE_SETTING
from genredesk.stored_paths import absolute, split_path, to_path
from genredesk.workers.extraction import Source
from genredesk.workers.pool import Done, Pool, Work, WorkerFailure
from genredesk.workers.progress import Cancelled, Control, Failure, OnProgress, ProgressReporter
from genredesk.workers.tasks import Read, unreadable

# Within one request, how far these go before the sound of recordings, which is slowest.
LISTING, SCORES = 2, 1
LONG_QUEUE = 100  # recordings, for whose sound the suggestions by name should not wait
COMMIT_SECONDS = 0.25
COMMIT_PIECES = 250  # keeps the write lock, and the interpreter's, short


@dataclass
class ScanReport:
    added: int = 0  # pieces
    updated: int = 0
    moved: int = 0
    unchanged: int = 0  # files
    offline: int = 0  # files found missing this time
    rescored: int = 0
    doubtful: int = 0  # pieces in review because an earlier decision may be theirs
    failures: list[Failure] = field(default_factory=list)
    skipped: list[Failure] = field(default_factory=list)  # links not followed; no one's fault
    passed_over: Counter[str] = field(default_factory=Counter)  # see passed_over.kind_of
    cancelled: bool = False


class _Reading(NamedTuple):
    priority: int
    source: Source
    file: FileReading


class Scan:
    """`run` blocks. `add`, `rescan` and the control may be used from any thread meanwhile.

    Whatever was added last is served first. Results are committed as they come, so a scan that
    is cancelled or killed loses a moment's work, and the next one goes on from there.
    """

    def __init__(
        self,
        library: Path,
        control: Control | None = None,
        on_progress: OnProgress | None = None,
        *,
        jobs: int | None = None,
        nice: bool = False,
        full: bool = False,
        sound: bool = True,
    ) -> None:
        """`full` reads even unchanged files. Without `sound`, recordings are only listed."""
        self._path = library
        self._control = control or Control()
        self._on_progress, self._reporter = on_progress, ProgressReporter(on_progress)
        self._jobs, self._nice, self._full, self._sound = jobs, nice, full, sound
        self._lock = threading.Lock()
        self._requests: deque[list[Path] | None] = deque()
        self._over = False
        self._report = ScanReport()
        self._searches: list[tuple[int, Iterator[Found]]] = []
        self._pending = Pending()
        self._unstored: list[_Reading] = []
        self._put_off: dict[bytes, _Reading] = {}  # by path
        self._wanted: set[bytes] = set()  # files to be heard next
        self._arriving: ReorderBuffer[_Reading] = ReorderBuffer()  # awaits first readings only
        self._total: Counter[Work] = Counter()
        self._done: Counter[Work] = Counter()
        self._has_listed = False  # since suggestions were last brought up to date
        self._urgency = 0
        self._stored_at = 0.0

    def add(self, paths: Iterable[Path]) -> bool:
        """False if the scan has ended, and the paths need a new one."""
        return self._request(list(paths))

    def rescan(self) -> bool:
        """Looks again at every folder and file that was ever added."""
        return self._request(None)

    def hear_first(self, paths: Iterable[Path]) -> None:
        """Moves these files, which someone is looking at, to the front of those that wait."""
        self._wanted = set(map(absolute, paths))

    def run(self) -> ScanReport:
        report = self._report
        try:
            with Library(self._path, check=False) as library:
                self._writer = Writer(library)
                try:
                    self._run(library)
                except Cancelled:
                    report.cancelled = True
                finally:
                    self._store_everything()
        finally:
            self._over = True
        writer = self._writer
        report.added, report.moved, report.updated = writer.added, writer.moved, len(writer.updated)
        report.offline = max(report.offline - writer.moved, 0)
        return report

    def _request(self, paths: list[Path] | None) -> bool:
        with self._lock:
            if self._over or self._control.cancelled:
                return False
            self._requests.append(paths)
            return True

    def _run(self, library: Library) -> None:
        def checkpoint() -> None:
            self._control.checkpoint()
            if self._requests:
                self._read_all(library)

        tag_mapping.map_again(library)  # the user's spellings may have changed
        while not self._over:
            self._read_all(library)
            self._follow_music(library)
            self._report.rescored += rescore(
                library, checkpoint, self._on_progress, jobs=self._jobs, nice=self._nice
            )
            tag_mapping.refresh(library)
            suggestions.refresh(library, checkpoint)
            if self._report.rescored or self._writer.added or self._writer.updated:
                order_review(library)
            if library.setting(ACTIVE_SETTING):
                from genredesk.jobs.retrain.job import rebuild_if_outdated

                rebuild_if_outdated(
                    library, self._control.checkpoint, self._on_progress, self._nice
                )
            with self._lock:
                self._over = not self._requests

    def _follow_music(self, library: Library) -> None:
        """Gives the decisions of files that are gone to their copies and new versions."""

        def watch(done: int, total: int) -> None:
            self._control.checkpoint()
            self._reporter.report("Following moved music", done, total)

        writer = self._writer
        copies.group_copies(library, self._control.checkpoint)
        successors = handover.hand_over(library, writer.first_new, watch)
        writer.added = max(writer.added - sum(id >= writer.first_new for id in set(successors)), 0)
        writer.moved += len(successors)
        self._report.doubtful = doubts.count(library)

    def _read_all(self, library: Library) -> None:
        model = active_model(self._path)
        self._list, self._analyse = Read(model, sound=False), Read(model)
        with Pool(self._jobs, nice=self._nice) as self._pool:
            pool = self._pool
            while self._requests or self._searches or pool.unfinished or self._is_unstored:
                if self._control.paused:
                    self._store_everything()
                self._control.checkpoint()
                self._take_requests(library)
                self._search()
                for done in pool.collect(0 if self._searches else 0.05):
                    self._take(done)
                self._unstored += self._arriving.take()
                if self._is_time_to_store():
                    self._store()
                if not self._searches and not self._arriving.awaited:
                    self._end_listing(library)
                self._tell_progress()

    @property
    def _is_unstored(self) -> bool:
        return bool(self._unstored or self._put_off)

    def _tell_progress(self) -> None:
        is_listing = self._done[self._list] < self._total[self._list]
        work, stage = (self._list, "Reading tags") if is_listing else (self._analyse, "Analysing")
        stage = "Finding files" if self._searches else stage
        self._reporter.report(stage, self._done[work], self._total[work])

    def _take_requests(self, library: Library) -> None:
        while self._requests:
            paths = self._requests.popleft()
            changes = Changes(library, full=self._full)
            if paths is None:
                self._searches.insert(0, (0, changes.everywhere()))
            else:
                self._urgency += LISTING + 1
                self._searches.append((self._urgency, changes.among(paths)))
        if self._wanted:
            wanted, self._wanted = self._wanted, set()
            self._urgency += LISTING + 1
            self._pool.promote(self._analyse, lambda source: source.path in wanted, self._urgency)

    def _search(self) -> None:
        """Walks on for a moment, so that results and new requests are not kept waiting."""
        report, until = self._report, time.monotonic() + 0.02
        while self._searches and time.monotonic() < until:
            urgency, search = self._searches[-1]
            if (found := next(search, None)) is None:
                self._searches.pop()
                continue
            for work, sources, priority in (
                (self._list, found.to_list, urgency + LISTING),
                (self._analyse, found.scores, urgency + SCORES),
            ):
                new = self._submit(work, sources, priority)
                self._arriving.expect([source.path for source in new], priority)
            self._submit(self._analyse, found.to_hear if self._sound else [], urgency)
            report.unchanged += found.unchanged + (0 if self._sound else len(found.to_hear))
            report.offline += found.offline
            report.failures += found.failures
            report.skipped += found.skipped
            report.passed_over += found.passed_over
        self._pending.promote(self._pool)

    def _submit(self, work: Read, sources: list[Source], priority: int) -> list[Source]:
        new = self._pending.admit(work, sources, priority)
        self._pool.submit(work, new, priority)
        self._total[work] += len(new)
        return new

    def _take(self, done: Done) -> None:
        source, reading = done.item, done.result
        self._done[done.work] += 1
        self._has_listed |= done.work is self._list
        if isinstance(reading, WorkerFailure):
            # A worker may die of no fault of the file's, but a hang is too dear to risk again.
            reading = unreadable(source, reading.cause, try_again=not reading.hung)
        if reading.not_music and not source.named:
            self._report.passed_over[kind_of(split_path(source.path)[1])] += 1
        else:
            for number, piece in enumerate(reading.pieces):
                if piece.error:
                    tune = f"piece {number}: " if len(reading.pieces) > 1 else ""
                    self._report.failures.append(Failure(to_path(source.path), tune + piece.error))
        self._arriving.put(source.path, _Reading(done.priority, source, reading))

    def _is_time_to_store(self) -> bool:
        """At once when the last of what was asked for is in, since someone may wait for it."""
        return bool(self._unstored) and (
            time.monotonic() - self._stored_at > COMMIT_SECONDS
            or sum(len(reading.pieces) for _, _, reading in self._unstored) >= COMMIT_PIECES
            or not self._pool.is_working_on(max(priority for priority, _, _ in self._unstored))
        )

    def _store_everything(self) -> None:
        self._unstored += self._arriving.take(everything=True)
        self._store()

    def _store(self, *, now: bool = False) -> None:
        readings = {one.source.path: one for one in self._unstored}
        self._unstored = []
        if not readings:
            return
        for path in readings:
            self._put_off.pop(path, None)
            self._pending.forget(path)
        stored = self._writer.store([one.file for one in readings.values()], now=now)
        self._put_off |= {file.path: readings[file.path] for file in stored.put_off}
        for file in stored.unheard if self._sound else ():
            self._hear(readings[file.path])
        self._stored_at = time.monotonic()

    def _end_listing(self, library: Library) -> None:
        """Every changed file has been read, and only the sound of recordings may be left."""
        if self._put_off:
            self._store_put_off()
        if self._has_listed and self._pool.unfinished > LONG_QUEUE:
            self._has_listed = False
            self._store()
            suggestions.refresh(library, self._control.checkpoint)
            copies.group_copies(library, self._control.checkpoint)

    def _store_put_off(self) -> None:
        """By now it is known which music has only changed places."""
        self._store()
        for now in False, True:
            waiting, self._put_off = list(self._put_off.values()), {}
            for one in waiting:
                if now and self._writer.is_worth_decoding(one.file):
                    self._hear(one)
                else:
                    self._unstored.append(one)
                if len(self._unstored) >= COMMIT_PIECES:
                    self._control.checkpoint()
                    self._store(now=now)
            self._store(now=now)

    def _hear(self, reading: _Reading) -> None:
        self._submit(self._analyse, [reading.source], reading.priority - LISTING)
