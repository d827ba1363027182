"""How a long job is watched, paused and cancelled from another thread."""

import threading
import time
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from genredesk.paths import display_path

REPORT_SECONDS = 0.1


class Cancelled(Exception):
    """Raised by a checkpoint, and caught by the job, which keeps what it has done."""


class Control:
    def __init__(self) -> None:
        self.cancelled = False
        self._running = threading.Event()
        self._running.set()

    @property
    def paused(self) -> bool:
        return not self._running.is_set()

    def pause(self) -> None:
        if not self.cancelled:
            self._running.clear()

    def resume(self) -> None:
        self._running.set()

    def cancel(self) -> None:
        self.cancelled = True
        self._running.set()

    def checkpoint(self) -> None:
        """Waits while the job is paused, and raises Cancelled once it is cancelled."""
        self._running.wait()
        if self.cancelled:
            raise Cancelled


class Progress(NamedTuple):
    stage: str
    done: int
    total: int  # it may still grow
    rate: float = 0.0  # a second, lately

    @property
    def seconds_left(self) -> float | None:
        return (self.total - self.done) / self.rate if self.rate else None


OnProgress = Callable[[Progress], object]


class Failure(NamedTuple):
    path: Path
    cause: str

    def __str__(self) -> str:
        return f"{display_path(self.path)}: {self.cause}"


class ProgressReporter:
    """Passes progress on a few times a second, with the rate of the last few seconds."""

    def __init__(self, on_progress: OnProgress | None) -> None:
        self._on_progress = on_progress
        self._stage = ""
        self._marks: list[tuple[float, int]] = []

    def report(self, stage: str, done: int, total: int) -> None:
        now = time.monotonic()
        if stage != self._stage or now - self._marks[-1][0] > 10:  # or it was paused
            self._stage, self._marks = stage, []
        elif now - self._marks[-1][0] < REPORT_SECONDS and (
            done < total or done == self._marks[-1][1]
        ):
            return
        self._marks = [*self._marks[-100:], (now, done)]
        then, before = self._marks[0]
        if self._on_progress:
            rate = max(done - before, 0) / (now - then) if now - then > 0.5 else 0
            self._on_progress(Progress(stage, done, total, rate))
