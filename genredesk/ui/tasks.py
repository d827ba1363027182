"""Work done off the window's thread, with its outcome handed back on it."""

from collections.abc import Callable, Hashable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any, TypeVar

from PySide6.QtCore import QObject, Qt, Signal

Result = TypeVar("Result")
Failed = Callable[[BaseException], object]


class SerialExecutor(QObject):
    """One thread that does its tasks in the order given."""

    _finished = Signal(object)

    def __init__(self, name: str, failed: Failed, parent: QObject) -> None:
        super().__init__(parent)
        self._thread = ThreadPoolExecutor(1, name)
        self._failed = failed
        self._waiting: dict[Future[Any], tuple[Callable[[Any], object] | None, Failed]] = {}
        self._latest: dict[Hashable, Future[Any]] = {}
        self.is_closed = False
        self._finished.connect(self._deliver, Qt.ConnectionType.QueuedConnection)

    @property
    def is_idle(self) -> bool:
        return not self._waiting

    def run(
        self,
        work: Callable[[], Result],
        done: Callable[[Result], object] | None = None,
        *,
        failed: Failed | None = None,
        latest: Hashable = None,
    ) -> None:
        """Of the tasks with one `latest` key, only the newest is sure to run and to report."""
        if self.is_closed:
            return
        self.forget(latest)
        future = self._thread.submit(work)
        self._waiting[future] = (done, failed or self._failed)
        if latest is not None:
            self._latest[latest] = future
        future.add_done_callback(self._finished.emit)

    def forget(self, latest: Hashable) -> None:
        if future := self._latest.pop(latest, None):
            self._waiting.pop(future, None)
            future.cancel()

    def close(self) -> None:
        """Wait for what was asked, so that no edit is lost, and report nothing more."""
        if self.is_closed:
            return
        self.is_closed = True
        for latest in list(self._latest):
            self.forget(latest)
        self._thread.submit(self.last_task)
        self._thread.shutdown()
        self._waiting.clear()

    def last_task(self) -> None:
        """Lets go, on the executor's thread, of whatever its tasks shared."""

    def _deliver(self, future: Future[Any]) -> None:
        if future not in self._waiting:
            return
        done, failed = self._waiting.pop(future)
        self._latest = {key: other for key, other in self._latest.items() if other is not future}
        if error := future.exception():
            failed(error)
        elif done is not None:
            done(future.result())
