"""Where the bundled resources and the user's own data live, and how a file is replaced safely."""

import os
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from genredesk.stored_paths import without_long_prefix

_PACKAGE = Path(__file__).parent
# A wheel carries the resources inside the package; a checkout keeps them beside it.
RESOURCES = _PACKAGE / "resources"
if not RESOURCES.is_dir():
    RESOURCES = _PACKAGE.parent / "resources"

# On Windows a virus scanner or indexer holds a fresh file for a moment, and no rename gets past.
HELD_WAITS = (0.01, 0.05, 0.1, 0.25, 0.5, 1.0, 1.0) if sys.platform == "win32" else ()


def data_folder() -> Path:
    """Holds the default library, the audio encoder, the user's spellings and the log."""
    if chosen := os.environ.get("GENREDESK_DATA"):
        return Path(chosen)
    import platformdirs

    return platformdirs.user_data_path("GenreDesk", appauthor=False)


def default_library() -> Path:
    return data_folder() / "library.db"


def display_path(path: str | os.PathLike[str]) -> str:
    """The path as text that can always be printed, even if its bytes are not UTF-8."""
    return os.fsencode(without_long_prefix(os.fspath(path))).decode("utf-8", "backslashreplace")


def plain_path(path: Path) -> Path:
    """As other programs take it: without the prefix that Windows needs for a long path."""
    return Path(without_long_prefix(os.fspath(path)))


@contextmanager
def replacing(target: Path) -> Iterator[Path]:
    """Gives a draft to write, which then takes the place of `target` whole, or not at all.

    A symbolic link and the target's permissions are kept. Raises OSError.
    """
    target = Path(os.path.realpath(target))
    draft = draft_beside(target)
    try:
        draft.touch(exist_ok=False)
        with suppress(OSError):  # it may be new, and FAT has no permissions
            draft.chmod(target.stat().st_mode | 0o200)
        yield draft
        sync_file(draft)
        replace_file(draft, target)
        sync_folder(target.parent)
    finally:
        with suppress(OSError):
            draft.unlink()


def draft_beside(target: Path) -> Path:
    """An unused hidden name on the same disk, so that a rename is atomic."""
    return target.with_name(f".genredesk-{os.urandom(6).hex()}.tmp")


def replace_file(draft: Path, target: Path, check: Callable[[], object] = lambda: None) -> None:
    """Renames atomically, waiting a little if either file is held. `check` precedes each try."""
    for wait in (*HELD_WAITS, None):
        check()
        try:
            draft.replace(target)
        except PermissionError as error:
            if wait is not None:
                time.sleep(wait)
            elif HELD_WAITS:
                raise PermissionError(error.errno, "another program has it open") from error
            else:
                raise
        else:
            return


def sync_file(path: Path) -> None:
    """Waits until the file's contents are on the disk."""
    _sync(path, os.O_RDWR)


def sync_folder(folder: Path) -> None:
    """Makes renames last through a power cut, where the system lets a folder be synced."""
    with suppress(OSError):
        _sync(folder, os.O_RDONLY)


def _sync(path: Path, flags: int) -> None:
    descriptor = os.open(path, flags)
    try:
        if sys.platform == "darwin":  # where fsync stops at the drive's cache
            import fcntl

            with suppress(OSError):
                fcntl.fcntl(descriptor, fcntl.F_FULLFSYNC)
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
