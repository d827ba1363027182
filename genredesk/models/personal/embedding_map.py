"""Carries embeddings over from an earlier release, for examples whose features are not at hand.

A map is a ridge regression, fitted on pieces that both releases analysed (tools/embedding_maps.py).
It predicts a piece's measurements and log probabilities, and not its point, so that it stays true
while the features do, however often the bundled models are trained again.
"""

import re
from dataclasses import dataclass, fields
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from genredesk.array_types import Floats
from genredesk.features.versions import signature
from genredesk.models.media import MEDIA
from genredesk.models.reference_set import NEGLIGIBLE, STEP, Embeddings, ReferenceSet
from genredesk.models.storage import State
from genredesk.paths import RESOURCES

MAPS = RESOURCES / "embedding_maps"

_ALPHA = 0.3  # the ridge penalty
_OUTLIER = 4  # standard deviations


@dataclass
class EmbeddingMap:
    signature: NDArray[np.str_]  # of the features that it predicts the measurements of
    classes: NDArray[np.str_]
    input_mean: Floats
    coefficients: NDArray[np.float16]  # (inputs, measurements + classes), for z-scores
    mean: Floats
    deviation: Floats

    @classmethod
    def fit(
        cls,
        old: Embeddings,
        medium: str,
        measured: Floats,
        probabilities: Floats,
        classes: list[str],
    ) -> "EmbeddingMap":
        """Row for row, `measured` and `probabilities` are this release's, in `medium`."""
        inputs, outputs = _inputs(old), np.hstack([measured, np.log(probabilities + NEGLIGIBLE)])
        input_mean, mean, deviation = inputs.mean(0), outputs.mean(0), outputs.std(0) + 1e-6
        inputs, scores = inputs - input_mean, ((outputs - mean) / deviation)
        scores[:, : measured.shape[1]] = scores[:, : measured.shape[1]].clip(-_OUTLIER, _OUTLIER)
        gram = inputs.T @ inputs + _ALPHA * np.eye(inputs.shape[1])
        coefficients = np.linalg.solve(gram, inputs.T @ scores).astype(np.float16)
        made_for = np.array(signature(MEDIA[medium].feature_groups))
        return cls(made_for, np.array(classes), input_mean, coefficients, mean, deviation)

    def state(self) -> State:
        return {field.name: getattr(self, field.name) for field in fields(self)}

    def apply(self, old: Embeddings, reference: ReferenceSet) -> Embeddings:
        outputs = (_inputs(old) - self.input_mean) @ self.coefficients * self.deviation + self.mean
        measured, logs = np.hsplit(outputs, [-len(self.classes)])
        placing = np.equal.outer(self.classes, reference.answers)
        probabilities = (np.exp(logs.clip(max=0)) - NEGLIGIBLE).clip(0) @ placing + 1e-5
        return reference.project(measured, probabilities / probabilities.sum(1, keepdims=True))


def map_file(release: str, source: str, target: str) -> Path:
    return MAPS / f"{release}-{source}-{target}.npz"


def maps_from(release: str, source: str) -> dict[str, EmbeddingMap]:
    """By the medium that they lead to. `release` is a version of the bundled model."""
    maps = {}
    for target, medium in MEDIA.items() if re.fullmatch(r"\w{1,20}-\w{8}", release) else ():
        if (file := map_file(release, source, target)).is_file():
            with np.load(file, allow_pickle=False) as archive:
                found = EmbeddingMap(**archive)
            if found.signature == signature(medium.feature_groups):
                maps[target] = found
    return maps


def _inputs(old: Embeddings) -> Floats:
    logs = np.log(old.probabilities + NEGLIGIBLE) / 30  # about the scale of a point's coordinates
    return np.hstack([old.points * STEP, logs, old.probabilities / 3], dtype=np.float32)
