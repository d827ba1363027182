"""From a piece to its features."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from genredesk.analysis.facets.notation import summarise
from genredesk.features.storage import Features
from genredesk.piece import Piece

if TYPE_CHECKING:
    from genredesk.analysis.pipeline import ScoreAnalysis
    from genredesk.features.score.extract import ScoreState


class Extraction:
    """One piece's features, which calling each of `stages` in order fills in.

    A medium's code is imported only when a piece has that medium. Without `baseline`, the
    features that only the paper's method reads may be left out.
    """

    def __init__(self, piece: Piece, *, baseline: bool = True) -> None:
        self.features: Features = {}
        self.stages: list[Callable[[], None]] = []
        self._score: ScoreState | None = None
        features = self.features
        if (sound := piece.sound) is not None:
            from genredesk.features.sound.extract import sound_features

            self.stages.append(lambda: features.update(sound_features(sound, baseline=baseline)))
        if piece.parts or piece.chords:
            from genredesk.features.score import extract as score

            self._score = score.ScoreState(piece, features)
            self.stages += [partial(stage, self._score) for stage in score.STAGES]
            self.stages.append(partial(_keep_heard, piece, self._score))
        if piece.lyrics:
            from genredesk.features.lyrics import lyrics_features

            self.stages.append(lambda: features.update(lyrics_features(piece.lyrics)))

    def run(self) -> "Extraction":
        """Runs all the stages."""
        for stage in self.stages:
            stage()
        return self

    @property
    def analysis(self) -> "ScoreAnalysis | None":
        """That of the piece's notes and chords, if it has any, once the stages have run."""
        return self._score.analysis if self._score else None


def _keep_heard(piece: Piece, score: "ScoreState") -> None:
    heard = summarise(piece, score.analysis)
    piece.heard = heard if score.features else heard._replace(key=None)  # too little music to tell


def extract(piece: Piece) -> Features:
    """Everything the piece offers as evidence; empty if there is too little music to judge."""
    return Extraction(piece).run().features
