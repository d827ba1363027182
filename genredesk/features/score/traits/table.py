"""How traits are declared: each measurement beside the words for it."""

from collections.abc import Callable, Iterable, Sequence
from itertools import accumulate, pairwise
from typing import Any, Generic, NamedTuple, TypeVar

from genredesk.array_types import Floats
from genredesk.features.score.note_grid import NoteGrid

# What the traits of a group are measured on, worked out once for them all.
Basis = TypeVar("Basis")

_LEAST = 0.12
UNSPOKEN = 2.0  # as a phrase's `least`: no trait reaches it


class Phrase(NamedTuple):
    """How to say that a trait is high, and that it is low; empty if that is not worth saying."""

    high: str
    low: str = ""
    least: float = _LEAST  # the value under which `high` would be an overstatement
    needs_tempo: bool = False  # it is true only if the piece states one


class Trait(NamedTuple, Generic[Basis]):
    """One value, or the bins of a histogram, with a phrase for each."""

    phrases: list[Phrase]
    measure: Callable[[Basis], Any]


def trait(
    high: str,
    low: str,
    measure: Callable[[Basis], float],
    least: float = _LEAST,
    *,
    needs_tempo: bool = False,
) -> Trait[Basis]:
    """A single value from 0 to 1."""
    return Trait([Phrase(high, low, least, needs_tempo)], measure)


def each(template: str, names: Iterable[object], least: float = _LEAST) -> list[Phrase]:
    """A phrase for each bin of a histogram."""
    return [Phrase(template.format(name), least=least) for name in names]


def unspoken(phrases: Iterable[Phrase]) -> list[Phrase]:
    """For traits that help a model, but that no musician would give as a reason."""
    return [phrase._replace(least=UNSPOKEN) for phrase in phrases]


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
