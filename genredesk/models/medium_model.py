"""What the classifier asks of the model of one medium, whichever method made it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Protocol

from genredesk.array_types import Floats
from genredesk.features.storage import Features
from genredesk.models.examples import Example
from genredesk.models.hierarchy import Hierarchy
from genredesk.models.prediction import Prediction, Vote
from genredesk.models.storage import State
from genredesk.taxonomy.tree import Taxonomy

_BATCH = 256  # bounds the kernel members' working memory


@dataclass(slots=True)
class BatchPrediction:
    probabilities: Floats  # (pieces, the hierarchy's classes)
    votes: list[dict[str, Vote]]  # for each piece, by view
    winners: list[str] | None = None  # where a vote, not the probabilities, picks the answer


class MediumModel(Protocol):
    hierarchy: Hierarchy  # once it is fitted or restored

    def accepts(self, piece: Features) -> bool: ...

    def fit(self, examples: Sequence[Example], taxonomy: Taxonomy) -> None: ...

    def predict(self, pieces: Sequence[Features]) -> BatchPrediction: ...

    def state(self) -> State: ...

    def restore(self, state: State) -> None: ...


def predict_batch(model: MediumModel, pieces: Sequence[Features]) -> list[Prediction]:
    """One model's predictions for pieces that it accepts."""
    classes, taxonomy = model.hierarchy.classes, model.hierarchy.taxonomy
    predictions = []
    for start in range(0, len(pieces), _BATCH):
        batch = model.predict(pieces[start : start + _BATCH])
        for row, row_probabilities in enumerate(batch.probabilities.tolist()):
            probabilities = dict(zip(classes, row_probabilities, strict=True))
            prediction = Prediction.of(probabilities, taxonomy, batch.votes[row])
            if batch.winners is not None:
                genre = batch.winners[row]
                domain = taxonomy.domain_of(genre)
                prediction = replace(
                    prediction,
                    genre=genre,
                    confidence=probabilities[genre],
                    domain=domain,
                    domain_confidence=min(taxonomy.totals(probabilities)[domain], 1),
                )
            predictions.append(prediction)
    return predictions
