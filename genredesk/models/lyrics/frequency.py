"""Multinomial naive Bayes over tf-idf. It errs unlike ridge, above all on small genres."""

from dataclasses import dataclass

import numpy as np

from genredesk.array_types import Floats
from genredesk.models.examples import groups_with_kin
from genredesk.models.members import Lesson
from genredesk.models.members.linear import LinearMember

_SCALE = 0.05  # brings its log odds to the size of a ridge member's scores


@dataclass
class FrequencyMember(LinearMember):
    smoothing: float = 500.0  # the weight of average text that each genre starts with

    def fit(self, lesson: Lesson) -> Floats:
        bags = [self.terms(example.features) for example in lesson.examples]
        self._choose_vocabulary(bags, [example.group for example in lesson.examples])
        vectors = [self._vector(bag) for bag in bags]
        uses = np.zeros((len(self._vocabulary), lesson.targets.shape[1]))
        for (columns, values), target in zip(vectors, lesson.targets, strict=True):
            uses[columns] += np.outer(values, target)
        totals = uses.sum(axis=0)
        self._weights = self._log_odds(uses, totals).astype(np.float16)
        self._step = np.ones((), np.float32)

        held_out = np.zeros_like(lesson.targets)
        for group, _ in groups_with_kin(lesson.examples):
            used = np.unique(np.concatenate([vectors[song][0] for song in group]))
            songs = np.zeros((len(group), len(used)))
            for row, song in zip(songs, group, strict=True):
                row[used.searchsorted(vectors[song][0])] = vectors[song][1]
            own = songs.T @ lesson.targets[group]
            held_out[group] = songs @ self._log_odds(uses[used] - own, totals - own.sum(axis=0))
        return held_out

    def _log_odds(self, uses: Floats, totals: Floats) -> Floats:
        """How much more each column uses a word than all do together."""
        usual = (uses.sum(axis=1, keepdims=True) + 0.04) / (totals.sum() + 1)
        odds = np.log((np.maximum(uses, 0) / usual + self.smoothing) / (totals + self.smoothing))
        centred: Floats = _SCALE * (odds - odds.mean(axis=1, keepdims=True))
        return centred
