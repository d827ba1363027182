"""Gellner et al.: a Bayes net over discretised features, boosted ten times by AdaBoost.M1.

As in Weka's defaults, each feature's one parent is the class, counts start at a half, and
features are cut by entropy with Fayyad and Irani's stopping rule.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from genredesk.array_types import Floats
from genredesk.features.storage import Features
from genredesk.models.baselines import as_published
from genredesk.models.examples import Example
from genredesk.models.hierarchy import Hierarchy
from genredesk.models.medium_model import BatchPrediction
from genredesk.models.numeric import softmax
from genredesk.models.prediction import Vote
from genredesk.models.storage import State
from genredesk.taxonomy.tree import Taxonomy

_FEATURE = "sound_paper"
_PRIOR_COUNT = 0.5
_MOST_CUTS = 15


@dataclass
class BoostedBayesNet:
    rounds: int = 10

    def accepts(self, piece: Features) -> bool:
        return _FEATURE in piece

    def fit(self, examples: Sequence[Example], taxonomy: Taxonomy) -> None:
        examples, self.hierarchy = as_published(examples, taxonomy)
        answers = self.hierarchy.classes
        examples = [e for e in examples if e.label in answers]
        values = _values([example.features for example in examples])
        labels = np.array([answers.index(example.label) for example in examples])
        weights = np.ones(len(labels))
        nets: list[tuple[Floats, Floats, Floats]] = []
        authorities = []
        for _ in range(self.rounds):
            net = _fit_net(values, np.eye(len(answers))[labels] * weights[:, None])
            wrong = _log_joint(values, *net).argmax(axis=1) != labels
            error = weights[wrong].sum() / len(labels)
            hopeless_or_perfect = not 0 < error < 0.5
            if not (hopeless_or_perfect and nets):
                nets.append(net)
                authorities.append(1.0 if hopeless_or_perfect else np.log((1 - error) / error))
            if hopeless_or_perfect:
                break
            weights[wrong] *= (1 - error) / error
            weights /= weights.mean()
        cuts, likelihoods, priors = (np.array(part, "f4") for part in zip(*nets, strict=True))
        self._state = self.hierarchy.state() | {
            "authorities": np.array(authorities) / sum(authorities),
            "cuts": cuts,
            "likelihoods": likelihoods.astype(np.float16),
            "priors": priors,
        }

    def predict(self, pieces: Sequence[Features]) -> BatchPrediction:
        values, state = _values(pieces), self._state
        nets = zip(state["cuts"], state["likelihoods"], state["priors"], strict=True)
        posteriors = np.stack([softmax(_log_joint(values, *net)) for net in nets], axis=2)
        probabilities = posteriors @ state["authorities"]
        ballots = (posteriors == posteriors.max(axis=1, keepdims=True)) @ state["authorities"]
        columns = (ballots + 1e-6 * probabilities).argmax(axis=1)
        winners = state["answers"][columns].tolist()
        shares = probabilities[np.arange(len(pieces)), columns].tolist()
        votes = [{"sound": Vote(*vote)} for vote in zip(winners, shares, strict=True)]
        return BatchPrediction(probabilities, votes, winners)

    def state(self) -> State:
        return self._state

    def restore(self, state: State) -> None:
        self._state, self.hierarchy = state, Hierarchy.restored(state)


def entropy_cuts(values: Floats, counts: Floats) -> list[float]:
    """Where to cut rising `values`; `counts` has each one's weight under its class."""
    below = np.cumsum(counts, axis=0)
    whole, below = below[-1], below[:-1]
    places = np.flatnonzero(np.diff(values) > 0)
    total = whole.sum()
    if not len(places) or total < 2:
        return []
    sides = np.stack([below[places], np.maximum(whole - below[places], 0)])
    remaining = (sides.sum(axis=2) * _entropy(sides)).sum(axis=0) / total
    best = remaining.argmin()
    parts = np.vstack([whole, sides[:, best]])
    classes = (parts > 1e-9).sum(axis=1)
    cost = np.log2(3.0 ** classes[0] - 2) - (classes * _entropy(parts)) @ [1, -1, -1]
    if _entropy(whole) - remaining[best] <= (np.log2(total - 1) + cost) / total:
        return []
    split = places[best] + 1
    return [
        *entropy_cuts(values[:split], counts[:split]),
        float(values[split - 1] + values[split]) / 2,
        *entropy_cuts(values[split:], counts[split:]),
    ]


def _entropy(counts: Floats) -> Floats:
    shares = counts / (counts.sum(axis=-1, keepdims=True) + 1e-12)
    bits: Floats = -(shares * np.log2(shares + 1e-12)).sum(axis=-1)
    return bits


def _fit_net(values: Floats, counts: Floats) -> tuple[Floats, Floats, Floats]:
    """Each feature's cuts, its log likelihoods by interval and class, and the log priors."""
    cuts = np.full((values.shape[1], _MOST_CUTS), np.inf)
    for column, feature_cuts in zip(values.T, cuts, strict=True):
        order = np.argsort(column, kind="stable")
        found = entropy_cuts(column[order], counts[order])[:_MOST_CUTS]
        feature_cuts[: len(found)] = found
    tallies = np.eye(_MOST_CUTS + 1)[_intervals(values, cuts)].transpose(1, 2, 0) @ counts
    totals = counts.sum(axis=0)
    intervals = np.isfinite(cuts).sum(axis=1)[:, None, None] + 1
    likelihoods = np.log((tallies + _PRIOR_COUNT) / (totals + _PRIOR_COUNT * intervals))
    return cuts, likelihoods, np.log(totals + _PRIOR_COUNT)


def _log_joint(values: Floats, cuts: Floats, likelihoods: Floats, priors: Floats) -> Floats:
    by_feature = likelihoods[np.arange(len(cuts)), _intervals(values, cuts)]
    joint: Floats = by_feature.sum(axis=1, dtype=np.float64) + priors
    return joint


def _intervals(values: Floats, cuts: Floats) -> NDArray[np.intp]:
    intervals: NDArray[np.intp] = (values[..., None] > cuts).sum(axis=2)
    return intervals


def _values(pieces: Sequence[Features]) -> Floats:
    return np.array([piece[_FEATURE] for piece in pieces], dtype=np.float32)
