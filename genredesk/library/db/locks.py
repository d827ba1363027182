"""Locks on a library's files that nothing else in the process can take away.

SQLite relies on POSIX record locks, all of which a process loses when it closes any descriptor of
the file: as a file dialog does to learn a file's type. So each connection also holds open file
description (OFD) locks, which belong to its own descriptors and conflict with POSIX locks. On
Windows every lock belongs to its handle, and only the turns below are needed.

The bytes that SQLite locks are given in https://sqlite.org/walformat.html#locks.
"""

import errno
import os
import struct
import sys
import time
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from enum import IntEnum
from functools import cache
from pathlib import Path

RETRY_SECONDS = 0.001

_LOCK_PAGE = 1 << 30  # of the database file; SQLite never stores anything in it
_SHARED_BYTE = _LOCK_PAGE + 2  # while it is locked, nobody deletes the write-ahead log
_LAST_READ_LOCK = 127  # of the -shm file; while it is locked, nobody restarts the log
_IN_USE_BYTE = 128  # of the -shm file; while it is locked, nobody empties that file
# A connection locks one byte in its computer's slot. All lie within the smallest lock page.
_SLOTS = range(_LOCK_PAGE + 576, _LOCK_PAGE + 4096, 32)


class Turn(IntEnum):
    """What only one connection does at a time, by the byte of the database that it locks."""

    OPEN_OR_CLOSE = _LOCK_PAGE + 512
    # Checkpoints take this turn too: one that overlaps a write can corrupt the database in
    # SQLite before 3.51.3 (https://sqlite.org/wal.html#walresetbug).
    WRITE = _LOCK_PAGE + 513
    WRITE_TAGS = _LOCK_PAGE + 514


class Locks:
    """One connection's locks. Waiting too long raises TimeoutError; without a path, none waits."""

    def __init__(self, path: Path | None) -> None:
        self._path = path
        self._index: int | None = None
        self._database = None if path is None else _open(path)

    @contextmanager
    def turn(self, turn: Turn, seconds: float) -> Iterator[None]:
        with _holding(self._database, turn, seconds, exclusive=True):
            yield

    def join_this_computer(self) -> bool:
        """False if another computer has the library open, as it can on a network drive.

        Locks reach it there, but the shared memory on which the write-ahead log relies does not.
        """
        own = _SLOTS[zlib.crc32(computer_id()) % len(_SLOTS)]
        for start, end in (_SLOTS.start, own), (own + _SLOTS.step, _SLOTS.stop):
            if start < end:
                try:
                    _wait_for(self._database, start, 0, exclusive=True, length=end - start)
                except TimeoutError:
                    return False
                _unlock(self._database, start, end - start)
        for byte in range(own, own + _SLOTS.step):
            with suppress(TimeoutError):
                _wait_for(self._database, byte, 0, exclusive=True)
                break
        return True

    def guard_log(self, seconds: float) -> None:
        """Keeps the write-ahead log from being deleted or reset. SQLite must have opened it."""
        if sys.platform != "win32":
            self._index = _open(Path(f"{self._path}-shm"))
            _wait_for(self._database, _SHARED_BYTE, seconds, exclusive=False)
            _wait_for(self._index, _IN_USE_BYTE, seconds, exclusive=False)

    def release_log(self) -> None:
        """Lets the last connection move the log into the database as it closes."""
        if self._index is not None:
            os.close(self._index)
            self._index = None
            _unlock(self._database, _SHARED_BYTE)

    @contextmanager
    def reading(self, seconds: float) -> Iterator[None]:
        with _holding(self._index, _LAST_READ_LOCK, seconds, exclusive=False):
            yield

    def has_readers(self) -> bool:
        """Whether a checkpoint could overwrite pages that another connection still needs."""
        with suppress(TimeoutError), _holding(self._index, _LAST_READ_LOCK, 0, exclusive=True):
            return False
        return True

    def close(self) -> None:
        self.release_log()
        if self._database is not None:
            os.close(self._database)
            self._database = None


@cache
def computer_id() -> bytes:
    """The same for all processes that can share memory, whatever the network calls the computer."""
    if sys.platform == "win32":
        import socket

        return socket.gethostname().encode()
    if sys.platform == "darwin":
        import ctypes

        uuid, no_timeout = ctypes.create_string_buffer(16), bytes(16)
        ctypes.CDLL(None).gethostuuid(uuid, no_timeout)
        return uuid.raw
    with suppress(OSError):
        return Path("/proc/sys/kernel/random/boot_id").read_bytes()
    return b""


def _open(path: Path) -> int:
    try:
        return os.open(path, os.O_RDWR)
    except OSError:
        return os.open(path, os.O_RDONLY)


@contextmanager
def _holding(file: int | None, byte: int, seconds: float, *, exclusive: bool) -> Iterator[None]:
    try:
        _wait_for(file, byte, seconds, exclusive=exclusive)
        yield
    finally:
        _unlock(file, byte)


def _wait_for(
    file: int | None, byte: int, seconds: float, *, exclusive: bool, length: int = 1
) -> None:
    deadline = time.monotonic() + seconds
    while file is not None:
        try:
            return _lock(file, byte, length, exclusive)
        except OSError as error:
            if error.errno not in (errno.EAGAIN, errno.EACCES):
                return None  # a read-only file, or a file system that has only SQLite's locks
        if time.monotonic() >= deadline:
            raise TimeoutError
        time.sleep(RETRY_SECONDS)
    return None


def _unlock(file: int | None, byte: int, length: int = 1) -> None:
    if file is not None:
        with suppress(OSError):
            _lock(file, byte, length, None)


if sys.platform == "win32":
    import msvcrt

    def _lock(file: int, byte: int, length: int, exclusive: bool | None) -> None:
        """Never waits. None unlocks."""
        os.lseek(file, byte, os.SEEK_SET)
        msvcrt.locking(file, msvcrt.LK_UNLCK if exclusive is None else msvcrt.LK_NBLCK, length)

else:
    import fcntl

    _KINDS = {True: fcntl.F_WRLCK, False: fcntl.F_RDLCK, None: fcntl.F_UNLCK}

    def _lock(file: int, byte: int, length: int, exclusive: bool | None) -> None:
        """Never waits. None unlocks."""
        kind = _KINDS[exclusive]
        if sys.platform == "darwin":  # another struct flock, and Python may lack the constant
            fcntl.fcntl(file, 90, struct.pack("qqihh", byte, length, 0, kind, os.SEEK_SET))
        else:
            request = struct.pack("hhqqi4x", kind, os.SEEK_SET, byte, length, 0)
            fcntl.fcntl(file, fcntl.F_OFD_SETLK, request)
