"""Finds a table in a CSV file, as spreadsheets and people save it."""

import csv
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from itertools import chain, islice
from typing import NamedTuple

from genredesk.errors import UnreadableError
from genredesk.library.db.values import fold
from genredesk.library.exchange.cells import unguard

HEADER_ROWS = 100  # how far down the header may be

_SEPARATORS = ",;\t|"
_LINE = re.compile(r"[^\r\n]+(?:\r\n?|\n)?|\r\n?|\n")
_HEADINGS = {
    "path": ("path", "filepath", "fullpath", "location", "file", "filename"),
    "piece": ("piece", "piecenumber", "pieceno"),
    "genre": ("genre", "genres"),
    "artist": ("artist", "artistname", "artists", "performer"),
    "composer": ("composer", "composers"),
    "title": ("title", "tracktitle", "trackname", "songtitle", "song", "name"),
    "album": ("album", "albumtitle", "albumname"),
    "tags": ("tags",),
    "note": ("note", "notes"),
    "accepted": ("accepted",),
    "offline": ("offline",),
}


class TableLayout(NamedTuple):
    # For each column, its headings in the order of preference: letters only, without case.
    headings: Mapping[str, tuple[str, ...]]
    required: list[set[str]]  # a header has one column of each
    repeatable: tuple[str, ...]
    wanted: str  # `required`, in words


DECISIONS = TableLayout(
    _HEADINGS,
    [{"genre"}, {"path", "title"}],
    ("genre", "tags"),
    "a genre column, and a path or artist and title columns",
)


class TableRow(NamedTuple):
    number: int
    cells: dict[str, str]  # by column, without the empty ones
    fault: str  # why its cells cannot be trusted; empty if they can


def read_table(text: str, layout: TableLayout = DECISIONS) -> Iterator[TableRow]:
    separator = max(_SEPARATORS, key=lambda separator: _fit(text, separator, layout))
    rows = _rows(text, separator)
    if _fit(text, separator, layout) and (header := _header(rows, layout)):
        return _table_rows(rows, header, layout)
    raise UnreadableError(f"found no header row that names {layout.wanted}")


def _header(rows: Iterator[tuple[int, list[str]]], layout: TableLayout) -> list[str] | None:
    return next((row for _, row in islice(rows, HEADER_ROWS) if _is_header(row, layout)), None)


def _fit(text: str, separator: str, layout: TableLayout) -> int:
    """How many rows a separator splits, from its header on: a note may look like a header too."""
    rows, count = _rows(text, separator), 0
    with suppress(UnreadableError):  # quotes make no sense with the wrong separator
        if _header(rows, layout):
            count = 1
            for _, row in islice(rows, HEADER_ROWS):
                count += len(row) > 1
    return count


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


def _columns(row: list[str], layout: TableLayout) -> dict[str, list[int]]:
    headings = [re.sub(r"[\W\d_]", "", fold(cell)) for cell in row]
    columns = {}
    for column, names in layout.headings.items():
        if name := next((name for name in names if name in headings), None):
            columns[column] = [place for place, heading in enumerate(headings) if heading == name]
    return columns


def _is_header(row: list[str], layout: TableLayout) -> bool:
    columns = _columns(row, layout)
    return all(choices & columns.keys() for choices in layout.required)


def _table_rows(
    rows: Iterator[tuple[int, list[str]]], header: list[str], layout: TableLayout
) -> Iterator[TableRow]:
    columns = _columns(header, layout)
    for column, places in columns.items():
        if len(places) > 1 and column not in layout.repeatable:
            raise UnreadableError(f"the header has {len(places)} {column} columns; keep one")
    for number, row in rows:
        if row == header:
            continue
        cells = {}
        for column, places in columns.items():
            texts = [unguard(row[place]) for place in places if place < len(row)]
            if text := "\n".join(text for text in texts if text.strip()):
                cells[column] = text if column == "note" else text.strip()
        yield TableRow(number, cells, _fault(row, len(header)))


def _fault(row: list[str], width: int) -> str:
    if any(cell.strip() for cell in row[width:]):
        return "it has more cells than the header; is a quote missing?"
    is_one_cell = width > 1 and not any(cell.strip() for cell in row[1:])
    if is_one_cell and any(row[0].count(separator) == width - 1 for separator in _SEPARATORS):
        return "its cells are not separated as the header's are"
    return ""
