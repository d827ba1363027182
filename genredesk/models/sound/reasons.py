"""Why a recording got its answer: what is true of it and typical of the genre."""

import numpy as np

from genredesk.features.sound.descriptors import sound_descriptors
from genredesk.features.storage import Features
from genredesk.models.ensemble import Ensemble
from genredesk.models.prediction import Reason
from genredesk.models.sound.ensemble import VIEW, SoundEnsemble
from genredesk.models.sound.facts import facts, phrase
from genredesk.piece import Piece, Sound

_MOST_FACTS = 4
_NEIGHBOURS = 10
_FEWEST_ALIKE = 3
_ALIKE_WEIGHT = 0.13  # ten in ten rank with the most telling facts


def reasons(model: Ensemble, features: Features, answer: str, piece: Piece) -> list[Reason]:
    assert isinstance(model, SoundEnsemble)
    found = _facts(model, answer, piece.sound) if piece.sound else []
    alike = int(model.hierarchy.within(answer)[model.neighbours(features, _NEIGHBOURS)].sum())
    if alike >= (_FEWEST_ALIKE if found else 1):
        name = model.hierarchy.taxonomy.name(answer)
        verb = "is" if alike == 1 else "are"
        text = f"{alike} of the {_NEIGHBOURS} most similar recordings it knows {verb} {name}"
        found.append(Reason(VIEW, text, _ALIKE_WEIGHT * alike))
    return found


def _facts(model: SoundEnsemble, answer: str, sound: Sound) -> list[Reason]:
    descriptors = sound_descriptors(sound)
    [true] = facts(descriptors[None], model.quartiles)
    weights = model.typicality.weights(answer) * true
    chosen: list[int] = []
    for fact in np.argsort(-weights, kind="stable")[: np.count_nonzero(weights)].tolist():
        if len(chosen) < _MOST_FACTS and not model.typicality.has_twin(fact, chosen):
            chosen.append(fact)
    found = [Reason(VIEW, phrase(fact, descriptors), float(weights[fact])) for fact in chosen]
    objections = model.typicality.objections(answer) * true
    if (weight := float(objections.min())) < 0:
        found.append(Reason(VIEW, phrase(int(objections.argmin()), descriptors), weight))
    return found
