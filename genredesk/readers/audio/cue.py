"""Cue sheets, which say where each track of a disc image begins and what it is called."""

import os
import re
from collections import defaultdict
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from genredesk.errors import UnreadableError
from genredesk.folding import fold
from genredesk.readers import limits
from genredesk.text import decode_text, plain_text

_COMMAND = re.compile(r"(?:REM\s+)?(\w+)\s+(.*)", re.IGNORECASE)
_FIRST_INDEX = re.compile(r"0?1\s+(\d{1,4}):(\d{1,2})(?:[:.](\d{1,3}))?\b", re.ASCII)
_FRAMES_A_SECOND = 75


class Track(NamedTuple):
    start: float  # seconds into its file
    fields: dict[str, str]  # by command, in upper case and without REM: "TITLE", "GENRE"


class CueSheet(NamedTuple):
    fields: dict[str, str]  # of the disc
    files: dict[str, list[Track]]  # by `_stem`

    def tracks_of(self, name: str) -> list[Track]:
        """Images are renamed and converted more often than their sheets are mended."""
        if len(self.files) == 1:
            return next(iter(self.files.values()))
        return self.files.get(_stem(name), [])


def parse(text: str) -> CueSheet:
    """Unknown commands and data tracks are passed over. A pregap belongs to the track before."""
    limits.CUE_BYTES.check(len(text))
    disc: dict[str, str] = {}
    files: dict[str, list[Track]] = defaultdict(list)
    fields, file, is_audio, count = disc, "", False, 0
    for line in plain_text(text).splitlines():
        if not (found := _COMMAND.match(line.strip())):
            continue
        command, value = found[1].upper(), found[2]
        if command == "FILE":
            file = _stem(value.split('"')[1] if '"' in value else value.rsplit(None, 1)[0])
        elif command == "TRACK":
            fields, is_audio, count = {}, "AUDIO" in value.upper(), count + 1
            limits.CUE_TRACKS.check(count)
        elif command != "INDEX":
            fields.setdefault(command, _unquoted(value))
        elif is_audio and (index := _FIRST_INDEX.match(value)):
            start = 60 * int(index[1]) + int(index[2]) + int(index[3] or 0) / _FRAMES_A_SECOND
            if files[file] and start <= files[file][-1].start:
                raise UnreadableError(f"track {count} does not begin after the one before it")
            files[file].append(Track(start, fields))
            is_audio = False
    return CueSheet(disc, dict(files))


def read_sheet(path: Path) -> CueSheet:
    try:
        with path.open("rb") as file:
            data = file.read(limits.CUE_BYTES.most + 1)
    except OSError as error:
        raise UnreadableError(error.strerror or str(error)) from error
    limits.CUE_BYTES.check(len(data))
    return parse(decode_text(data))


def sheet_beside(path: str) -> Path | None:
    """The cue sheet in a recording's folder that has its name, or else one that names it."""
    folder, name = os.path.split(path)
    try:
        changed = os.stat(folder or os.curdir).st_mtime_ns  # noqa: PTH116
        sheets = _sheets_in(folder or os.curdir, changed)
    except OSError:
        return None
    return sheets.get(fold(name)) or sheets.get(_stem(name)) if sheets else None


@lru_cache(maxsize=16)
def _sheets_in(folder: str, changed: int) -> dict[str, Path]:
    """By the stems of their own names and of the files they name. `changed` renews the cache."""
    names = sorted(name for name in os.listdir(folder) if is_sheet(name))  # noqa: PTH208
    paths = [path for name in names if (path := Path(folder, name)).is_file()]
    sheets = {_stem(path.name): path for path in paths}
    for path in paths:
        with suppress(UnreadableError):
            for stem in read_sheet(path).files:
                sheets.setdefault(stem, path)
    return sheets


def forget_sheets() -> None:
    """A sheet that is edited in place leaves its folder's date as it was."""
    _sheets_in.cache_clear()


def is_sheet(name: str) -> bool:
    return name[-4:].lower() == ".cue" and not name.startswith("._")


def _stem(name: str) -> str:
    name = name.replace("\\", "/").rpartition("/")[2]
    return fold(name.rpartition(".")[0] or name)


def _unquoted(value: str) -> str:
    return (
        value[1:].rpartition('"')[0] or value[1:].strip('"') if value[0] == '"' else value
    ).strip()
