"""How traits are declared: each measurement beside the words for it."""

from collections.abc import Callable, Iterable, Sequence
from itertools import accumulate, pairwise
from typing import Any, Generic, NamedTuple, TypeVar

from genredesk.array_types import Floats
from genredesk.features.score.note_grid import NoteGrid

# What the traits of a group are measured on, worked out once for them all.
Basis = TypeVar("Basis")


class Phrase(NamedTuple):
    """How to say that a trait is high, and that it is low; empty if that is not worth saying."""

    high: str
    low: str = ""


class Trait(NamedTuple, Generic[Basis]):
    """One value, or the bins of a histogram, with a phrase for each."""

    phrases: list[Phrase]
    measure: Callable[[Basis], Any]


def trait(high: str, low: str, measure: Callable[[Basis], float]) -> Trait[Basis]:
    """A single value from 0 to 1."""
    return Trait([Phrase(high, low)], measure)


def each(template: str, names: Iterable[object]) -> list[Phrase]:
    """A phrase for each bin of a histogram."""
    return [Phrase(template.format(name)) for name in names]


class TraitGroup(Generic[Basis]):
    """Traits that share a basis. Where a piece offers none, they are all zero."""

    def __init__(
        self,
        section: str,
        basis: Callable[[NoteGrid], Basis | None],
        traits: Sequence[Trait[Basis]],
    ) -> None:
        self.section = section
        self.phrases = [phrase for one in traits for phrase in one.phrases]
        self._basis = basis
        bounds = pairwise(accumulate((len(one.phrases) for one in traits), initial=0))
        self._columns = [
            (start if end == start + 1 else slice(start, end), one.measure)
            for (start, end), one in zip(bounds, traits, strict=True)
        ]

    def measure(self, grid: NoteGrid, out: Floats) -> None:
        """Fills `out`, of shape (phrases,) and so far zero, with values from 0 to 1."""
        basis = self._basis(grid)
        if basis is not None:
            for columns, measure in self._columns:
                out[columns] = measure(basis)
