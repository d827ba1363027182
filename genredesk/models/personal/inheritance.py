"""Finds the library's own genres that are a bundled genre under another name."""

import numpy as np

from genredesk.array_types import Floats
from genredesk.models.personal.neighbourhood import Decided
from genredesk.models.reference_set import ReferenceSet

LEAST_EXAMPLES = 5
LEAST_GROUPS = 3

_SURE = 0.9  # the bundled model calls the examples one genre beyond doubt
# How often an example may stand out from a landmark of that genre, where 0.5 is chance, and how
# much more than that is put down to luck when there is one example.
_SEPARABLE, _LUCK = 0.55, 0.45
_TYPICAL = 0.75  # of the probability that the genre's own landmarks get
_STILL_IN_USE = 0.2  # decisions under the old name, for each under the new
_LEFT_BEHIND = 0.01
_DOUBT = 4  # examples, as it were, that speak for the old name where the likeness is not sure


def inheritance(
    landmarks: ReferenceSet, decided: Decided, nearby: Floats, own: list[int]
) -> Floats:
    """Bundled answers x answers. `own` has the columns of the library's own genres."""
    passed = np.eye(len(landmarks.answers), decided.targets.shape[1], dtype=np.float32)
    counts = decided.targets.sum(axis=0)
    forebears = {column: _forebear(landmarks, decided, nearby, column) for column in own}
    for forebear in set(forebears.values()) - {None}:
        heirs = [column for column in own if forebears[column] == forebear]
        if counts[forebear] <= _STILL_IN_USE * counts[heirs].sum():
            examples = decided.targets[:, heirs].sum(axis=1) > 0.99
            is_sure = np.median(decided.embeddings.shares[examples, forebear]) >= _SURE
            left = _LEFT_BEHIND if is_sure else _DOUBT / (_DOUBT + examples.sum())
            passed[forebear, forebear] = left
            passed[forebear, heirs] = (1 - left) * counts[heirs] / counts[heirs].sum()
    return passed


def _forebear(landmarks: ReferenceSet, decided: Decided, nearby: Floats, column: int) -> int | None:
    # A name given beside another genre adds to it, and replaces nothing.
    rows = np.flatnonzero(decided.targets[:, column] > 0.99)
    if (
        len(rows) < LEAST_EXAMPLES
        or len({decided.groups[row] for row in rows.tolist()}) < LEAST_GROUPS
    ):
        return None
    shares = decided.embeddings.shares[rows]
    usual = landmarks.shares.mean(axis=0)
    candidate = int((np.log(shares + 0.01).mean(axis=0) - np.log(usual + 0.01)).argmax())
    if np.median(shares[:, candidate]) >= _SURE:
        return candidate
    of_landmarks, of_decided = np.split(nearby[:, column], [len(landmarks.labels)])
    for corpus in np.unique(landmarks.corpora):
        peers = (landmarks.labels == candidate) & (landmarks.corpora == corpus)
        if peers.sum() >= LEAST_EXAMPLES:
            separable = (of_decided[rows, None] > of_landmarks[peers]).mean()
            typical = shares[:, candidate].mean() / landmarks.shares[peers, candidate].mean()
            if separable < _SEPARABLE + _LUCK / np.sqrt(len(rows)) and typical > _TYPICAL:
                return candidate
    return None
