"""The `best` judge of lyrics: which words a song uses, weighed by how it is written."""

from collections.abc import Sequence

import numpy as np

from genredesk.array_types import Floats
from genredesk.features.storage import Features
from genredesk.models.ensemble import Ensemble
from genredesk.models.lyrics.frequency import FrequencyMember
from genredesk.models.members import Member
from genredesk.models.members.linear import LinearMember
from genredesk.models.members.tfidf import Terms

VIEW = "lyrics"
_WORD_BUCKETS = 1536
# Nearly all the Spanish songs it learned from are reggaeton, so on Spanish it mostly recognises
# the language. Only this much of that opinion is kept, which is never enough for a suggestion.
_TRUST_IN_SPANISH = 0.5


class LyricsEnsemble(Ensemble):
    def combine(self, pieces: Sequence[Features], scores: Floats) -> Floats:
        shares = super().combine(pieces, scores)
        trust = np.where([piece["lyrics_spanish"] for piece in pieces], _TRUST_IN_SPANISH, 1)
        tempered: Floats = trust * shares + (1 - trust) / len(self.classes)
        return tempered


def word_counts(piece: Features) -> Terms:
    return np.unique(piece["lyrics"], return_counts=True)


def lyrics_ensemble() -> Ensemble:
    members: dict[str, Member] = {
        "ridge": LinearMember(VIEW, "lyrics", word_counts, alpha=3),
        "frequency": FrequencyMember(VIEW, "lyrics", word_counts, rarity_power=0.5),
    }
    return LyricsEnsemble(members, lambda piece: piece["lyrics_style"].tolist(), heaviest=12)


def measure(piece: Features) -> Floats:
    """Which words occur, hashed into buckets and scaled to unit length."""
    used = np.zeros(_WORD_BUCKETS, np.float32)
    used[piece["lyrics"] % _WORD_BUCKETS] = 1
    return used / np.float32(np.sqrt(used.sum()) or 1)
