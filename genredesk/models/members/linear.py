"""Ridge regression over the tf-idf of a piece's terms."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from genredesk.array_types import Floats, Indices
from genredesk.features.storage import Features
from genredesk.models.members import TrainingSet, without_familiarity
from genredesk.models.members.ridge import fit_ridge
from genredesk.models.members.tfidf import Terms, TfIdf
from genredesk.models.storage import State


@dataclass
class LinearMember:
    view: str
    needs: str  # the feature without which it casts no vote
    terms: Callable[[Features], Terms]
    alpha: float = 1.0  # the ridge penalty
    least_groups: int = 3  # a term must occur in this many groups
    most_terms: int = 5000  # training time grows with the square of this
    rarity_power: float = 1.0

    def accepts(self, piece: Features) -> bool:
        return self.needs in piece

    def fit(self, training: TrainingSet) -> list[Floats]:
        bags = self._fit_vocabulary(training)
        weights, held_out = fit_ridge(self._tfidf.matrix(bags), training, self.alpha)
        self._step = np.array(np.abs(weights).max() / 127 or 1, dtype=np.float32)
        self._weights = np.rint(weights / self._step).astype(np.int8, order="C")
        return list(map(without_familiarity, held_out))

    def scores(self, pieces: Sequence[Features]) -> Floats:
        vectors = (self._tfidf.vector(self.terms(piece)) for piece in pieces)
        scores = np.array([values @ self._rows(columns) for columns, values in vectors])
        return without_familiarity(scores * self._step)

    def state(self) -> State:
        return vars(self._tfidf) | {"weights": self._weights, "step": self._step}

    def restore(self, state: State) -> None:
        self._tfidf = TfIdf(state["vocabulary"], state["rarity"])
        self._weights, self._step = state["weights"], state["step"]

    def _fit_vocabulary(self, training: TrainingSet) -> list[Terms]:
        """Gives each example's terms."""
        bags = [self.terms(example.features) for example in training.examples]
        groups = [example.group for example in training.examples]
        self._tfidf = TfIdf.fit(bags, groups, self.most_terms, self.least_groups, self.rarity_power)
        return bags

    def _rows(self, columns: Indices) -> Floats:
        return self._weights.take(columns, axis=0).astype(np.float32)
