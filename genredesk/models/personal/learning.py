"""Learns one medium's layer. Every weight is fitted to what was said of unseen groups."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from genredesk.array_types import Floats
from genredesk.models.numeric import softmax
from genredesk.models.personal.inheritance import inheritance
from genredesk.models.personal.layer import Cues, Layer, Rule, tempered
from genredesk.models.personal.neighbourhood import Decided, regress
from genredesk.models.reference_set import Embeddings, ReferenceSet
from genredesk.taxonomy.tree import Taxonomy, bundled_taxonomy

# The balanced accuracy on the landmarks that teaching one genre may cost, and teaching many.
FORGETTING = 0.022
MOST_FORGETTING = 0.08

# What is expected of each kind of correction before any decision, and how loosely.
_USUAL_TRUST = np.array([-0.2, 2.5, 0.6])
_TRUST_SPREAD = np.array([0.15, 1.5, 0.4])
_LEAST_TRUST = np.array([-0.4, 0.0, 0.0])  # corrections alone make the model seem always wrong
_LEAST_REACH = 0.7
_LANDMARKS_WEIGHT = 10  # all of them together, in decisions
_NOVEL_SLOPE = 1.0
_EAGERNESS = 4.0  # someone who adds a genre has more of it than of the average one
_BOLDNESS = np.geomspace(0.05, 1.5, 16)
_USUAL_BOLDNESS = 0.25
_OFFSETS = np.linspace(-16, 2, 181)
_LEAST_TO_MEASURE = 100  # decisions on other genres, from which their loss is watched too


class Labelled(NamedTuple):
    """Pieces of one medium."""

    embeddings: Embeddings
    labels: Sequence[tuple[str, ...]]  # genres or domains
    groups: Sequence[str]  # pieces by one artist or from one album share theirs


class Learned(NamedTuple):
    layer: Layer
    held_out: Floats  # each piece's probabilities, had its group not been decided
    forgotten: float  # the balanced accuracy lost on the landmarks, in the corpus that loses most


def learn(landmarks: ReferenceSet, labelled: Labelled, taxonomy: Taxonomy) -> Learned:
    answers, targets = _targets(landmarks, labelled, taxonomy)
    decided = Decided(labelled.embeddings, targets, labelled.groups, np.ones(len(targets)))
    coefficients, mean, said = regress(landmarks, decided)
    count, nearby = len(landmarks.labels), said[:, : len(answers)]
    own = [column for column, answer in enumerate(answers) if answer not in bundled_taxonomy()]
    passed = inheritance(landmarks, decided, nearby, own)
    familiar = np.array(max(np.median(nearby[count:].sum(axis=1)), 0.05))
    rule = Rule(passed, familiar, np.zeros(3), np.array(_LEAST_REACH), *np.ones((4, len(answers))))

    shares = np.vstack([landmarks.shares, labelled.embeddings.shares])
    cues = rule.cues(shares, said)
    names = _present_names(passed)
    trial = _Trial(landmarks, np.vstack([names[landmarks.labels], targets]), rule.is_novel)
    _fit_known(rule, cues, trial)
    _fit_novel(rule, cues, trial, labelled.groups)
    held_out = rule.shares(shares, said)
    forgotten = trial.losses(cues.odds, held_out).max()
    layer = Layer(answers, decided, coefficients, mean, rule)
    return Learned(layer, held_out[count:], max(float(forgotten), 0))


class _Trial:
    """The landmarks, then the decided pieces, with their true answers."""

    def __init__(self, landmarks: ReferenceSet, truth: Floats, is_novel: NDArray[np.bool_]) -> None:
        self.truth, self.count = truth, len(landmarks.labels)
        self.is_known = truth[:, is_novel].sum(axis=1) == 0
        self.known_decisions = np.flatnonzero(self.is_known)[self.count :]
        # A row of weights for each set of pieces on which loss is watched.
        panels: list[NDArray[Any]] = []
        for corpus in np.unique(landmarks.corpora):
            rows = np.flatnonzero(landmarks.corpora == corpus)
            _, kinds, sizes = np.unique(
                landmarks.labels[rows], return_inverse=True, return_counts=True
            )
            panels.append(np.bincount(rows, 1 / np.maximum(sizes[kinds], 10), len(truth)))
        self.corpora = len(panels)
        if len(self.known_decisions) >= _LEAST_TO_MEASURE:
            panels.append(np.bincount(self.known_decisions, minlength=len(truth)) * 1.0)
        self.panels = np.array(panels) / np.sum(panels, axis=1, keepdims=True)

    def right(self, scores: Floats) -> Floats:
        return np.where(self.truth[np.arange(len(scores)), scores.argmax(axis=1)] > 0.05, 1.0, 0.0)

    def losses(self, before: Floats, after: Floats) -> Floats:
        """On the landmarks of each corpus. What a taught genre gains excuses no other's loss."""
        lost = self.right(before) - self.right(after)
        is_taught = self.truth @ self.truth[self.count :].sum(axis=0) > 0
        losses: Floats = self.panels[: self.corpora] @ np.where(is_taught, lost.clip(0), lost)
        return losses

    def weights(self) -> Floats:
        """Of the pieces whose answer the bundled model knows."""
        weights: Floats = self.is_known * 1.0
        weights[: self.count] = _LANDMARKS_WEIGHT / self.count
        return weights


def _targets(
    landmarks: ReferenceSet, labelled: Labelled, taxonomy: Taxonomy
) -> tuple[list[str], Floats]:
    """A domain stands for its genres, in the shares that the bundled model gives them."""
    known = landmarks.answers.tolist()
    inside = {
        domain: np.array([a in taxonomy and taxonomy.domain_of(a) == domain for a in known])
        for domain in taxonomy.domains
    }
    spread = {domain for domain in inside if inside[domain].any() and domain not in known}
    named = {label for labels in labelled.labels for label in labels}
    answers = known + sorted(named - spread - set(known))
    columns = {answer: column for column, answer in enumerate(answers)}
    targets = np.zeros((len(labelled.labels), len(answers)), np.float32)
    for row, labels in enumerate(labelled.labels):
        for label in labels:
            if label in spread:
                shares = (labelled.embeddings.shares[row] + 1e-6) * inside[label]
                targets[row, : len(known)] += shares / shares.sum()
            else:
                targets[row, columns[label]] += 1
    return answers, targets / targets.sum(axis=1, keepdims=True)


def _present_names(passed: Floats) -> Floats:
    """For each bundled answer, the names that are now right for it."""
    names = passed.copy()
    np.fill_diagonal(names, passed.diagonal() == 1)
    present: Floats = names / names.sum(axis=1, keepdims=True)
    return present


def _fit_known(rule: Rule, cues: Cues, trial: _Trial) -> None:
    from scipy.optimize import minimize

    known, weights = ~rule.is_novel, trial.weights()
    odds, corrections, truth = (
        cues.odds[:, known],
        cues.corrections[:, known],
        trial.truth[:, known],
    )

    def loss(trust: Floats) -> tuple[float, Floats]:
        shares = softmax(odds + corrections @ trust)
        strain = (trust - _USUAL_TRUST) / _TRUST_SPREAD
        surprise = -weights @ (truth * np.log(shares + 1e-12)).sum(axis=1)
        slopes = np.tensordot((shares - truth) * weights[:, None], corrections, 2)
        return surprise + strain @ strain / 2, slopes + strain / _TRUST_SPREAD

    bounds = [(least, None) for least in _LEAST_TRUST]
    trust = minimize(loss, _USUAL_TRUST, jac=True, method="L-BFGS-B", bounds=bounds).x
    # Decisions on one or two genres say little of the rest of the library, so must not crowd it.
    usage = trial.truth[trial.known_decisions].sum(axis=0) / max(len(trial.known_decisions), 1)
    variety = np.exp(-usage @ np.log(usage + 1e-9))
    rule.reach = np.array(_LEAST_REACH + np.log(variety))
    allowed = min(FORGETTING * variety, MOST_FORGETTING)
    for strength in np.linspace(1, 0, 11) if usage.any() else [0]:
        rule.trust = trust * strength
        if trial.losses(cues.odds, rule.known_odds(cues)).max() <= allowed:
            break


def _fit_novel(rule: Rule, cues: Cues, trial: _Trial, groups: Sequence[str]) -> None:
    """Each novel answer claims pieces until it has its due, or the others have lost enough."""
    novel = np.flatnonzero(rule.is_novel)
    rule.slopes = _NOVEL_SLOPE / (cues.nearby[: trial.count].std(axis=0) + 1e-3)
    known = rule.known_odds(cues)
    novelty, best = rule.novelty(cues), known.max(axis=1)
    at_stake = trial.panels * trial.right(known)
    others = trial.weights() / trial.weights().sum()
    for column in novel:
        examples = trial.truth[:, column] / trial.truth[:, column].sum()
        sources = len({groups[row - trial.count] for row in np.flatnonzero(examples).tolist()})
        usual = 1 / (len(rule.is_novel) - len(novel))
        frequency = trial.truth[:, column].sum() / (len(trial.known_decisions) + 300)
        prior = max(usual, frequency)

        logits = novelty[:, column] + _OFFSETS[:, None]
        due = _surprise(logits, examples * max(_EAGERNESS * usual, frequency), others).argmin()
        losses = ((logits > best) @ at_stake.T).max(axis=1)
        affordable = np.flatnonzero(losses <= FORGETTING / np.sqrt(len(novel))).max(initial=0)
        rule.offsets[column] = _OFFSETS[min(due, affordable)]

        rule.ceilings[column] = np.log(1 + sources)
        leads = novelty[:, column] + rule.offsets[column] - best
        logits = tempered(leads, _BOLDNESS[:, None], rule.ceilings[column]) + best
        surprise = _surprise(logits, examples * prior, others) * sources / prior
        strain = np.log(_BOLDNESS / _USUAL_BOLDNESS) ** 2 * 2
        rule.boldness[column] = _BOLDNESS[(surprise + strain).argmin()]


def _surprise(logits: Floats, positives: Floats, negatives: Floats) -> Floats:
    """The weighted log loss of each row of logits."""
    surprise: Floats = np.logaddexp(0, -logits) @ positives + np.logaddexp(0, logits) @ negatives
    return surprise
