"""The words of a song that spoke most for and against its answer."""

from typing import cast

import numpy as np

from genredesk.features.lyrics import lyrics_words, word_code
from genredesk.features.stored import Features
from genredesk.models.ensemble import Ensemble
from genredesk.models.members.linear import LinearMember
from genredesk.models.prediction import Reason
from genredesk.piece import Piece

_TELLING = 6
_AGAINST = 3


def reasons(judge: Ensemble, features: Features, answer: str, piece: Piece) -> list[Reason]:
    member = cast(LinearMember, judge.members["words"])
    codes, weights = member.contributions(features, judge.directions(features, answer)["words"])
    spelling = {word_code(word): word for word in lyrics_words(piece.lyrics)}
    found = []
    for sign, count in ((1, _TELLING), (-1, _AGAINST)):
        strongest = [i for i in np.argsort(-sign * weights)[:count] if sign * weights[i] > 0]
        if strongest:
            words = ", ".join(f"“{spelling[codes[i]]}”" for i in strongest)
            found.append(Reason(member.view, f"The words {words}", float(weights[strongest].sum())))
    return found
