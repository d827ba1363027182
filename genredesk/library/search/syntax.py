"""How a query is written: its terms, with their fields, quotes and exclusions."""

import re
from typing import NamedTuple

from genredesk.errors import GenreDeskError

MOST_TERMS = 100

_PATH_START = r"(?:~|\.\.?|[A-Za-z]:)?[/\\]"
_TERM = re.compile(
    rf"([-^](?=\S))?(?:(?!{_PATH_START})([^\W\d][\w-]{{0,39}}):)?"
    r'(?:"((?:[^"]|"")*)"?|(\S*))'
)


class QueryError(GenreDeskError):
    """A term cannot be understood, or could mean two things."""


class QueryTerm(NamedTuple):
    field: str  # empty for plain words
    value: str
    is_excluded: bool = False
    is_quoted: bool = False


def parse(query: str) -> list[QueryTerm]:
    terms = []
    for match in _TERM.finditer(query):
        excluded, field, quoted, bare = match.groups()
        value = bare if quoted is None else quoted.replace('""', '"')
        if match[0]:
            terms.append(QueryTerm(field or "", value, bool(excluded), quoted is not None))
        if len(terms) > MOST_TERMS:
            raise QueryError(f"A query may have {MOST_TERMS} terms at most")
    return terms


def term(field: str, value: str) -> str:
    """A term that matches this value literally, to add to a query."""
    return f"{field}:{_quoted(value)}"


def join(terms: list[QueryTerm]) -> str:
    """The query that has these terms, with quotes only where they are needed."""
    texts = []
    for field, value, is_excluded, is_quoted in terms:
        needs_quotes = re.search(r'[\s"]', value) or (is_quoted and not field)
        text = _quoted(value) if needs_quotes else value
        texts.append("-" * is_excluded + (f"{field}:{text}" if field else text))
    return " ".join(texts)


def is_path(text: str) -> bool:
    """Whether it starts as only a path does: "/", "./", "~/" or "C:\\"."""
    return bool(re.match(_PATH_START, text)) and bool(text.strip("/\\"))


def _quoted(value: str) -> str:
    return '"' + value.replace('"', '""') + '"'
