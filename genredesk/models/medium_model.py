"""What the classifier asks of the model of one medium, whichever method made it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from genredesk.features.storage import Features
from genredesk.models.examples import Example
from genredesk.models.prediction import Vote

Floats = NDArray[np.floating[Any]]
# All that a trained model knows. Plain arrays only, so that loading one runs no code.
State = dict[str, NDArray[Any]]


@dataclass(slots=True)
class BatchPrediction:
    probabilities: Floats  # a row a piece, a column an answer
    votes: list[dict[str, Vote]]  # for each piece, by view
    winners: list[str] | None = None  # where a vote, not the probabilities, picks the answer


class MediumModel(Protocol):
    @property
    def answers(self) -> list[str]: ...

    def accepts(self, piece: Features) -> bool: ...

    def fit(self, examples: Sequence[Example]) -> None: ...

    def judge(self, pieces: Sequence[Features]) -> BatchPrediction: ...

    def state(self) -> State: ...

    def restore(self, state: State) -> None: ...


def nest(states: Mapping[str, State]) -> State:
    return {
        f"{name}/{key}": array for name, state in states.items() for key, array in state.items()
    }


def unnest(state: State, name: str) -> State:
    prefix = f"{name}/"
    return {key.removeprefix(prefix): state[key] for key in state if key.startswith(prefix)}


def softmax(logits: Floats) -> Floats:
    raised = np.exp(logits - logits.max(axis=-1, keepdims=True))
    shares: Floats = raised / raised.sum(axis=-1, keepdims=True)
    return shares
