"""The work of retraining that needs no library, and so can be done in a worker."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from genredesk.array_types import Floats
from genredesk.library.predictions.store import in_present_genres
from genredesk.models.active import ModelChoice
from genredesk.models.personal.classifier import PersonalClassifier
from genredesk.models.personal.layer import Layer
from genredesk.models.personal.learning import Labelled, learn
from genredesk.models.personal.report import HeldOutResult
from genredesk.taxonomy.genre_state import GenreState
from genredesk.workers.pool import Heartbeat


class Lesson(NamedTuple):
    medium: str
    ids: list[int]
    titles: list[str]
    labelled: Labelled


class Taught(NamedTuple):
    layer: Layer
    trials: list[HeldOutResult]
    forgotten: float


@dataclass(eq=False)
class Teaching:
    """Lessons to layers, each measured against the model that is `in_use`."""

    in_use: ModelChoice
    state: GenreState

    def __call__(self, lessons: Sequence[Lesson], beat: Heartbeat) -> list[Taught]:
        taught = []
        for index, lesson in enumerate(lessons):
            beat(index)
            taught.append(self._teach(lesson))
        return taught

    def _teach(self, lesson: Lesson) -> Taught:
        taxonomy, labelled = self.state.taxonomy, lesson.labelled
        landmarks = self.in_use.load().reference_set(lesson.medium)
        layer, held_out, forgotten = learn(landmarks, labelled, taxonomy)
        before, after = (
            [
                in_present_genres(dict(zip(answers, row, strict=True)), {}, self.state)
                for row in shares.tolist()
            ]
            for answers, shares in (self._before(lesson), (layer.answers, held_out))
        )
        pieces = zip(lesson.ids, labelled.labels, labelled.groups, before, after, strict=True)
        trials = [
            HeldOutResult.of(id, labels, group, (old, new), taxonomy)
            for id, labels, group, old, new in pieces
        ]
        return Taught(layer, trials, forgotten)

    def _before(self, lesson: Lesson) -> tuple[list[str], Floats]:
        """An earlier personal model must not score by remembering its own examples."""
        classifier, (embeddings, _, groups) = self.in_use.load(), lesson.labelled
        if isinstance(classifier, PersonalClassifier) and (
            layer := classifier.model.layers.get(lesson.medium)
        ):
            landmarks = classifier.reference_set(lesson.medium)
            return layer.answers, layer.unseen_shares(landmarks, embeddings, groups)
        return classifier.probabilities(lesson.medium, embeddings)
