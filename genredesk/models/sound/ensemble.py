"""The `best` judges of a recording: one for when the encoder is installed, one for when not."""

from collections.abc import Sequence

import numpy as np

from genredesk.array_types import Floats
from genredesk.features.storage import Features
from genredesk.models.ensemble import Ensemble
from genredesk.models.one_view import OneViewEnsemble
from genredesk.models.sound.member import SoundMember

# Confidence as fitted on the corpus, and as given. Middling answers are right more often than
# the fit says.
_FITTED = (0, 0.35, 0.5, 0.7, 0.9, 1)
_GIVEN = (0, 0.35, 0.55, 0.76, 0.9, 0.99)


class SoundEnsemble(OneViewEnsemble):
    def combine(self, pieces: Sequence[Features], scores: Floats) -> Floats:
        shares = super().combine(pieces, scores) + 1e-9
        if len(self.classes) == 1:
            return np.ones_like(shares)
        best = np.arange(len(self.classes)) == shares.argmax(axis=1)[:, None]
        confidence = np.interp(shares.max(axis=1, keepdims=True), _FITTED, _GIVEN)
        others = np.where(best, 0, shares)
        given: Floats = np.where(
            best, confidence, (1 - confidence) * others / others.sum(1, keepdims=True)
        )
        return given


def sound_ensemble() -> Ensemble:
    return _ensemble(SoundMember(("sound",)))


def encoder_ensemble() -> Ensemble:
    return _ensemble(SoundMember(("sound", "encoder")))


def _ensemble(member: SoundMember) -> Ensemble:
    return SoundEnsemble({"sound": member}, balance=0.5, derived_weight=0)


def measure(piece: Features) -> Floats:
    return piece["sound"]


def measure_both(piece: Features) -> Floats:
    return np.concatenate([piece["sound"], piece["encoder"]])
