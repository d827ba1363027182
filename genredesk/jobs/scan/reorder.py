"""A reorder buffer: workers finish out of turn, but an album's tracks should be listed together."""

import time
from collections import deque
from collections.abc import Iterable
from typing import Generic, TypeVar

Result = TypeVar("Result")

PATIENCE_SECONDS = 2.0  # for which one slow file may hold up those after it


class ReorderBuffer(Generic[Result]):
    """Gives results in the order in which their files were expected, within each priority."""

    def __init__(self) -> None:
        self.awaited: set[bytes] = set()
        self._queues: dict[int, deque[bytes]] = {}
        self._held: dict[bytes, Result] = {}
        self._unexpected: list[Result] = []
        self._moved_at = 0.0

    def expect(self, paths: Iterable[bytes], priority: int) -> None:
        new = [path for path in paths if path not in self.awaited and path not in self._held]
        self.awaited.update(new)
        self._queues.setdefault(priority, deque()).extend(new)

    def put(self, path: bytes, result: Result) -> None:
        if path in self.awaited or path in self._held:
            self.awaited.discard(path)
            self._held[path] = result
        else:
            self._unexpected.append(result)

    def take(self, *, everything: bool = False) -> list[Result]:
        """The results whose turn has come."""
        ready = []
        for queue in self._queues.values():
            while queue and queue[0] not in self.awaited:
                if (path := queue.popleft()) in self._held:
                    ready.append(self._held.pop(path))
        now = time.monotonic()
        if ready or not self._held:
            self._moved_at = now
        if everything or now - self._moved_at > PATIENCE_SECONDS:
            ready += self._held.values()
            self._held = {}
        ready, self._unexpected = ready + self._unexpected, []
        return ready
