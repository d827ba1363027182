"""Linear maps from a recording's many measurements to a few in which distance means genre."""

from collections.abc import Sequence

import numpy as np

from genredesk.array_types import Floats
from genredesk.models.examples import Example
from genredesk.models.members.exact_ridge import fit_exact_ridge

_TAUGHT_AXES = 64
_TEACHING_NOISE = 0.5


def steady_axes(points: Floats, accidents: Floats) -> Floats:
    """Shrinks the directions of `accidents`: how copies of one recording differ from it."""
    if not len(accidents):
        return np.eye(points.shape[1], dtype=np.float32)
    variances, axes = np.linalg.eigh(accidents.T @ accidents)
    shrunk: Floats = axes / np.sqrt(variances / (variances.mean() + 1e-9) + 1)
    return shrunk / spread(points @ shrunk)


def principal_axes(points: Floats, count: int) -> Floats:
    _, axes = np.linalg.eigh(points.T @ points)
    return axes[:, : -count - 1 : -1]


def taught_axes(
    points: Floats, teacher: Floats, examples: Sequence[Example]
) -> tuple[Floats, Floats]:
    """The map that best imitates the teacher, and each point as mapped without its own group.

    Points mapped by a regression that has seen them lie closer to the teacher than any new
    recording will, and a judge calibrated on those would be too sure of itself.
    """
    targets = teacher @ principal_axes(teacher, _TAUGHT_AXES)
    weights, groups = np.ones(len(examples), np.float32), [example.group for example in examples]
    coefficients, held_out = fit_exact_ridge(
        points @ points.T, targets, weights, groups, _TEACHING_NOISE
    )
    return points.T @ coefficients / spread(held_out), held_out / spread(held_out)


def spread(points: Floats) -> float:
    return float(np.sqrt(points.var(axis=0).sum())) or 1.0
