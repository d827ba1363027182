"""Dated copies of a library, in a folder beside it, and putting one back."""

import os
import re
import shutil
import sqlite3
import time
from contextlib import closing, suppress
from datetime import datetime
from itertools import count
from pathlib import Path
from typing import NamedTuple

from genredesk.errors import GenreDeskError
from genredesk.library.db.connection import Library
from genredesk.library.db.database import SIDE_FILES, DamagedLibraryError, Database, LibraryError
from genredesk.paths import display_path, replacing

NEWEST_KEPT = 2
DAYS_KEPT = 3
SMALL_BYTES = 4 << 20  # copied too quickly to notice, so after every change
REST_PER_BYTE = 10 / (1 << 20)  # seconds between two backups of a larger library
LONGEST_REST = 24 * 3600

_STAMP = "%Y-%m-%d_%H-%M-%S"
_NAME = re.compile(r"(\d{4}-\d\d-\d\d_\d\d-\d\d-\d\d)(?:_(\d+))?\.db")
_LAST_CHANGE = "SELECT (SELECT max(turn) FROM batches), (SELECT max(time) FROM batches)"
_DECIDED = "SELECT count(*) FROM decisions WHERE genres > ''"


class Backup(NamedTuple):
    file: Path
    time: datetime  # local
    decided: int  # pieces with a decided genre

    @property
    def name(self) -> str:
        return self.file.stem


def backup_folder(library: Path) -> Path:
    return Path(os.path.realpath(library) + ".backups")


def backups(library: Path) -> list[Backup]:
    """Those that can be read, the newest first. The library itself need not be."""
    return [
        Backup(file, moment, row[0])
        for moment, file in _dated_files(library)
        if (row := _ask(file, _DECIDED))
    ]


def is_due(library: Library) -> bool:
    """Whether there is a change that no backup holds, and the last backup is long enough ago."""
    [change] = library.rows(_LAST_CHANGE)
    if change[0] is None:
        return False
    for _, file in _dated_files(library.path)[:1]:
        with suppress(OSError):  # another process has just pruned it
            seen = file.stat()
            rest = min((seen.st_size - SMALL_BYTES) * REST_PER_BYTE, LONGEST_REST)
            is_resting = 0 <= time.time() - seen.st_mtime < rest
            return not is_resting and _ask(file, _LAST_CHANGE) != change
    return True


def back_up(library: Library) -> Path:
    """Makes a backup now, and removes those no longer kept."""
    file = _copy(library)
    _prune(library.path)
    return file


def restore(library: Path, backup: Backup) -> Path | None:
    """Makes the library what the backup holds. Gives where its former contents now are."""
    with closing(_connect(backup.file)) as source:
        try:
            is_sound = source.execute("PRAGMA quick_check").fetchall() == [("ok",)]
        except sqlite3.Error:
            is_sound = False
        if not is_sound:
            raise GenreDeskError(f"The backup {backup.name} is damaged. Try an earlier one")
        with suppress(DamagedLibraryError):
            if library.exists():
                with Library(library) as present:
                    kept = _copy(present)
                    present.copy_from(source)
                Library(library, check=False).close()  # upgrades a backup of an earlier format
                return kept
    return _replace_damaged(Path(os.path.realpath(library)), backup.file)


def _copy(library: Database) -> Path:
    folder = backup_folder(library.path)
    try:
        folder.mkdir(exist_ok=True)
        for draft in folder.glob(".genredesk-*"):  # of a backup that was killed
            with suppress(FileNotFoundError):
                if time.time() - draft.stat().st_mtime > 3600:
                    draft.unlink()
        has_room = shutil.disk_usage(folder).free > 2 * library.path.stat().st_size
    except OSError as error:
        raise LibraryError(library.path, f"cannot be backed up: {error.strerror}") from error
    if not has_room:
        raise LibraryError(library.path, "cannot be backed up, as the disk is nearly full")
    stamp = time.strftime(_STAMP)
    taken = [_order(file)[1] for file in folder.glob(f"{stamp}*.db") if _NAME.fullmatch(file.name)]
    file = folder / (f"{stamp}_{max(taken) + 1}.db" if taken else f"{stamp}.db")
    library.copy_to(file)
    return file


def _prune(library: Path) -> None:
    """Keeps the newest, the last of each recent day of work, and the one that decides the most.

    The last guards against a library that was lost and begun again under the same name.
    """
    found = backups(library)
    last_of_day = {backup.time.date(): backup for backup in reversed(found)}
    kept = {*found[:NEWEST_KEPT], *list(last_of_day.values())[-DAYS_KEPT:]}
    kept.update(sorted(found, key=lambda backup: -backup.decided)[:1])
    for backup in set(found) - kept:
        with suppress(OSError):
            backup.file.unlink()


def _replace_damaged(library: Path, backup: Path) -> Path | None:
    stem = f"{library.name}.damaged-{time.strftime(_STAMP)}"
    names = (library.with_name(stem + f"_{n}" * (n > 1)) for n in count(1))
    aside = next(name for name in names if not name.exists())
    try:
        with replacing(library) as draft:
            shutil.copyfile(backup, draft)
            # The damaged library's log must never be applied to the backup.
            for suffix in (*SIDE_FILES, ""):
                with suppress(FileNotFoundError):
                    Path(f"{library}{suffix}").rename(f"{aside}{suffix}")
    except OSError as error:
        raise GenreDeskError(f"{display_path(library)}: {error.strerror}") from error
    return aside if aside.exists() else None


def _dated_files(library: Path) -> list[tuple[datetime, Path]]:
    found = []
    files = (file for file in backup_folder(library).glob("*.db") if _NAME.fullmatch(file.name))
    for file in sorted(files, key=_order, reverse=True):
        with suppress(ValueError):
            found.append((datetime.strptime(_order(file)[0], _STAMP), file))
    return found


def _order(file: Path) -> tuple[str, int]:
    stamp, number = _NAME.findall(file.name)[0]
    return stamp, int(number or 1)


def _connect(file: Path) -> sqlite3.Connection:
    try:
        file.stat()  # SQLite would make a missing file
        return sqlite3.connect(file)
    except (OSError, sqlite3.Error) as error:
        raise GenreDeskError(f"The backup {display_path(file)} cannot be opened") from error


def _ask(file: Path, sql: str) -> tuple[int, ...] | None:
    with suppress(sqlite3.Error, GenreDeskError), closing(_connect(file)) as connection:
        row: tuple[int, ...] = connection.execute(sql).fetchone()
        return row
    return None
