"""The `best` judges of a recording: one for when the encoder is installed, one for when not."""

from genredesk.models.ensemble import Ensemble
from genredesk.models.sound.member import SoundMember


def sound_ensemble() -> Ensemble:
    return _ensemble(SoundMember(("sound",)))


def encoder_ensemble() -> Ensemble:
    return _ensemble(SoundMember(("sound", "encoder")))


def _ensemble(member: SoundMember) -> Ensemble:
    return Ensemble({"sound": member}, balance=0, derived_weight=0)
