"""The bundled classifier, heard through a library's personal model."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import numpy as np

from genredesk.array_types import Floats
from genredesk.errors import GenreDeskError
from genredesk.features.storage import Features
from genredesk.models.classifier import Classifier
from genredesk.models.personal.layer import log_odds
from genredesk.models.personal.neighbourhood import similarity
from genredesk.models.personal.storage import read_about, read_model
from genredesk.models.prediction import Prediction, Reason
from genredesk.models.reference_set import Embeddings
from genredesk.models.storage import fingerprint

VIEW = "your decisions"
_CLOSEST = 3
_NOTICEABLE = 0.2  # in log odds
_RENAMING = 1.0  # a new name is no evidence of its own; this puts it ahead of what is


def load_personal(folder: Path, file: Path) -> Classifier:
    """A layer that is damaged, or was made over another bundled model, is left off.

    Scanning must go on, since that is what rebuilds it from the decisions.
    """
    bundled = Classifier(folder)
    with suppress(GenreDeskError):
        if read_about(file).bundled == bundled.version:
            return PersonalClassifier(folder, file)
    return bundled


class PersonalClassifier(Classifier):
    def __init__(self, folder: Path, file: Path) -> None:
        super().__init__(folder)
        self.model = read_model(file, self.reference_set)
        self.taxonomy = self.model.about.taxonomy
        self._version = f"{self.base_version}+{fingerprint([file])}"

    @property
    def version(self) -> str:
        return self._version

    def predict(self, pieces: Sequence[Features]) -> list[Prediction]:
        predictions = super().predict(pieces)
        drawn = {row: (p.embedding, p.votes) for row, p in enumerate(predictions) if p.embedding}
        for row, prediction in zip(
            drawn, self.predict_from_embeddings(list(drawn.values())), strict=True
        ):
            predictions[row] = replace(prediction, embedding=drawn[row][0])
        return predictions

    def probabilities(self, medium: str, embeddings: Embeddings) -> tuple[list[str], Floats]:
        if (layer := self.model.layers.get(medium)) is None:
            return super().probabilities(medium, embeddings)
        # Two genres of an imported model may be one in this library.
        answers = list(dict.fromkeys(layer.answers))
        pooling = np.equal.outer(layer.answers, answers)
        return answers, layer.shares(self.reference_set(medium), embeddings) @ pooling

    def forebear(self, prediction: Prediction) -> str | None:
        """The bundled genre that the best guess is the library's name for."""
        layer = prediction.embedding and self.model.layers.get(prediction.embedding.medium)
        return layer.forebears.get(prediction.genre or "") if layer else None

    def reasons(self, prediction: Prediction) -> list[Reason]:
        """What the decisions add to the bundled model's reasons for the best guess."""
        embedding, genre, name = prediction.embedding, prediction.genre, self.taxonomy.name
        if not (embedding and genre and (layer := self.model.layers.get(embedding.medium))):
            return []
        landmarks, piece = (
            self.reference_set(embedding.medium),
            Embeddings.unpack([embedding.packed]),
        )
        column, reasons = layer.answers.index(genre), []
        # Against an answer that only decisions know, the bundled model has the odds of any other.
        before = piece.shares[0] @ layer.rule.inheritance[:, column] or 1 / len(layer.answers)
        if forebear := self.forebear(prediction):
            words = f"Heard as {name(forebear)}, which you file under {name(genre)}"
            reasons.append(Reason(VIEW, words, _RENAMING))
        gain = float(np.diff(log_odds(np.clip([before, prediction.confidence], 0.001, 0.999)))[0])
        examples = np.flatnonzero(layer.decided.targets[:, column] > 0.2)
        if gain > _NOTICEABLE and len(examples):
            others = landmarks.coordinates(layer.decided.embeddings.take(examples))
            likeness = similarity(landmarks.coordinates(piece), others)[0]
            closest = np.argsort(-likeness)[:_CLOSEST]
            for place in closest:
                title = self.model.titles[embedding.medium][examples[place]]
                is_itself = likeness[place] > 0.98
                words = "You filed it" if is_itself else f"Close to “{title}”, which you filed"
                weight = gain * float(likeness[place] / likeness[closest].sum())
                reasons.append(Reason(VIEW, f"{words} under {name(genre)}", weight))
        elif prediction.confidence < before - 0.1:
            reasons.append(Reason(VIEW, "Your decisions on pieces like it leave some doubt", gain))
        return reasons
