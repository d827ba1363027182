"""The `best` model of lyrics: which words a song uses, weighed by how it is written."""

from collections import Counter, defaultdict
from collections.abc import Sequence

import numpy as np

from genredesk.array_types import Floats
from genredesk.features.storage import Features
from genredesk.models.ensemble import Ensemble
from genredesk.models.examples import Example
from genredesk.models.lyrics.frequency import FrequencyMember
from genredesk.models.members import Member
from genredesk.models.members.linear import LinearMember
from genredesk.models.members.tfidf import Terms
from genredesk.models.stacking import HeldOut
from genredesk.models.storage import State, nest, unnest
from genredesk.models.typicality import Typicality
from genredesk.taxonomy.tree import Taxonomy

VIEW = "lyrics"
_WORD_BUCKETS = 1536
_FEWEST_GROUPS = 12  # that use a word, for it to be typical of anything


class LyricsEnsemble(Ensemble):
    """Also counts which words are typical of which genres, for the reasons."""

    def fit_members(self, examples: Sequence[Example], taxonomy: Taxonomy) -> HeldOut:
        from scipy.sparse import csr_array

        held_out = super().fit_members(examples, taxonomy)
        songs = [np.unique(example.features["lyrics"]) for example in examples]
        by_group: dict[str, set[int]] = defaultdict(set)
        for example, song in zip(examples, songs, strict=True):
            by_group[example.group].update(song.tolist())
        users = Counter(code for codes in by_group.values() for code in codes)
        self.words = np.array(sorted(c for c in users if users[c] >= _FEWEST_GROUPS), np.int32)
        columns = [self.words.searchsorted(song[np.isin(song, self.words)]) for song in songs]
        ends = np.cumsum([0, *map(len, columns)])
        shape = len(songs), len(self.words)
        used = csr_array((np.ones(ends[-1], np.float32), np.concatenate(columns), ends), shape)
        labels = [example.label for example in examples]
        known = np.ones((len(songs), 1), bool)
        self.typicality = Typicality.fit(self.hierarchy, labels, used, known)
        return held_out

    def state(self) -> State:
        return super().state() | {"words": self.words} | nest({"typical": vars(self.typicality)})

    def restore(self, state: State) -> None:
        super().restore(state)
        self.words, self.typicality = state["words"], Typicality(**unnest(state, "typical"))


def word_counts(piece: Features) -> Terms:
    return np.unique(piece["lyrics"], return_counts=True)


def lyrics_ensemble() -> Ensemble:
    members: dict[str, Member] = {
        "ridge": LinearMember(VIEW, "lyrics", word_counts, alpha=3),
        "frequency": FrequencyMember(VIEW, "lyrics", word_counts, rarity_power=0.5),
    }
    # Some genres come from one source, so leaving it out says little of how to weigh them.
    return LyricsEnsemble(members, _style, heaviest=12, source_weight=0.05)


def _style(piece: Features) -> list[float]:
    return [*map(float, piece["lyrics_style"])]


def measure(piece: Features) -> Floats:
    """Which words occur, hashed into buckets and scaled to unit length."""
    used = np.zeros(_WORD_BUCKETS, np.float32)
    used[piece["lyrics"] % _WORD_BUCKETS] = 1
    return used / np.float32(np.sqrt(used.sum()) or 1)
