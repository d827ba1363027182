"""The words of a song that are typical of its genre."""

from collections import Counter

import numpy as np

from genredesk.features.lyrics import LATIN_DANCE, is_spanish, lyrics_words, word_code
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
    sung = Counter(lyrics_words(piece.lyrics))
    # Any Spanish word is typical of Latin in the corpus, but a language is no reason.
    spelling = {word_code(w): w for w in (sung.keys() & LATIN_DANCE if is_spanish(sung) else sung)}
    found = np.flatnonzero(np.isin(model.words, list(spelling)) & (weights > 0))
    telling = found[np.argsort(-weights[found], kind="stable")][:_MOST_WORDS]
    if not len(telling):
        return []
    words = ", ".join(f"“{spelling[code]}”" for code in model.words[telling].tolist())
    name = model.hierarchy.taxonomy.name(answer)
    return [Reason(VIEW, f"Words typical of {name}: {words}", float(weights[telling].sum()))]
