"""One node of the hierarchy: weighs its members' scores into calibrated probabilities."""

from dataclasses import dataclass

import numpy as np

from genredesk.array_types import Floats
from genredesk.models.numeric import TINY, softmax

# Genres have few artists, so anything beyond plain trust in a member is easily overfitted.
# Each pair is for the constant, and for the gating features after it.
_TRUST_PENALTIES = (0.06, 0.4)
_BIAS_PENALTIES = (5.0, 10.0)
_MIXING_PENALTY = 3.0
_STOPPING = {"maxiter": 150, "ftol": 1e-5}


@dataclass
class Combiner:
    """A softmax over the node's options, fitted to the members' held-out scores.

    This is stacking (Wolpert, 1992) with feature-weighted trust (Sill et al., 2009). `scores` is
    (pieces, inputs, options). `gating` is (pieces, features): a constant 1, then such things as
    which views a piece has. It sets how far each input is trusted.
    """

    trust: Floats  # (features, inputs)
    bias: Floats  # (features, options)
    mixing: Floats  # (options, options): what a score for one option says of its neighbours

    def logits(self, scores: Floats, gating: Floats) -> Floats:
        return self._logits(scores, scores.sum(axis=1), gating)

    def _logits(self, scores: Floats, summed: Floats, gating: Floats) -> Floats:
        weighed = ((gating @ self.trust)[:, None] @ scores)[:, 0]
        logits: Floats = weighed + gating @ self.bias + summed @ self.mixing
        return logits

    @classmethod
    def fit(
        cls,
        scores: Floats,
        gating: Floats,
        truth: Floats,
        weights: Floats,
        regularisation: float = 1,
    ) -> "Combiner":
        """`regularisation` multiplies every penalty but that on plain trust."""
        from scipy.optimize import minimize

        _, inputs, options = scores.shape
        shapes = [(gating.shape[1], inputs), (gating.shape[1], options), (options, options)]
        sizes = [rows * columns for rows, columns in shapes]
        penalties = np.repeat(
            [*_TRUST_PENALTIES, *_BIAS_PENALTIES, _MIXING_PENALTY],
            [inputs, sizes[0] - inputs, options, sizes[1] - options, sizes[2]],
        )
        penalties[inputs:] *= regularisation
        # Scores are small and biases are not; equal steps for both would converge slowly.
        steps = np.repeat([1.0, 0.15, 0.7], sizes)
        steps = np.minimum(steps, 5 / np.sqrt(penalties))
        scores, gating = scores.astype(np.float64), gating.astype(np.float64)
        summed = scores.sum(axis=1)

        def build(point: Floats) -> Combiner:
            parts = np.split(point * steps, np.cumsum(sizes[:-1]))
            return cls(*(part.reshape(shape) for part, shape in zip(parts, shapes, strict=True)))

        def loss(point: Floats) -> tuple[float, Floats]:
            probabilities = softmax(build(point)._logits(scores, summed, gating))
            errors = (probabilities - truth) * weights[:, None]
            slopes = (
                gating.T @ (scores @ errors[:, :, None])[:, :, 0],
                gating.T @ errors,
                summed.T @ errors,
            )
            parameters = point * steps
            log_loss = -weights @ np.log((probabilities * truth).sum(axis=1) + TINY)
            gradient = np.concatenate([slope.ravel() for slope in slopes]) + penalties * parameters
            return log_loss + penalties @ parameters**2 / 2, gradient * steps

        found = minimize(loss, np.zeros(sum(sizes)), jac=True, method="L-BFGS-B", options=_STOPPING)
        return build(found.x)
