"""The process in which the pane reads files: a bad one can neither stall nor crash the window."""

import time
from collections.abc import Callable
from contextlib import ExitStack
from functools import cached_property
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject

from genredesk.errors import GenreDeskError
from genredesk.ui.pane.inspection import call_each
from genredesk.ui.tasks import Failed, Result, SerialExecutor
from genredesk.workers.progress import Cancelled

if TYPE_CHECKING:
    from genredesk.workers.pool import Pool

PATIENCE = 5.0  # seconds given to a call that is no longer wanted, before its process is ended


class Worker(SerialExecutor):
    def __init__(self, failed: Failed, parent: QObject) -> None:
        super().__init__("pane", failed, parent)
        self._pools = ExitStack()
        self._wanted: object = None

    def call(
        self, call: Callable[[], Result], done: Callable[[Result], object], failed: Failed
    ) -> None:
        """Takes the place of any earlier call. `call` is pickled."""
        self._wanted = call
        self.run(lambda: self._wait_for(call), done, failed=failed, latest=self)

    def drop(self) -> None:
        self._wanted = None
        self.forget(self)

    def last_task(self) -> None:
        self._pools.close()

    @cached_property
    def _pool(self) -> "Pool":
        from genredesk.workers.pool import Pool

        return self._pools.enter_context(Pool(1))

    def _wait_for(self, call: Callable[[], Result]) -> Result:
        from genredesk.workers.pool import WorkerFailure

        self._pool.submit(call_each, [call])
        deadline = time.monotonic() + PATIENCE
        while not (done := self._pool.collect(0.05)):
            if self.is_closed or (self._wanted is not call and time.monotonic() > deadline):
                self._pools.close()
                del self._pool
                raise Cancelled
        result: Result | WorkerFailure | Exception = done[0].result
        if isinstance(result, WorkerFailure):
            raise GenreDeskError(result.cause)
        if isinstance(result, Exception):
            raise result
        return result
