"""One node of the hierarchy: weighs its members' scores into calibrated probabilities."""

from dataclasses import dataclass

import numpy as np

from genredesk.array_types import Floats
from genredesk.models.numeric import softmax

# Genres have few artists, so anything beyond plain trust in a member is easily overfitted.
# Each pair is for the constant, and for the circumstances after it.
_TRUST_PENALTIES = (0.06, 0.4)
_BIAS_PENALTIES = (5.0, 10.0)
_MIXING_PENALTY = 3.0


@dataclass
class Combiner:
    """A softmax over the node's options, fitted to the members' held-out scores.

    `scores` is pieces x members x options. `context` is pieces x circumstances: a constant 1,
    then such things as which views a piece has. It sets how far each member is trusted.
    """

    trust: Floats  # circumstances x members
    bias: Floats  # circumstances x options
    mixing: Floats  # options x options: what a score for one option says of its neighbours

    def logits(self, scores: Floats, context: Floats) -> Floats:
        weighed = np.einsum("nm,nmk->nk", context @ self.trust, scores)
        logits: Floats = weighed + context @ self.bias + scores.sum(axis=1) @ self.mixing
        return logits

    def slopes(self, context: Floats, option_weights: Floats) -> Floats:
        """How a weighted sum of one piece's logits moves with each score: members x options."""
        return np.outer(context @ self.trust, option_weights) + self.mixing @ option_weights

    @classmethod
    def fit(cls, scores: Floats, context: Floats, truth: Floats, weights: Floats) -> "Combiner":
        from scipy.optimize import minimize

        _, members, options = scores.shape
        shapes = [(context.shape[1], members), (context.shape[1], options), (options, options)]
        sizes = [rows * columns for rows, columns in shapes]
        penalties = np.repeat(
            [*_TRUST_PENALTIES, *_BIAS_PENALTIES, _MIXING_PENALTY],
            [members, sizes[0] - members, options, sizes[1] - options, sizes[2]],
        )
        # Scores are small and biases are not; equal steps for both would converge slowly.
        steps = np.repeat([1.0, 0.15, 0.7], sizes)
        scores, context = scores.astype(np.float64), context.astype(np.float64)
        summed = scores.sum(axis=1)

        def build(point: Floats) -> Combiner:
            parts = np.split(point * steps, np.cumsum(sizes[:-1]))
            return cls(*(part.reshape(shape) for part, shape in zip(parts, shapes, strict=True)))

        def loss(point: Floats) -> tuple[float, Floats]:
            shares = softmax(build(point).logits(scores, context))
            errors = (shares - truth) * weights[:, None]
            slopes = (
                context.T @ np.einsum("nmk,nk->nm", scores, errors),
                context.T @ errors,
                summed.T @ errors,
            )
            parameters = point * steps
            surprise = -weights @ np.log((shares * truth).sum(axis=1) + 1e-12)
            gradient = np.concatenate([slope.ravel() for slope in slopes]) + penalties * parameters
            return surprise + penalties @ parameters**2 / 2, gradient * steps

        found = minimize(
            loss, np.zeros(sum(sizes)), jac=True, method="L-BFGS-B", options={"maxiter": 150}
        )
        return build(found.x)


def fit_sharpness(logits: Floats, truth: Floats) -> float:
    """The factor on `logits` that makes their softmax best calibrated."""
    from scipy.optimize import minimize_scalar

    def surprise(factor: float) -> float:
        return float(-np.log((softmax(factor * logits) * truth).sum(axis=1) + 1e-12).sum())

    return float(minimize_scalar(surprise, bounds=(0.05, 50), method="bounded").x)
