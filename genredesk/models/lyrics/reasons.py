"""The words of a song that are typical of its genre."""

import numpy as np

from genredesk.features.lyrics import lyrics_words, word_code
from genredesk.features.storage import Features
from genredesk.models.ensemble import Ensemble
from genredesk.models.lyrics.ensemble import VIEW, LyricsEnsemble
from genredesk.models.prediction import Reason
from genredesk.piece import Piece

_MOST_WORDS = 5
_LEAST_SHARE = 0.03  # of the genre's songs
_LEAST_RATIO = 2  # to the word's share in other genres


def reasons(model: Ensemble, features: Features, answer: str, piece: Piece) -> list[Reason]:
    assert isinstance(model, LyricsEnsemble)
    weights = model.typicality.weights(answer, _LEAST_SHARE, _LEAST_RATIO)
    found = np.flatnonzero(np.isin(model.words, features["lyrics"]) & (weights > 0))
    telling = found[np.argsort(-weights[found], kind="stable")][:_MOST_WORDS]
    if not len(telling):
        return []
    spelling = {word_code(word): word for word in lyrics_words(piece.lyrics)}
    words = ", ".join(f"“{spelling[code]}”" for code in model.words[telling].tolist())
    name = model.hierarchy.taxonomy.name(answer)
    return [Reason(VIEW, f"Words typical of {name}: {words}", float(weights[telling].sum()))]
