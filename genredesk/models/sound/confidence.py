"""The last step of a recording's calibration, fitted on collections that were left out.

The ensemble is calibrated over its classes, where two styles of one genre count as different.
What is suggested is the broadest node that may be a tag, so that node's share is fitted again.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from genredesk.array_types import Floats, Mask
from genredesk.models.hierarchy import Hierarchy
from genredesk.models.prediction import DEFAULT_THRESHOLD
from genredesk.taxonomy.tree import Taxonomy

_PRECISION = 0.925  # of suggestions, against labels that are themselves sometimes wrong
_FEWEST_SUGGESTIONS = 100  # for their precision to be known
_UNCHANGED_BELOW = 0.55
_MOST_GAIN = 0.06  # or a training set of tidy collections would make it too bold for others
_PENALTY = 5.0
_FULL_LENGTH = 5  # windows


@dataclass
class SuggestionCurve:
    """Platt scaling of the likeliest answer, then a monotone map that sets the operating point.

    The map brings to the default threshold the confidence above which _PRECISION are right.
    """

    membership: Floats  # (classes, answers)
    weights: Floats  # of `_inputs`, added to the answer's log odds
    knee: Floats  # the confidence that becomes the threshold

    def __call__(self, probabilities: Floats, windows: Floats) -> Floats:
        """Calibrates `probabilities` (n, classes). `windows` (n,) is how many were heard."""
        inside, first, second = _leaders(probabilities, self.membership)
        knots = (0, _UNCHANGED_BELOW, float(self.knee), 1)
        scaled = _platt(_inputs(first, second, windows), self.weights)
        given = np.interp(scaled, knots, (0, _UNCHANGED_BELOW, DEFAULT_THRESHOLD, 1))
        given = np.maximum(given, 1.001 * second / (1 - first + second))  # it keeps the lead
        factors = np.where(inside, (given / first)[:, None], ((1 - given) / (1 - first))[:, None])
        calibrated = probabilities * factors.clip(0)
        return calibrated / calibrated.sum(axis=1, keepdims=True)

    @classmethod
    def fit(
        cls, hierarchy: Hierarchy, probabilities: Floats, truth: Floats, windows: Floats
    ) -> Self:
        """`probabilities` are held out, and `truth` (n, classes) is as `Hierarchy.targets`."""
        answers = [broadest_tag(slug, hierarchy.taxonomy) for slug in hierarchy.classes]
        membership = np.equal.outer(answers, list(dict.fromkeys(answers))).astype(np.float32)
        inside, first, second = _leaders(probabilities, membership)
        inputs, right = _inputs(first, second, windows), np.vecdot(truth, inside) > 0
        weights = np.zeros(inputs.shape[1])
        for _ in range(8):  # Newton's method
            scaled = _platt(inputs, weights)
            hessian = inputs.T * (scaled * (1 - scaled)) @ inputs + _PENALTY * np.eye(len(weights))
            weights += np.linalg.solve(hessian, (right - scaled) @ inputs - _PENALTY * weights)
        return cls(membership, weights, np.array(_knee(_platt(inputs, weights), right)))


def broadest_tag(slug: str, taxonomy: Taxonomy) -> str:
    """The node that is suggested first: a genre within Popular, but Jazz for all its genres."""
    return next((n for n in taxonomy.lineage(slug)[::-1] if not taxonomy.nodes[n].too_broad), slug)


def _leaders(probabilities: Floats, membership: Floats) -> tuple[Mask, Floats, Floats]:
    """The classes of each row's likeliest answer, its share, and that of the next."""
    totals = probabilities @ membership
    second, first = np.sort(np.pad(totals, ((0, 0), (1, 0))))[:, -2:].T.clip(1e-6, 1 - 1e-6)
    return membership.T[totals.argmax(axis=1)] > 0, first, second


def _inputs(first: Floats, second: Floats, windows: Floats) -> Floats:
    """Length is no evidence of a genre, but a short clip gives a less certain answer."""
    log_odds, shortness = np.log(first / (1 - first)), np.log(_FULL_LENGTH / windows).clip(0)
    rival = second / (1 - first)
    return np.column_stack([log_odds, np.ones_like(first), rival, shortness, shortness * log_odds])


def _platt(inputs: Floats, weights: Floats) -> Floats:
    return 1 / (1 + np.exp(-inputs[:, 0] - inputs @ weights))


def _knee(confidences: Floats, right: Mask) -> float:
    order = np.argsort(-confidences)
    counts = np.arange(1, len(order) + 1)
    enough = (right[order].cumsum() / counts >= _PRECISION) & (counts >= _FEWEST_SUGGESTIONS)
    lowest = confidences[order][enough].min(initial=DEFAULT_THRESHOLD)
    return max(float(lowest), DEFAULT_THRESHOLD - _MOST_GAIN)
