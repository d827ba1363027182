"""Bundled models rebuilt without some genres or sources, and their embeddings of what they lack.

Both are slow to make, and are kept in a cache folder.
"""

import pickle
import zlib
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from genredesk.array_types import Floats, Indices, Mask
from genredesk.models.ensemble import Ensemble
from genredesk.models.examples import Example, assign_folds, split
from genredesk.models.media import MEDIA
from genredesk.models.members.network import NetworkMember
from genredesk.models.personal.layer import Layer
from genredesk.models.personal.learning import Labelled, learn
from genredesk.models.reference_set import Embeddings, ReferenceSet
from genredesk.taxonomy.genre_state import GenreEdit, GenreState
from genredesk.taxonomy.tree import bundled_taxonomy
from genredesk.training.corpora import read_corpora

OWN = "own"  # the librarian's name for the genre in question
STATE = GenreState.of(bundled_taxonomy(), [GenreEdit(OWN, "Own", None, "popular", None, True)])
TAXONOMY = STATE.taxonomy
MANIFESTS = {
    "score": ("midi/manifest.csv", "sheets/manifest.csv", "scores/manifest.csv"),
    "sound": ("audio/manifest.csv", "recordings/manifest.csv"),
    "lyrics": ("lyrics/songs.jsonl",),
}

Texts = NDArray[np.str_]
Built = TypeVar("Built")


@dataclass
class Guesses:
    genres: Texts
    confidences: Floats
    is_settled: Mask  # sure of the genre, or of a domain that can be a tag

    @classmethod
    def of(cls, classes: Sequence[str], probabilities: Floats, threshold: float) -> "Guesses":
        def totals(nodes: list[str]) -> tuple[Texts, Floats]:
            names = np.unique(nodes)
            return names, probabilities @ np.equal.outer(nodes, names)

        genres, by_genre = totals([TAXONOMY.genre_of(slug) for slug in classes])
        domains, by_domain = totals([TAXONOMY.domain_of(slug) for slug in classes])
        answers, shares = [*genres, *domains], np.hstack([by_genre, by_domain])
        can_be_tag = np.array([not TAXONOMY.nodes[slug].too_broad for slug in answers])
        is_settled = (shares * can_be_tag).max(axis=1) >= threshold
        return cls(genres[by_genre.argmax(axis=1)], by_genre.max(axis=1), is_settled)


@dataclass
class Stage:
    """A bundled model, and its embeddings of pieces that it was not trained on."""

    reference: ReferenceSet
    embeddings: Embeddings
    genres: Texts
    groups: Texts
    corpora: Texts
    sources: Texts
    is_test: Mask

    def teach(self, rows: Indices, labels: Collection[str]) -> Layer:
        labelled = Labelled(
            self.embeddings.take(rows), [(str(label),) for label in labels], [*self.groups[rows]]
        )
        return learn(self.reference, labelled, STATE).layer

    def probabilities(self, layer: Layer | None, rows: Indices) -> tuple[list[str], Floats]:
        embeddings = self.embeddings.take(rows)
        if layer is None:
            return self.reference.classes, embeddings.probabilities
        return layer.classes, layer.probabilities(self.reference, embeddings)


class Stages:
    def __init__(self, corpora: Path, cache: Path, most_pieces: int) -> None:
        self._corpora, self._cache, self._most = corpora, cache, most_pieces
        self._examples: dict[str, list[Example]] = {}
        cache.mkdir(parents=True, exist_ok=True)

    def without_genres(self, medium: str, genres: Collection[str]) -> Stage:
        """A third of the groups are the test. The genres' other pieces are the librarian's."""

        def build() -> Stage:
            examples = self.examples(medium)
            train, test = split(examples, assign_folds(examples, 3) == 0)
            is_out = np.array(
                [any(TAXONOMY.is_within(examples[i].label, g) for g in genres) for i in train]
            )
            return self._stage(medium, train[~is_out], train[is_out], test)

        return self._cached(f"{medium}-{self._most}-without-{'-'.join(genres)}", build)

    def without_sources(self, medium: str, sources: Collection[str]) -> Stage:
        def build() -> Stage:
            examples = self.examples(medium)
            train, test = split(examples, np.array([e.source in sources for e in examples]))
            return self._stage(medium, train, test[:0], test)

        return self._cached(f"{medium}-{self._most}-without-{'-'.join(sources)}", build)

    def examples(self, medium: str) -> list[Example]:
        """Without the derived ones, which would take several times as long."""
        if medium not in self._examples:
            manifests = [self._corpora / name for name in MANIFESTS[medium]]
            # The sound model also learns its reasons, from what only a training set has.
            read = self._cached(
                medium, lambda: read_corpora(manifests, for_training=medium == "sound").examples
            )
            model = _ensemble(medium)
            self._examples[medium] = [
                replace(e, corpus=Path(e.corpus).parent.name or e.corpus)
                for e in read
                if e.label in TAXONOMY and not e.derived and model.accepts(e.features)
            ]
        return self._examples[medium]

    def _stage(self, medium: str, train: Indices, pool: Indices, test: Indices) -> Stage:
        examples, model = self.examples(medium), _ensemble(medium)
        chosen = sorted(train, key=lambda row: zlib.crc32(b"%d" % row))[: self._most]
        taught = [examples[row] for row in sorted(chosen)]
        model.fit(taught, bundled_taxonomy())
        reference = ReferenceSet.fit(medium, model.classes, taught, model.held_out)
        shown = [examples[row] for row in (*pool, *test)]
        pieces = [example.features for example in shown]
        batches = (pieces[start : start + 256] for start in range(0, len(pieces), 256))
        probabilities = np.vstack([model.predict(batch).probabilities for batch in batches])
        return Stage(
            reference,
            reference.embed(medium, pieces, probabilities),
            np.array([TAXONOMY.genre_of(e.label) for e in shown]),
            np.array([e.group for e in shown]),
            np.array([e.corpus for e in shown]),
            np.array([e.source for e in shown]),
            np.arange(len(shown)) >= len(pool),
        )

    def _cached(self, name: str, build: Callable[[], Built]) -> Built:
        file = self._cache / f"{name}.pickle"
        if not file.exists():
            file.write_bytes(pickle.dumps(build()))
        built: Built = pickle.loads(file.read_bytes())
        return built


def _ensemble(medium: str) -> Ensemble:
    """With less training than the bundled one has, since a dozen are needed."""
    ensemble = MEDIA[medium].code().ensemble()
    ensemble.group_folds, ensemble.source_folds = 3, 0
    for member in ensemble.members.values():
        if isinstance(member, NetworkMember):
            member.epochs, member.networks = min(member.epochs, 12), 1
    return ensemble
