"""An open library: its database, checked and in the present format, and its settings."""

from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from genredesk.library.db import migrations
from genredesk.library.db.database import DamagedLibraryError, Database, LibraryError, Parameters
from genredesk.library.db.values import covers, fold, split_slugs
from genredesk.models.prediction import DEFAULT_THRESHOLD
from genredesk.taxonomy.genre_state import GenreEdit, GenreState
from genredesk.taxonomy.tree import Taxonomy, bundled_taxonomy

if TYPE_CHECKING:
    import sqlite_utils

CHECKED_WHOLE_BYTES = 32 << 20  # a larger library has only its decisions checked on opening


class Library(Database):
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
        super().__init__(path, create=create)
        self._genre_state: tuple[int, GenreState] | None = None
        try:
            self.define("fold", fold)
            self.define("covers", covers)
            is_current = self._format() == migrations.FORMAT
            if check:
                self._check()
            if not is_current:
                self._migrate(upgrading)
        except BaseException:
            self.close()
            raise

    @cached_property
    def db(self) -> "sqlite_utils.Database":
        """This connection for plain reads and writes. Write within `transaction`, which waits."""
        import sqlite_utils  # slow to import, and not needed by every command

        return sqlite_utils.Database(
            self._connection, execute_plugins=False, recursive_triggers=False
        )

    def ids(self, select: str, parameters: Parameters = ()) -> NDArray[np.int64]:
        """The `id` column of a query, in its order."""
        # One string is far quicker than many rows. SQLite keeps a subquery's order for the sake of
        # group_concat (its ticket 2942).
        joined = self.value(f"SELECT group_concat(id) FROM ({select})", parameters)
        return np.fromstring(joined or "", np.int64, sep=",")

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
        [(version, name, is_locked)] = self.rows("SELECT version, name, is_locked FROM house_list")
        if self._genre_state is None or self._genre_state[0] != version:
            tags = self.rows("SELECT key, slugs FROM mapped_tags WHERE slugs NOTNULL")
            mapped = [(key, split_slugs(slugs)) for key, slugs in tags]
            state = GenreState.of(bundled_taxonomy(), self.genre_edits(), name, is_locked, mapped)
            self._genre_state = version, state
        return self._genre_state[1]

    def genre_edits(self) -> list[GenreEdit]:
        columns = "slug, name, domain, heard_domain, merged_into, active, listing"
        return [GenreEdit(*row) for row in self.rows(f"SELECT {columns} FROM genres ORDER BY id")]

    def _format(self) -> int:
        version: int = self.value("PRAGMA user_version")
        if version > migrations.FORMAT:
            raise LibraryError(
                self.path,
                "comes from a newer GenreDesk, and was left as it is. Update GenreDesk to open it",
            )
        return version

    def _check(self) -> None:
        size = self.value("SELECT page_count * page_size FROM pragma_page_count, pragma_page_size")
        # Table by table, as some releases of SQLite need the write lock to check FTS5.
        for (table,) in self.rows(
            "SELECT name FROM sqlite_schema WHERE type = 'table' AND rootpage"
            " AND (? OR name = 'decisions')",
            [size <= CHECKED_WHOLE_BYTES],
        ):
            if self.value("SELECT * FROM pragma_quick_check(?)", [table]) != "ok":
                raise DamagedLibraryError(self.path)

    def _migrate(self, upgrading: migrations.StepReport) -> None:
        with self.transaction():
            # Another process may have done it while this one waited for the lock.
            version = self._format()
            if version == migrations.FORMAT:
                return
            if version:
                upgrading(0, len(migrations.steps()))  # the copy takes longest
                with Database(self.path) as old:
                    old.copy_to(self.path.with_name(f"{self.path.name}.version-{version}.backup"))
            migrations.migrate(self.db, version, upgrading)
            self.execute(f"PRAGMA user_version = {migrations.FORMAT}")
