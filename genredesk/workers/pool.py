"""Worker processes that can be lost: one that crashes or hangs costs the item it was on.

An executor from concurrent.futures fails all its work when one worker dies, cannot stop a call
that hangs, and takes no priorities.
"""

import gc
import multiprocessing
import os
import signal
import sys
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from multiprocessing import resource_tracker
from multiprocessing.connection import Connection, wait
from typing import Any, NamedTuple, Self, TypeVar

from genredesk import GC_THRESHOLD
from genredesk.errors import GenreDeskError

HANG_SECONDS = 60
BATCH_SECONDS = 0.2  # about so long does an urgent item wait for a worker
LONGEST_BATCH_SECONDS = 0.4
LARGEST_BATCH = 256
ITEMS_PER_WORKER = 4  # fewer do not repay starting another
WHOLE_BATCH = -1

# Workers inherit these. Without them glibc hands each large array back to the system, and faults
# its pages in again for the next file.
os.environ.setdefault("MALLOC_MMAP_THRESHOLD_", str(16 << 20))
os.environ.setdefault("MALLOC_TRIM_THRESHOLD_", str(32 << 20))

Item = TypeVar("Item")

# Work takes a batch and gives a result for each item, or for the first few if they prove slow. It
# calls its second argument with the index of each item as it starts on it, again now and then if
# that is long, and with WHOLE_BATCH for steps that concern them all. It must pickle and hash.
Heartbeat = Callable[[int], None]
Work = Callable[[Sequence[Any], Heartbeat], Sequence[Any]]


class WorkerFailure(NamedTuple):
    """Stands for the result of an item on which its worker failed, crashed or hung."""

    cause: str
    hung: bool = False


class Done(NamedTuple):
    work: Work
    priority: int
    item: Any
    result: Any


@dataclass
class _Queue:
    work: Work
    priority: int
    items: deque[Any] = field(default_factory=deque)
    batch_size: int = 2
    suspects: int = 0  # at its head, to be tried one by one


def in_time(batch: Sequence[Item]) -> Iterator[tuple[int, Item]]:
    """Enumerates as much of a batch as can be started without holding up the pool."""
    deadline = time.monotonic() + LONGEST_BATCH_SECONDS
    for index, item in enumerate(batch):
        if index and time.monotonic() > deadline:
            return
        yield index, item


def fault(error: Exception) -> str:
    """Words a bug of ours for the person who meets it."""
    return f"GenreDesk failed on it ({type(error).__name__}: {error})"


def available_cores() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


@contextmanager
def _interrupts_held() -> Iterator[None]:
    """A child inherits the mask, so that Ctrl-C brings no traceback while it starts up."""
    if sys.platform == "win32":
        yield
        return
    resource_tracker.ensure_running()  # it would lift the mask
    before = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


class _Worker:
    def __init__(self, nice: bool) -> None:
        # Never fork: the parent may be the window, with Qt's threads.
        context = multiprocessing.get_context("spawn")
        self.pipe, theirs = context.Pipe()
        # The number of heartbeats so far, and the index of the item in hand.
        self.last_heartbeat = context.RawArray("q", 2)
        self.process = context.Process(
            target=_serve, args=(theirs, self.last_heartbeat, nice), daemon=True
        )
        with _interrupts_held():
            self.process.start()
        theirs.close()
        self.queue: _Queue | None = None
        self.batch: list[Any] = []
        self.heartbeats = 0
        self.silence = 0.0

    def give(self, queue: _Queue, batch: list[Any]) -> None:
        self.queue, self.batch, self.silence = queue, batch, 0
        self.last_heartbeat[1] = WHOLE_BATCH
        with suppress(OSError):  # its death is found out on receiving
            self.pipe.send((queue.work, batch))

    def hangs(self, waited: float) -> bool:
        self.silence = self.silence + waited if self.last_heartbeat[0] == self.heartbeats else 0
        self.heartbeats = self.last_heartbeat[0]
        return self.silence > HANG_SECONDS

    def stop(self) -> None:
        self.process.kill()
        self.process.join(1)  # one stuck on a dead network drive may outlast even this
        self.pipe.close()


class Pool:
    """Starts workers as they are needed. The highest priority is served first."""

    def __init__(
        self, jobs: int | None = None, *, nice: bool = False, batch_seconds: float = BATCH_SECONDS
    ) -> None:
        self._batch_seconds = batch_seconds
        self._most = min(jobs or available_cores(), 60)  # Windows waits on 63 handles at most
        self._nice = nice
        self._workers: list[_Worker] = []
        self._queues: dict[tuple[int, Work], _Queue] = {}
        self._failed_starts = 0
        self._looked = time.monotonic()
        self.unfinished = 0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        while self._workers:
            self._workers.pop().stop()

    def submit(self, work: Work, items: Iterable[Any], priority: int = 0) -> None:
        if items := list(items):
            self._queues.setdefault((priority, work), _Queue(work, priority)).items.extend(items)
            self.unfinished += len(items)

    def promote(self, work: Work, is_wanted: Callable[[Any], bool], priority: int) -> None:
        """Gives this priority to the wanted items that are still waiting."""
        wanted: deque[Any] = deque()
        for queue in self._queues.values():
            if queue.work == work and not queue.suspects:
                items, queue.items = queue.items, deque()
                for item in items:
                    (wanted if is_wanted(item) else queue.items).append(item)
        self.unfinished -= len(wanted)
        self.submit(work, wanted, priority)

    def is_working_on(self, priority: int) -> bool:
        """Whether any item of at least this priority is unfinished."""
        queues = [queue for queue in self._queues.values() if queue.items]
        queues += [worker.queue for worker in self._workers if worker.queue]
        return any(queue.priority >= priority for queue in queues)

    def collect(self, timeout: float) -> list[Done]:
        """Keeps the workers busy, and gives what they finish within the time."""
        self._dispatch()
        busy = [worker for worker in self._workers if worker.queue]
        ready = wait([worker.pipe for worker in busy], timeout) if busy else []
        # Time in which this process was paused or asleep is not held against a worker.
        waited = min(time.monotonic() - self._looked, 1)
        self._looked = time.monotonic()
        done = []
        for worker in busy:
            if worker.pipe in ready:
                done += self._receive(worker)
            elif worker.hangs(waited):
                cause = f"reading it made no progress for {HANG_SECONDS} seconds"
                done += self._replace_worker(worker, WorkerFailure(cause, hung=True))
        self.unfinished -= len(done)
        self._dispatch()
        return done

    def _dispatch(self) -> None:
        while waiting := [queue for queue in self._queues.values() if queue.items]:
            worker = next((worker for worker in self._workers if not worker.queue), None)
            if worker is None:
                count = len(self._workers)
                if count >= self._most or self.unfinished <= count * ITEMS_PER_WORKER:
                    return
                try:
                    self._workers.append(worker := _Worker(self._nice))
                except OSError as error:
                    if not count:
                        raise GenreDeskError(f"No worker process can start: {error}") from error
                    self._most = count
                    return
            queue = max(waiting, key=lambda queue: queue.priority)
            size = (
                1 if queue.suspects else min(queue.batch_size, -(-len(queue.items) // self._most))
            )
            queue.suspects = max(queue.suspects - 1, 0)
            worker.give(queue, [queue.items.popleft() for _ in range(size)])

    def _receive(self, worker: _Worker) -> list[Done]:
        try:
            seconds, results = worker.pipe.recv()
        except (EOFError, OSError):
            return self._replace_worker(
                worker, WorkerFailure("the process that was reading it crashed")
            )
        if isinstance(results, GenreDeskError):
            raise results
        if isinstance(results, WorkerFailure):
            return self._blame(worker, results)
        queue, worker.queue = worker.queue, None
        assert queue
        fitting = int(len(results) * self._batch_seconds / max(seconds, 1e-6))
        queue.batch_size = max(1, min(fitting, 4 * queue.batch_size, LARGEST_BATCH))
        queue.items.extendleft(reversed(worker.batch[len(results) :]))
        pairs = zip(worker.batch, results, strict=False)
        return [Done(queue.work, queue.priority, item, result) for item, result in pairs]

    def _replace_worker(self, worker: _Worker, failure: WorkerFailure) -> list[Done]:
        worker.stop()
        self._workers.remove(worker)
        return self._blame(worker, failure)

    def _blame(self, worker: _Worker, failure: WorkerFailure) -> list[Done]:
        """Gives up the item at fault, if that is known, and queues the others again."""
        queue, batch, (heartbeats, index) = worker.queue, worker.batch, worker.last_heartbeat
        assert queue
        worker.queue = None
        done = []
        if not heartbeats:
            self._failed_starts += 1
            if self._failed_starts > 2 * self._most:
                raise GenreDeskError("The worker processes stop as soon as they start")
        elif index != WHOLE_BATCH or len(batch) == 1:
            done.append(Done(queue.work, queue.priority, batch.pop(index), failure))
        else:
            queue.suspects += len(batch)
        queue.items.extendleft(reversed(batch))
        return done


def _serve(pipe: Connection, last_heartbeat: Any, nice: bool) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to handle
    threading.Thread(target=_die_with_parent, daemon=True).start()
    gc.set_threshold(GC_THRESHOLD)
    if nice:
        _lower_priority()

    def heartbeat(index: int) -> None:
        last_heartbeat[0] += 1
        last_heartbeat[1] = index

    with suppress(EOFError, ConnectionError):
        while True:
            work, batch = pipe.recv()
            heartbeat(WHOLE_BATCH)
            started = time.monotonic()
            results: Sequence[Any] | GenreDeskError
            try:
                results = work(batch, heartbeat)
            except GenreDeskError as error:  # about the job, such as a damaged model
                results = GenreDeskError(str(error))
            except Exception as error:
                results = WorkerFailure(fault(error))
            pipe.send((time.monotonic() - started, results))


def _lower_priority() -> None:
    if sys.platform == "win32":
        import ctypes

        this_process, below_normal = ctypes.c_void_p(-1), 0x4000
        ctypes.windll.kernel32.SetPriorityClass(this_process, below_normal)
    else:
        os.nice(10)


def _die_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
