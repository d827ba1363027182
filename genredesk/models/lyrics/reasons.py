"""The words of a song that spoke most for and against its answer."""

from collections import defaultdict

from genredesk.features.lyrics import lyrics_words, word_code
from genredesk.features.storage import Features
from genredesk.models.ensemble import Ensemble
from genredesk.models.lyrics.ensemble import VIEW
from genredesk.models.prediction import Reason
from genredesk.piece import Piece

_TELLING = 6
_AGAINST = 3


def reasons(model: Ensemble, features: Features, answer: str, piece: Piece) -> list[Reason]:
    spelling = {word_code(word): word for word in lyrics_words(piece.lyrics)}
    weights: dict[str, float] = defaultdict(float)
    for words_used in model.contributions(features, answer).values():
        for code, weight in zip(words_used.keys.tolist(), words_used.weights.tolist(), strict=True):
            weights[spelling[code]] += weight
    ranked = sorted(weights, key=weights.__getitem__)
    telling = [word for word in ranked[::-1][:_TELLING] if weights[word] > 0]
    against = [word for word in ranked[:_AGAINST] if weights[word] < 0]
    return [
        Reason(
            VIEW,
            "The words " + ", ".join(f"“{w}”" for w in words),
            sum(map(weights.__getitem__, words)),
        )
        for words in (telling, against)
        if words
    ]
