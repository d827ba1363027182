"""The types of the musical facets: keys, metres, and lists of terms."""

import re
from collections.abc import Sequence
from functools import cache
from itertools import chain
from typing import Any

from genredesk.analysis.facets.notation import key_in_words
from genredesk.analysis.facets.vocabulary import thesaurus
from genredesk.folding import fold, storable
from genredesk.library.fields.types import Bind, FieldType
from genredesk.readers.notation.pitches import key_named

_METRE_SIGNS = {"c": "4/4", "common": "4/4", "c|": "2/2", "cut": "2/2", "¢": "2/2"}
_FAMILY = " instrument"


class KeyName(FieldType):
    example = 'Gm, D, "B flat major" or minor'

    def parse(self, text: str) -> str:
        if not (key := key_named(text) or key_in_words(text)):
            raise ValueError(text)
        return str(key)

    def condition(self, name: str, text: str, bind: Bind) -> str:
        if text.lower() in ("major", "minor"):
            return f"instr(p.{name}, {bind(text.lower())})"
        return f"p.{name} = {bind(self.parse(text))}"


class MetreName(FieldType):
    example = "3/4"

    def parse(self, text: str) -> str:
        text = _METRE_SIGNS.get(text.lower(), text.replace(" ", ""))
        if not re.fullmatch(r"[1-9][0-9]{0,2}/[1-9][0-9]{0,2}", text):
            raise ValueError(text)
        return text

    def condition(self, name: str, text: str, bind: Bind) -> str:
        return f"p.{name} = {bind(self.parse(text))}"


class Words(FieldType):
    """A list, found by any whole item. Its key has the folded items, each between semicolons."""

    def __init__(self, example: str) -> None:
        self.example = example

    def key(self, name: str) -> str:
        return f"{name}_key"

    def columns(self, name: str, value: Sequence[str] | None) -> dict[str, Any]:
        text = "; ".join(value or ())
        found_by = ";".join(map(fold, self.filter_values(text)))
        return {name: text, self.key(name): found_by and f";{found_by};"}

    def load(self, stored: str) -> list[str]:
        return stored.split("; ") if stored else []

    def text(self, value: Sequence[str]) -> str:
        return "; ".join(value)

    def parse(self, text: str) -> list[str]:
        items = (" ".join(item.split()).lower() for item in re.split("[;,]", storable(text)))
        return list(dict.fromkeys(filter(None, items)))

    def filter_values(self, stored: str) -> list[str]:
        return self.load(stored)

    def condition(self, name: str, text: str, bind: Bind) -> str:
        if not (items := self.parse(text)):
            raise ValueError(text)
        wanted = (bind(f";{fold(item.removesuffix(_FAMILY))};") for item in items)
        return " AND ".join(f"instr(p.{self.key(name)}, {item})" for item in wanted)


class Terms(Words):
    """Terms of a thesaurus, found also by their other spellings and their broader terms."""

    def __init__(self, facet: str, example: str) -> None:
        super().__init__(example)
        self._facet, self._found_by = facet, cache(self._broader)

    def parse(self, text: str) -> list[str]:
        named = thesaurus(self._facet).term_named
        return list(dict.fromkeys((named(item) or item).lower() for item in super().parse(text)))

    def filter_values(self, stored: str) -> list[str]:
        terms = self.load(stored)
        broader = chain.from_iterable(map(self._found_by, terms))
        return list(dict.fromkeys(chain((t.removesuffix(_FAMILY) for t in terms), broader)))

    def _broader(self, term: str) -> list[str]:
        return [one.removesuffix(_FAMILY) for one in thesaurus(self._facet).broader(term)]
