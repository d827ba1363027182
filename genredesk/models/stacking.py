"""From the members' scores to calibrated probabilities, over a tree of any depth."""

from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np

from genredesk.array_types import Floats, Indices, Mask
from genredesk.models.calibration import ConfidenceCurve
from genredesk.models.combiner import Combiner
from genredesk.models.hierarchy import Branch, Hierarchy
from genredesk.models.numeric import softmax, standardised
from genredesk.models.storage import State, nest, unnest

# Scores estimate probabilities. Ridge's are noise near zero, and a softmax's are telling there,
# so a combiner gets each on two scales: arcsinh, linear below the first of these, and logarithmic
# above the second.
_LINEAR_BELOW = 0.15
_LOGARITHMIC_ABOVE = 0.002
_GATING_SPREAD = 0.3  # brings familiarity to the size of the other gating features


class HeldOut(NamedTuple):
    """A row for each test piece of each fold, scored by members that never saw it."""

    examples: Indices
    folds: Indices
    by_source: Mask  # whether its whole source was left out, or only its group
    taught: Mask  # whether the fold's training set had its label
    scores: Floats  # (rows, members, classes + 1)
    gating: Floats  # (rows, gating features)
    truth: Floats  # (rows, classes): 1 for its label's class, or for each under its label
    weights: Floats

    def take(self, rows: Mask) -> "HeldOut":
        return HeldOut(*(field[rows] for field in self))  # type: ignore[arg-type]


@dataclass
class Stacker:
    """A combiner at each branch of the hierarchy, and a confidence curve over their product."""

    hierarchy: Hierarchy
    usual_familiarity: Floats  # its mean and its standard deviation
    combiners: dict[str, Combiner]
    curve: ConfidenceCurve | None

    def probabilities(self, scores: Floats, gating: Floats) -> Floats:
        """(pieces, classes), from `scores` and `gating` as `HeldOut` has them."""
        gating = self._with_familiarity(scores, gating)
        probabilities = np.ones((len(scores), len(self.hierarchy.classes)))
        for node, branch in self.hierarchy.branches.items():
            logits = self.combiners[node].logits(_inputs(branch, scores), gating)
            probabilities[:, branch.columns] *= branch.spread(softmax(logits))
        return self.curve(probabilities, gating) if self.curve else probabilities

    @classmethod
    def fit(
        cls, hierarchy: Hierarchy, held_out: HeldOut, regularisation: float, emphasis: float
    ) -> Self:
        """The curve learns from combiners that were fitted on the other half of the folds.

        It also learns from pieces whose label was never taught, as a library holds some.
        For it, the rows with their source left out weigh `emphasis` times as much.
        """
        scores, gating = held_out.scores, held_out.gating
        familiarity = scores[:, :, -1].sum(axis=1)
        blank = cls(hierarchy, np.array([familiarity.mean(), familiarity.std() + 1e-3]), {}, None)
        probabilities = np.empty(held_out.truth.shape)
        for half in (held_out.folds % 2 == 0, held_out.folds % 2 == 1):
            other = blank._with_combiners(held_out.take(~half), regularisation)
            probabilities[half] = other.probabilities(scores[half], gating[half])
        membership = hierarchy.genre_membership
        prior = membership @ (1 / membership.sum(axis=0)) / len(hierarchy.genres)
        gating = blank._with_familiarity(scores, gating)
        weights = held_out.weights * np.where(held_out.by_source, emphasis, 1)
        curve = ConfidenceCurve.fit(probabilities, gating, held_out.truth, weights, prior)
        return replace(blank._with_combiners(held_out, regularisation), curve=curve)

    def _with_combiners(self, held_out: HeldOut, regularisation: float) -> Self:
        gating, combiners = self._with_familiarity(held_out.scores, held_out.gating), {}
        for node, branch in self.hierarchy.branches.items():
            options = branch.maxima(held_out.truth)
            rows = held_out.taught & (options.sum(axis=1) == 1)
            combiners[node] = Combiner.fit(
                _inputs(branch, held_out.scores[rows]),
                gating[rows],
                options[rows],
                held_out.weights[rows],
                regularisation,
            )
        return replace(self, combiners=combiners)

    def state(self) -> State:
        parts = {f"nodes/{place}": vars(one) for place, one in enumerate(self.combiners.values())}
        return nest(parts | {"curve": vars(self.curve)}) | {"familiarity": self.usual_familiarity}

    @classmethod
    def restored(cls, hierarchy: Hierarchy, state: State) -> Self:
        combiners = {
            node: Combiner(**unnest(state, f"nodes/{place}"))
            for place, node in enumerate(hierarchy.branches)
        }
        curve = ConfidenceCurve(**unnest(state, "curve"))
        return cls(hierarchy, state["familiarity"], combiners, curve)

    def _with_familiarity(self, scores: Floats, gating: Floats) -> Floats:
        familiarity = standardised(scores[:, :, -1].sum(axis=1), *self.usual_familiarity)
        return np.column_stack([np.ones(len(gating)), gating, _GATING_SPREAD * familiarity])


def _inputs(branch: Branch, scores: Floats) -> Floats:
    """(pieces, 3 x members, options): each option's total on both scales, and its best class."""
    totals = branch.totals(scores)
    compressed = np.arcsinh(np.hstack([totals, branch.maxima(scores)]) / _LINEAR_BELOW)
    logarithms = np.log1p(np.maximum(totals, 0) / _LOGARITHMIC_ABOVE)
    return np.hstack([compressed, logarithms / 2]) * _LINEAR_BELOW
