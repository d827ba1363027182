"""The members for MIDI files, scores and charts under the `best` method."""

from collections.abc import Sequence

from genredesk.array_types import Floats
from genredesk.features.storage import Features
from genredesk.models.ensemble import Ensemble
from genredesk.models.examples import Example
from genredesk.models.members import Member
from genredesk.models.members.kernel import KernelMember
from genredesk.models.members.network import NetworkMember
from genredesk.models.score.embedding import VIEWS, ScoreEmbedding, columns_of
from genredesk.models.score.novelty import known_interval_pairs, trust_in
from genredesk.models.score.profile import GenreProfile
from genredesk.models.stacking import HeldOut
from genredesk.models.storage import State, nest, unnest
from genredesk.taxonomy.tree import Taxonomy

_WHOLE = "all traits"


class ScoreEnsemble(Ensemble):
    """It also keeps what is typical of each genre, to give reasons, and doubts a strange melody."""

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


def score_ensemble() -> Ensemble:
    members: dict[str, Member] = {name: _view_member(name) for name in VIEWS}
    members["network"] = NetworkMember(
        _WHOLE, "traits", _embedding, epochs=32, input_dropout=0.3, networks=3
    )
    members["kernel"] = KernelMember(
        _WHOLE, "traits", _embedding, alpha=0.05, gamma=0.7, centres=2500
    )
    return ScoreEnsemble(
        members,
        _gating_features,
        balance=0.6,
        derived_weight=0.25,
        source_weight=0.35,
        regularisation=3000,
        transform=ScoreEmbedding(),
    )


def measure(piece: Features) -> Floats:
    return piece["traits"]


def _embedding(piece: Features) -> Floats:
    return piece["embedding"]


def _view_member(view: str) -> Member:
    columns = columns_of(view)
    return NetworkMember(
        view, VIEWS[view].needs, lambda piece: piece["embedding"][columns], units=128, epochs=10
    )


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
