"""Kernel ridge regression over recordings: those that sound alike vote alike."""

import numpy as np

from genredesk.array_types import Floats, Indices
from genredesk.features.storage import Features
from genredesk.models.members import TrainingSet
from genredesk.models.members.kernel import KernelMember, sampled_centres
from genredesk.models.numeric import squared_distances
from genredesk.models.storage import State


class SoundMember(KernelMember):
    """Its kernel is Gaussian, which needs fewer centres here, and it keeps their classes."""

    def fit(self, training: TrainingSet) -> list[Floats]:
        self._classes = training.targets[sampled_centres(training, self.centres)].argmax(axis=1)
        return super().fit(training)

    def neighbours(self, piece: Features, count: int) -> Indices:
        """The classes of the most similar centres."""
        [similarity] = self._similarity(
            self._standardised(self._measurements([piece])) * self._scale
        )
        return self._classes[np.argsort(-similarity)[:count]]

    def state(self) -> State:
        return super().state() | {"classes": self._classes.astype(np.int16)}

    def restore(self, state: State) -> None:
        super().restore(state)
        self._classes = state["classes"]

    def _similarity(self, points: Floats) -> Floats:
        return np.exp(-squared_distances(points, self._support, self._norms))
