"""Fits one medium's layer. Every weight is fitted to leave-group-out predictions.

The reference set is a rehearsal set (Robins 1995): it supplies the negative examples of a novel
class, and measures how much the layer makes the bundled model forget.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from genredesk.array_types import Floats
from genredesk.models.numeric import softmax
from genredesk.models.personal.layer import Layer, PersonalStacker, StackerInputs, log_odds
from genredesk.models.personal.local_regression import Decided, regress
from genredesk.models.personal.report import ENOUGH_GROUPS
from genredesk.models.prediction import DEFAULT_THRESHOLD
from genredesk.models.reference_set import Embeddings, ReferenceSet
from genredesk.taxonomy.genre_state import GenreState

# The balanced accuracy on the reference set that teaching one genre may cost.
_KNOWN_FORGETTING = 0.022
_NOVEL_FORGETTING = 0.035

# A Gaussian prior on the stacker's weights.
_PRIOR_MEAN = np.array([0, 2.5, 0.6])
_PRIOR_DEVIATION = np.array([0.15, 1.5, 0.4])
_LEAST_GAIN = 0.7  # log odds; see PersonalStacker.most_gain
_REFERENCE_WEIGHT = 10  # all of its rows together, in decisions, as negative examples
_NOVEL_PRIOR = 0.4  # the weight of its examples against all others, where a threshold is chosen
_NOVEL_SLOPE = 0.4
_OFFSETS = np.linspace(-16, 2, 181)


class Labelled(NamedTuple):
    """Pieces of one medium."""

    embeddings: Embeddings
    labels: Sequence[tuple[str, ...]]  # nodes of any depth
    groups: Sequence[str]  # pieces by one artist or from one album share theirs


class Learned(NamedTuple):
    layer: Layer
    held_out: Floats  # (pieces, classes): each one's probabilities, had its group not been decided


def learn(
    reference: ReferenceSet, labelled: Labelled, state: GenreState, points_only: bool = False
) -> Learned:
    classes, targets = _targets(reference.classes, labelled, state)
    decided = Decided(
        labelled.embeddings, targets, labelled.groups, np.ones(len(targets)), points_only
    )
    coefficients, mean, local = regress(reference, decided)
    count, known = len(reference.labels), len(reference.classes)
    density = np.array(max(np.median(local[count:, : len(classes)].sum(axis=1)), 0.05))
    stacker = PersonalStacker(
        density, np.zeros(3), np.zeros(()), *np.ones((4, len(classes) - known))
    )

    bundled = np.vstack([reference.embeddings.probabilities, labelled.embeddings.probabilities])
    inputs, rehearsal = stacker.inputs(bundled, local), _Rehearsal(reference)
    _fit_known(stacker, inputs, targets, rehearsal)
    _fit_novel(stacker, inputs, decided, rehearsal)
    held_out = stacker.probabilities(bundled[count:], local[count:])
    return Learned(Layer(classes, decided, coefficients, mean, stacker), held_out)


class _Rehearsal:
    """Measures on the reference set, whose rows come first in every input."""

    def __init__(self, reference: ReferenceSet) -> None:
        self.labels, self.count = reference.labels, len(reference.labels)
        rows = []
        for corpus in np.unique(reference.corpora):
            is_in = reference.corpora == corpus
            sizes = np.bincount(self.labels, is_in)[self.labels]
            rows.append(is_in / np.maximum(sizes, 10))
        # (corpora, rows): the weights that give each corpus's balanced accuracy.
        self.balanced = np.array(rows) / np.sum(rows, axis=1, keepdims=True)

    def right(self, scores: Floats) -> Floats:
        return (scores[: self.count].argmax(axis=1) == self.labels) * 1.0


def _targets(known: list[str], labelled: Labelled, state: GenreState) -> tuple[list[str], Floats]:
    """A label is shared among the known classes within it, as the bundled model shares them.

    One with none within it is a novel class.
    """
    within: dict[str, list[int]] = {}
    for column, slug in enumerate(map(state.current, known)):
        for above in state.taxonomy.lineage(slug) if slug in state.taxonomy else ():
            within.setdefault(above, []).append(column)
    novel = sorted({label for labels in labelled.labels for label in labels} - within.keys())
    classes = [*known, *(label for label in novel if label not in known)]
    columns = {label: column for column, label in enumerate(classes)}
    targets = np.zeros((len(labelled.labels), len(classes)), np.float32)
    for row, labels in enumerate(labelled.labels):
        for label in labels:
            if label in within:
                shares = labelled.embeddings.probabilities[row, within[label]] + 1e-6
                targets[row, within[label]] += shares / shares.sum()
            else:
                targets[row, columns[label]] += 1
    return classes, targets / targets.sum(axis=1, keepdims=True)


def _fit_known(
    stacker: PersonalStacker, inputs: StackerInputs, targets: Floats, rehearsal: _Rehearsal
) -> None:
    """The MAP weights of a conditional logit model, shrunk until they forget little enough."""
    from scipy.optimize import minimize

    known = inputs.log_probabilities.shape[1]
    rows = np.flatnonzero(targets[:, known:].sum(axis=1) == 0)
    if not len(rows):
        return
    truth = targets[rows, :known]
    logs, features = (one[rehearsal.count + rows] for one in inputs[:2])

    def loss(weights: Floats) -> tuple[float, Floats]:
        probabilities = softmax(logs + features @ weights)
        z = (weights - _PRIOR_MEAN) / _PRIOR_DEVIATION
        log_loss = -(truth * np.log(probabilities + 1e-12)).sum()
        gradient = np.tensordot(probabilities - truth, features, 2)
        return log_loss + z @ z / 2, gradient + z / _PRIOR_DEVIATION

    weights = minimize(loss, _PRIOR_MEAN, jac=True, method="L-BFGS-B").x
    # Decisions on one or two genres say little of the rest of the library, so must not crowd it.
    usage = truth.mean(axis=0)
    entropy = -usage @ np.log(usage + 1e-9)
    stacker.most_gain = np.array(_LEAST_GAIN + entropy)
    before, is_taught = rehearsal.right(inputs.log_probabilities), usage[rehearsal.labels] > 0
    for shrinkage in np.linspace(1, 0, 11):
        stacker.weights = weights * shrinkage
        lost = before - rehearsal.right(stacker.known_log_probabilities(inputs))
        # What a taught genre gains excuses no other's loss.
        forgotten = rehearsal.balanced @ np.where(is_taught, lost.clip(0), lost)
        if forgotten.max() <= _KNOWN_FORGETTING * np.exp(entropy):
            break


def _fit_novel(
    stacker: PersonalStacker, inputs: StackerInputs, decided: Decided, rehearsal: _Rehearsal
) -> None:
    """One against the rest: the offset of least log loss among those that forget little enough."""
    count, known = rehearsal.count, inputs.log_probabilities.shape[1]
    targets = decided.targets[:, known:]
    stacker.scales = 1 / (inputs.novel_scores[:count].std(axis=0) + 1e-3)
    logs = stacker.known_log_probabilities(inputs)
    best, at_stake = logs.max(axis=1), rehearsal.balanced * rehearsal.right(logs)
    negatives = np.append(np.full(count, _REFERENCE_WEIGHT / count), targets.sum(axis=1) == 0)
    for column, shares in enumerate(targets.T):
        examples = np.flatnonzero(shares)
        scores = inputs.novel_scores[:, column] * stacker.scales[column]
        logits = scores + _OFFSETS[:, None]
        missed = np.average(np.logaddexp(0, -logits[:, count + examples]), 1, shares[examples])
        claimed = np.average(np.logaddexp(0, logits), 1, negatives)
        # Left out, a lone album scores as nothing, and must not lower the threshold to that.
        groups = len({decided.groups[row] for row in examples.tolist()})
        likeliest = (missed * _NOVEL_PRIOR * min(groups / ENOUGH_GROUPS, 1) + claimed).argmin()
        forgotten = ((logits > best)[:, :count] @ at_stake.T).max(axis=1)
        is_affordable = forgotten <= _NOVEL_FORGETTING / np.sqrt(targets.shape[1])
        offset = _OFFSETS[min(likeliest, np.flatnonzero(is_affordable).max(initial=0))]
        stacker.offsets[column] = offset

        # Music unlike anything in the reference set scores high for want of negative examples.
        # So a piece is sure only if it scores as a typical example does.
        margins = np.maximum(scores + offset - best, 1)
        needed = (log_odds(np.array(DEFAULT_THRESHOLD)) - best) / margins
        stacker.slopes[column] = min(_NOVEL_SLOPE, np.median(needed[count + examples]))
        # Laplace's rule of succession, with each album or artist as one observation.
        stacker.ceilings[column] = np.log(1 + groups)
