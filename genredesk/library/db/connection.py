"""Opening a library: its checks, migrations, transactions and settings."""

import sqlite3
import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, suppress
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from genredesk.errors import GenreDeskError
from genredesk.library.db import migrations
from genredesk.library.db.schema import APPLICATION_ID
from genredesk.library.db.values import covers, fold
from genredesk.models.prediction import DEFAULT_THRESHOLD
from genredesk.paths import display_path
from genredesk.taxonomy.genre_state import GenreEdit, GenreState
from genredesk.taxonomy.tree import Taxonomy, bundled_taxonomy

if TYPE_CHECKING:
    import sqlite_utils

Parameters = Sequence[Any] | Mapping[str, Any]

BUSY_SECONDS = 60
RETRY_SECONDS = 0.001
CHECKED_WHOLE_BYTES = 32 << 20  # a larger library has only its decisions checked on opening

_DAMAGED = (
    "is damaged or is not a GenreDesk library, and was left as it is. Put back a copy from a "
    "backup, or move it aside to start a new one; `sqlite3 FILE .recover` may save its contents"
)
_CAUSES = {
    sqlite3.SQLITE_CORRUPT: _DAMAGED,
    sqlite3.SQLITE_NOTADB: _DAMAGED,
    sqlite3.SQLITE_FULL: "cannot grow, as the disk is full. Nothing saved earlier is lost",
    sqlite3.SQLITE_IOERR: "cannot be read or written. Is its disk full, or unplugged?",
    sqlite3.SQLITE_BUSY: "is held by another program. Try again when that has finished",
    sqlite3.SQLITE_READONLY: "is read-only",
    sqlite3.SQLITE_CANTOPEN: "cannot be opened. Check that it and its folder can be written",
}


class LibraryError(GenreDeskError):
    """The library file, its disk or another program is at fault."""


class Vocabulary(NamedTuple):
    taxonomy: Taxonomy  # the genres that can be chosen
    ever: Taxonomy  # with those since merged or withdrawn, which models and tags may still name
    successors: dict[str, str]  # for each of those, what now stands for it
    spelled: Taxonomy  # what a file's tag can mean: with the merged, without the withdrawn


class Library:
    """One connection, for one thread. Any number of them may share a file."""

    def __init__(
        self,
        path: Path,
        *,
        create: bool = True,
        check: bool = True,
        upgrading: migrations.StepReport = lambda *_: None,
    ) -> None:
        """With `create=False` a library that does not exist reads as empty, and is not made.

        `check=False` skips the search for damage, where another connection has just made it.
        `upgrading` hears of each step while a library of an earlier format is migrated.
        """
        self.path = path
        self._check = check
        self.open_batch: Any = None  # kept by history.batch, so that batches nest
        self._genre_state: tuple[list[Any], GenreState] | None = None
        on_disk = create or path.exists()
        if on_disk:
            with suppress(OSError):  # connecting then fails, with advice
                path.parent.mkdir(parents=True, exist_ok=True)
        with self._worded_errors():
            self._connection = sqlite3.connect(
                path if on_disk else ":memory:", timeout=0, isolation_level=None
            )
            try:
                self._prepare(upgrading)
            except BaseException:
                self._connection.close()
                raise

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._connection.close()

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """All or nothing. It takes the write lock at once, so what is read in it stays true."""
        with self._worded_errors():
            if self._connection.in_transaction:
                yield
                return
            self.execute("BEGIN IMMEDIATE")
            with self._connection:
                yield

    @cached_property
    def db(self) -> "sqlite_utils.Database":
        """This connection for plain reads and writes. Write within `transaction`, which waits."""
        import sqlite_utils  # slow to import, and not needed by every command

        return sqlite_utils.Database(
            self._connection, execute_plugins=False, recursive_triggers=False
        )

    def execute(self, sql: str, parameters: Parameters = ()) -> int:
        """Runs a statement and gives the number of rows it changed."""
        return self._run(sql, parameters)[0].rowcount

    def insert(self, sql: str, parameters: Parameters = ()) -> int:
        """Runs an INSERT and gives the new row's id."""
        return self._run(sql, parameters)[0].lastrowid or 0

    def execute_many(self, sql: str, rows: Iterable[Parameters]) -> None:
        with self.transaction():
            self._connection.executemany(sql, rows)

    def rows(self, sql: str, parameters: Parameters = ()) -> list[Any]:
        return self._run(sql, parameters)[1]

    def value(self, sql: str, parameters: Parameters = ()) -> Any:
        rows = self.rows(sql, parameters)
        return rows[0][0] if rows else None

    def ids(self, select: str, parameters: Parameters = ()) -> NDArray[np.int64]:
        """The `id` column of a query, in its order. One string is far quicker than many rows."""
        joined = self.value(f"SELECT group_concat(id) FROM ({select})", parameters)
        return np.fromstring(joined or "", np.int64, sep=",")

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

    def setting(self, name: str, default: Any = None) -> Any:
        value = self.value("SELECT value FROM settings WHERE name = ?", [name])
        return default if value is None else value

    def set_setting(self, name: str, value: str | float | None) -> None:
        self.execute("INSERT OR REPLACE INTO settings VALUES (?, ?)", [name, value])

    @property
    def threshold(self) -> float:
        """The confidence from which an answer is suggested; see suggestions.set_threshold."""
        return float(self.setting("threshold", DEFAULT_THRESHOLD))

    @property
    def taxonomy(self) -> Taxonomy:
        """The bundled genres as this library has renamed, moved, merged and added to them."""
        return self.genre_state.taxonomy

    @property
    def genre_state(self) -> GenreState:
        rows = self.rows("SELECT slug, name, domain, heard_domain, merged_into, active FROM genres")
        if self._genre_state is None or self._genre_state[0] != rows:
            edits = [GenreEdit(*row) for row in rows]
            self._genre_state = rows, GenreState.of(bundled_taxonomy(), edits)
        return self._genre_state[1]

    @property
    def vocabulary(self) -> Vocabulary:
        return Vocabulary(*self.genre_state[:4])

    def _run(self, sql: str, parameters: Parameters) -> tuple[sqlite3.Cursor, list[Any]]:
        # SQLite's own waiting backs off to a try in 100 ms, and would let a long job that
        # takes the lock again and again keep an edit out. Nor could Ctrl-C end it.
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
            cause = _CAUSES.get(_code(error))
            if cause is None:
                raise
            raise self._error(cause) from error

    def _error(self, cause: str) -> LibraryError:
        return LibraryError(f"The library {display_path(self.path)} {cause}")

    def _prepare(self, upgrading: migrations.StepReport) -> None:
        version = self._checked_version()
        self.execute("PRAGMA page_size = 16384")  # several pieces' features to a page
        self.execute("PRAGMA synchronous = FULL")
        self.execute("PRAGMA cache_size = -16000")  # the window has five connections
        self.execute("PRAGMA mmap_size = 0")  # a drive pulled out must be an error, not a crash
        self.execute("PRAGMA temp_store = MEMORY")
        self.execute(f"PRAGMA journal_size_limit = {32 << 20}")
        self.define("fold", fold)
        self.define("covers", covers)
        if version < migrations.FORMAT:
            self._migrate(upgrading)
        if self.value(
            "SELECT EXISTS (SELECT 1 FROM copies)"
            " OR EXISTS (SELECT 1 FROM batches WHERE kind = 'write' AND count = 0)"
        ):
            from genredesk.library.writes.journal import recover

            recover(self)

    def _checked_version(self) -> int:
        application, version, tables, size = self.rows(
            "SELECT application_id, user_version, (SELECT count(*) FROM sqlite_schema),"
            " page_count * page_size FROM pragma_application_id, pragma_user_version,"
            " pragma_page_count, pragma_page_size"
        )[0]
        if not tables:
            return 0
        if application != APPLICATION_ID:
            raise self._error(_DAMAGED)
        if version > migrations.FORMAT:
            raise self._error(
                "comes from a newer GenreDesk, and was left as it is. Update GenreDesk to open it"
            )
        if self._check:
            # Table by table, as some releases of SQLite need the write lock to check `search`.
            for (table,) in self.rows(
                "SELECT name FROM sqlite_schema WHERE type = 'table' AND rootpage"
                " AND (? OR name = 'decisions')",
                [size <= CHECKED_WHOLE_BYTES],
            ):
                if self.value("SELECT * FROM pragma_quick_check(?)", [table]) != "ok":
                    raise self._error(_DAMAGED)
        return int(version)

    def _migrate(self, upgrading: migrations.StepReport) -> None:
        self.execute("PRAGMA journal_mode = WAL")
        with self.transaction():
            # Another process may have done it while this one waited for the lock.
            version = self.value("PRAGMA user_version")
            if 0 < version < migrations.FORMAT:
                backup = self.path.with_name(f"{self.path.name}.version-{version}.backup")
                with (
                    closing(sqlite3.connect(self.path)) as old,
                    closing(sqlite3.connect(backup)) as copy,
                ):
                    old.backup(copy)
            migrations.migrate(self.db, version, upgrading)
            self.execute(f"PRAGMA application_id = {APPLICATION_ID}")
            self.execute(f"PRAGMA user_version = {migrations.FORMAT}")


def _code(error: sqlite3.Error) -> int:
    return getattr(error, "sqlite_errorcode", 0) & 0xFF
