"""One medium's personal layer: from a piece's embedding to its probabilities in this library.

It is stacked generalisation (Wolpert 1992): the bundled model and `local_regression` are the two
learners, and a `PersonalStacker` combines them. The *known* classes, which the bundled model has,
come first in every array. The *novel* ones, which only decisions teach, follow.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from genredesk.array_types import Floats
from genredesk.models.numeric import softmax
from genredesk.models.personal.local_regression import Decided, regress, similarity, support
from genredesk.models.reference_set import Embeddings, ReferenceSet

_FLOOR = 1e-4  # no class is so unlikely that decisions could not bring it back
_ARCSINH_SCALE = 0.03  # past this, more decisions nearby count as their logarithm
# A novel class that does not lead takes next to nothing, and so unsettles no sure piece.
_TRAILING_SLOPE = 6.0
_BATCH = 512
_NO_WEIGHT = 1e-6  # of a piece that is asked about and teaches nothing


class StackerInputs(NamedTuple):
    log_probabilities: Floats  # (pieces, known), the bundled model's
    features: Floats  # (pieces, known, 3), whose weighted sum corrects those
    novel_scores: Floats  # (pieces, novel), the share of decisions nearby that name each


@dataclass
class PersonalStacker:
    """A known class's logit is log p + `weights` · features, where the features are

    - density x log p, a temperature that acts only where there are decisions;
    - the residual of the decisions nearby, against what the bundled model said of those pieces;
    - the share of the decisions nearby that name the class, on an arcsinh scale.

    A novel class's *margin* is its scaled score, plus its offset, less the best known log
    probability. It is the best guess where that is positive.
    """

    usual_density: Floats  # how much of a decided piece's neighbourhood is decided
    weights: Floats
    most_gain: Floats  # in log odds, that corrections add to a class past even odds
    # One for each novel class:
    scales: Floats
    offsets: Floats
    slopes: Floats  # log odds for each unit of a positive margin
    ceilings: Floats  # its highest log odds against all known classes

    def inputs(self, probabilities: Floats, local: Floats) -> StackerInputs:
        """`local` (pieces, classes + known) is the local regression's prediction."""
        known = probabilities.shape[1]
        decided, expected = local[:, :-known], local[:, -known:]
        logs = np.log(probabilities + _FLOOR)
        density = np.clip(decided.sum(axis=1, keepdims=True) / self.usual_density, 0, 1)
        nearby = decided[:, :known]
        features = [density * logs, nearby - expected, np.arcsinh(nearby / _ARCSINH_SCALE)]
        return StackerInputs(logs, np.stack(features, axis=2), decided[:, known:])

    def known_log_probabilities(self, inputs: StackerInputs) -> Floats:
        """(pieces, known), as if there were no novel classes."""
        logits = inputs.log_probabilities + inputs.features @ self.weights
        after = log_odds(softmax(logits).clip(1e-12, 1 - 1e-6))
        before = log_odds(np.exp(inputs.log_probabilities).clip(0.5, 1 - 1e-6))
        excess = np.maximum(after - before - self.most_gain, 0)  # zero but for a sure winner
        return np.log(softmax(logits - excess) + 1e-30)

    def probabilities(self, bundled: Floats, local: Floats) -> Floats:
        """(pieces, classes)."""
        inputs = self.inputs(bundled, local)
        known = self.known_log_probabilities(inputs)
        best = known.max(axis=1, keepdims=True)
        margins = inputs.novel_scores * self.scales + self.offsets - best
        # The last term keeps the order of two classes that are both at their ceilings.
        leading = np.minimum(best + margins * self.slopes, self.ceilings + margins * 1e-3)
        novel = np.where(margins > 0, leading, best + margins * _TRAILING_SLOPE)
        return softmax(np.hstack([known, novel]))


def log_odds(probabilities: Floats) -> Floats:
    return np.log(probabilities) - np.log1p(-probabilities)


class Layer:
    def __init__(
        self,
        classes: list[str],
        decided: Decided,
        coefficients: Floats,
        mean: Floats,
        stacker: PersonalStacker,
    ) -> None:
        self.classes, self.decided, self.stacker = classes, decided, stacker
        self.coefficients, self.mean = coefficients, mean
        self._support: Floats | None = None

    @property
    def novel(self) -> list[str]:
        return self.classes[self.decided.embeddings.probabilities.shape[1] :]

    def probabilities(self, reference: ReferenceSet, embeddings: Embeddings) -> Floats:
        """(pieces, classes)."""
        if self._support is None:
            self._support = support(reference, self.decided)
        rows = reference.coordinates(embeddings, self.decided.points_only)
        local = [
            similarity(rows[start : start + _BATCH], self._support) @ self.coefficients
            for start in range(0, len(rows), _BATCH)
        ]
        return self.stacker.probabilities(embeddings.probabilities, np.vstack(local) + self.mean)

    def held_out_probabilities(
        self, reference: ReferenceSet, asked: Embeddings, groups: Sequence[str]
    ) -> Floats:
        """What it would say of each piece, had it learned from none of that piece's group."""
        embeddings, targets, own_groups, weights, points_only = self.decided
        rows = {key: row for row, key in enumerate(zip(embeddings.pack(), own_groups, strict=True))}
        keys = list(zip(asked.pack(), groups, strict=True))
        new = np.array([place for place, key in enumerate(keys) if key not in rows], np.intp)
        rows |= {keys[place]: row for row, place in enumerate(new, len(targets))}
        together = Decided(
            Embeddings.unpack(embeddings.pack() + asked.take(new).pack()),
            np.pad(targets, ((0, len(new)), (0, 0))),
            [*own_groups, *(groups[place] for place in new)],
            np.append(weights, np.full(len(new), _NO_WEIGHT)),
            points_only,
        )
        local = regress(reference, together).held_out[len(reference.labels) :]
        return self.stacker.probabilities(asked.probabilities, local[[rows[key] for key in keys]])
