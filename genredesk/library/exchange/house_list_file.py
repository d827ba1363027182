"""Takes a house list from a CSV file, or a ready vocabulary by its name."""

import re
from pathlib import Path

from genredesk.errors import GenreDeskError, UnreadableError
from genredesk.library.db.connection import Library
from genredesk.library.exchange.encodings import SavedText
from genredesk.library.exchange.table import TableLayout, read_table
from genredesk.library.labels import genres, house_list
from genredesk.paths import display_path
from genredesk.taxonomy.vocabularies import BUNDLED, READY, Term, ready_vocabulary

MOST_BYTES = 16 << 20
MOST_TERMS = 20_000

_LAYOUT = TableLayout(
    {
        "name": ("name", "term"),
        "parent": ("parent", "broader", "broaderterm"),
        "means": ("means",),
    },
    [{"name"}],
    ("means",),
    "a name column",
)


def use_ready_list(library: Library, stem: str) -> house_list.ListReport:
    """`stem` is one of READY, or BUNDLED."""
    if stem == BUNDLED:
        return house_list.take(library, "", ())
    return house_list.take(library, READY[stem], ready_vocabulary(stem))


def import_list(library: Library, file: Path, encoding: str | None = None) -> house_list.ListReport:
    """All of it or nothing. Raises EncodingDoubtError rather than store letters by a weak guess."""
    try:
        saved = SavedText.read(file, encoding, MOST_BYTES)
        terms = _terms(saved.text)
    except (OSError, UnreadableError) as error:
        cause = getattr(error, "strerror", None) or error
        raise GenreDeskError(f"{display_path(file)}: {cause}") from error
    saved.check({term.line: f"{term.name} {term.parent}".strip() for term in terms}, ())
    # Where some rows say what they mean, an empty cell is a choice.
    by_spelling = not any(term.means for term in terms)
    return house_list.take(library, display_path(file.name), terms, by_spelling=by_spelling)


def _terms(text: str) -> list[Term]:
    terms: list[Term] = []
    for number, cells, fault in read_table(text, _LAYOUT):
        if len(terms) >= MOST_TERMS:
            raise UnreadableError(f"it has more than {MOST_TERMS:,} genres")
        try:
            if fault:
                raise GenreDeskError(fault)
            if cells:
                name, parent = genres.tidy_name(cells.get("name", "")), cells.get("parent", "")
                means = filter(None, map(str.strip, re.split("[;\n]", cells.get("means", ""))))
                terms.append(Term(name, parent and genres.tidy_name(parent), (*means,), "", number))
        except GenreDeskError as error:
            raise UnreadableError(f"line {number}: {error}") from error
    if not terms:
        raise UnreadableError("it lists no genre")
    return terms
