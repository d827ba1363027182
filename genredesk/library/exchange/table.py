"""Finds the table of decisions in a CSV file, as spreadsheets and people save it."""

import csv
import re
from collections.abc import Iterator
from itertools import chain, islice
from typing import NamedTuple

from genredesk.errors import UnreadableError
from genredesk.library.db.values import fold
from genredesk.library.exchange.cells import unguard
from genredesk.text import decode_text

HEADER_ROWS = 100  # how far down the header may be

_SEPARATORS = ",;\t|"
_LINE = re.compile(r"[^\r\n]+(?:\r\n?|\n)?|\r\n?|\n")
# For each column, its headings in the order of preference: letters only, without case.
_HEADINGS = {
    "path": ("path", "filepath", "fullpath", "location", "file", "filename"),
    "piece": ("piece", "piecenumber", "pieceno"),
    "genre": ("genre", "genres"),
    "artist": ("artist", "artistname", "artists", "composer", "performer"),
    "title": ("title", "tracktitle", "trackname", "songtitle", "song", "name"),
    "album": ("album", "albumtitle", "albumname"),
    "tags": ("tags",),
    "note": ("note", "notes"),
    "accepted": ("accepted",),
}


class Line(NamedTuple):
    number: int
    cells: dict[str, str]  # by column, without the empty ones
    overflows: bool  # it has more cells than the header


def read_table(data: bytes) -> Iterator[Line]:
    if data.startswith((b"PK\3\4", b"\xd0\xcf\x11\xe0")):
        raise UnreadableError("this is a workbook; save it as CSV first")
    text = decode_text(data).lstrip("\ufeff")
    for separator in _SEPARATORS:
        rows = _rows(text, separator)
        try:
            header = next((row for _, row in islice(rows, HEADER_ROWS) if _is_header(row)), None)
        except UnreadableError:
            continue  # quotes make no sense with the wrong separator
        if header:
            return _lines(rows, header)
    raise UnreadableError(
        "found no header row that names a genre column, and a path or artist and title columns"
    )


def _rows(text: str, separator: str) -> Iterator[tuple[int, list[str]]]:
    """The rows that are not empty, each with the line on which it starts."""
    # A last row that a quote left open would swallow shows that one was.
    lines = chain((line[0] for line in _LINE.finditer(text)), ["\n", "\ue000"])
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    number = 1
    try:
        for row in reader:
            if row == ["\ue000"]:
                return
            if row and row[-1].endswith("\n\ue000"):
                raise UnreadableError(f"line {number} opens a quote that is never closed")
            if any(cell.strip() for cell in row):
                yield number, row
            number = reader.line_num + 1
    except csv.Error as error:
        raise UnreadableError(f"line {number}: {error}") from error


def _columns(row: list[str]) -> dict[str, list[int]]:
    headings = [re.sub(r"[\W\d_]", "", fold(cell)) for cell in row]
    columns = {}
    for column, names in _HEADINGS.items():
        if name := next((name for name in names if name in headings), None):
            columns[column] = [place for place, heading in enumerate(headings) if heading == name]
    return columns


def _is_header(row: list[str]) -> bool:
    columns = _columns(row)
    return "genre" in columns and ("path" in columns or "title" in columns)


def _lines(rows: Iterator[tuple[int, list[str]]], header: list[str]) -> Iterator[Line]:
    columns = _columns(header)
    for column, places in columns.items():
        if len(places) > 1 and column not in ("genre", "tags"):
            raise UnreadableError(f"the header has {len(places)} {column} columns; keep one")
    for number, row in rows:
        if row == header:
            continue
        cells = {}
        for column, places in columns.items():
            texts = [unguard(row[place]) for place in places if place < len(row)]
            if text := "\n".join(text for text in texts if text.strip()):
                cells[column] = text if column == "note" else text.strip()
        yield Line(number, cells, any(cell.strip() for cell in row[len(header) :]))
