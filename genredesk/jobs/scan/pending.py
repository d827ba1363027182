"""A rescan or a second drop finds files that already wait. They are to be read once."""

from collections import defaultdict
from collections.abc import Iterable

from genredesk.workers.extraction import Source
from genredesk.workers.pool import Pool, Work


class Pending:
    """The files that were given to a pool and are not yet stored."""

    def __init__(self) -> None:
        self._queued: defaultdict[Work, dict[bytes, tuple[Source, int]]] = defaultdict(dict)
        self._to_promote: defaultdict[tuple[Work, int], set[Source]] = defaultdict(set)

    def admit(self, work: Work, sources: Iterable[Source], priority: int) -> list[Source]:
        """Those that are new, or have changed since they were queued."""
        queued, new = self._queued[work], []
        for source in sources:
            known, known_priority = queued.get(source.path, (None, 0))
            if known != source:
                new.append(source)
            elif priority > known_priority:
                self._to_promote[work, priority].add(source)
            else:
                continue
            queued[source.path] = source, priority
        return new

    def promote(self, pool: Pool) -> None:
        """For many folders at once, since the pool goes through its whole queue."""
        for (work, priority), sources in self._to_promote.items():
            pool.promote(work, sources.__contains__, priority)
        self._to_promote.clear()

    def forget(self, path: bytes) -> None:
        for queued in self._queued.values():
            queued.pop(path, None)
