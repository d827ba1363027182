"""A recording's confidence in what is suggested first: a genre within Popular, or else a domain.

One softmax over all those answers ranks pieces better than the product of choices down the
taxonomy, so the ensemble's probabilities only divide each answer among its classes.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from genredesk.array_types import Floats, Indices, Mask
from genredesk.features.storage import Features
from genredesk.models.combiner import Combiner
from genredesk.models.hierarchy import Hierarchy
from genredesk.models.numeric import TINY, softmax
from genredesk.models.prediction import DEFAULT_THRESHOLD
from genredesk.models.stacking import HeldOut
from genredesk.models.storage import State, nest, unnest
from genredesk.taxonomy.tree import Taxonomy

SHORT_CLIP, CLIP, WHOLE_TRACK = EXTENTS = range(3)

_SHORTEST_CLIP = 3  # windows
_SOURCE_WEIGHT = 0.3  # of a piece with its source left out, against one with its group
_REGULARISATION = 2
# Of suggestions among the genres that were taught. A library holds others too.
_PRECISION = 0.945
_FEWEST_SUGGESTIONS = 50  # for their precision to be known
_KNEES = (0.83, 0.95)  # the bounds, or a few tidy collections would make it too bold for others
_UNCHANGED_BELOW = 0.55


@dataclass
class SuggestionCurve:
    """A softmax over the answers, then a monotone map that sets the operating point.

    The map brings to the default threshold the confidence above which _PRECISION are right.
    """

    membership: Floats  # (classes, answers)
    combiner: Combiner
    knees: Floats  # by extent: the confidence that becomes the threshold

    def __call__(self, probabilities: Floats, scores: Floats, extents: Indices) -> Floats:
        """Calibrates `probabilities` (n, classes), given the members' `scores` for those pieces."""
        shares = _shares(self.combiner, scores, self.membership)
        first = shares.max(axis=1).clip(1e-6, 1 - 1e-6)
        wanted = (0, _UNCHANGED_BELOW, DEFAULT_THRESHOLD, 1)
        mapped = [np.interp(first, (0, _UNCHANGED_BELOW, knee, 1), wanted) for knee in self.knees]
        given = np.choose(extents, mapped)
        leads = np.arange(shares.shape[1]) == shares.argmax(axis=1, keepdims=True)
        shares *= np.where(leads, (given / first)[:, None], ((1 - given) / (1 - first))[:, None])
        within = probabilities + TINY
        calibrated = within * ((shares / (within @ self.membership)) @ self.membership.T)
        return calibrated / calibrated.sum(axis=1, keepdims=True)

    @classmethod
    def fit(cls, hierarchy: Hierarchy, held_out: HeldOut, extents: Indices) -> Self:
        """`extents` has one for each row. The knees are set on left-out sources, if any were."""
        answers = [broadest_tag(slug, hierarchy.taxonomy) for slug in hierarchy.classes]
        membership = np.equal.outer(answers, list(dict.fromkeys(answers))).astype(np.float32)
        truth = (held_out.truth @ membership).clip(0, 1)
        usable = held_out.taught & (truth.sum(axis=1) == 1)
        rows, truth, extents = held_out.take(usable), truth[usable], extents[usable]
        weights = rows.weights * np.where(rows.by_source, _SOURCE_WEIGHT, 1)
        inputs, constant = _inputs(rows.scores, membership), np.ones((len(truth), 1))
        combiner = Combiner.fit(inputs, constant, truth, weights, _REGULARISATION)

        shares = _shares(combiner, rows.scores, membership)
        right = truth[np.arange(len(truth)), shares.argmax(axis=1)] > 0
        strangest = rows.by_source == rows.by_source.any()
        parts = [strangest & (extents == extent) for extent in EXTENTS]
        knees = [_knee(shares[part].max(axis=1), right[part]) for part in parts]
        # Hearing less never warrants more boldness.
        return cls(membership, combiner, np.maximum.accumulate(knees[::-1])[::-1])

    def state(self) -> State:
        own = {"membership": self.membership, "knees": self.knees}
        return own | nest({"combiner": vars(self.combiner)})

    @classmethod
    def restored(cls, state: State) -> Self:
        return cls(state["membership"], Combiner(**unnest(state, "combiner")), state["knees"])


def broadest_tag(slug: str, taxonomy: Taxonomy) -> str:
    """The node that is suggested first: a genre within Popular, but Jazz for all its genres."""
    return next((n for n in taxonomy.lineage(slug)[::-1] if not taxonomy.nodes[n].too_broad), slug)


def extents_of(pieces: Sequence[Features]) -> Indices:
    """How much of each was heard. That says nothing of genre, but more makes an answer surer."""
    windows, excerpts = np.array([piece["sound_heard"] for piece in pieces]).T
    return np.select([windows < _SHORTEST_CLIP, excerpts == 1], [SHORT_CLIP, CLIP], WHOLE_TRACK)


def _inputs(scores: Floats, membership: Floats) -> Floats:
    """(n, 3 x members, answers): each answer's total score on three scales."""
    totals = scores[..., :-1] @ membership
    compressed, logarithms = np.arcsinh(totals / 0.15), np.log1p(np.maximum(totals, 0) / 0.02)
    return np.hstack([0.5 * totals, 0.15 * compressed, 0.075 * logarithms])


def _shares(combiner: Combiner, scores: Floats, membership: Floats) -> Floats:
    return softmax(combiner.logits(_inputs(scores, membership), np.ones((len(scores), 1))))


def _knee(confidences: Floats, right: Mask) -> float:
    if (confidences >= _KNEES[0]).sum() < _FEWEST_SUGGESTIONS:
        return DEFAULT_THRESHOLD
    order = np.argsort(-confidences)
    counts = np.arange(1, len(order) + 1)
    enough = (right[order].cumsum() / counts >= _PRECISION) & (counts >= _FEWEST_SUGGESTIONS)
    return float(np.clip(confidences[order][enough].min(initial=1), *_KNEES))
