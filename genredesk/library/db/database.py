"""A library's SQLite file: making and opening it, statements, transactions, and its errors."""

import os
import sqlite3
import time
import weakref
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path
from typing import Any, Self

from genredesk.errors import GenreDeskError
from genredesk.library.db.locks import RETRY_SECONDS, Locks, Turn
from genredesk.library.db.schema import APPLICATION_ID
from genredesk.paths import display_path, draft_beside, replacing

Parameters = Sequence[Any] | Mapping[str, Any]

BUSY_SECONDS = 60
CHECKPOINT_BYTES = 16 << 20  # of write-ahead log
SIDE_FILES = ("-wal", "-shm")  # what SQLite adds to the database's name

_PRAGMAS = (
    "synchronous = FULL",
    "fullfsync = ON",  # on macOS a plain fsync stops at the drive's cache
    "cache_size = -8000",  # the window has five connections
    "mmap_size = 0",  # a drive pulled out must be an error, not a crash
    "temp_store = MEMORY",
    "wal_autocheckpoint = 0",
    f"journal_size_limit = {CHECKPOINT_BYTES}",
)
_CAUSES = {
    sqlite3.SQLITE_FULL: "cannot grow, as the disk is full. Nothing saved earlier is lost",
    sqlite3.SQLITE_IOERR: "cannot be read or written. Is its disk full, or unplugged?",
    sqlite3.SQLITE_BUSY: "is held by another program. Try again when that has finished",
    sqlite3.SQLITE_READONLY: "is read-only",
    sqlite3.SQLITE_CANTOPEN: "cannot be opened. Check that it and its folder can be written",
}


class LibraryError(GenreDeskError):
    """The library file, its disk or another program is at fault."""

    def __init__(self, path: Path, cause: str) -> None:
        super().__init__(f"The library {display_path(path)} {cause}")


class DamagedLibraryError(LibraryError):
    def __init__(self, path: Path) -> None:
        super().__init__(
            path,
            "is damaged or is not a GenreDesk library, and was left as it is. Put back a backup"
            " (`genredesk backups restore`), or move it aside to start a new one",
        )


class Database:
    """One connection, for one thread. Any number of them, in any processes, may share a file."""

    def __init__(self, path: Path, *, create: bool = True) -> None:
        """With `create=False` a file that does not exist reads as empty, and is not made."""
        self.path = path
        self._file = Path(os.path.realpath(path)) if create or path.exists() else None
        with self._worded_errors(), ExitStack() as on_failure:
            try:
                if self._file:
                    self._make_ready(self._file)
                self.locks = Locks(self._file)
                on_failure.callback(self.locks.close)
                self._connection = sqlite3.connect(
                    self._file or ":memory:", timeout=0, isolation_level=None
                )
                on_failure.callback(self._connection.close)
                with self._turn(Turn.OPEN_OR_CLOSE):
                    self._attach()
            except OSError as error:
                raise LibraryError(path, _CAUSES[sqlite3.SQLITE_CANTOPEN]) from error
            on_failure.pop_all()
        weakref.finalize(self, self.locks.close)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        with suppress(TimeoutError), self.locks.turn(Turn.OPEN_OR_CLOSE, BUSY_SECONDS):
            self.locks.release_log()
            self._connection.close()
        self._connection.close()
        self.locks.close()

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """All or nothing. It takes the write lock at once, so what is read in it stays true."""
        with self._worded_errors():
            if self._connection.in_transaction:
                yield
                return
            with self._writing():
                self._run("BEGIN IMMEDIATE", ())
                with self._connection:
                    yield

    def execute(self, sql: str, parameters: Parameters = ()) -> int:
        """Runs a statement that writes, and gives the number of rows it changed."""
        return self._write(sql, parameters).rowcount

    def insert(self, sql: str, parameters: Parameters = ()) -> int:
        """Runs an INSERT and gives the new row's id."""
        return self._write(sql, parameters).lastrowid or 0

    def execute_many(self, sql: str, rows: Iterable[Parameters]) -> None:
        with self.transaction():
            self._connection.executemany(sql, rows)

    def rows(self, sql: str, parameters: Parameters = ()) -> list[Any]:
        """Runs a query. One that also writes belongs in a `transaction`."""
        if self._connection.in_transaction:
            return self._run(sql, parameters)[1]
        with self.locks.reading(BUSY_SECONDS):
            return self._run(sql, parameters)[1]

    def value(self, sql: str, parameters: Parameters = ()) -> Any:
        rows = self.rows(sql, parameters)
        return rows[0][0] if rows else None

    def define(self, name: str, function: Any) -> None:
        """Lets SQL call a pure Python function."""
        self._connection.create_function(name, -1, function, deterministic=True)

    def give_way(self) -> None:
        """Between the transactions of a long job: lets in whoever waits to write."""
        if not self._connection.in_transaction:
            time.sleep(2 * RETRY_SECONDS)

    def revision(self) -> tuple[int, int]:
        """Differs from the last one seen whenever any connection has changed the library."""
        return self.value("PRAGMA data_version"), self._connection.total_changes

    @property
    def has_written(self) -> bool:
        return self._connection.total_changes > 0

    def copy_to(self, file: Path) -> None:
        """Saves all that is committed, as one moment's state. A damaged copy is not kept."""
        try:
            with (
                self._worded_errors(),
                replacing(file) as draft,
                closing(sqlite3.connect(draft)) as copy,
            ):
                with self.locks.reading(BUSY_SECONDS):
                    self._connection.backup(copy)
                copy.execute("PRAGMA journal_mode = DELETE")  # one file, even while it is read
                if copy.execute("PRAGMA quick_check").fetchall() != [("ok",)]:
                    raise DamagedLibraryError(self.path)
        except OSError as error:
            cause = f"cannot be copied to {display_path(file)}: {error.strerror}"
            raise LibraryError(self.path, cause) from error

    def copy_from(self, other: sqlite3.Connection) -> None:
        """Takes the other's contents in one transaction, which open connections see as any."""
        with self._worded_errors(), self._writing():
            other.backup(self._connection)

    def _write(self, sql: str, parameters: Parameters) -> sqlite3.Cursor:
        if self._connection.in_transaction:
            return self._run(sql, parameters)[0]
        with self._writing():
            return self._run(sql, parameters)[0]

    @contextmanager
    def _writing(self) -> Iterator[None]:
        with self._turn(Turn.WRITE):
            yield
            # What was committed is safe in the log, so a checkpoint that fails can wait.
            with suppress(OSError, sqlite3.Error):
                is_due = Path(f"{self._file}-wal").stat().st_size > CHECKPOINT_BYTES
                if is_due and not self.locks.has_readers():
                    self._connection.execute("PRAGMA wal_checkpoint(PASSIVE)").fetchall()

    @contextmanager
    def _turn(self, turn: Turn) -> Iterator[None]:
        with ExitStack() as held:
            try:
                held.enter_context(self.locks.turn(turn, BUSY_SECONDS))
            except TimeoutError:
                raise LibraryError(self.path, _CAUSES[sqlite3.SQLITE_BUSY]) from None
            yield

    def _run(self, sql: str, parameters: Parameters) -> tuple[sqlite3.Cursor, list[Any]]:
        # SQLite's own waiting backs off to a try in 100 ms, and Ctrl-C could not end it.
        deadline = time.monotonic() + BUSY_SECONDS
        while True:
            try:
                cursor = self._connection.execute(sql, parameters)
                return cursor, cursor.fetchall()
            except sqlite3.Error as error:
                if _code(error) != sqlite3.SQLITE_BUSY or time.monotonic() > deadline:
                    with self._worded_errors():
                        raise
            time.sleep(RETRY_SECONDS)

    @contextmanager
    def _worded_errors(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.Error as error:
            if _code(error) in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
                raise DamagedLibraryError(self.path) from error
            if cause := _CAUSES.get(_code(error)):
                raise LibraryError(self.path, cause) from error
            raise

    def _make_ready(self, file: Path) -> None:
        if not file.exists():
            _create(file)
        seen = file.stat()
        if seen.st_size < 512:  # SQLite would take it for new, and delete its log
            raise DamagedLibraryError(self.path)
        # SQLite gives these the mode that the database had when it made them.
        for side in (Path(f"{file}{suffix}") for suffix in SIDE_FILES):
            with suppress(OSError):
                if seen.st_mode & ~side.stat().st_mode & 0o222:
                    side.chmod(seen.st_mode)

    def _attach(self) -> None:
        if not self.locks.join_this_computer():
            raise LibraryError(self.path, "is open on another computer. Close it there first")
        if self._file and self.value("PRAGMA application_id") != APPLICATION_ID:
            raise DamagedLibraryError(self.path)
        for pragma in _PRAGMAS:
            self._run(f"PRAGMA {pragma}", ())
        is_writable = self._file and os.access(self._file, os.W_OK)
        if self.value("PRAGMA journal_mode" + " = WAL" * bool(is_writable)) == "wal":
            self.value("PRAGMA schema_version")  # a read opens the log
            self.locks.guard_log(BUSY_SECONDS)


def _create(file: Path) -> None:
    """No moment shows an empty file, which would look damaged, nor replaces another's new one."""
    file.parent.mkdir(parents=True, exist_ok=True)
    draft = draft_beside(file)
    try:
        with closing(sqlite3.connect(draft)) as connection:
            connection.execute("PRAGMA page_size = 16384")  # several pieces' features to a page
            connection.execute(f"PRAGMA application_id = {APPLICATION_ID}")
        for side in (Path(f"{file}{suffix}") for suffix in SIDE_FILES):
            if side.exists() and not file.exists():  # of a library that was moved away
                side.unlink(missing_ok=True)
        try:
            os.link(draft, file)
        except OSError:
            if not file.exists():  # FAT has no links
                draft.rename(file)
    finally:
        with suppress(OSError):
            draft.unlink()


def _code(error: sqlite3.Error) -> int:
    return getattr(error, "sqlite_errorcode", 0) & 0xFF
