"""The query language of the search box and the command line, compiled to SQL.

Conditions speak of `p` (pieces), `s` (suggestions) and `d` (decisions). Typed text is only ever
bound as a parameter.
"""

import os
import re
from collections.abc import Callable
from difflib import get_close_matches
from functools import partial
from typing import Any

from genredesk.library.catalogue.inheritance import SPLIT_OFF, DecisionScope
from genredesk.library.db.connection import Library
from genredesk.library.db.values import fold, join_slugs
from genredesk.library.fields.registry import BY_WORD, FIELDS, SEARCHED, Field
from genredesk.library.fields.types import in_range
from genredesk.library.identity.doubts import IN_DOUBT
from genredesk.library.labels.decisions import Origin
from genredesk.library.search.lists import UNDECIDED, SmartList, list_condition
from genredesk.library.search.styles import open_to, sure_style
from genredesk.library.search.syntax import QueryError, QueryTerm, is_path, parse
from genredesk.stored_paths import absolute, span, split_path
from genredesk.taxonomy.spellings import slug_named
from genredesk.taxonomy.tree import bundled_taxonomy

_OF_GENRES = ("genre", "style", "domain", "decided", "suggestion")


def parse_group(text: str) -> tuple[DecisionScope, int]:
    if not (match := re.fullmatch(rf"({'|'.join(DecisionScope)})-([0-9]{{1,18}})", text.lower())):
        raise QueryError("group: takes a value such as artist-12, as `genredesk groups` gives it")
    return DecisionScope(match[1]), int(match[2])


# Scripts written without spaces, in which a word may start anywhere.
_UNSPACED = re.compile("[\u0e00-\u0eff\u1000-\u109f\u1780-\u1cff\u2e80-\u9fff\uac00-\ud7af]")
_ALL_TEXT = " || ' ' || ".join(f"p.{column}" for column in SEARCHED)


class Filter:
    """The conditions that a piece must all meet, with their numbered parameters."""

    def __init__(self, query: str, library: Library | None = None) -> None:
        """Without a library, the query is only checked."""
        self._library = library
        self._taxonomy = library.taxonomy if library else bundled_taxonomy()
        self._threshold = library.threshold if library else 1
        self._conditions = ["p.id NOT IN (SELECT id FROM pieces WHERE removed)"]
        self.parameters: list[Any] = []
        self._fields: dict[str, Callable[[str], str]] = {
            **{word: partial(self._declared, field) for word, field in BY_WORD.items()},
            "album_id": lambda value: self._id("album_id", value),
            "artist_id": lambda value: self._id("artist_id", value),
            "copy_group": lambda value: self._id("copy_group", value),
            "group": self._group,
            "words": lambda value: self._words(value, is_phrase=" " in value),
            "note": lambda value: self._contains("iif(d.note > '', fold(d.note), '')", value),
            "tag": lambda value: self._contains("d.words", f"\n{value}\n"),
            "path": self._path,
            "folder": self._folder,
            "genre": self._genre,
            "style": self._genre,
            "domain": lambda value: self._genre(value, guess="s.domain"),
            "decided": lambda value: self._names("d.genres", self._slugs(value)),
            "suggestion": lambda value: self._among("s.suggestion", self._slugs(value)),
            "filegenre": self._file_genre,
            "confidence": lambda value: self._range("+s.confidence", value),
            "origin": lambda value: _one_of(
                "origin", value, {str(o): f"d.origin = '{o}'" for o in Origin}
            ),
            "list": self._list,
            "is": self._list,
            "has": self._has,
        }
        for term in parse(query):
            condition = self._condition(term)
            self._conditions.append(f"({condition}) IS NOT TRUE" if term.is_excluded else condition)

    def add(self, field: str, value: str) -> None:
        self._conditions.append(self._fields[field](value))

    @property
    def sql(self) -> str:
        """What follows FROM. Only the tables that the conditions speak of are joined."""
        where = " AND ".join(f"({condition})" for condition in self._conditions)
        joins = [("s", "suggestions"), ("d", "decisions")]
        joined = "".join(
            f" CROSS JOIN {table} {alias} ON {alias}.id = p.id"
            for alias, table in joins
            if re.search(rf"\b{alias}\.", where)
        )
        # SQLite would rather scan an index of `pieces` than the table, and join in a random order.
        if not re.search(r"\bp\.(?!id\b)", where):
            return f"decisions p NOT INDEXED{joined} WHERE {where}"
        return f"pieces p{joined} WHERE {where}" + " AND NOT p.removed" * bool(joined)

    def _condition(self, term: QueryTerm) -> str:
        field, value = term.field.lower(), term.value
        if not field and not term.is_quoted and is_path(value):
            field = "folder"
        if not field or (field not in self._fields and not value):  # as in "Chopin: Ballade"
            return self._words(value or field, term.is_quoted)
        if field not in self._fields:
            close = get_close_matches(field, self._fields, n=1, cutoff=0.7)
            raise QueryError(
                f"There is no field {term.field}:. "
                + (f"Did you mean {close[0]}:? " if close else "")
                + f'To search for the text, put it in quotes: "{term.field}:{value}"'
            )
        if not value:
            raise QueryError(f"{field}: needs a value, as in genre:bop")
        if term.is_excluded and self._library:
            self._check_exclusion(self._library, field, value)
        return self._fields[field](value)

    def _check_exclusion(self, library: Library, field: str, value: str) -> None:
        """A slip in what is to be left out would select all that it was meant to spare."""
        if field in _OF_GENRES and not self._slugs(value):
            raise QueryError(f"No genre is called {value}, so it cannot be left out")
        if field == "folder" and not os.path.exists(_stored(value)):  # noqa: PTH110
            offline = Filter("", library)
            offline.add(field, value)
            if not library.value(f"SELECT 1 FROM {offline.sql} LIMIT 1", offline.parameters):
                raise QueryError(f"There is no {value} to leave out, on the disk or in the library")

    def _bind(self, value: Any) -> str:
        self.parameters.append(value)
        return f"?{len(self.parameters)}"

    def _contains(self, column: str, text: str) -> str:
        return f"instr({column}, {self._bind(fold(text))})"

    def _words(self, text: str, is_phrase: bool) -> str:
        words = re.findall(r"[^\W_]+", fold(text))
        if not words or _UNSPACED.search(text):
            found = self._contains(_ALL_TEXT, text)
        else:
            prefixes = self._bind(" ".join(f'"{word}"*' for word in words))
            found = f"+p.id IN (SELECT rowid FROM pieces_fts WHERE pieces_fts MATCH {prefixes})"
            if is_phrase:
                found += " AND " + self._contains(_ALL_TEXT, text)
        if not (slugs := self._slugs(text)):
            tagged = f"SELECT id FROM decisions WHERE {self._contains('words', text)}"
            return f"{found} OR +p.id IN ({tagged})"
        suggested = f"d.genres = '' AND {self._among('s.suggestion', slugs)}"
        decided = self._names("d.genres", slugs)
        return f"{found} OR {self._contains('d.words', text)} OR {decided} OR {suggested}"

    def _slugs(self, name: str) -> list[str]:
        slug = slug_named(name, self._taxonomy)
        return self._taxonomy.subtree(slug) if slug else []

    def _among(self, column: str, slugs: list[str]) -> str:
        return f"+{column} IN ({', '.join(map(self._bind, slugs))})"

    def _names(self, column: str, slugs: list[str]) -> str:
        """Any of the slugs is in the list. Lists are few, so each distinct one is tested once."""
        wanted = self._bind(",".join(f'",{slug},"' for slug in slugs).join("[]"))
        table = "pieces" if column.startswith("p.") else "decisions"
        name = column.rpartition(".")[2]
        return (
            f"+{column} IN (SELECT list FROM (SELECT DISTINCT {name} AS list FROM {table}),"
            f" json_each({wanted}) WHERE instr(list, value))"
        )

    def _genre(self, name: str, guess: str = "s.genre") -> str:
        slugs = self._slugs(name)
        if guess == "s.domain":  # in capitals a name comes before a slug, as in "classical"
            slugs = self._slugs(name.upper()) or slugs
        # A piece that is decided only as far as its domain keeps its best guess within it.
        domain = self._bind(f",{self._taxonomy.domain_of(slugs[0])}," if slugs else "")
        guessed = f"d.genres IN ('', {domain}) AND {self._among(guess, slugs)}"
        if slugs and slugs[0] in self._taxonomy.styles:
            guessed = " OR ".join(map(self._predicted_style, slugs))
        return f"{guessed} OR {self._names('d.genres', slugs)}"

    def _predicted_style(self, slug: str) -> str:
        decisions = ["", *map(join_slugs, open_to(slug, self._taxonomy))]
        sure = f"{sure_style(self._threshold)} = {self._bind(slug)}"
        return f"{sure} AND {self._among('d.genres', decisions)}"

    def _file_genre(self, name: str) -> str:
        meant = self._names("p.file_slugs", self._slugs(name))
        return f"{self._contains('p.file_genres_key', name)} OR {meant}"

    def _path(self, text: str) -> str:
        folders = f"SELECT id FROM folders WHERE {self._contains('path_key', text)}"
        if not re.search(r"[/\\]", text):
            return f"{self._contains('p.name_key', text)} OR +p.folder_id IN ({folders})"
        whole = "(SELECT path_key FROM folders WHERE id = p.folder_id) || p.name_key"
        return self._contains(f"replace({whole}, '\\', '/')", text.replace("\\", "/"))

    def _folder(self, text: str) -> str:
        """In or below a folder; the path of a file gives that file."""
        path = _stored(text)
        low, high, folder, name = map(self._bind, [*span(path), *split_path(path)])
        return (
            f"+p.folder_id IN (SELECT id FROM folders WHERE path >= {low} AND path < {high})"
            f" OR +p.folder_id IN (SELECT id FROM folders WHERE path = {folder})"
            f" AND p.name = {name}"
        )

    def _declared(self, field: Field, text: str) -> str:
        try:
            return field.type.condition(field.name, text, self._bind)
        except ValueError:
            raise QueryError(f"{field.name}: takes a value such as {field.type.example}") from None

    def _id(self, column: str, text: str) -> str:
        if not re.fullmatch(r"[0-9]{1,18}(,[0-9]{1,18})*", text):
            raise QueryError(f"{column}: takes a number, as `genredesk groups` gives it")
        return f"p.{column} IN ({text})"

    def _group(self, text: str) -> str:
        """The pieces that are yet to be decided as one, or that have been."""
        scope, id = parse_group(text)
        if scope == DecisionScope.PIECE:
            return f"p.id = {id}"
        waiting = f"{UNDECIDED} AND d.scope != '{SPLIT_OFF}' AND NOT {IN_DOUBT}"
        return f"p.{scope}_id = {id} AND (d.scope = '{scope}' OR {waiting})"

    def _list(self, text: str) -> str:
        conditions = {
            str(smart_list): list_condition(smart_list, self._threshold, self._taxonomy)
            for smart_list in SmartList
        }
        more = {"sure": "+s.suggestion > ''", "unsure": "+s.suggestion = ''"}
        more |= {"waiting": "p.analysis = ''", "doubtful": IN_DOUBT, "undecided": UNDECIDED}
        return _one_of("list", text, conditions | more)

    def _has(self, text: str) -> str:
        conditions = {
            "filegenre": "+p.file_genres_key > ''",
            "decision": "+d.genres > ''",
            "tag": "d.tags != '[]'",
            "note": "d.note > ''",
            **{name: f"+p.{field.type.has_value(name)}" for name, field in FIELDS.items()},
        }
        return _one_of("has", text, conditions)

    def _range(self, column: str, text: str) -> str:
        try:
            return in_range(column, text, probability, bare=">=")
        except ValueError:
            raise QueryError("confidence: takes a value such as <0.6, >=90% or 0.5..0.8") from None


def _stored(path: str) -> bytes:
    try:
        return absolute(os.path.expanduser(path))  # noqa: PTH111
    except (ValueError, OSError):
        raise QueryError("folder: takes a path") from None


def probability(text: str) -> float:
    """Reads 0.9, 0,9, 90% and 90 alike."""
    number = float(text.strip().removesuffix("%").replace(",", "."))
    if "%" in text or number >= 2:
        number /= 100
    if not 0 <= number <= 1:
        raise ValueError(text)
    return number


def _one_of(field: str, text: str, choices: dict[str, str]) -> str:
    if text.lower() not in choices:
        raise QueryError(f"{field}: takes one of {', '.join(choices)}")
    return choices[text.lower()]
