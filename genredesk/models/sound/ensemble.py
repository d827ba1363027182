"""The `best` models of a recording: one for when the encoder is installed, one for when not."""

from collections.abc import Sequence
from operator import itemgetter

import numpy as np

from genredesk.array_types import Floats, Indices
from genredesk.features.storage import Features
from genredesk.models.ensemble import Ensemble
from genredesk.models.examples import Example
from genredesk.models.members import Member
from genredesk.models.sound.confidence import SuggestionCurve, extents_of
from genredesk.models.sound.facts import facts, quartiles
from genredesk.models.sound.member import SoundMember
from genredesk.models.sound.projection import POINT, Projection
from genredesk.models.sound.weights import teachable
from genredesk.models.storage import State, nest, unnest
from genredesk.models.typicality import Typicality
from genredesk.taxonomy.tree import Taxonomy

VIEW = "sound"


class SoundEnsemble(Ensemble):
    """Adds the suggestion curve, and which facts are typical of which genres, for the reasons."""

    def accepts(self, piece: Features) -> bool:
        return "embedding" in piece and super().accepts(piece)

    def fit(self, examples: Sequence[Example], taxonomy: Taxonomy) -> None:
        examples = teachable(examples, taxonomy)
        held_out = self.fit_members(examples, taxonomy)
        self.fit_stacker(held_out)
        extents = extents_of([examples[row].features for row in held_out.examples])
        self._curve = SuggestionCurve.fit(self.hierarchy, held_out, extents)
        tables = (self.held_out, ~held_out.by_source), (self.held_out_by_source, held_out.by_source)
        for table, rows in tables:
            places = held_out.examples[rows]
            table[places] = self._curve(table[places], held_out.scores[rows], extents[rows])

        pieces = [example.features for example in examples if not example.derived]
        labels = [example.label for example in examples if not example.derived]
        descriptors = np.array([piece["descriptors"] for piece in pieces])
        self.quartiles = quartiles(descriptors)
        true, known = facts(descriptors, self.quartiles), np.ones((len(pieces), 1), bool)
        self.typicality = Typicality.fit(self.hierarchy, labels, true, known)

    def combine(self, pieces: Sequence[Features], scores: Floats) -> Floats:
        return self._curve(super().combine(pieces, scores), scores, extents_of(pieces))

    def neighbours(self, piece: Features, count: int) -> Indices:
        """The classes of the most similar recordings that it keeps."""
        member = self.members[VIEW]
        assert isinstance(member, SoundMember) and self.transform
        return member.neighbours(self.transform(piece), count)

    def state(self) -> State:
        parts = {"suggestion": self._curve.state(), "typical": vars(self.typicality)}
        return super().state() | nest(parts) | {"quartiles": self.quartiles}

    def restore(self, state: State) -> None:
        super().restore(state)
        self._curve = SuggestionCurve.restored(unnest(state, "suggestion"))
        self.typicality = Typicality(**unnest(state, "typical"))
        self.quartiles = state["quartiles"]


def sound_ensemble() -> Ensemble:
    return _ensemble("embedding", {"tags": 0.9, "embedding": 0.55, "sound": 0.95})


def encoder_ensemble() -> Ensemble:
    return _ensemble("encoder", {"encoder_tags": 0.9, "encoder": 0.55, "sound": 0.95})


def _ensemble(needs: str, weights: dict[str, float]) -> Ensemble:
    members: dict[str, Member] = {VIEW: SoundMember(VIEW, needs, itemgetter(POINT), alpha=0.25)}
    transform = Projection(weights)
    return SoundEnsemble(members, balance=0, derived_weight=0, source_folds=8, transform=transform)


def measure(piece: Features) -> Floats:
    return np.concatenate([piece["sound"], piece["embedding"]])


def measure_both(piece: Features) -> Floats:
    return np.concatenate([measure(piece), piece["encoder"]])
