"""The `best` models of a recording: one for when the encoder is installed, one for when not."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from operator import itemgetter

import numpy as np

from genredesk.array_types import Floats, Indices
from genredesk.features.storage import Features
from genredesk.models.ensemble import Ensemble
from genredesk.models.examples import Example
from genredesk.models.members import Member
from genredesk.models.sound.confidence import SuggestionCurve
from genredesk.models.sound.facts import facts, quartiles
from genredesk.models.sound.member import SoundMember
from genredesk.models.sound.projection import POINT, Projection
from genredesk.models.storage import State, nest, unnest
from genredesk.models.typicality import Typicality
from genredesk.taxonomy.tree import Taxonomy

VIEW = "sound"

# Collections of the training corpus. Those under 1 have loose labels, or music of one kind.
_SOURCE_WEIGHTS = {
    **{"deam": 0.3, "ishkur": 0.3, "homburg": 0.5, "zero-quiz": 0.5, "everynoise": 0.6},
    **{"gtzan": 1.4, "emotify": 1.5},
}
_FEWEST_PIECES = 20  # for a label to be told from its parent
_PARENT_RATIO = 5


class SoundEnsemble(Ensemble):
    """Adds the suggestion curve, and which facts are typical of which genres, for the reasons."""

    def accepts(self, piece: Features) -> bool:
        return "embedding" in piece and super().accepts(piece)

    def fit(self, examples: Sequence[Example], taxonomy: Taxonomy) -> None:
        examples = _teachable(examples, taxonomy)
        super().fit(examples, taxonomy)
        real = np.array([not example.derived for example in examples])
        pieces = [example.features for example in examples if not example.derived]
        labels = [example.label for example in examples if not example.derived]

        left_out = self.held_out_by_source if self.held_out_by_source.any() else self.held_out
        truth, windows = self.hierarchy.targets(labels), _windows(pieces)
        self._curve = SuggestionCurve.fit(self.hierarchy, left_out[real], truth, windows)
        for table in (self.held_out, self.held_out_by_source):
            if table.any():
                table[real] = self._curve(table[real], windows)

        descriptors = np.array([piece["descriptors"] for piece in pieces])
        self.quartiles = quartiles(descriptors)
        true, known = facts(descriptors, self.quartiles), np.ones((len(pieces), 1), bool)
        self.typicality = Typicality.fit(self.hierarchy, labels, true, known)

    def combine(self, pieces: Sequence[Features], scores: Floats) -> Floats:
        return self._curve(super().combine(pieces, scores), _windows(pieces))

    def neighbours(self, piece: Features, count: int) -> Indices:
        """The classes of the most similar recordings that it keeps."""
        member = self.members[VIEW]
        assert isinstance(member, SoundMember) and self.transform
        return member.neighbours(self.transform(piece), count)

    def state(self) -> State:
        parts = {"suggestion": vars(self._curve), "typical": vars(self.typicality)}
        return super().state() | nest(parts) | {"quartiles": self.quartiles}

    def restore(self, state: State) -> None:
        super().restore(state)
        self._curve = SuggestionCurve(**unnest(state, "suggestion"))
        self.typicality = Typicality(**unnest(state, "typical"))
        self.quartiles = state["quartiles"]


def sound_ensemble() -> Ensemble:
    return _ensemble("embedding", {"embedding": 1, "sound": 0.7})


def encoder_ensemble() -> Ensemble:
    return _ensemble("encoder", {"encoder": 0.9, "embedding": 0.5, "sound": 0.7})


def _ensemble(needs: str, weights: dict[str, float]) -> Ensemble:
    members: dict[str, Member] = {VIEW: SoundMember(VIEW, needs, itemgetter(POINT), alpha=0.25)}
    return SoundEnsemble(members, balance=0, derived_weight=0, transform=Projection(weights))


def _windows(pieces: Sequence[Features]) -> Floats:
    return np.array([piece["sound_windows"][0] for piece in pieces], np.float32)


def _teachable(examples: Sequence[Example], taxonomy: Taxonomy) -> list[Example]:
    """Weighed by source. A rare label is taught as its parent, where that is a common one."""
    counts = Counter(example.label for example in examples if not example.derived)
    taught = {
        label: parent
        for label, count in counts.items()
        for parent in taxonomy.lineage(label)[1:2]
        if count < _FEWEST_PIECES and counts[parent] >= _PARENT_RATIO * count
    }
    return [
        replace(
            example,
            label=taught.get(example.label, example.label),
            weight=example.weight * _SOURCE_WEIGHTS.get(example.source, 1),
        )
        for example in examples
    ]


def measure(piece: Features) -> Floats:
    return np.concatenate([piece["sound"], piece["embedding"]])


def measure_both(piece: Features) -> Floats:
    return np.concatenate([measure(piece), piece["encoder"]])
