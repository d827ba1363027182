"""The method of Pérez-Sancho, Rizo and Iñesta: voting text models, in a hierarchy."""

from collections.abc import Callable, Sequence

import numpy as np

from genredesk.array_types import Floats
from genredesk.features.storage import Features
from genredesk.models.baselines.naive_bayes import NaiveBayes
from genredesk.models.baselines.ngrams import ORDERS, Ints, NGrams
from genredesk.models.examples import Example, assign_folds
from genredesk.models.hierarchy import Hierarchy
from genredesk.models.medium_model import BatchPrediction
from genredesk.models.numeric import softmax
from genredesk.models.prediction import Vote
from genredesk.models.storage import State, nest, unnest
from genredesk.taxonomy.tree import bundled_taxonomy

FOLDS = 10
MEMBERS = (*(f"{order}-grams" for order in ORDERS), "naive Bayes")
VIEWS = ("chords", "melody")
_VOCABULARY_SIZES = (10, 20, 50, 100, 200, 400, 1000)
_ROOT = "root"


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
    """Harmony picks the domain and melody the genre; where one is missing, the other does."""

    def __init__(self, authority: Callable[[Floats], Floats] = qbwwv) -> None:
        self.authority = authority
        self._committees: dict[str, Committee] = {}

    @property
    def classes(self) -> list[str]:
        return self._hierarchy.classes

    def accepts(self, piece: Features) -> bool:
        return any(view in piece for view in VIEWS)

    def fit(self, examples: Sequence[Example]) -> None:
        examples = [example for example in examples if not example.derived]
        self._hierarchy = Hierarchy(example.label for example in examples)
        folds = assign_folds(examples, FOLDS)
        domains = [bundled_taxonomy().domain_of(example.label) for example in examples]
        for node, options in self._nodes().items():
            labels = domains if node == _ROOT else [example.label for example in examples]
            for view in VIEWS:
                rows = [
                    i for i, e in enumerate(examples) if view in e.features and labels[i] in options
                ]
                if rows:
                    self._committees[f"{node}-{view}"] = Committee.fit(
                        [examples[i].features[view] for i in rows],
                        np.array([options.index(labels[i]) for i in rows]),
                        len(options),
                        folds[rows],
                    )

    def predict(self, pieces: Sequence[Features]) -> BatchPrediction:
        domain_winners, domain_shares, root_views = self._decide(_ROOT, VIEWS, pieces)
        decided = [self._decide(domain, VIEWS[::-1], pieces) for domain in self._hierarchy.domains]
        probabilities = np.hstack(
            [domain_shares[:, [place]] * shares for place, (_, shares, _) in enumerate(decided)]
        )
        winners, votes = [], []
        for row, place in enumerate(domain_winners.tolist()):
            domain = self._hierarchy.domains[place]
            genres, shares, views = decided[place]
            winners.append(self._hierarchy.children[domain][genres[row]])
            votes.append(
                {root_views[row]: Vote(domain, float(domain_shares[row, place]))}
                | {views[row]: Vote(winners[-1], float(shares[row, genres[row]]))}
            )
        return BatchPrediction(probabilities, votes, winners)

    def state(self) -> State:
        committees = {name: committee.state() for name, committee in self._committees.items()}
        return nest(committees) | {"answers": np.array(self.classes)}

    def restore(self, state: State) -> None:
        self._hierarchy = Hierarchy(state["answers"].tolist())
        for name in (f"{node}-{view}" for node in self._nodes() for view in VIEWS):
            if committee_state := unnest(state, name):
                self._committees[name] = Committee.restored(committee_state)

    def _nodes(self) -> dict[str, list[str]]:
        return {_ROOT: self._hierarchy.domains} | self._hierarchy.children

    def _decide(
        self, node: str, preference: Sequence[str], pieces: Sequence[Features]
    ) -> tuple[Ints, Floats, list[str]]:
        """Each piece's winner, shares and the view that voted; even shares if none could."""
        options = len(self._nodes()[node])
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
