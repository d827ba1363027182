"""Scans, started from the window. New paths join the scan that is running, at its front."""

from collections.abc import Callable, Sequence
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Signal

from genredesk.ui.session import Job, LibrarySession
from genredesk.wording import counted, joined

if TYPE_CHECKING:
    from genredesk.jobs.scan.job import Scan, ScanReport


class Scanner(QObject):
    """`finished` carries the report of a scan that the person asked for."""

    finished = Signal(object)

    def __init__(self, session: LibrarySession) -> None:
        super().__init__(session)
        self._session = session
        self._running: tuple[Scan, Job] | None = None
        self._asked_for: set[Job] = set()

    def warm_up(self, then: Callable[[], object]) -> None:
        """Imports the scan off the window's thread, where that would be a stall."""
        self._session.read(lambda _: import_module("genredesk.jobs.scan.job"), lambda _: then())

    def add(self, paths: Sequence[Path]) -> None:
        self._request(lambda scan: scan.add(paths), asked=True)

    def rescan(self, *, asked: bool = True, full: bool = False) -> None:
        if full and self._running:
            self._running[1].control.cancel()
        self._request(lambda scan: scan.rescan(), asked=asked, full=full)

    def hear_first(self, paths: Sequence[Path]) -> None:
        if self._running and paths:
            self._running[0].hear_first(paths)

    def _request(
        self, request: Callable[["Scan"], bool], *, asked: bool, full: bool = False
    ) -> None:
        # Not needed for the first rows, and so not imported before them.
        from genredesk.jobs.scan.job import Scan

        if self._running is None or not request(self._running[0]):
            job = Job("Scanning")
            scan = Scan(self._session.library.path, job.control, job.report, nice=True, full=full)
            request(scan)
            self._running = scan, job
            self._session.start(job, lambda _: scan.run(), lambda report: self._finish(job, report))
        if asked:
            self._asked_for.add(self._running[1])
            self._running[1].control.resume()

    def _finish(self, job: Job, report: "ScanReport") -> None:
        asked = job in self._asked_for
        self._asked_for.discard(job)
        figures = {
            "added": report.added,
            "read again": report.updated,
            "moved": report.moved,
            "offline": report.offline,
        }
        news = [f"{counted(count, 'piece')} {verb}" for verb, count in figures.items() if count]
        if report.cancelled:
            self._session.status_message.emit(joined("Stopped; a rescan goes on from here", *news))
        elif news:
            self._session.status_message.emit(joined(*news))
        elif asked:
            self._session.status_message.emit(
                "Nothing has changed" if report.unchanged else "No music was found"
            )
        if asked:
            self.finished.emit(report)
