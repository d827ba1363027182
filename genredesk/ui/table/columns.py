"""The table's columns, and the words in which a piece is shown."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from genredesk.library.db.connection import Library
from genredesk.library.fields.registry import FIELDS, HEARD, Field
from genredesk.library.search.browse import Row, Sort
from genredesk.library.search.styles import styles_of
from genredesk.paths import display_path
from genredesk.taxonomy.tree import Taxonomy
from genredesk.ui.widgets.names_edit import join_names
from genredesk.wording import percent

HEARD_MARK = "~ "  # before a value that the file does not state


def genre_names(slugs: Iterable[str], taxonomy: Taxonomy) -> list[str]:
    return [taxonomy.name(slug) if slug in taxonomy else slug for slug in slugs]


def known_genres(library: Library) -> list[str]:
    return [node.name for node in library.genre_state.listed.nodes.values()]


def kind_name(row: Row) -> str:
    return FIELDS["kind"].text(row.fields)


def artist_name(row: Row) -> str:
    return HEARD_MARK + row.implied_artist if row.implied_artist else row.artist


def no_answer(row: Row) -> str:
    """Why a piece has no best guess."""
    if row.error:
        return f"Unreadable: {row.error}"
    return "Waiting…" if row.waiting else "Too little music to judge"


def is_sure(row: Row, taxonomy: Taxonomy) -> bool:
    """Of the best guess itself, and not only of its domain."""
    return bool(row.genre and row.suggestion == row.genre and _says_something(row, taxonomy))


def _says_something(row: Row, taxonomy: Taxonomy) -> bool:
    return row.genre is not None and not taxonomy.nodes[row.genre].too_broad


def answer(row: Row, taxonomy: Taxonomy) -> str:
    """The best guess, with a question mark unless it is sure."""
    if row.genre is None:
        return no_answer(row)
    return taxonomy.name(row.genre) + ("" if is_sure(row, taxonomy) else "?")


class Column(NamedTuple):
    heading: str
    sort: str | None
    width: int  # in widths of a digit
    text: Callable[[Row, Taxonomy], str]
    shown: bool = True
    needs_values: bool = False  # it makes way while no piece has one


def _styles(row: Row, taxonomy: Taxonomy) -> str:
    styles = styles_of(row.genres, row.style, taxonomy)
    is_predicted = bool(styles) and styles[0] not in row.genres
    return HEARD_MARK * is_predicted + join_names(genre_names(styles, taxonomy))


def _column(field: Field) -> Column:
    def text(row: Row, _: Taxonomy) -> str:
        return HEARD_MARK * (field.name in row.fields[HEARD]) + field.text(row.fields)

    if field.name == "artist":
        return Column(field.label, field.name, field.width, lambda row, _: artist_name(row))
    shown = field.is_shown
    return Column(field.label, field.name, field.width, text, shown, needs_values=shown)


TITLE = Column(
    "Title", "title", 25, lambda row, _: f"{row.title} (offline)" if row.offline else row.title
)
SUGGESTION = Column("Suggestion", Sort.SUGGESTION, 20, answer)
CONFIDENCE = Column(
    "Confidence",
    Sort.CONFIDENCE,
    14,
    lambda row, taxonomy: percent(row.confidence) if _says_something(row, taxonomy) else "",
)
GENRES = Column(
    "Your genre",
    Sort.DECISION,
    15,
    lambda row, taxonomy: join_names(genre_names(row.genres, taxonomy)),
)
TAGS = Column("Tags", None, 8, lambda row, _: join_names(row.tags))
COLUMNS = (
    TITLE,
    *(_column(field) for field in FIELDS.values() if field.name not in ("title", HEARD)),
    Column(
        "File’s genre",
        Sort.FILE_GENRES,
        15,
        lambda row, _: join_names(row.file_genres),
        needs_values=True,
    ),
    SUGGESTION,
    CONFIDENCE,
    Column("Style", Sort.STYLE, 14, _styles, shown=False),
    GENRES,
    TAGS,
    Column("Path", Sort.PATH, 30, lambda row, _: display_path(row.path), shown=False),
)
