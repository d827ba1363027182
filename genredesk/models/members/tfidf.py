"""Tf-idf vectors of a piece's terms: sublinear counts, and unit length."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from numpy.typing import NDArray

from genredesk.array_types import Floats, Indices

if TYPE_CHECKING:
    from scipy.sparse import csr_array

# Distinct terms as rising integers, and how often each occurs.
Terms = tuple[NDArray[Any], NDArray[Any]]


@dataclass
class TfIdf:
    vocabulary: NDArray[Any]  # rising
    rarity: Floats  # each term's inverse document frequency, to some power

    @classmethod
    def fit(
        cls,
        bags: Sequence[Terms],
        groups: Sequence[str],
        most_terms: int,
        least_groups: int = 3,
        rarity_power: float = 1.0,
    ) -> Self:
        """Keeps the most widespread terms. A group counts as one document."""
        by_group: dict[str, list[NDArray[Any]]] = {}
        for group, (terms, _) in zip(groups, bags, strict=True):
            by_group.setdefault(group, []).append(terms)
        # Asking for counts makes numpy sort, which is quicker here than its hashing.
        used = [np.unique(np.concatenate(own), return_counts=True)[0] for own in by_group.values()]
        terms, spread = np.unique(np.concatenate(used), return_counts=True)
        widest = np.argsort(-spread, kind="stable")[:most_terms]
        kept = np.sort(widest[spread[widest] >= min(least_groups, spread.max())])
        rarity = (1 + np.log(len(by_group) / spread[kept])) ** rarity_power
        return cls(terms[kept], rarity.astype(np.float32))

    def vector(self, bag: Terms) -> tuple[Indices, Floats]:
        """The known terms' places in the vocabulary, and their values."""
        terms, counts = bag
        places = self.vocabulary.searchsorted(terms)
        known = (self.vocabulary.take(places, mode="clip") == terms).nonzero()[0]
        columns = places.take(known)
        values = (1 + np.log(counts.take(known), dtype=np.float32)) * self.rarity.take(columns)
        return columns, values / np.float32(np.sqrt(values @ values) or 1)

    def matrix(self, bags: Sequence[Terms]) -> "csr_array":
        """(bags, vocabulary)."""
        from scipy.sparse import csr_array

        columns, values = zip(*map(self.vector, bags), strict=True)
        return csr_array(
            (np.concatenate(values), np.concatenate(columns), np.cumsum([0, *map(len, values)])),
            shape=(len(bags), len(self.vocabulary)),
        )
