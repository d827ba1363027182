"""Paths as the library stores them: absolute, and as bytes, since a name need not be UTF-8."""

# ruff: noqa: PTH100, PTH112, PTH114 (pathlib takes no bytes, and raises where it may not look)

import os
import stat
import sys
from contextlib import suppress
from pathlib import Path
from unicodedata import normalize

SEPARATOR = os.fsencode(os.sep)

_LONG = "\\\\?\\"
_LONG_UNC = _LONG + "UNC\\"
_LONGEST_PLAIN = 230  # Windows stops at 259, and a temporary name must fit beside the file


def absolute(path: str | bytes | os.PathLike[str]) -> bytes:
    """The path as stored. Links among its folders are resolved, so that a file has one name."""
    given = Path(os.fsdecode(path))
    if os.path.isdir(given) or not os.path.islink(given):
        real = os.path.realpath(given)  # on Windows, also in its true letter case
    else:
        real = os.fspath(Path(os.path.realpath(given.parent), given.name))
    return os.fsencode(without_long_prefix(_as_on_disk(real)))


def _as_on_disk(path: str) -> str:
    """macOS finds a file in any letter case and form of accents, and `realpath` keeps them."""
    if sys.platform == "darwin":
        import fcntl

        with suppress(OSError):
            descriptor = os.open(path, os.O_EVTONLY | os.O_NONBLOCK | os.O_SYMLINK)
            try:
                found = fcntl.fcntl(descriptor, fcntl.F_GETPATH, bytes(1024))
            finally:
                os.close(descriptor)
            stored = os.fsdecode(found.partition(b"\0")[0])
            if normalize("NFD", stored.casefold()) == normalize("NFD", path.casefold()):
                return stored  # and not that of another hard link
    return path


def to_path(path: bytes) -> Path:
    """The path as the system takes it."""
    return Path(os.fsdecode(reachable(path)))


def reachable(path: bytes) -> bytes:
    if (
        os.name == "nt"
        and len(os.fsdecode(path).encode("utf-16-le", "surrogatepass")) > 2 * _LONGEST_PLAIN
    ):
        return os.fsencode(with_long_prefix(os.path.abspath(os.fsdecode(path))))
    return path


def with_long_prefix(path: str) -> str:
    path = without_long_prefix(path)
    return _LONG_UNC + path[2:] if path.startswith("\\\\") else _LONG + path


def without_long_prefix(path: str) -> str:
    if path.startswith(_LONG_UNC):
        return "\\\\" + path.removeprefix(_LONG_UNC)
    return path.removeprefix(_LONG)


def as_folder(path: bytes) -> bytes:
    return path.removesuffix(SEPARATOR) + SEPARATOR


def split_path(path: bytes) -> tuple[bytes, bytes]:
    folder, separator, name = path.rpartition(SEPARATOR)
    return folder + separator, name


def span(folder: bytes) -> tuple[bytes, bytes]:
    """Bounds between which lie the stored paths of a folder and of all below it."""
    start = as_folder(folder)
    return start, start[:-1] + bytes([start[-1] + 1])


def size_and_time(path: bytes, *, with_inode: bool = False) -> str | None:
    """None unless it is an ordinary file."""
    try:
        status = os.stat(reachable(path))  # noqa: PTH116
    except OSError:
        return None
    found = stamp_of(status) + f" #{status.st_ino}" * with_inode
    return found if stat.S_ISREG(status.st_mode) else None


def stamp_of(status: os.stat_result) -> str:
    return f"{status.st_size}:{status.st_mtime_ns}"
