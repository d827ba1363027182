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
from genredesk.library.database import Library
from genredesk.library.locations import absolute
from genredesk.library.places import LEFT_ITS_FILE
from genredesk.library.values import fold, storable
from genredesk.paths import display_path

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
        if path and (pieces := self._at(path)):
            return [piece.id for piece in _tunes(pieces, cells)]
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

    def _at(self, path: str) -> list[_Piece]:
        if path in self._by_path:
            return self._by_path[path]
        with suppress(ValueError, OSError):  # a text that can be no path here
            if path.startswith("file:"):
                path = url2pathname(urlsplit(path).path)
            for folder in self._folder, Path():
                stored = absolute(folder / os.path.expanduser(path))  # noqa: PTH111 (never raises)
                if pieces := self._by_path.get(display_path(os.fsdecode(stored))):
                    return pieces
        ending = _loose(path).removeprefix("./")
        pieces = [
            piece
            for loose, piece in self._by_file_name.get(ending.rpartition("/")[2], ())
            if loose == ending or loose.endswith("/" + ending)
        ]
        if len(files := {piece.path for piece in pieces}) > 1:
            raise NoMatchError(f"{len(files):,} files are called {path}; give more of the path")
        return pieces

    @cached_property
    def _by_file_name(self) -> dict[str, list[tuple[str, _Piece]]]:
        index = defaultdict(list)
        for piece in self._pieces:
            loose = _loose(piece.path)
            index[loose.rpartition("/")[2]].append((loose, piece))
        return index

    @cached_property
    def _by_name(self) -> dict[tuple[str, str], list[_Piece]]:
        index = defaultdict(list)
        for piece in self._pieces:
            index[_key(piece.artist), _key(piece.title)].append(piece)
        return index


def _tunes(pieces: list[_Piece], cells: Mapping[str, str]) -> list[_Piece]:
    """Of one file: by number, by title, or else all of them."""
    titled = pieces
    if len(pieces) > 1 and "title" in cells:
        titled = [piece for piece in pieces if _key(piece.title) == _key(cells["title"])]
    if "piece" not in cells:
        if "title" in cells and len(titled) != 1:
            raise NoMatchError(f"{len(titled)} tunes of its file have that title; give the piece")
        return titled
    try:
        number = float(cells["piece"].replace(",", "."))  # spreadsheets write 2 as 2.0 or 2,00
    except ValueError:
        raise NoMatchError(f'its piece, "{cells["piece"]}", is not a number') from None
    numbered = [piece for piece in pieces if piece.number == number]
    if not numbered:
        raise NoMatchError(f"{pieces[0].path} has no piece {cells['piece']}; they count from 0")
    if titled and numbered[0] not in titled:
        raise NoMatchError(f"piece {number:g} of its file is {numbered[0].title}, not that title")
    return numbered


def _key(text: str) -> str:
    return " ".join(fold(text).translate(_PUNCTUATION).split())


def _loose(path: str) -> str:
    """A path as another system or a person would spell it."""
    return unicodedata.normalize("NFC", storable(path)).casefold().replace("\\", "/")
