"""Members of an ensemble: each is one classifier on one view of a piece."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

import numpy as np

from genredesk.array_types import Floats
from genredesk.features.storage import Features
from genredesk.models.examples import Example, Fold
from genredesk.models.storage import State


class TrainingSet(NamedTuple):
    examples: Sequence[Example]
    targets: Floats  # (examples, classes); see Hierarchy.targets
    weights: Floats  # (examples,)
    folds: Sequence[Fold]  # by group, then by source; either side of one may be empty
    group_folds: int = 0  # how many of the folds are by group


class Member(Protocol):
    """Its scores are (pieces, classes + 1).

    Each class's estimates its probability, perhaps less its prior. The last column is
    *familiarity*: the similarity to the nearest training examples, or zero if it has no measure.
    """

    view: str  # as people read it; several members may share one

    def accepts(self, piece: Features) -> bool: ...

    def fit(self, training: TrainingSet) -> list[Floats]:
        """Learns, and gives the scores of each fold's `test` by a model of its `train` alone."""

    def scores(self, pieces: Sequence[Features]) -> Floats: ...

    def state(self) -> State: ...

    def restore(self, state: State) -> None: ...


class Transform(Protocol):
    """Features that are learned without labels, once for all the members that read them."""

    def fit(self, examples: Sequence[Example]) -> None: ...

    def __call__(self, piece: Features) -> Features:
        """The piece's features, with the learned ones added."""

    def state(self) -> State: ...

    def restore(self, state: State) -> None: ...


def without_familiarity(by_class: Floats) -> Floats:
    """(pieces, classes) as the scores of a member that does not measure familiarity."""
    return np.pad(by_class, ((0, 0), (0, 1)))
