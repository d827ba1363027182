"""Files in, pieces out: one module a format. Readers know no genre."""

import os
import stat
from collections.abc import Callable
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

from genredesk.errors import NotMusicError, UnreadableError
from genredesk.readers import registry
from genredesk.readers.registry import Format

if TYPE_CHECKING:
    from genredesk.piece import Piece


def is_candidate(name: str) -> bool:
    """Whether a folder scan should try the file of this name."""
    extension = _extension(name)
    if name.startswith("._") or registry.BY_EXTENSION.get(extension) is registry.LYRICS:
        return False
    if extension == "pdf":  # in a folder, far more often a booklet than a score
        return False
    return (
        extension in registry.BY_EXTENSION
        or extension in registry.SHARED_EXTENSIONS
        or extension in registry.HOW_TO_EXPORT
    )


def read_pieces(
    path: str | os.PathLike[str], *, sound: bool = True, named: bool = True
) -> "list[Piece]":
    """Reads every piece in a file. A tune of a book that cannot be read has its `error` set.

    Plain text is lyrics where a person `named` the file, and not music where a scan found it.
    """
    try:
        return _read(path if isinstance(path, Path) else Path(path), sound, named)
    except OSError as error:
        cause = error.strerror or str(error)
        raise UnreadableError(cause[:1].lower() + cause[1:]) from error


def _read(path: Path, sound: bool, named: bool) -> "list[Piece]":
    from genredesk.readers.lyrics import lyrics_beside  # it brings in numpy

    status = path.stat()
    if not stat.S_ISREG(status.st_mode):  # opening a pipe would wait for ever
        raise NotMusicError("not an ordinary file")
    with path.open("rb") as file:
        head = file.read(registry.HEAD_BYTES)
        found = _recognise(path.name, head, named)
        reader = import_module(f"{__name__}.{found.module}")
        if found is registry.RECORDING:
            pieces: list[Piece] = reader.read(path, sound=sound)
        else:
            found.size.check(status.st_size)
            pieces = _read_score(reader.read, head + file.read(), path.name)
    if found is not registry.LYRICS and len(pieces) == 1 and not pieces[0].lyrics:
        pieces[0].lyrics = lyrics_beside(path)
    return pieces


def _read_score(read: "Callable[[bytes], list[Piece]]", data: bytes, name: str) -> "list[Piece]":
    try:
        return read(data)
    except NotMusicError as error:
        if _extension(name) in registry.BY_EXTENSION:  # it claims to be music, so a scan lists it
            raise UnreadableError(str(error)) from error
        raise


def _recognise(name: str, head: bytes, named: bool) -> Format:
    extension = _extension(name)
    by_name = registry.BY_EXTENSION.get(extension)
    if name.startswith("._"):
        raise NotMusicError("a macOS resource file, not music")
    if not head:
        raise (UnreadableError if by_name else NotMusicError)("the file is empty")
    if found := registry.by_magic(head):
        return found
    if by_name is registry.RECORDING or (by_name and head.startswith(b"PK\3\4")):
        return by_name
    if by_name is registry.GPIF and not (b"\0" in head or b"<GPIF" in head):
        by_name = None  # GPS tracks and gnuplot's scripts have the same extensions
    if found := registry.by_text(head, by_name) or by_name:
        return found
    if extension in registry.HOW_TO_EXPORT:
        raise UnreadableError(registry.HOW_TO_EXPORT[extension])
    if extension == "xml" and head.startswith(b"PK"):
        return registry.MUSICXML
    if extension == "txt" and named:
        return registry.LYRICS
    raise NotMusicError("not a score, chart or recording in a format that GenreDesk reads")


def _extension(name: str) -> str:
    _, dot, extension = name.rpartition(".")
    return extension.lower() if dot else ""
