"""The `best` method: members, stacked by what they scored on groups and sources left out."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from genredesk.array_types import Floats, Indices
from genredesk.errors import GenreDeskError
from genredesk.features.storage import Features
from genredesk.models.calibration import fit_inverse_temperature
from genredesk.models.examples import Example, Fold, source_splits, splits
from genredesk.models.hierarchy import Hierarchy
from genredesk.models.medium_model import BatchPrediction
from genredesk.models.members import Member, TrainingSet, Transform
from genredesk.models.numeric import softmax
from genredesk.models.prediction import Vote
from genredesk.models.stacking import HeldOut, Stacker
from genredesk.models.storage import State, nest, unnest
from genredesk.taxonomy.tree import Taxonomy

LEAST_VOTE = 0.35  # a view that is less sure than this knows next to nothing, and casts no vote

# With fewer, each source holds genres of its own, and leaving it out says nothing of confidence.
_FEWEST_SOURCES = 4
_VAGUE_WEIGHT = 0.5  # of a label that lies above the classes


@dataclass
class Ensemble:
    members: dict[str, Member]
    # Numbers near 0 to 1 that say how far to trust each member, such as how long the piece is.
    gating_features: Callable[[Features], Sequence[float]] = lambda _: ()
    # At 1 every class of a corpus weighs the same; at 0 every example does.
    balance: float = 1.0
    # This keeps a handful of examples from speaking for a whole genre.
    heaviest: float = 6.0
    derived_weight: float = 0.5
    # In stacking and calibration: a piece with its source left out, against one with its group.
    source_weight: float = 1.0
    calibration_emphasis: float = 1.0  # a further factor on that weight, in calibration alone
    # Of the combiners. Raise it where a few large groups make up much of a genre.
    regularisation: float = 1.0
    group_folds: int = 5
    source_folds: int = 6
    transform: Transform | None = None

    @property
    def classes(self) -> list[str]:
        return self.hierarchy.classes

    def accepts(self, piece: Features) -> bool:
        return any(member.accepts(piece) for member in self.members.values())

    def fit(self, examples: Sequence[Example], taxonomy: Taxonomy) -> None:
        self.fit_stacker(self.fit_members(examples, taxonomy))

    def fit_members(self, examples: Sequence[Example], taxonomy: Taxonomy) -> HeldOut:
        if len({example.group for example in examples}) < 2:
            raise GenreDeskError("A model needs pieces of two or more groups to learn from")
        self.hierarchy = Hierarchy.taught([example.label for example in examples], taxonomy)
        self._example_count = len(examples)
        if self.transform:
            self.transform.fit(examples)
            examples = [replace(e, features=self.transform(e.features)) for e in examples]
        folds = list(splits(examples, self.group_folds))
        by_group = len(folds)
        if len({example.source for example in examples}) >= _FEWEST_SOURCES:
            folds += source_splits(examples, self.source_folds) if self.source_folds else []
        targets = self.hierarchy.targets([example.label for example in examples])
        whole = TrainingSet(examples, targets, self._weights(examples), folds, by_group)
        tested = np.concatenate([fold.test for fold in folds])
        scores = np.zeros((len(tested), len(self.members), len(self.classes) + 1), np.float32)
        self._taught = {}
        for place, (name, member) in enumerate(self.members.items()):
            accepted = np.array([member.accepts(example.features) for example in examples])
            if accepted.any():
                held_out = member.fit(_subset(whole, np.flatnonzero(accepted)))
                scores[accepted[tested], place] = np.concatenate(held_out)
                self._taught[name] = member
        numbers = np.repeat(np.arange(len(folds)), [len(fold.test) for fold in folds])
        known = np.array([(targets[fold.train] == 1).any(axis=0) for fold in folds])
        truth = targets[tested] > 0
        return HeldOut(
            tested,
            numbers,
            numbers >= by_group,
            (known[numbers] & truth).any(axis=1),
            scores,
            self._gating([examples[row].features for row in tested]),
            truth.astype(np.float32),
            whole.weights[tested],
        )

    def fit_stacker(self, held_out: HeldOut) -> None:
        """Also sets `held_out` and `held_out_by_source`, both (examples, classes).

        They are each example's probabilities from members that never saw its group, or its
        source. They are zero for derived examples, and the second if there are too few sources.
        """
        weights = held_out.weights * np.where(held_out.by_source, self.source_weight, 1)
        self.stacker = Stacker.fit(
            self.hierarchy,
            held_out._replace(weights=weights),
            self.regularisation,
            self.calibration_emphasis,
        )
        tables = np.zeros((2, self._example_count, len(self.classes)))
        places = held_out.by_source.astype(int), held_out.examples
        tables[places] = self.stacker.probabilities(held_out.scores, held_out.gating)
        self.held_out, self.held_out_by_source = tables
        truth = (held_out.truth @ self.hierarchy.genre_membership).clip(0, 1)
        self._view_inverse_temperatures = np.array(
            [
                fit_inverse_temperature(scores[scores.any(axis=1)], truth[scores.any(axis=1)])
                for scores in self._view_scores(held_out.scores).values()
            ]
        )

    def predict(self, pieces: Sequence[Features]) -> BatchPrediction:
        scores = self.scores(pieces)
        probabilities = self.combine(pieces, scores)
        return BatchPrediction(probabilities, self._votes(scores, probabilities))

    def scores(self, pieces: Sequence[Features]) -> Floats:
        """(pieces, members, classes + 1), as `Member` says; zero where a member sees nothing."""
        pieces = list(map(self.transform, pieces)) if self.transform else pieces
        shape = len(pieces), len(self.members), len(self.classes) + 1
        scores = np.zeros(shape, dtype=np.float32)
        for place, (name, member) in enumerate(self.members.items()):
            rows = [i for i, piece in enumerate(pieces) if member.accepts(piece)]
            if rows and name in self._taught:
                scores[rows, place] = member.scores([pieces[i] for i in rows])
        return scores

    def combine(self, pieces: Sequence[Features], scores: Floats) -> Floats:
        """The calibrated probabilities (pieces, classes)."""
        return self.stacker.probabilities(scores, self._gating(pieces))

    def state(self) -> State:
        parts = {f"members/{name}": member.state() for name, member in self._taught.items()}
        if self.transform:
            parts["transform"] = self.transform.state()
        views = {"view_sharpness": self._view_inverse_temperatures}
        return self.hierarchy.state() | self.stacker.state() | views | nest(parts)

    def restore(self, state: State) -> None:
        self.hierarchy = Hierarchy.restored(state)
        self.stacker = Stacker.restored(self.hierarchy, state)
        self._view_inverse_temperatures = state["view_sharpness"]
        if self.transform:
            self.transform.restore(unnest(state, "transform"))
        self._taught = {}
        for name, member in self.members.items():
            if member_state := unnest(state, f"members/{name}"):
                member.restore(member_state)
                self._taught[name] = member

    def _weights(self, examples: Sequence[Example]) -> Floats:
        real = Counter((e.corpus, e.label) for e in examples if not e.derived)
        typical, classes = real.total() / len(real), set(self.classes)
        balanced = [
            min(typical / max(real[e.corpus, e.label], 1), self.heaviest) ** self.balance
            if e.label in classes
            else _VAGUE_WEIGHT
            for e in examples
        ]
        own = [e.weight * (self.derived_weight if e.derived else 1) for e in examples]
        return np.multiply(balanced, own, dtype=np.float32)

    def _gating(self, pieces: Sequence[Features]) -> Floats:
        return np.array([self.gating_features(piece) for piece in pieces], dtype=np.float32)

    def _view_scores(self, scores: Floats) -> dict[str, Floats]:
        """Each view's mean score (pieces, genres)."""
        views = np.array([member.view for member in self.members.values()])
        return {
            view: scores[:, views == view, :-1].mean(axis=1) @ self.hierarchy.genre_membership
            for view in dict.fromkeys(views.tolist())
        }

    def _votes(self, scores: Floats, probabilities: Floats) -> list[dict[str, Vote]]:
        """The vote of the only view is the answer itself, however unsure."""
        votes: list[dict[str, Vote]] = [{} for _ in scores]
        views = self._view_scores(scores)
        for (view, own), factor in zip(views.items(), self._view_inverse_temperatures, strict=True):
            alone = len(views) == 1
            shares = (
                probabilities @ self.hierarchy.genre_membership if alone else softmax(factor * own)
            )
            winners, confidences = shares.argmax(axis=1).tolist(), shares.max(axis=1).tolist()
            for row in np.flatnonzero(own.any(axis=1) | alone).tolist():
                if alone or confidences[row] >= LEAST_VOTE:
                    votes[row][view] = Vote(self.hierarchy.genres[winners[row]], confidences[row])
        return votes


def _subset(training: TrainingSet, rows: Indices) -> TrainingSet:
    folds = [
        Fold(*(np.flatnonzero(np.isin(rows, side)) for side in fold)) for fold in training.folds
    ]
    examples = [training.examples[row] for row in rows]
    targets, weights = training.targets[rows], training.weights[rows]
    return TrainingSet(examples, targets, weights, folds, training.group_folds)
