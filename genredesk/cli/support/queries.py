"""From a command's arguments to a query. One that could mean two things is refused."""

# ruff: noqa: PTH110, PTH111, PTH112 (pathlib raises on a text that is no path)

import os
import re
from collections.abc import Sequence

import click

_FIELD_WITH_SPACES = re.compile(r'(?s)([-^]?)([A-Za-z_]+):((?:[A-Za-z]:)?[^":]* [^":]*)')


def as_query(words: Sequence[str]) -> str:
    """Puts back the quotes that the shell took off, and lets a path stand for its pieces."""
    from genredesk.library.search.query import Filter
    from genredesk.library.search.syntax import QueryError

    try:
        query = " ".join(_terms(word, is_alone=len(words) == 1) for word in words)
        Filter(query)
    except QueryError as error:
        raise click.BadParameter(str(error)) from error
    return query


def _terms(word: str, *, is_alone: bool) -> str:
    from genredesk.library.search.syntax import QueryError, is_path, term

    sign = word[0] if word.startswith(("^", "-")) and not os.path.exists(word) else ""
    text = word.removeprefix(sign)
    path = os.path.expanduser(text) if text.startswith("~") and "\0" not in text else text
    if os.path.exists(path):
        if re.search(r"[/\\.]", text):
            return sign + term("folder", path)
        spelled = f'"{text}"' if " " in text else text
        raise QueryError(
            f"{text} is both a word and a {'folder' if os.path.isdir(path) else 'file'} here."
            f" Give {sign}.{os.sep}{spelled} for what is in it, or {sign}words:{spelled} to search"
        )
    first, *rest = re.split(r"[/\\]", text)
    if (is_path(text) or (rest and os.path.isdir(first))) and not re.search(r"\s[-^]?\w+:", text):
        return sign + term("folder", path)  # it may be offline
    if spaced := _FIELD_WITH_SPACES.fullmatch(word):
        sign, field, value = spaced.groups()
        # A lone argument may also be a whole query, as "genre:bop monk" is.
        if not is_alone or os.path.exists(value) or _finds_something(term(field, value)):
            return sign + term(field, value)
    return word


def _finds_something(query: str) -> bool:
    from genredesk.library.db.connection import Library
    from genredesk.library.search import browse
    from genredesk.library.search.syntax import QueryError

    with Library(click.get_current_context().obj, create=False, check=False) as library:
        try:
            return len(browse.find(library, query)) > 0
        except QueryError:
            return False
