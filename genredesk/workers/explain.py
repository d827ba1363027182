"""One piece in full: what was heard in it, the answer, and the reasons that counted most."""

from dataclasses import dataclass
from pathlib import Path

from genredesk.analysis.arrays import spans
from genredesk.analysis.chords.recognition import NO_ROOT
from genredesk.analysis.pipeline import ScoreAnalysis
from genredesk.errors import UnreadableError
from genredesk.features.extract import Extraction
from genredesk.features.storage import Features
from genredesk.models.active import ModelChoice
from genredesk.models.classifier import Classifier
from genredesk.models.media import MEDIA
from genredesk.models.personal.classifier import PersonalClassifier
from genredesk.models.prediction import Prediction, Reason
from genredesk.piece import Kind, Piece
from genredesk.readers import read_pieces
from genredesk.readers.audio.recording import add_sound

_REASONS_FOR = 4  # of each medium
_REASONS_AGAINST = 1


@dataclass(frozen=True)
class Insight:
    piece: Piece
    analysis: ScoreAnalysis | None  # None for recordings and lyrics
    prediction: Prediction
    reasons: list[Reason]  # the strongest for the genre first, then those against it


def explain_piece(path: Path, index: int, model: ModelChoice) -> Insight:
    pieces = read_pieces(path, sound=False)
    if index >= len(pieces):
        raise UnreadableError("the file no longer holds this piece; scan it again")
    if error := pieces[index].error:
        raise UnreadableError(error)
    if pieces[index].kind == Kind.RECORDING:  # of a disc image, only this track is decoded
        add_sound(path, pieces[index])
    return explain(pieces[index], model.load())


def explain(piece: Piece, classifier: Classifier) -> Insight:
    extraction = Extraction(piece).run()
    features, analysis = extraction.features, extraction.analysis
    [prediction] = classifier.predict([features])
    reasons = reasons_for(piece, features, prediction, classifier)
    return Insight(piece, analysis, prediction, [_located(one, analysis) for one in reasons])


def reasons_for(
    piece: Piece, features: Features, prediction: Prediction, classifier: Classifier
) -> list[Reason]:
    """The strongest for the genre first, then those against. The paper's methods give none."""
    reasons: list[Reason] = []
    if prediction.genre is not None and classifier.method == "best":
        if isinstance(classifier, PersonalClassifier):
            reasons = classifier.reasons(prediction)
        for name in classifier.media_of(features):
            ensemble = classifier.ensemble(name)
            if answer := _nearest_answer(prediction, ensemble.hierarchy.nodes):
                reasons += _strongest(MEDIA[name].code().reasons(ensemble, features, answer, piece))
    return sorted(reasons, key=lambda reason: (reason.weight < 0, -abs(reason.weight)))


def _located(reason: Reason, analysis: ScoreAnalysis | None) -> Reason:
    """With the `spans` in which its chords are played."""
    if not (reason.chords and analysis):
        return reason
    beats, sounding = analysis.progression.beats, analysis.progression.roots != NO_ROOT
    starts, lengths = beats[sounding].tolist(), spans(beats, analysis.length)[sounding].tolist()
    return reason._replace(
        spans=tuple((starts[a], starts[z] + lengths[z]) for a, z in reason.chords)
    )


def _nearest_answer(prediction: Prediction, answers: list[str]) -> str | None:
    return next((a for a in (prediction.genre, prediction.domain) if a in answers), None)


def _strongest(reasons: list[Reason]) -> list[Reason]:
    ranked = sorted(reasons, key=lambda reason: -reason.weight)
    supporting = [reason for reason in ranked[:_REASONS_FOR] if reason.weight > 0]
    return supporting + [reason for reason in ranked[-_REASONS_AGAINST:] if reason.weight < 0]
