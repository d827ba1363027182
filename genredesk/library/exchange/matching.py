"""Which pieces a row of a spreadsheet means."""

import os
import unicodedata
from collections import defaultdict
from collections.abc import Mapping
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlsplit
from urllib.request import url2pathname

from genredesk.errors import GenreDeskError
from genredesk.library.catalogue.folders import LEFT_ITS_FILE
from genredesk.library.db.connection import Library
from genredesk.library.db.values import fold, storable
from genredesk.paths import display_path
from genredesk.stored_paths import absolute

_PUNCTUATION = str.maketrans("‘’“”–—", "''\"\"--")  # as spreadsheets correct it while typing


class NoMatchError(GenreDeskError):
    """A row names no piece, or leaves a choice between several."""


class _Piece(NamedTuple):
    id: int
    path: str
    number: int
    artist: str
    title: str
    album: str


class Matcher:
    def __init__(self, library: Library, folder: Path) -> None:
        """A relative path starts from `folder`, the working folder, or any in the library."""
        self._folder = folder
        self._pieces = [
            _Piece(id, display_path(os.fsdecode(parent + name)), *rest)
            for id, parent, name, *rest in library.rows(
                "SELECT p.id, f.path, name, number, artist, title, album FROM pieces p"
                " JOIN folders f ON f.id = folder_id"
                f" WHERE NOT removed AND offline != {LEFT_ITS_FILE}"
            )
        ]
        self._by_path: dict[str, list[_Piece]] = defaultdict(list)
        for piece in self._pieces:
            self._by_path[piece.path].append(piece)

    def ids(self, cells: Mapping[str, str]) -> list[int]:
        path, title = cells.get("path"), cells.get("title")
        if path and (file := self._file(path)):
            return [piece.id for piece in self._tunes(file, cells)]
        if path and not (title and "artist" in cells):
            raise NoMatchError(f"{path} is not in the library")
        if not title:
            raise NoMatchError("it has neither a path nor a title")
        name = " - ".join(filter(None, [cells.get("artist"), title]))
        pieces = self._by_name.get((_key(cells.get("artist", "")), _key(title)), [])
        if len(pieces) > 1 and "album" in cells:
            pieces = [p for p in pieces if _key(p.album) == _key(cells["album"])] or pieces
        if not pieces:
            raise NoMatchError(f"{path or name} is not in the library")
        if len(pieces) > 1:
            raise NoMatchError(f"{len(pieces):,} pieces are {name}; give a path or an album")
        return [pieces[0].id]

    def _file(self, path: str) -> str | None:
        if path in self._by_path:
            return path
        with suppress(ValueError, OSError):  # a text that can be no path here
            if path.startswith("file:"):
                path = url2pathname(urlsplit(path).path)
            for folder in self._folder, Path():
                stored = absolute(folder / os.path.expanduser(path))  # noqa: PTH111 (never raises)
                if (file := display_path(os.fsdecode(stored))) in self._by_path:
                    return file
        files = self._by_ending.get(_loose(path).removeprefix("./"), [])
        if len(files) > 1:
            raise NoMatchError(f"{len(files):,} files are called {path}; give more of the path")
        return files[0] if files else None

    def _tunes(self, file: str, cells: Mapping[str, str]) -> list[_Piece]:
        """By number, by title, or else all of them."""
        titled = self._by_path[file]
        is_by_title = len(titled) > 1 and "title" in cells
        if is_by_title:
            titled = self._by_title.get((file, _key(cells["title"])), [])
        if "piece" not in cells:
            if is_by_title and len(titled) != 1:
                raise NoMatchError(
                    f"{len(titled)} tunes of its file have that title; give the piece"
                )
            return titled
        try:
            number = float(cells["piece"].replace(",", "."))  # spreadsheets write 2 as 2.0 or 2,00
        except ValueError:
            raise NoMatchError(f'its piece, "{cells["piece"]}", is not a number') from None
        first = self._by_path[file][0]
        if not (piece := first if first.number == number else self._by_number.get((file, number))):
            raise NoMatchError(f"{file} has no piece {cells['piece']}; they count from 0")
        if is_by_title and titled and _key(piece.title) != _key(cells["title"]):
            raise NoMatchError(f"piece {piece.number} of its file is {piece.title}, not that title")
        return [piece]

    @cached_property
    def _by_number(self) -> dict[tuple[str, float], _Piece]:
        books = (pieces for pieces in self._by_path.values() if len(pieces) > 1)
        return {(piece.path, piece.number): piece for pieces in books for piece in pieces}

    @cached_property
    def _by_ending(self) -> dict[str, list[str]]:
        index = defaultdict(list)
        for file in self._by_path:
            names = _loose(file).split("/")
            for start in range(len(names)):
                index["/".join(names[start:])].append(file)
        return index

    @cached_property
    def _by_title(self) -> dict[tuple[str, str], list[_Piece]]:
        index = defaultdict(list)
        for piece in self._pieces:
            if len(self._by_path[piece.path]) > 1:
                index[piece.path, _key(piece.title)].append(piece)
        return index

    @cached_property
    def _by_name(self) -> dict[tuple[str, str], list[_Piece]]:
        index = defaultdict(list)
        for piece in self._pieces:
            index[_key(piece.artist), _key(piece.title)].append(piece)
        return index


def _key(text: str) -> str:
    return " ".join(fold(text).translate(_PUNCTUATION).split())


def _loose(path: str) -> str:
    """A path as another system or a person would spell it."""
    return unicodedata.normalize("NFC", storable(path)).casefold().replace("\\", "/")
