"""Members of an ensemble: each is one classifier on one view of a piece."""

from collections.abc import Sequence
from typing import Any, NamedTuple, Protocol

from numpy.typing import NDArray

from genredesk.array_types import Floats
from genredesk.features.storage import Features
from genredesk.models.examples import Example
from genredesk.models.storage import State


class Lesson(NamedTuple):
    examples: Sequence[Example]
    targets: Floats  # a row an example; see Hierarchy.targets
    weights: Floats


class Contributions(NamedTuple):
    """What each of a member's inputs adds to one piece's lead for a class. All are (inputs,)."""

    keys: NDArray[Any]  # the inputs: terms, or places in the measured vector
    levels: Floats  # in this piece: tf-idf, or standard deviations from the training mean
    weights: Floats  # in logits; below zero the input speaks against the class


class Member(Protocol):
    view: str  # as people read it; several members may share one

    def accepts(self, piece: Features) -> bool: ...

    def fit(self, lesson: Lesson) -> Floats:
        """Learn, and return each example's scores from a model that never saw its group."""

    def scores(self, pieces: Sequence[Features]) -> Floats: ...

    def contributions(self, piece: Features, direction: Floats) -> Contributions:
        """Each input's share of the piece's scores along `direction` (columns,)."""

    def state(self) -> State: ...

    def restore(self, state: State) -> None: ...
