"""How each type of field is stored, sorted, searched, typed and shown.

Conditions are SQL about `p`, a row of `pieces`. Typed text reaches them only through `bind`.
"""

import math
import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from typing import Any

from genredesk.folding import fold, storable
from genredesk.wording import clock

Bind = Callable[[Any], str]  # takes a value, and gives its placeholder

_RANGE = re.compile(r"(<=|>=|<|>|=|)([^.<>=]+(?:\.\d+%?)?|\.\d+)|(.*?)\.\.(.*)")


class FieldType(ABC):
    """`name` is the field's, and that of the column which holds its value."""

    sql_type: type = str
    empty: Any = ""  # in the column, where the value is unknown
    example = "text"  # of a query's value, for messages
    is_ordered = False  # a filter lists its values in their order, not by how common they are

    def key(self, name: str) -> str:
        """The column by which it is sorted and searched."""
        return name

    def columns(self, name: str, value: Any) -> dict[str, Any]:
        return {name: self.empty if value is None else value}

    def load(self, stored: Any) -> Any:
        """The value as JSON gives it, from its column."""
        return None if stored == self.empty else stored

    def has_value(self, name: str) -> str:
        return f"{self.key(name)} " + ("NOTNULL" if self.empty is None else "> ''")

    def text(self, value: Any) -> str:
        return "" if value is None else str(value)

    def cell(self, value: Any) -> str:
        """In a CSV file."""
        return self.text(value)

    def grouping(self, name: str) -> str:
        """SQL that is the same for pieces which a filter counts together."""
        return self.key(name)

    def filter_values(self, stored: Any) -> list[str]:
        """The values of the query terms under which a filter counts a piece."""
        return [str(stored)]

    def filter_label(self, value: str) -> str:
        return value

    @abstractmethod
    def parse(self, text: str) -> Any:
        """The value that a person means by a text. Raises ValueError."""

    @abstractmethod
    def condition(self, name: str, text: str, bind: Bind) -> str:
        """Raises ValueError."""


class Text(FieldType):
    """Found by any part of it, whatever the case and accents."""

    def key(self, name: str) -> str:
        return f"{name}_key"

    def columns(self, name: str, value: str | None) -> dict[str, Any]:
        text = storable(value or "").strip()
        return {name: text, self.key(name): fold(text)}

    def load(self, stored: str) -> str:
        return stored

    def parse(self, text: str) -> str:
        return " ".join(storable(text).split())

    def condition(self, name: str, text: str, bind: Bind) -> str:
        return f"instr(p.{self.key(name)}, {bind(fold(text))})"


class Credit(Text):
    """A name. Its `_id` column is a row of `artists`, which all its spellings share."""

    def filter_values(self, stored: str) -> list[str]:
        return [f"={stored}"]

    def filter_label(self, value: str) -> str:
        return value[1:]

    def condition(self, name: str, text: str, bind: Bind) -> str:
        from genredesk.names.lookup import artist_key  # it opens the table of names

        whole = text.removeprefix("=")
        if whole == text and " " not in text:
            named = f"SELECT id FROM artists WHERE instr(key, {bind(fold(text))})"
            implied = f"+p.{self.key(name)} = '' AND +p.{name}_id IN ({named})"
            return f"{super().condition(name, text, bind)} OR {implied}"
        same = f"+p.{name}_id IS (SELECT coalesce(max(id), 0) FROM artists WHERE key = {{}})"
        same = same.format(bind(artist_key(whole)))
        return f"{same} OR {super().condition(name, text, bind)}" if whole == text else same


class Number(FieldType):
    """A whole number, found by its value or in a range."""

    sql_type: type = int
    empty = None

    is_ordered = True

    def __init__(self, example: str, step: int, most: int = 10**9) -> None:
        """A filter counts its values in ranges of `step`."""
        self.example, self._step, self._most = example, step, most

    def grouping(self, name: str) -> str:
        return f"CAST({name} / {self._step} AS INTEGER)"

    def filter_values(self, stored: float) -> list[str]:
        low = int(stored // self._step) * self._step
        return [f"{self.text(low)}..{self.text(low + self._step - 1)}"]

    def filter_label(self, value: str) -> str:
        return value.replace("..", "–")

    def parse(self, text: str) -> int:
        number = float(text.replace(",", "."))
        if not 0 <= number <= self._most:
            raise ValueError(text)
        return round(number)

    def condition(self, name: str, text: str, bind: Bind) -> str:
        return f"p.{name} NOTNULL AND {in_range(f'+p.{name}', text, self.parse)}"


class Duration(Number):
    """Seconds, typed and shown as "3:25"."""

    sql_type = float

    def text(self, value: float | None) -> str:
        return "" if value is None else clock(value)

    def cell(self, value: float | None) -> str:
        return "" if value is None else str(round(value))

    def columns(self, name: str, value: float | None) -> dict[str, Any]:
        return {name: value if value and math.isfinite(value) else None}

    def parse(self, text: str) -> int:
        parts = map(super().parse, reversed(text.split(":", 2)))
        return sum(part * unit for part, unit in zip(parts, (1, 60, 3600), strict=False))

    def condition(self, name: str, text: str, bind: Bind) -> str:
        shown = f"CAST(p.{name} AS INTEGER)"
        return f"p.{name} NOTNULL AND {in_range(shown, text, self.parse)}"


class Choice(FieldType):
    """One of a few words."""

    def __init__(self, labels: Mapping[str, str]) -> None:
        self._labels = labels
        self.example = ", ".join(labels)

    def text(self, value: str | None) -> str:
        return self._labels.get(value or "", "")

    def parse(self, text: str) -> str:
        if text.lower() not in self._labels:
            raise ValueError(text)
        return text.lower()

    def condition(self, name: str, text: str, bind: Bind) -> str:
        return f"+p.{name} = {bind(self.parse(text))}"


def in_range(column: str, text: str, number: Callable[[str], float], bare: str = "=") -> str:
    """SQL for "<60", ">=60", "60..80", "60.." or "..80". A bare number is compared by `bare`."""
    match = _RANGE.fullmatch(text)
    if not match or not any(match.groups()):
        raise ValueError(text)
    operator, only, low, high = match.groups()
    if only:
        return f"{column} {operator or bare} {number(only)}"
    if low and high and number(low) > number(high):
        low, high = high, low
    limits = (">=", low), ("<=", high)
    return " AND ".join(f"{column} {sign} {number(limit)}" for sign, limit in limits if limit)
