"""Takes decisions from a CSV file, as one step of history."""

import json
import re
from collections import defaultdict
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import NamedTuple

from genredesk.errors import GenreDeskError, UnreadableError
from genredesk.library.db import history
from genredesk.library.db.connection import Library
from genredesk.library.db.values import split_slugs
from genredesk.library.exchange.cells import decision_cells, is_degraded, split_list
from genredesk.library.exchange.encodings import SavedText
from genredesk.library.exchange.matching import RowMatcher
from genredesk.library.exchange.table import TableRow, read_table
from genredesk.library.labels import decisions, genres
from genredesk.library.labels.decisions import Decision, Origin
from genredesk.paths import display_path
from genredesk.taxonomy.genre_state import GenreState
from genredesk.taxonomy.spellings import is_junk
from genredesk.wording import some_names

MOST_BYTES = 512 << 20

_DECIDING = ("genre", "tags", "note")
_SPREADSHEET_ERROR = re.compile(r"#[A-Z/0]+[!?]?")


class RowProblem(NamedTuple):
    line: int
    cause: str


class ImportReport(NamedTuple):
    matched: int  # pieces that a row had something to say of
    changed: int
    new_genres: list[str]  # by name
    problems: list[RowProblem]  # the rows that were left out


class NewGenresError(GenreDeskError):
    """The file names genres that the library lacks, and nothing was imported."""

    def __init__(self, names: list[str]) -> None:
        super().__init__(f"No genre is called {some_names(names, len(names))}")
        self.names = names


class _Edit(NamedTuple):
    line: int
    decision: Decision
    origin: Origin


def import_csv(
    library: Library, file: Path, encoding: str | None = None, *, adds_genres: bool = True
) -> ImportReport:
    """An empty cell leaves what the library has. A suggestion column is never read.

    Without an `encoding` it raises EncodingDoubtError rather than store letters by a weak guess.
    """
    text = f"Import {display_path(file.name)}"
    try:
        saved = SavedText.read(file, encoding, MOST_BYTES)
        with history.batch(library, "import", text):
            known = set(library.taxonomy.nodes)
            matcher = RowMatcher(library, file.parent)
            reader = _RowReader(library, matcher)
            for row in read_table(saved.text):
                reader.take(row)
            edits = reader.edits()
            saved.check(
                {edit.line: _letters(edit, known) for edit in edits.values()}, matcher.recognised
            )
            by_origin: dict[Origin, dict[int, Decision]] = defaultdict(dict)
            for id, (_, decision, origin) in edits.items():
                by_origin[origin][id] = decision
            changed = sum(
                decisions.assign(library, some, origin, text) for origin, some in by_origin.items()
            )
            new = [node.name for slug, node in library.taxonomy.nodes.items() if slug not in known]
            if new and not adds_genres:
                raise NewGenresError(new)
    except (OSError, UnreadableError) as error:
        cause = getattr(error, "strerror", None) or error
        raise GenreDeskError(f"{display_path(file)}: {cause}") from error
    hint = f" (read as {saved.encoding}, which is a guess)" if saved.rivals else ""
    problems = [
        RowProblem(line, cause if cause.isascii() else cause + hint)
        for line, cause in sorted(reader.problems)
    ]
    return ImportReport(len(edits), changed, new, problems)


def _letters(edit: _Edit, slugs: set[str]) -> str:
    """What an edit would store as the file spells it."""
    names, tags, note = edit.decision
    texts = [*(name for name in names or () if name not in slugs), *(tags or ()), note or ""]
    return "; ".join(text for text in texts if not text.isascii())


class _RowReader:
    """Turns rows into an edit for each piece, and keeps the cause of each row that it cannot."""

    def __init__(self, library: Library, matcher: RowMatcher) -> None:
        self.problems: set[RowProblem] = set()
        self._matcher = matcher
        state = library.genre_state
        self._genres_in = cache(lambda cell: _genres(state, cell))
        name = state.all.name
        self._exported = {
            id: decision_cells(map(name, split_slugs(slugs)), json.loads(tags), note)
            for id, slugs, tags, note in library.rows(
                "SELECT id, genres, tags, note FROM decisions WHERE genres > '' OR words > ''"
            )
        }
        self._first: dict[int, tuple[_Edit, TableRow]] = {}
        self._disputed: set[int] = set()

    def take(self, row: TableRow) -> None:
        try:
            if row.fault:
                raise GenreDeskError(row.fault)
            if any(_says_something(row.cells.get(column, "")) for column in _DECIDING):
                for id in self._matcher.ids(row.cells):
                    self._add(id, row)
        except GenreDeskError as error:
            self.problems.add(RowProblem(row.number, str(error)))

    def edits(self) -> dict[int, _Edit]:
        return {id: edit for id, (edit, _) in self._first.items() if id not in self._disputed}

    def _add(self, id: int, row: TableRow) -> None:
        # A cell that still reads as it was exported is no edit, however it would be understood.
        exported = self._exported.get(id, {})
        cells = {
            column: cell
            for column in _DECIDING
            if (cell := row.cells.get(column))
            and not is_degraded(_spaced(cell), _spaced(exported.get(column, "")))
        }
        decision = self._decision(cells)
        if _says_something(cells.get("genre", "")) and not decision.genres:
            self.problems.add(RowProblem(row.number, f'"{cells["genre"][:40]}" is no genre'))
            if not any(decision):
                return
        # A suggestion accepted in bulk stays one, unless someone has edited its cell.
        is_accepted = "accepted" in row.cells and row.cells["accepted"] == row.cells.get("genre")
        edit = _Edit(row.number, decision, Origin.ACCEPTED if is_accepted else Origin.IMPORTED)
        _, first = self._first.setdefault(id, (edit, row))
        if first is not row and self._decision(first.cells) != self._decision(row.cells):
            self._disputed.add(id)
            cause = f"line {first.number} says otherwise of the same piece, so neither counts"
            self.problems.add(RowProblem(row.number, cause))

    def _decision(self, cells: Mapping[str, str]) -> Decision:
        slugs = self._genres_in(cells.get("genre", ""))
        return Decision(slugs or None, split_list(cells.get("tags", "")) or None, cells.get("note"))


def _says_something(cell: str) -> bool:
    return bool(cell.strip("-–— "))


def _spaced(text: str) -> str:
    """Spreadsheets change line ends, and the spaces at a cell's edges."""
    return "\n".join(text.strip().splitlines())


def _genres(state: GenreState, cell: str) -> list[str]:
    """Slugs, and the names of genres yet to be made."""

    def slug(name: str) -> str | None:
        # In capitals it is never taken for a slug first, so its letter case cannot matter.
        return state.named(name.upper()) or state.named(name)

    found: list[str] = []
    for name in split_list(cell):
        # "Rock, Pop" is two genres, but "Cello/Piano" is one.
        parts = [slug(name)] if slug(name) else [slug(p.strip()) for p in re.split("[,/|]", name)]
        if all(parts):
            found += filter(None, parts)
        elif _SPREADSHEET_ERROR.fullmatch(name) or len(name) > genres.LONGEST_NAME:
            raise GenreDeskError(f'"{name[:40]}" is not a genre')
        elif ";" in name:
            found += _genres(state, name.replace('"', ""))
        elif not is_junk(name):
            found.append(name)
    genres.require_listed(state, found)
    return list(dict.fromkeys(found))
