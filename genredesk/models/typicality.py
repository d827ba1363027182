"""Which facts about a piece are typical of which genres, counted in the training set.

A reason is worth giving only if many of the genre's pieces share it and few others do.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from genredesk.array_types import Floats, Mask
from genredesk.models.hierarchy import Hierarchy

_FEWEST_PIECES = 8  # of a genre, for a share to mean anything
_FLOOR = 0.02  # added to both shares of a ratio, so that a rare fact cannot win by it
_SAMPLE = 1024
_TWIN_CORRELATION = 0.5


@dataclass(eq=False)
class Typicality:
    nodes: NDArray[np.str_]
    shares: Floats  # (nodes, facts): how many of the node's pieces have the fact; NaN if unknown
    elsewhere: Floats  # (nodes, facts): the mean of that over the genres outside the node
    sample: NDArray[np.uint8]  # (facts, pieces / 8): a bit for each of some pieces that has it

    @classmethod
    def fit(cls, hierarchy: Hierarchy, labels: Sequence[str], facts: Any, known: Mask) -> Self:
        """`facts` (pieces, facts) is a boolean array, dense or sparse.

        `known` is (pieces, facts) or (pieces, 1): whether each could have been seen in the piece.
        """
        taxonomy, nodes = hierarchy.taxonomy, hierarchy.nodes
        rows = {one: [taxonomy.is_within(one, node) for node in nodes] for one in {*labels, *nodes}}
        inside = np.array([rows[label] for label in labels], np.float32)
        counts = inside.T @ known
        shares = (facts.T @ inside).T / np.where(counts < _FEWEST_PIECES, np.nan, counts)
        by_genre = shares[[nodes.index(genre) for genre in hierarchy.genres]]
        outside = np.array(
            [[not taxonomy.are_compatible(n, genre) for genre in hierarchy.genres] for n in nodes],
            np.float32,
        )
        elsewhere = outside @ np.nan_to_num(by_genre) / np.maximum(outside @ (by_genre >= 0), 1)
        some = facts[np.random.default_rng(0).permutation(len(labels))[:_SAMPLE]]
        sample = np.packbits(
            (some if isinstance(some, np.ndarray) else some.toarray()).T > 0, axis=1
        )
        return cls(np.array(nodes), shares.astype(np.float16), elsewhere.astype(np.float16), sample)

    def weights(self, node: str, least_share: float = 0.3, least_ratio: float = 1.6) -> Floats:
        """(facts,): the log likelihood ratio, times the root of the share; zero if not typical."""
        return _weights(self, node, least_share, least_ratio)

    def objections(self, node: str, most_ratio: float = 0.15) -> Floats:
        """(facts,): below zero where a fact is common elsewhere and all but absent in the node."""
        _, ratios = _ratios(self, node)
        return np.where(ratios <= most_ratio, np.log(ratios) / 2, 0)

    def has_twin(self, fact: int, among: Iterable[int]) -> bool:
        """Whether it mostly occurs with one of the others, and so would say nothing more."""
        own, *others = (int.from_bytes(self.sample[one].tobytes()) for one in (fact, *among))
        return any(
            _correlation(own, other, 8 * self.sample.shape[1]) > _TWIN_CORRELATION
            for other in others
        )


@lru_cache(maxsize=256)
def _weights(table: Typicality, node: str, least_share: float, least_ratio: float) -> Floats:
    shares, ratios = _ratios(table, node)
    is_typical = (shares >= least_share) & (ratios >= least_ratio)
    weights = np.where(is_typical, np.log(ratios) * np.sqrt(shares), 0)
    weights.flags.writeable = False
    return weights


def _ratios(table: Typicality, node: str) -> tuple[Floats, Floats]:
    row = table.nodes.tolist().index(node)
    shares = table.shares[row].astype(np.float32)
    return shares, (shares + _FLOOR) / (table.elsewhere[row].astype(np.float32) + _FLOOR)


def _correlation(one: int, other: int, bits: int) -> float:
    """The phi coefficient of two sets, each with a bit for every piece."""
    first, second, both = one.bit_count(), other.bit_count(), (one & other).bit_count()
    spread = (first * second * (bits - first) * (bits - second)) ** 0.5
    return (bits * both - first * second) / spread if spread else 0.0
