"""The part of a taxonomy that a model was taught."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np

from genredesk.array_types import Floats, Indices
from genredesk.errors import GenreDeskError
from genredesk.models.storage import State
from genredesk.taxonomy.tree import Taxonomy

ROOT = "(root)"
_OFTEN = 0.25  # of the pieces under a node


class Branch(NamedTuple):
    """One choice on the way down the tree."""

    options: list[str]  # the node's taught children, and itself if it is a class
    columns: Indices  # the classes under it, which lie together in the order of the options
    starts: Indices  # where in `columns` each option begins

    def totals(self, by_class: Floats) -> Floats:
        """Sums the last axis from (classes,) to (options,)."""
        return np.add.reduceat(by_class[..., self.columns], self.starts, axis=-1)

    def maxima(self, by_class: Floats) -> Floats:
        return np.maximum.reduceat(by_class[..., self.columns], self.starts, axis=-1)

    def spread(self, by_option: Floats) -> Floats:
        """Repeats the last axis from (options,) to (columns,)."""
        return by_option.repeat(np.diff(self.starts, append=len(self.columns)), axis=-1)


class Hierarchy:
    """A model's classes, in tree order, and the choices that lead down to them.

    A class with others under it means "this, and none of those".
    """

    def __init__(self, classes: Sequence[str], taxonomy: Taxonomy) -> None:
        self.taxonomy = taxonomy
        self.classes = list(classes)
        # The levels that are suggested. A domain stands for its genres if none was taught.
        self.genres = list(dict.fromkeys(map(taxonomy.genre_of, self.classes)))
        self.genre_membership = np.equal.outer(
            [taxonomy.genre_of(slug) for slug in self.classes], self.genres
        ).astype(np.float32)

        under: dict[str, dict[str, list[int]]] = {}
        for column, slug in enumerate(self.classes):
            path = [ROOT, *reversed(taxonomy.lineage(slug))]
            for node, option in zip(path, [*path[1:], slug], strict=True):
                under.setdefault(node, {}).setdefault(option, []).append(column)
        self.nodes = [node for node in under if node != ROOT]  # the classes and all above them
        self.branches = {
            node: Branch(
                list(options),
                np.concatenate(list(options.values())),
                np.cumsum([0, *map(len, options.values())])[:-1],
            )
            for node, options in under.items()
            if len(options) > 1
        }

    @classmethod
    def taught(cls, labels: Sequence[str], taxonomy: Taxonomy) -> Self:
        """The classes are the deepest labels, and the genres above them.

        A label above a genre says only that the piece is somewhere under it, unless it is given
        often: then it holds music that the taught genres do not, and is a class too.
        """
        counts = Counter(labels)
        if strays := counts.keys() - taxonomy.nodes.keys():
            raise GenreDeskError(f"{min(strays)!r} is not in the taxonomy")
        lowest = {*taxonomy.narrowest(map(taxonomy.genre_of, counts)), *taxonomy.styles}
        totals = taxonomy.totals(counts)
        kept = {s for s, count in counts.items() if s in lowest or count > _OFTEN * totals[s]}
        return cls([slug for slug in taxonomy.nodes if slug in kept], taxonomy)

    def within(self, node: str) -> Floats:
        """(classes,): 1 for each class that is the node or lies under it, else 0."""
        return np.array([self.taxonomy.is_within(slug, node) for slug in self.classes], np.float32)

    def targets(self, labels: Sequence[str]) -> Floats:
        """(labels, classes), one-hot. A label that is no class is shared among those under it."""
        one_hot = dict(zip(self.classes, np.eye(len(self.classes), dtype=np.float32), strict=True))
        rows = {label: one_hot.get(label, self.within(label)) for label in set(labels)}
        targets = np.array([rows[label] for label in labels])
        return targets / targets.sum(axis=1, keepdims=True)

    def state(self) -> State:
        taxonomy = np.frombuffer(self.taxonomy.to_json().encode(), np.uint8)
        return {"answers": np.array(self.classes), "taxonomy": taxonomy}

    @classmethod
    def restored(cls, state: State) -> Self:
        return cls(state["answers"].tolist(), saved_taxonomy(state))


def saved_taxonomy(state: State) -> Taxonomy:
    return Taxonomy.from_json(state["taxonomy"].tobytes().decode())
