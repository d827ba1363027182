"""A linear model over the tf-idf of a piece's terms."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from genredesk.array_types import Floats
from genredesk.features.storage import Features
from genredesk.models.members import Contributions, Lesson
from genredesk.models.members.ridge import fit_ridge
from genredesk.models.storage import State

# Distinct terms as rising integers, and how often each occurs.
Terms = tuple[NDArray[Any], NDArray[Any]]

_DENSE_TERMS = 2500  # the commonest terms multiply faster as a dense matrix


@dataclass
class LinearMember:
    view: str
    needs: str  # the feature without which it casts no vote
    terms: Callable[[Features], Terms]
    noise: float = 1.0
    group_noise: float = 0.0
    least_groups: int = 3  # a term must occur in this many groups
    most_terms: int = 60_000
    rarity_power: float = 1.0

    def accepts(self, piece: Features) -> bool:
        return self.needs in piece

    def fit(self, lesson: Lesson) -> Floats:
        from scipy import sparse

        bags = [self.terms(example.features) for example in lesson.examples]
        self._choose_vocabulary(bags, [example.group for example in lesson.examples])
        columns, values = zip(*map(self._vector, bags), strict=True)
        matrix = sparse.csr_array(
            (np.concatenate(values), np.concatenate(columns), np.cumsum([0, *map(len, values)])),
            shape=(len(bags), len(self._vocabulary)),
        ).tocsc()
        commonest = np.argsort(self._rarity, kind="stable")
        common = matrix[:, commonest[:_DENSE_TERMS]].toarray()
        rare = matrix[:, commonest[_DENSE_TERMS:]].tocsr()
        similarity = common @ common.T
        similarity += (rare @ rare.T).toarray()
        coefficients, held_out = fit_ridge(similarity, lesson, self.noise, self.group_noise)
        weights = matrix.T @ coefficients
        self._step = np.array(np.abs(weights).max() / 127 or 1, dtype=np.float32)
        self._weights = np.rint(weights / self._step).astype(np.int8)
        return held_out

    def scores(self, pieces: Sequence[Features]) -> Floats:
        vectors = (self._vector(self.terms(piece)) for piece in pieces)
        return np.array([values @ self._rows(columns) for columns, values in vectors]) * self._step

    def contributions(self, piece: Features, direction: Floats) -> Contributions:
        """The piece's known terms, and what each adds to its scores along `direction`."""
        columns, values = self._vector(self.terms(piece))
        weights = values * (self._rows(columns) @ direction) * self._step
        return Contributions(self._vocabulary[columns], values, weights)

    def state(self) -> State:
        return {
            "vocabulary": self._vocabulary,
            "rarity": self._rarity,
            "weights": self._weights,
            "step": self._step,
        }

    def restore(self, state: State) -> None:
        self._vocabulary, self._rarity = state["vocabulary"], state["rarity"]
        self._weights, self._step = state["weights"], state["step"]

    def _rows(self, columns: NDArray[np.intp]) -> Floats:
        return self._weights.take(columns, axis=0).astype(np.float32)

    def _choose_vocabulary(self, bags: Sequence[Terms], groups: Sequence[str]) -> None:
        by_group: dict[str, list[NDArray[Any]]] = {}
        for group, (terms, _) in zip(groups, bags, strict=True):
            by_group.setdefault(group, []).append(terms)
        used = [
            np.unique(np.concatenate(bags), return_counts=True)[0] for bags in by_group.values()
        ]
        terms, spread = np.unique(np.concatenate(used), return_counts=True)
        widest = np.argsort(-spread, kind="stable")[: self.most_terms]
        kept = np.sort(widest[spread[widest] >= min(self.least_groups, spread.max())])
        self._vocabulary = terms[kept]
        rarity = (1 + np.log(len(by_group) / spread[kept])) ** self.rarity_power
        self._rarity = rarity.astype(np.float32)

    def _vector(self, bag: Terms) -> tuple[NDArray[np.intp], Floats]:
        terms, counts = bag
        places = self._vocabulary.searchsorted(terms)
        known = (self._vocabulary.take(places, mode="clip") == terms).nonzero()[0]
        columns = places.take(known)
        values = (1 + np.log(counts.take(known), dtype=np.float32)) * self._rarity.take(columns)
        return columns, values / np.float32(np.sqrt(values @ values) or 1)
