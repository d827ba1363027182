"""The bundled classifier, with a library's personal model over it."""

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
from genredesk.models.personal.local_regression import similarity
from genredesk.models.personal.storage import read_about, read_layers
from genredesk.models.prediction import Prediction, Reason
from genredesk.models.reference_set import Embeddings
from genredesk.models.storage import fingerprint

VIEW = "your decisions"
_CLOSEST = 3
_NOTICEABLE = 0.2  # in log odds


def load_personal(folder: Path, file: Path) -> Classifier:
    """A layer that is damaged, or was made over another bundled model, is left off.

    Scanning must go on, since that is what rebuilds it.
    """
    bundled = Classifier(folder)
    with suppress(GenreDeskError):
        if read_about(file).bundled == bundled.version:
            return PersonalClassifier(folder, file)
    return bundled


class PersonalClassifier(Classifier):
    def __init__(self, folder: Path, file: Path) -> None:
        super().__init__(folder)
        self.layers, self._titles = read_layers(file, self.reference_set)
        self.taxonomy = read_about(file).taxonomy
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
        if (layer := self.layers.get(medium)) is None:
            return super().probabilities(medium, embeddings)
        return layer.classes, layer.probabilities(self.reference_set(medium), embeddings)

    def reasons(self, prediction: Prediction) -> list[Reason]:
        """What the decisions add to the bundled model's reasons for the best guess."""
        embedding, genre = prediction.embedding, prediction.genre
        if not (embedding and genre and (layer := self.layers.get(embedding.medium))):
            return []
        reference, piece = (
            self.reference_set(embedding.medium),
            Embeddings.unpack([embedding.packed]),
        )
        is_within = np.array([self.taxonomy.genre_of(one) == genre for one in layer.classes])
        # Against a class that only decisions know, the bundled model has the odds of any other.
        before = piece.probabilities[0] @ is_within[: len(reference.classes)] or 1 / len(is_within)
        after = prediction.class_probability
        gain = float(np.diff(log_odds(np.clip([before, after], 0.001, 0.999)))[0])
        examples = np.flatnonzero(layer.decided.targets @ is_within > 0.2)
        if after < before - 0.1:
            return [Reason(VIEW, "Your decisions on pieces like it leave some doubt", gain)]
        if gain <= _NOTICEABLE or not len(examples):
            return []
        others = reference.coordinates(layer.decided.embeddings.take(examples))
        likeness = similarity(reference.coordinates(piece), others)[0]
        closest, reasons = np.argsort(-likeness)[:_CLOSEST], []
        for place in closest:
            title = self._titles[embedding.medium][examples[place]]
            is_itself = likeness[place] > 0.98
            words = "You filed it" if is_itself else f"Close to “{title}”, which you filed"
            weight = gain * float(likeness[place] / likeness[closest].sum())
            reasons.append(Reason(VIEW, f"{words} under {self.taxonomy.name(genre)}", weight))
        return reasons
