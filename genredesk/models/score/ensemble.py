"""The members for MIDI files, scores and charts under the `best` method."""

from collections import Counter
from collections.abc import Callable, Sequence

import numpy as np

from genredesk.array_types import Floats, Indices
from genredesk.features.storage import Features
from genredesk.models.ensemble import Ensemble
from genredesk.models.examples import Example
from genredesk.models.lyrics.ensemble import word_counts
from genredesk.models.members import Member
from genredesk.models.members.kernel import KernelMember
from genredesk.models.members.linear import LinearMember
from genredesk.models.members.network import NetworkMember
from genredesk.models.members.trees import TreesMember
from genredesk.models.score.embedding import (
    VIEWS,
    ScoreEmbedding,
    blocks,
    columns_of,
    leading_columns,
)
from genredesk.models.score.novelty import known_interval_pairs, trust_in
from genredesk.models.score.profile import GenreProfile
from genredesk.models.stacking import HeldOut
from genredesk.models.storage import State, nest, unnest
from genredesk.taxonomy.tree import Taxonomy

_WHOLE = "all traits"
_GROUP_POWER = 0.6  # a group of n pieces weighs as much as n to this power


class ScoreEnsemble(Ensemble):
    """It also keeps what is typical of each genre, to give reasons, and doubts a strange melody."""

    def accepts(self, piece: Features) -> bool:
        return "traits" in piece

    def fit_members(self, examples: Sequence[Example], taxonomy: Taxonomy) -> HeldOut:
        held_out = super().fit_members(examples, taxonomy)
        real = [example for example in examples if not example.derived]
        self.profile = GenreProfile.fit(self.hierarchy, real)
        self._known_pairs = known_interval_pairs([example.features for example in real])
        return held_out

    def combine(self, pieces: Sequence[Features], scores: Floats) -> Floats:
        trust = trust_in(pieces, self._known_pairs)[:, None]
        return trust * super().combine(pieces, scores) + (1 - trust) / len(self.classes)

    def state(self) -> State:
        own = nest({"profile": self.profile.state()}) | {"known_pairs": self._known_pairs}
        return super().state() | own

    def restore(self, state: State) -> None:
        super().restore(state)
        self.profile = GenreProfile.restored(unnest(state, "profile"))
        self._known_pairs = state["known_pairs"]

    def _weights(self, examples: Sequence[Example]) -> Floats:
        """Within a label, weight moves from prolific artists and composers to the others."""
        weights = super()._weights(examples)
        sizes = Counter(e.group for e in examples if not e.derived)
        moved = weights * np.array([max(sizes[e.group], 1) for e in examples]) ** (_GROUP_POWER - 1)
        labels = np.unique([example.label for example in examples], return_inverse=True)[1]
        totals = np.bincount(labels, weights) / np.bincount(labels, moved)
        return np.multiply(moved, totals[labels], dtype=np.float32)


def score_ensemble() -> Ensemble:
    members: dict[str, Member] = {
        name: NetworkMember(name, view.needs, _columns(columns_of(name)), epochs=12)
        for name, view in VIEWS.items()
    }
    members |= {
        "lyrics": LinearMember("lyrics", "lyrics", word_counts, most_terms=2000),
        "kernel": KernelMember(_WHOLE, "traits", _embedding, alpha=0.05, gamma=0.7, centres=1500),
        "trees": TreesMember(_WHOLE, "traits", _columns(leading_columns(48))),
        "network": NetworkMember(
            _WHOLE,
            "traits",
            _embedding,
            units=(384, 256),
            epochs=36,
            input_dropout=0.35,
            input_noise=0.4,
            blocks=blocks(),
            networks=4,
        ),
    }
    return ScoreEnsemble(
        members,
        _gating_features,
        balance=0.6,
        derived_weight=0.25,
        source_weight=0.3,
        calibration_emphasis=2.5,
        regularisation=3000,
        source_folds=50,
        transform=ScoreEmbedding(),
    )


def measure(piece: Features) -> Floats:
    return piece["traits"]


def _embedding(piece: Features) -> Floats:
    return piece["embedding"]


def _columns(columns: Indices) -> Callable[[Features], Floats]:
    return lambda piece: piece["embedding"].take(columns)


def _gating_features(piece: Features) -> list[float]:
    chords, notes = len(piece.get("chords", ())), len(piece.get("melody", ()))
    return [
        chords > 0,
        notes > 0,
        "drum_bars" in piece,
        len(piece.get("programs", ())) > 2,
        chords / (chords + 50),
        notes / (notes + 200),
    ]
