"""Members of an ensemble: each is one classifier on one view of a piece."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

from genredesk.features.storage import Features
from genredesk.models.examples import Example
from genredesk.models.medium_model import Floats, State


class Lesson(NamedTuple):
    examples: Sequence[Example]
    targets: Floats  # a row an example; see Hierarchy.targets
    weights: Floats


class Member(Protocol):
    view: str  # as people read it; several members may share one

    def accepts(self, piece: Features) -> bool: ...

    def fit(self, lesson: Lesson) -> Floats:
        """Learn, and return each example's scores from a model that never saw its group."""

    def scores(self, pieces: Sequence[Features]) -> Floats: ...

    def state(self) -> State: ...

    def restore(self, state: State) -> None: ...
