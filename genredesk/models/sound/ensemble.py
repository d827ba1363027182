"""The `best` judges of a recording: one for when the encoder is installed, one for when not."""

import numpy as np

from genredesk.array_types import Floats
from genredesk.features.storage import Features
from genredesk.models.ensemble import Ensemble
from genredesk.models.sound.member import SoundMember


def sound_ensemble() -> Ensemble:
    return _ensemble(SoundMember(("sound",)))


def encoder_ensemble() -> Ensemble:
    return _ensemble(SoundMember(("sound", "encoder")))


def _ensemble(member: SoundMember) -> Ensemble:
    return Ensemble({"sound": member}, balance=0.5, derived_weight=0)


def measure(piece: Features) -> Floats:
    return piece["sound"]


def measure_both(piece: Features) -> Floats:
    return np.concatenate([piece["sound"], piece["encoder"]])
