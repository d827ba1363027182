"""The work of retraining that needs no library, and so can be done in a worker."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from genredesk.array_types import Floats
from genredesk.library.predictions.store import in_present_genres
from genredesk.models.active import ModelChoice
from genredesk.models.personal.classifier import PersonalClassifier
from genredesk.models.personal.layer import Layer
from genredesk.models.personal.learning import Labelled, learn
from genredesk.models.personal.model import Examples
from genredesk.models.personal.report import HeldOutResult
from genredesk.models.prediction import Prediction
from genredesk.taxonomy.genre_state import GenreState
from genredesk.workers.pool import Heartbeat

# A new genre resembles a bundled one that is the best guess for this share of so many examples.
_RESEMBLING_SHARE, _RESEMBLING_EXAMPLES = 0.8, 5


class PersonalSet(NamedTuple):
    ids: list[int]
    examples: Examples


class FitResult(NamedTuple):
    layer: Layer
    results: list[HeldOutResult]
    resembles: dict[str, str]  # the bundled genre that each such new one is mostly predicted as


@dataclass(eq=False)
class FitTask:
    """Fits layers, and measures each against the model that is `in_use`."""

    in_use: ModelChoice
    state: GenreState

    def __call__(self, sets: Sequence[PersonalSet], heartbeat: Heartbeat) -> list[FitResult]:
        fitted = []
        for index, one in enumerate(sets):
            heartbeat(index)
            fitted.append(self._fit(*one))
        return fitted

    def _fit(self, ids: list[int], examples: Examples) -> FitResult:
        reference = self.in_use.load().reference_set(examples.medium)
        labelled = Labelled(examples.embeddings, examples.labels, examples.groups)
        layer, held_out = learn(reference, labelled, self.state)
        before = self._predictions(*self._before(examples))
        after = self._predictions(layer.classes, held_out)
        pieces = zip(ids, examples.labels, examples.groups, before, after, strict=True)
        results = [
            HeldOutResult.of(id, labels, group, (old, new), self.state.taxonomy, layer.novel)
            for id, labels, group, old, new in pieces
        ]
        return FitResult(layer, results, self._resemblances(examples, reference.classes, layer))

    def _predictions(self, classes: list[str], probabilities: Floats) -> list[Prediction]:
        rows = (dict(zip(classes, row, strict=True)) for row in probabilities.tolist())
        return [in_present_genres(row, {}, self.state) for row in rows]

    def _before(self, examples: Examples) -> tuple[list[str], Floats]:
        """An earlier personal model must not score by remembering its own examples."""
        classifier, medium = self.in_use.load(), examples.medium
        if isinstance(classifier, PersonalClassifier) and (layer := classifier.layers.get(medium)):
            reference = classifier.reference_set(medium)
            held_out = layer.held_out_probabilities(reference, examples.embeddings, examples.groups)
            return layer.classes, held_out
        return classifier.probabilities(medium, examples.embeddings)

    def _resemblances(self, examples: Examples, known: list[str], layer: Layer) -> dict[str, str]:
        taxonomy = self.state.taxonomy
        own = {slug for slug in layer.novel if slug not in self.state.base}
        guesses: dict[str, Counter[str]] = defaultdict(Counter)
        bundled = self._predictions(known, examples.embeddings.probabilities) if own else []
        for labels, prediction in zip(examples.labels, bundled, strict=False):
            if len(labels) == 1 and labels[0] in own and prediction.genre:
                guesses[labels[0]][prediction.genre] += 1
        used = {label for labels in examples.labels for label in labels}
        return {
            slug: genre
            for slug, counts in guesses.items()
            for genre, count in counts.most_common(1)
            if count >= max(_RESEMBLING_EXAMPLES, _RESEMBLING_SHARE * counts.total())
            and genre in taxonomy.genres
            and genre not in used
            and not taxonomy.is_within(slug, genre)
        }
