"""The `best` method: members, stacked by a learned combiner at each node of the hierarchy."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from genredesk.array_types import Floats
from genredesk.features.storage import Features
from genredesk.models.combiner import Combiner, fit_sharpness
from genredesk.models.examples import Example
from genredesk.models.hierarchy import Hierarchy
from genredesk.models.medium_model import BatchPrediction
from genredesk.models.members import Contributions, Lesson, Member
from genredesk.models.numeric import softmax
from genredesk.models.prediction import Vote
from genredesk.models.storage import State, nest, unnest

_ROOT = "root"
# Scores estimate probabilities; past this size they are compressed, as a logarithm would.
_KNEE = 0.15


@dataclass
class Ensemble:
    members: dict[str, Member]
    # Numbers near 0 to 1 that say how far to trust each member, such as how long the piece is.
    circumstances: Callable[[Features], Sequence[float]] = lambda _: ()
    # At 1 every genre of a corpus weighs the same; at 0 every example does.
    balance: float = 1.0
    # This keeps a handful of examples from speaking for a whole genre.
    heaviest: float = 6.0
    derived_weight: float = 0.5

    @property
    def classes(self) -> list[str]:
        return self.hierarchy.classes

    def accepts(self, piece: Features) -> bool:
        return any(member.accepts(piece) for member in self.members.values())

    def fit(self, examples: Sequence[Example]) -> None:
        scores = self.fit_members(examples)
        self.fit_combiners(examples, scores)
        # Each example's probabilities, from members that never saw its group.
        self.held_out = self.combine([example.features for example in examples], scores)

    def fit_members(self, examples: Sequence[Example]) -> Floats:
        """Returns their held-out scores, shaped as `scores` does."""
        self.hierarchy = Hierarchy(example.label for example in examples)
        _, targets, weights = self._lesson(examples)
        scores = np.zeros((len(examples), len(self.members), targets.shape[1]), dtype=np.float32)
        self._taught = {}
        for place, (name, member) in enumerate(self.members.items()):
            if rows := [
                i for i, example in enumerate(examples) if member.accepts(example.features)
            ]:
                lesson = Lesson([examples[i] for i in rows], targets[rows], weights[rows])
                scores[rows, place] = member.fit(lesson)
                self._taught[name] = member
        return scores

    def fit_combiners(self, examples: Sequence[Example], held_out: Floats) -> None:
        _, targets, weights = self._lesson(examples)
        context = self._context([example.features for example in examples])
        answered = np.array([example.label in self.classes for example in examples])
        truths = {_ROOT: targets[:, len(self.classes) :].round()} | {
            domain: targets[:, columns] * answered[:, None]
            for domain, columns in zip(self.hierarchy.domains, self.hierarchy.columns, strict=True)
        }
        self._nodes = {}
        for node, scores in self._node_scores(held_out).items():
            rows = truths[node].any(axis=1)
            self._nodes[node] = Combiner.fit(
                scores[rows], context[rows], truths[node][rows], weights[rows]
            )
        truth = targets[:, : len(self.classes)] > 0
        self._view_sharpness = np.array(
            [
                fit_sharpness(scores[scores.any(axis=1)], truth[scores.any(axis=1)] * 1.0)
                for scores in self._view_scores(held_out).values()
            ]
        )

    def predict(self, pieces: Sequence[Features]) -> BatchPrediction:
        scores = self.scores(pieces)
        return BatchPrediction(self.combine(pieces, scores), self._votes(scores))

    def scores(self, pieces: Sequence[Features]) -> Floats:
        """Pieces x members x the hierarchy's columns; zero where a member sees nothing."""
        columns = len(self.classes) + len(self.hierarchy.domains)
        scores = np.zeros((len(pieces), len(self.members), columns), dtype=np.float32)
        for place, (name, member) in enumerate(self.members.items()):
            rows = [i for i, piece in enumerate(pieces) if member.accepts(piece)]
            if rows and name in self._taught:
                scores[rows, place] = member.scores([pieces[i] for i in rows])
        return scores

    def combine(self, pieces: Sequence[Features], scores: Floats) -> Floats:
        """P(answer) = P(domain) x P(answer | domain)."""
        context = self._context(pieces)
        domains, *within = (
            softmax(self._nodes[node].logits(node_scores, context))
            for node, node_scores in self._node_scores(scores).items()
        )
        return np.hstack([domains[:, [place]] * shares for place, shares in enumerate(within)])

    def contributions(self, piece: Features, answer: str) -> dict[str, Contributions]:
        """For each voting member, what its inputs add to the lead of `answer` over its rivals."""
        scores = self.scores([piece])
        column = self.classes.index(answer)
        domain = int(self.hierarchy.membership[column].argmax())
        siblings = self.hierarchy.columns[domain]
        context = self._context([piece])
        node_scores = self._node_scores(scores)

        def slopes(node: str, option: int) -> Floats:
            rivals = self._nodes[node].logits(node_scores[node], context)[0]
            rivals[option] = -1e9
            lead = np.eye(len(rivals))[option] - softmax(rivals)
            return self._nodes[node].slopes(context[0], lead)

        directions = np.zeros_like(scores[0])
        directions[:, siblings] = slopes(self.hierarchy.domains[domain], column - siblings[0])
        by_domain, by_best_genre = np.split(slopes(_ROOT, domain), 2)
        directions[:, len(self.classes) :] = by_domain
        for place, columns in enumerate(self.hierarchy.columns):
            best = columns[scores[0][:, columns].argmax(axis=1)]
            directions[np.arange(len(best)), best] += by_best_genre[:, place]
        directions /= np.hypot(scores[0] / _KNEE, 1)
        return {
            name: member.contributions(piece, direction)
            for (name, member), direction in zip(self.members.items(), directions, strict=True)
            if name in self._taught and member.accepts(piece)
        }

    def state(self) -> State:
        return (
            {"answers": np.array(self.classes), "view_sharpness": self._view_sharpness}
            | nest({f"members/{name}": member.state() for name, member in self._taught.items()})
            | nest({f"nodes/{name}": vars(node) for name, node in self._nodes.items()})
        )

    def restore(self, state: State) -> None:
        self.hierarchy = Hierarchy(state["answers"].tolist())
        self._view_sharpness = state["view_sharpness"]
        self._taught = {}
        for name, member in self.members.items():
            if member_state := unnest(state, f"members/{name}"):
                member.restore(member_state)
                self._taught[name] = member
        self._nodes = {
            node: Combiner(**unnest(state, f"nodes/{node}"))
            for node in (_ROOT, *self.hierarchy.domains)
        }

    def _lesson(self, examples: Sequence[Example]) -> Lesson:
        real = Counter((e.corpus, e.label) for e in examples if not e.derived)
        typical = real.total() / len(real)
        weights = [
            min(typical / max(real[e.corpus, e.label], 1), self.heaviest) ** self.balance
            if e.label in self.classes
            else 0.5
            for e in examples
        ]
        discounts = [self.derived_weight if example.derived else 1 for example in examples]
        targets = self.hierarchy.targets([example.label for example in examples])
        return Lesson(examples, targets, np.multiply(weights, discounts, dtype=np.float32))

    def _context(self, pieces: Sequence[Features]) -> Floats:
        return np.array([[1.0, *self.circumstances(piece)] for piece in pieces])

    def _node_scores(self, scores: Floats) -> dict[str, Floats]:
        """The root hears each member twice: on the domain, and on its best genre in the domain."""
        scores = _KNEE * np.arcsinh(scores / _KNEE)
        within = [scores[:, :, columns] for columns in self.hierarchy.columns]
        best = np.stack([genres.max(axis=2) for genres in within], axis=2)
        root = np.concatenate([scores[:, :, len(self.classes) :], best], axis=1)
        return {_ROOT: root} | dict(zip(self.hierarchy.domains, within, strict=True))

    def _view_scores(self, scores: Floats) -> dict[str, Floats]:
        views = np.array([member.view for member in self.members.values()])
        return {
            view: scores[:, views == view, : len(self.classes)].mean(axis=1)
            for view in dict.fromkeys(views.tolist())
        }

    def _votes(self, scores: Floats) -> list[dict[str, Vote]]:
        votes: list[dict[str, Vote]] = [{} for _ in scores]
        views = self._view_scores(scores).items()
        for (view, view_scores), sharpness in zip(views, self._view_sharpness, strict=True):
            shares = softmax(sharpness * view_scores)
            winners, confidences = shares.argmax(axis=1).tolist(), shares.max(axis=1).tolist()
            for row in np.flatnonzero(view_scores.any(axis=1)).tolist():
                votes[row][view] = Vote(self.classes[winners[row]], confidences[row])
        return votes
