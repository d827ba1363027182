"""Multinomial naive Bayes over tf-idf. It errs unlike ridge, above all on small genres."""

from dataclasses import dataclass

import numpy as np

from genredesk.array_types import Floats, Indices
from genredesk.models.members import TrainingSet, without_familiarity
from genredesk.models.members.linear import LinearMember

_SCALE = 0.05  # brings its log odds to the size of a ridge member's scores


@dataclass
class FrequencyMember(LinearMember):
    smoothing: float = 500.0  # the weight of average text that each genre starts with

    def fit(self, training: TrainingSet) -> list[Floats]:
        bags = self._fit_vocabulary(training)
        songs = self._tfidf.matrix(bags)

        def log_odds(rows: Indices | slice) -> Floats:
            uses = songs[rows].T @ training.targets[rows]
            return self._log_odds(uses, uses.sum(axis=0))

        self._weights = log_odds(slice(None)).astype(np.float16)
        self._step = np.ones((), np.float32)
        return [without_familiarity(songs[f.test] @ log_odds(f.train)) for f in training.folds]

    def _log_odds(self, uses: Floats, totals: Floats) -> Floats:
        """How much more each column uses a word than all do together."""
        usual = (uses.sum(axis=1, keepdims=True) + 0.04) / (totals.sum() + 1)
        odds = np.log((np.maximum(uses, 0) / usual + self.smoothing) / (totals + self.smoothing))
        centred: Floats = _SCALE * (odds - odds.mean(axis=1, keepdims=True))
        return centred
