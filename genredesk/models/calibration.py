"""Makes probabilities as sure as held-out pieces show that they may be."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from genredesk.array_types import Floats
from genredesk.models.numeric import TINY, softmax

_PENALTY = 1.0
_USUAL_LOG_ODDS = -5.0  # of shrinkage, where the examples say nothing of it


@dataclass
class ConfidenceCurve:
    """Temperature scaling (Guo et al., 2017), then shrinkage towards a prior.

    Both depend on the piece's gating features and on how sure the model was, so that a piece
    unlike the training set loses the confidence that it would otherwise get by elimination.
    """

    weights: Floats  # (gating features + 1, 2): log inverse temperature, log odds of shrinkage
    prior: Floats  # (classes,)

    def __call__(self, probabilities: Floats, gating: Floats) -> Floats:
        """`probabilities` (n, classes), calibrated. `gating` (n, features) begins with a 1."""
        _, tempered, shrinkage = self._steps(probabilities, _inputs(probabilities, gating))
        calibrated: Floats = tempered + shrinkage * (self.prior - tempered)
        return calibrated

    def _steps(self, probabilities: Floats, inputs: Floats) -> tuple[Floats, Floats, Floats]:
        log_inverse_temperature, log_odds = np.hsplit((inputs @ self.weights).clip(-20, 20), 2)
        logits = np.exp(log_inverse_temperature) * np.log(probabilities + TINY)
        return logits, softmax(logits), 1 / (1 + np.exp(-log_odds - _USUAL_LOG_ODDS))

    @classmethod
    def fit(
        cls, probabilities: Floats, gating: Floats, truth: Floats, weights: Floats, prior: Floats
    ) -> Self:
        """Minimises log loss. `truth` (n, classes) is 1 for every class that would be right."""
        from scipy.optimize import minimize

        inputs, by_chance = _inputs(probabilities, gating), truth @ prior

        def log_loss(point: Floats) -> tuple[float, Floats]:
            curve = cls(point.reshape(-1, 2), prior)
            logits, tempered, shrinkage = curve._steps(probabilities, inputs)
            shrinkage, right = shrinkage[:, 0], np.vecdot(tempered, truth)
            likelihood = right + shrinkage * (by_chance - right) + TINY
            sharpening = np.vecdot(tempered * truth, logits) - right * np.vecdot(tempered, logits)
            slopes = (1 - shrinkage) * np.array([sharpening, shrinkage * (by_chance - right)])
            gradient = -(slopes * weights / likelihood @ inputs).T.ravel()
            loss = -weights @ np.log(likelihood) + _PENALTY * point @ point / 2
            return loss, gradient + _PENALTY * point

        start = np.zeros(2 * inputs.shape[1])
        found = minimize(log_loss, start, jac=True, method="L-BFGS-B", options={"maxiter": 80})
        return cls(found.x.reshape(-1, 2), prior)


def fit_inverse_temperature(logits: Floats, truth: Floats) -> float:
    """The factor on `logits` (n, classes) that gives their softmax the least log loss."""
    from scipy.optimize import minimize_scalar

    def log_loss(factor: float) -> float:
        return float(-np.log(np.vecdot(softmax(factor * logits), truth) + TINY).sum())

    return float(minimize_scalar(log_loss, bounds=(0.05, 50), method="bounded").x)


def _inputs(probabilities: Floats, gating: Floats) -> Floats:
    return np.hstack([gating, probabilities.max(axis=1, keepdims=True) - 0.5])
