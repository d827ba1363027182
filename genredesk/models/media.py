"""The media that a piece can be classified by, each declared once."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

from genredesk.array_types import Floats
from genredesk.features.storage import Features
from genredesk.models.ensemble import Ensemble
from genredesk.models.medium_model import MediumModel
from genredesk.models.prediction import Reason
from genredesk.piece import Piece


class MediumCode(NamedTuple):
    ensemble: Callable[[], Ensemble]  # the `best` method, untrained
    baseline: Callable[[], MediumModel] | None  # the `paper` method, untrained
    measure: Callable[[Features], Floats]  # the vector that a piece's embedding is made from
    reasons: Callable[[Ensemble, Features, str, Piece], list[Reason]]  # for and against a class


@dataclass(frozen=True)
class Medium:
    name: str  # its model files are `<method>-<name>.npz`
    requires: str  # the feature that makes it worth loading
    feature_groups: tuple[str, ...]  # see features/versions.py
    # Imported on first use, so that classifying a score does not wait for the audio decoder.
    code: Callable[[], MediumCode]
    supersedes: str | None = None  # a medium that is silent where this one answers

    def new_model(self, method: str) -> MediumModel | None:
        """Untrained, or None if the method has no model of this medium."""
        build = self.code().ensemble if method == "best" else self.code().baseline
        return build() if build else None


def _score() -> MediumCode:
    from genredesk.models.baselines.score import PaperScoreModel
    from genredesk.models.score import ensemble, reasons

    return MediumCode(ensemble.score_ensemble, PaperScoreModel, ensemble.measure, reasons.reasons)


def _encoder() -> MediumCode:
    from genredesk.models.sound import ensemble, reasons

    return MediumCode(ensemble.encoder_ensemble, None, ensemble.measure_both, reasons.reasons)


def _sound() -> MediumCode:
    from genredesk.models.baselines.sound import BoostedBayesNet
    from genredesk.models.sound import ensemble, reasons

    return MediumCode(ensemble.sound_ensemble, BoostedBayesNet, ensemble.measure, reasons.reasons)


def _lyrics() -> MediumCode:
    from genredesk.models.baselines.lyrics import PaperLyricsModel
    from genredesk.models.lyrics import ensemble, reasons

    return MediumCode(ensemble.lyrics_ensemble, PaperLyricsModel, ensemble.measure, reasons.reasons)


# In order of priority: the first that a piece offers sets its possible answers and its embedding.
MEDIA = {
    medium.name: medium
    for medium in (
        Medium("score", "traits", ("score", "lyrics"), _score),
        Medium("sound", "sound", ("sound",), _sound),
        Medium("encoder", "encoder", ("sound", "encoder"), _encoder, supersedes="sound"),
        Medium("lyrics", "lyrics", ("lyrics",), _lyrics),
    )
}


def not_superseded(names: list[str]) -> list[str]:
    superseded = {MEDIA[name].supersedes for name in names}
    return [name for name in names if name not in superseded]
