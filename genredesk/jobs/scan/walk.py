"""Finding the files below a folder, each once."""

# ruff: noqa: PTH116 (pathlib takes no bytes)

import os
import re
from collections import deque
from collections.abc import Container, Iterator
from pathlib import Path
from typing import NamedTuple

from genredesk.jobs.scan.passed_over import is_deleted, is_system_folder
from genredesk.readers import is_candidate, registry
from genredesk.readers.audio.cue import is_sheet, sheet_beside
from genredesk.stored_paths import (
    SEPARATOR,
    absolute,
    as_folder,
    reachable,
    size_and_time,
    split_path,
    to_path,
)

LYRICS_ENDINGS = (b".lrc", b".LRC", b".txt", b".TXT")
_INODE = re.compile(r" #\d+")


class Folder(NamedTuple):
    path: bytes  # as it was reached, ending in a separator
    real: bytes  # as the library stores it
    names: set[bytes]  # of its ordinary files
    candidates: list[bytes]  # those worth trying, sorted
    is_link: bool = False
    error: str | None = None


class Walk:
    """Remembers where it has been, so that neither links nor nested roots bring a folder twice."""

    def __init__(self) -> None:
        self.skipped: list[tuple[bytes, str]] = []  # links, and why each was not followed
        self.system_folders = 0  # that were not entered
        self._visited: set[object] = set()

    def folders(self, root: bytes) -> Iterator[Folder]:
        """In order of name. Links come last, so that a folder's own name is the one used."""
        top = as_folder(absolute(root))
        stack = [(as_folder(root), top, False)]
        links: deque[bytes] = deque()
        while stack or links:
            if stack:
                path, real, is_link = stack.pop()
            else:
                path, is_link = as_folder(links.popleft()), True
                real = as_folder(absolute(path))
            if (is_link and top.startswith(real)) or not self._is_new(real):
                if is_link:
                    self.skipped.append(
                        (path, "a link to a folder that is scanned anyway, or above")
                    )
                continue
            folder, below = self._list(path, real, top)
            yield folder._replace(is_link=is_link)
            links.extend(path + name for name, linked in below if linked)
            stack += [
                (path + name + SEPARATOR, real + name + SEPARATOR, False)
                for name, linked in reversed(below)
                if not linked
            ]

    def _is_new(self, real: bytes) -> bool:
        identity: object = real
        try:
            status = os.stat(reachable(real))
            if status.st_ino:  # some network drives give none
                identity = status.st_dev, status.st_ino
        except OSError:
            pass  # listing it will say why
        is_new = identity not in self._visited
        self._visited.add(identity)
        return is_new

    def _list(
        self, path: bytes, real: bytes, top: bytes
    ) -> tuple[Folder, list[tuple[bytes, bool]]]:
        folder, below = Folder(path, real, set(), []), []
        try:
            with os.scandir(reachable(real)) as listing:
                entries = sorted(listing, key=lambda entry: entry.name)
        except OSError as error:
            return folder._replace(error=cause_of(error)), []
        for entry in entries:
            name = entry.name
            try:
                if entry.is_dir():
                    if is_system_folder(reachable(real), name):
                        self.system_folders += 1
                    else:
                        below.append((name, entry.is_symlink()))
                elif entry.is_file():
                    folder.names.add(name)
                    is_wanted = is_candidate(os.fsdecode(name)) and not is_deleted(name)
                    if is_wanted and not self._is_twin(entry, path, top):
                        folder.candidates.append(name)
                elif entry.is_symlink():
                    self.skipped.append((path + name, "a link to no file or folder"))
            except OSError as error:
                self.skipped.append((path + name, cause_of(error)))
        return folder, below

    def _is_twin(self, entry: os.DirEntry[bytes], path: bytes, top: bytes) -> bool:
        if not entry.is_symlink():
            return False
        target = os.path.realpath(entry.path)
        is_twin = (
            target.startswith(top)
            and SEPARATOR + b"." not in target[len(top) - 1 :]  # as in an annex of files
            and is_candidate(os.fsdecode(target))
        )
        if is_twin:
            self.skipped.append((path + entry.name, "a link to a file that is scanned anyway"))
        return is_twin


def stamp(
    folder: bytes, name: bytes, names: Container[bytes] | None = None, *, has_sheets: bool = True
) -> str | None:
    """Changes when the file does, or the lyrics or cue sheet beside it. None if it is not there.

    `names`, those in the folder, and `has_sheets` spare looking for these on the disk.
    """
    own = size_and_time(folder + name, with_inode=True)
    stem = name.rpartition(b".")[0] or name
    for ending in LYRICS_ENDINGS:
        if own and (names is None or stem + ending in names):
            lyrics = size_and_time(folder + stem + ending)
            if lyrics and lyrics not in own:  # where case is ignored, it is found twice
                own += " " + lyrics
    if own and has_sheets and (sheet := cue_sheet_of(folder, name)):
        own += f" {size_and_time(os.fsencode(sheet))}"
    return own


def is_changed(before: str, now: str | None, neighbours: Container[str] = ()) -> bool:
    """By two stamps. Many drives number their files anew, so the inode tells only one thing:
    that a file has taken the name of one of its `neighbours` of the same size and date."""
    if now is None or now == before:
        return now is None
    return now in neighbours or _INODE.sub("", now) != _INODE.sub("", before)


def cue_sheet_of(folder: bytes, name: bytes) -> Path | None:
    is_recording = format_by_name(name) is registry.RECORDING
    return sheet_beside(os.fsdecode(reachable(folder + name))) if is_recording else None


def meant_by(path: bytes) -> list[bytes]:
    """A cue sheet stands for the recordings that it describes; any other path for itself."""
    if not is_sheet(os.fsdecode(path)) or not to_path(path).is_file():
        return [path]
    folder, sheet = split_path(absolute(path))
    names = sorted(os.listdir(reachable(folder)))  # noqa: PTH208
    described = [name for name in names if cue_sheet_of(folder, name) == to_path(folder + sheet)]
    return [split_path(path)[0] + name for name in described] or [path]


def format_by_name(path: bytes) -> registry.Format | None:
    name = os.fsdecode(split_path(path)[1])
    return (
        registry.BY_EXTENSION.get(name.rpartition(".")[2].lower()) if is_candidate(name) else None
    )


def cause_of(error: OSError) -> str:
    return (error.strerror or str(error)).lower()
