"""Takes decisions from a CSV file, as one step of history."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path
from typing import NamedTuple

from genredesk.errors import GenreDeskError, UnreadableError
from genredesk.library.db import history
from genredesk.library.db.connection import Library
from genredesk.library.exchange.cells import split_list
from genredesk.library.exchange.matching import Matcher
from genredesk.library.exchange.table import Line, read_table
from genredesk.library.labels import decisions, genres
from genredesk.library.labels.decisions import Decision, Origin
from genredesk.paths import display_path
from genredesk.taxonomy.spellings import is_junk, slug_named

MOST_BYTES = 512 << 20

_SPREADSHEET_ERROR = re.compile(r"#[A-Z/0]+[!?]?")


class Problem(NamedTuple):
    line: int
    cause: str


class Report(NamedTuple):
    matched: int  # pieces that a row had something to say of
    changed: int
    new_genres: list[str]  # by name
    problems: list[Problem]  # the rows that were left out


class _Said(NamedTuple):
    line: int
    decision: Decision
    origin: Origin


def import_csv(library: Library, file: Path) -> Report:
    """An empty cell leaves what the library has. A suggestion column is never read."""
    text = f"Import {display_path(file.name)}"
    with history.batch(library, "import", text):
        known = set(library.taxonomy.genres)
        said, problems = _match(library, _lines(file), Matcher(library, file.parent))
        by_origin: dict[Origin, dict[int, Decision]] = defaultdict(dict)
        for id, (_, decision, origin) in said.items():
            by_origin[origin][id] = decision
        changed = sum(
            decisions.assign(library, some, origin, text) for origin, some in by_origin.items()
        )
        new = [genre.name for slug, genre in library.taxonomy.genres.items() if slug not in known]
    return Report(len(said), changed, new, sorted(problems))


def _lines(file: Path) -> Iterator[Line]:
    try:
        with file.open("rb") as source:
            data = source.read(MOST_BYTES + 1)
        if len(data) > MOST_BYTES:
            raise UnreadableError(f"it is larger than {MOST_BYTES >> 20} MB")
        yield from read_table(data)
    except (OSError, UnreadableError) as error:
        cause = getattr(error, "strerror", None) or error
        raise GenreDeskError(f"{display_path(file)}: {cause}") from error


def _match(
    library: Library, lines: Iterable[Line], matcher: Matcher
) -> tuple[dict[int, _Said], list[Problem]]:
    genres_in = cache(lambda cell: _genres(library, cell))
    said: dict[int, _Said] = {}
    disputed: set[int] = set()
    problems = []
    for number, cells, overflows in lines:
        try:
            if overflows:
                raise GenreDeskError("it has more cells than the header; is a quote missing?")
            slugs = genres_in(cells.get("genre", ""))
            tags = split_list(cells.get("tags", ""))
            decision = Decision(slugs or None, tags or None, cells.get("note"))
            if not any(decision):
                continue
            ids = matcher.ids(cells)
            # A suggestion accepted in bulk stays one, unless someone has edited its cell.
            is_accepted = "accepted" in cells and cells["accepted"] == cells.get("genre")
        except GenreDeskError as error:
            problems.append(Problem(number, str(error)))
            continue
        row = _Said(number, decision, Origin.ACCEPTED if is_accepted else Origin.IMPORTED)
        for id in ids:
            if (first := said.setdefault(id, row)).decision != decision:
                disputed.add(id)
                cause = f"line {first.line} says otherwise of the same piece, so neither counts"
                problems.append(Problem(number, cause))
    return {id: row for id, row in said.items() if id not in disputed}, list(set(problems))


def _genres(library: Library, cell: str) -> list[str]:
    """Slugs, and the names of genres yet to be made."""
    taxonomy = library.taxonomy

    def slug(name: str) -> str | None:
        return slug_named(name, taxonomy)

    found: list[str] = []
    for name in split_list(cell):
        # "Rock, Pop" is two genres, but "Cello/Piano" is one.
        parts = [slug(name)] if slug(name) else [slug(p.strip()) for p in re.split("[,/|]", name)]
        if all(parts):
            found += filter(None, parts)
        elif _SPREADSHEET_ERROR.fullmatch(name) or len(name) > genres.LONGEST_NAME:
            raise GenreDeskError(f'"{name[:40]}" is not a genre')
        elif not is_junk(name):
            found.append(name)
    return list(dict.fromkeys(found))
