"""Which pieces a row of a spreadsheet means."""

import os
import re
import unicodedata
from collections import defaultdict
from collections.abc import Mapping
from contextlib import suppress
from difflib import SequenceMatcher
from functools import cached_property
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlsplit
from urllib.request import url2pathname

from genredesk.errors import GenreDeskError
from genredesk.library.catalogue.folders import LEFT_ITS_FILE
from genredesk.library.db.connection import Library
from genredesk.library.db.values import fold, storable
from genredesk.library.exchange.cells import is_degraded
from genredesk.paths import display_path
from genredesk.stored_paths import absolute

_PUNCTUATION = str.maketrans("‘’“”–—", "''\"\"--")  # as spreadsheets correct it while typing
_PLACEHOLDER = re.compile(r"\W*((unknown|untitled|various|audio|track|artists?|album)\W*)*\d*\W*")
_LEAST_LIKENESS = 0.8  # of two spellings of a title, by difflib's ratio
_LONGEST_COMPARED = 200


class NoMatchError(GenreDeskError):
    """A row names no piece, or leaves a choice between several."""


class _Piece(NamedTuple):
    id: int
    path: str
    number: int
    artist: str
    title: str
    album: str
    is_gone: bool  # from its file, where another may now have its number


class RowMatcher:
    def __init__(self, library: Library, folder: Path) -> None:
        """A relative path starts from `folder`, the working folder, or any in the library."""
        self._folder = folder
        self._pieces = [
            _Piece(id, display_path(os.fsdecode(parent + name)), *rest)
            for id, parent, name, *rest in library.rows(
                "SELECT p.id, f.path, name, number, artist, title, album,"
                f" offline = {LEFT_ITS_FILE} FROM pieces p"
                " JOIN folders f ON f.id = folder_id WHERE NOT removed"
            )
        ]
        self._by_path: dict[str, list[_Piece]] = defaultdict(list)
        for piece in self._pieces:
            self._by_path[piece.path].append(piece)
        self.recognised: set[str] = set()  # the cells that spelled a piece's path or names

    def ids(self, cells: Mapping[str, str]) -> list[int]:
        path = cells.get("path")
        if path and (file := self._file(path)):
            pieces = self._in_file(file, cells)
            self.recognised.add(path)
        elif path and not ("title" in cells and cells.keys() & {"artist", "composer"}):
            raise NoMatchError(f"{path} is not in the library")
        elif path and os.path.isfile(self._folder / path):  # noqa: PTH113 (never raises)
            raise NoMatchError(f"{path} has not been added to the library")
        else:
            pieces = [self._named(cells)]
        names = {pieces[0].artist, pieces[0].title, pieces[0].album}
        self.recognised.update(names.intersection(cells.values()))
        return [piece.id for piece in pieces]

    def _named(self, cells: Mapping[str, str]) -> _Piece:
        if not (title := cells.get("title")):
            raise NoMatchError("it has neither a path nor a title")
        artist = cells.get("artist") or cells.get("composer", "")
        name = " - ".join(filter(None, [artist, title]))
        pieces = self._by_name.get((_key(artist), _key(title)), [])
        if not pieces:
            raise NoMatchError(f"{cells.get('path') or name} is not in the library")
        if album := cells.get("album"):
            same = [piece for piece in pieces if _key(piece.album) == _key(album)]
            if not (same := same or [piece for piece in pieces if _is_blank(piece.album)]):
                raise NoMatchError(f"the library has {name} on {pieces[0].album}, not on {album}")
            pieces = same
        if len(pieces) > 1:
            raise NoMatchError(f"{len(pieces):,} pieces are {name}; give a path or an album")
        return pieces[0]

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

    def _in_file(self, file: str, cells: Mapping[str, str]) -> list[_Piece]:
        """By number, by title, or else all of them."""
        pieces = self._by_path[file]
        titled = self._by_title.get((file, _key(cells["title"]))) if "title" in cells else None
        if "piece" in cells:
            pieces = self._numbered(file, cells["piece"])
            if titled and not (
                pieces := [p for p in pieces if _key(p.title) == _key(cells["title"])]
            ):
                raise NoMatchError(f"that title is piece {titled[0].number} of its file")
        elif titled:
            pieces = titled
        # An export lists a tune that has left its file too, as offline.
        fitting = [p for p in pieces if p.is_gone == ("offline" in cells)]
        pieces = fitting or [p for p in pieces if titled or not p.is_gone]
        is_book = len(self._by_path[file]) > 1
        if not pieces or (is_book and "title" in cells and not titled):
            raise NoMatchError(f"{file} no longer has that piece, or has it under another title")
        if len(pieces) > 1 and cells.keys() & {"piece", "title"}:
            raise NoMatchError(f"{len(pieces)} tunes of its file have that title; give the piece")
        if len(pieces) == 1:
            _check_agreement(pieces[0], cells)
        return pieces

    def _numbered(self, file: str, cell: str) -> list[_Piece]:
        try:
            number = float(cell.replace(",", "."))  # spreadsheets write 2 as 2.0 or 2,00
        except ValueError:
            raise NoMatchError(f'its piece, "{cell}", is not a number') from None
        if not (pieces := self._by_number.get((file, number))):
            raise NoMatchError(f"{file} has no piece {cell}; they count from 0")
        return pieces

    @cached_property
    def _by_number(self) -> dict[tuple[str, float], list[_Piece]]:
        index: dict[tuple[str, float], list[_Piece]] = defaultdict(list)
        for piece in self._pieces:
            index[piece.path, piece.number].append(piece)
        return index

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
            index[piece.path, _key(piece.title)].append(piece)
        return index

    @cached_property
    def _by_name(self) -> dict[tuple[str, str], list[_Piece]]:
        index = defaultdict(list)
        for piece in self._pieces:
            if not piece.is_gone:
                index[_key(piece.artist), _key(piece.title)].append(piece)
        return index


def _check_agreement(piece: _Piece, cells: Mapping[str, str]) -> None:
    """A path may since have been given to other music, as when tracks are renumbered."""
    is_untitled = piece.title == Path(piece.path).stem
    for column, known, agree in (
        ("title", "" if is_untitled else piece.title, _are_one_title),
        ("artist", piece.artist, _are_one_artist),
        ("album", piece.album, _are_one_title),
    ):
        given = cells.get(column, "")
        if given == known or _is_blank(given) or _is_blank(known) or is_degraded(given, known):
            continue
        if not agree(_words(given), _words(known)):
            raise NoMatchError(f'the {column} at that path is "{known}", not "{given}"')


def _is_blank(text: str) -> bool:
    return not text.strip().isdigit() and bool(_PLACEHOLDER.fullmatch(fold(text[:40])))


def _words(text: str) -> list[str]:
    return [w.lstrip("0") or "0" for w in re.findall(r"[^\W_]+", fold(text[:_LONGEST_COMPARED]))]


def _are_one_title(one: list[str], other: list[str]) -> bool:
    """One has more words, as in "Layla (Remastered)", or a typo that is not in a number."""
    if set(one) <= set(other) or set(other) <= set(one):
        return True
    numbers = [re.findall(r"\d+|\b[ivx]+\b|\b[a-g]\b", " ".join(words)) for words in (one, other)]
    return numbers[0] == numbers[1] and _are_alike(one, other)


def _are_one_artist(one: list[str], other: list[str]) -> bool:
    """They share a name, as "J. S. Bach" and "Bach, Johann Sebastian" do."""
    shared = set(one) & set(other) - {"the", "and"}
    return any(len(word) > 2 for word in shared) or _are_one_title(one, other)


def _are_alike(one: list[str], other: list[str]) -> bool:
    return SequenceMatcher(None, "".join(one), "".join(other)).ratio() >= _LEAST_LIKENESS


def _key(text: str) -> str:
    return " ".join(fold(text).translate(_PUNCTUATION).split())


def _loose(path: str) -> str:
    """A path as another system or a person would spell it."""
    return unicodedata.normalize("NFC", storable(path)).casefold().replace("\\", "/")
