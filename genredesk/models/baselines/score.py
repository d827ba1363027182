"""The method of Pérez-Sancho, Rizo and Iñesta: voting text models, in a hierarchy."""

from collections.abc import Callable, Sequence

import numpy as np

from genredesk.array_types import Floats
from genredesk.features.storage import Features
from genredesk.models.baselines import as_published
from genredesk.models.baselines.naive_bayes import NaiveBayes
from genredesk.models.baselines.ngrams import ORDERS, Ints, NGrams
from genredesk.models.examples import Example, assign_folds
from genredesk.models.hierarchy import ROOT, Hierarchy
from genredesk.models.medium_model import BatchPrediction
from genredesk.models.numeric import softmax
from genredesk.models.prediction import Vote
from genredesk.models.sampling import round_robin
from genredesk.models.storage import State, nest, unnest
from genredesk.taxonomy.tree import Taxonomy

FOLDS = 10
MEMBERS = (*(f"{order}-grams" for order in ORDERS), "naive Bayes")
VIEWS = ("chords", "melody")
_VOCABULARY_SIZES = (10, 20, 50, 100, 200, 400, 1000)
# The model file holds every 4-gram that it saw: about 0.8 kB a piece.
MOST_PIECES = 8000


def bwwv(errors: Floats) -> Floats:
    """Best-worst weighted vote: authority 1 for the fewest errors, 0 for the most."""
    best, worst = errors.min(), errors.max()
    return np.ones(len(errors)) if best == worst else (worst - errors) / (worst - best)


def qbwwv(errors: Floats) -> Floats:
    return bwwv(errors) ** 2


def best_only(errors: Floats) -> Floats:
    return np.eye(len(errors))[int(errors.argmin())]


def vote(posteriors: Floats, authority: Floats) -> tuple[Ints, Floats]:
    """Winners and averaged posteriors, from pieces x members x classes. The latter break ties."""
    averaged = np.einsum("nmk,m->nk", posteriors, authority / authority.sum())
    chosen = np.eye(posteriors.shape[2])[posteriors.argmax(axis=2)]
    tally = np.einsum("nmk,m->nk", chosen, authority)
    leading = np.isclose(tally, tally.max(axis=1, keepdims=True))
    return np.where(leading, averaged, -1).argmax(axis=1), averaged


class Committee:
    """The four members of one node on one view, and their errors in cross-validation."""

    def __init__(self, ngrams: NGrams, bayes: NaiveBayes, errors: Floats) -> None:
        self.ngrams, self.bayes, self.errors = ngrams, bayes, errors

    @classmethod
    def fit(cls, texts: Sequence[Ints], labels: Ints, classes: int, folds: Ints) -> "Committee":
        ngram_errors, bayes_errors = np.zeros(len(ORDERS)), np.zeros(len(_VOCABULARY_SIZES))
        for fold in np.unique(folds):
            train = np.flatnonzero(folds != fold).tolist()
            test = np.flatnonzero(folds == fold).tolist()
            if not train:
                continue
            known, unknown = [texts[i] for i in train], [texts[i] for i in test]
            guesses = NGrams.fit(known, labels[train], classes).log_likelihoods(unknown).argmax(2)
            ngram_errors += (guesses != labels[test, None]).sum(axis=0)
            ranked = NaiveBayes.fit(known, labels[train], classes)
            bayes_errors += [
                (ranked.first(size).log_joint(unknown).argmax(1) != labels[test]).sum()
                for size in _VOCABULARY_SIZES
            ]
        size = _VOCABULARY_SIZES[int(bayes_errors.argmin())]
        return cls(
            NGrams.fit(texts, labels, classes),
            NaiveBayes.fit(texts, labels, classes).first(size),
            np.append(ngram_errors, bayes_errors.min()),
        )

    def posteriors(self, texts: Sequence[Ints]) -> Floats:
        """Pieces x MEMBERS x classes."""
        logits = [self.ngrams.log_likelihoods(texts), self.bayes.log_joint(texts)[:, None]]
        return softmax(np.concatenate(logits, axis=1))

    def state(self) -> State:
        members = nest({"ngrams": self.ngrams.state(), "bayes": vars(self.bayes)})
        return members | {"errors": self.errors}

    @classmethod
    def restored(cls, state: State) -> "Committee":
        ngrams, bayes = NGrams(**unnest(state, "ngrams")), NaiveBayes(**unnest(state, "bayes"))
        return cls(ngrams, bayes, state["errors"])


class PaperScoreModel:
    """Harmony picks the domain and melody all below; where one is missing, the other does."""

    def __init__(self, authority: Callable[[Floats], Floats] = qbwwv) -> None:
        self.authority = authority
        self._committees: dict[str, Committee] = {}

    def accepts(self, piece: Features) -> bool:
        return any(view in piece for view in VIEWS)

    def fit(self, examples: Sequence[Example], taxonomy: Taxonomy) -> None:
        examples, self.hierarchy = as_published(examples, taxonomy)
        shuffled = np.random.default_rng(0).permutation(len(examples)).tolist()
        kept = round_robin({i: [examples[i].label] for i in shuffled})[:MOST_PIECES]
        examples = [examples[i] for i in sorted(kept)]
        folds = assign_folds(examples, FOLDS)
        targets = self.hierarchy.targets([example.label for example in examples])
        for node, branch in self.hierarchy.branches.items():
            options = branch.totals(targets)
            decided = np.flatnonzero(np.isclose(options.max(axis=1), 1))
            for view in VIEWS:
                if rows := [i for i in decided if view in examples[i].features]:
                    self._committees[f"{node}-{view}"] = Committee.fit(
                        [examples[i].features[view] for i in rows],
                        options[rows].argmax(axis=1),
                        len(branch.options),
                        folds[rows],
                    )

    def predict(self, pieces: Sequence[Features]) -> BatchPrediction:
        classes = self.hierarchy.classes
        probabilities = np.ones((len(pieces), len(classes)))
        reached = np.ones(probabilities.shape, bool)  # by following the winner of each vote
        votes: list[dict[str, Vote]] = [{} for _ in pieces]
        for node, branch in self.hierarchy.branches.items():  # from the top down
            winners, shares, views = self._decide(node, pieces)
            probabilities[:, branch.columns] *= branch.spread(shares)
            for row in np.flatnonzero(reached[:, branch.columns[0]]).tolist():
                winner = winners[row]
                votes[row][views[row]] = Vote(branch.options[winner], float(shares[row, winner]))
            reached[:, branch.columns] &= branch.spread(np.eye(shares.shape[1])[winners]) > 0
        return BatchPrediction(probabilities, votes, [classes[c] for c in reached.argmax(axis=1)])

    def state(self) -> State:
        committees = {name: committee.state() for name, committee in self._committees.items()}
        return nest(committees) | self.hierarchy.state()

    def restore(self, state: State) -> None:
        self.hierarchy = Hierarchy.restored(state)
        for name in (f"{node}-{view}" for node in self.hierarchy.branches for view in VIEWS):
            if committee_state := unnest(state, name):
                self._committees[name] = Committee.restored(committee_state)

    def _decide(self, node: str, pieces: Sequence[Features]) -> tuple[Ints, Floats, list[str]]:
        """Each piece's winner, shares and the view that voted; even shares if none could."""
        preference = VIEWS if node == ROOT else VIEWS[::-1]
        options = len(self.hierarchy.branches[node].options)
        winners = np.zeros(len(pieces), dtype=np.int64)
        shares = np.full((len(pieces), options), 1 / options)
        taught = [view for view in preference if f"{node}-{view}" in self._committees]
        views = [next((v for v in taught if v in piece), preference[0]) for piece in pieces]
        for view in taught:
            if rows := [i for i, piece in enumerate(pieces) if views[i] == view and view in piece]:
                committee = self._committees[f"{node}-{view}"]
                posteriors = committee.posteriors([pieces[i][view] for i in rows])
                winners[rows], shares[rows] = vote(posteriors, self.authority(committee.errors))
        return winners, shares, views
