"""One vector for a score: its standardised traits, then the topics of its three kinds of term.

The topics are a latent semantic analysis (Deerwester et al., 1990) of tf-idf vectors, found by
randomised SVD (Halko, Martinsson and Tropp, 2011). No label goes into them.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from genredesk.array_types import Floats, Indices
from genredesk.features.score.traits import SECTION_OF_TRAIT
from genredesk.features.storage import Features
from genredesk.models.examples import Example
from genredesk.models.members.tfidf import Terms, TfIdf
from genredesk.models.numeric import standardised
from genredesk.models.score.terms import arrangement_terms, chord_ngrams, counted, melody_ngrams
from genredesk.models.storage import State, nest, unnest

_TOPICS = 176
_MOST_TERMS = 10_000
_TOPIC_SPREAD = 0.8  # of the median topic, against 1 for a trait


class View(NamedTuple):
    needs: str  # the feature without which a piece lacks it
    terms: Callable[[Features], Terms]
    sections: tuple[str, ...]  # of the traits


VIEWS = {
    "chords": View("chords", counted(chord_ngrams), ("harmony",)),
    "melody": View("melody", counted(melody_ngrams), ("melody",)),
    "arrangement": View(
        "programs", arrangement_terms, ("rhythm", "instruments", "bass", "texture")
    ),
}


def columns_of(view: str) -> Indices:
    """Where a view's traits and topics lie in the embedding."""
    start = len(SECTION_OF_TRAIT) + _TOPICS * list(VIEWS).index(view)
    traits = np.flatnonzero(np.isin(SECTION_OF_TRAIT, VIEWS[view].sections))
    return np.append(traits, np.arange(start, start + _TOPICS))


def leading_columns(topics: int) -> Indices:
    """Where the traits, and so many of each view's first topics, lie in the embedding."""
    traits, is_leading = len(SECTION_OF_TRAIT), np.tile(np.arange(_TOPICS) < topics, len(VIEWS))
    return np.append(np.arange(traits), traits + np.flatnonzero(is_leading))


def blocks() -> Indices:
    """For each column of the embedding, a number for its section of traits or its view's topics."""
    names = np.append(SECTION_OF_TRAIT, np.repeat([f"{view} topics" for view in VIEWS], _TOPICS))
    return np.unique(names, return_inverse=True)[1]


@dataclass
class _Topics:
    tfidf: TfIdf
    axes: NDArray[np.int8]  # (terms, topics)
    scale: Floats  # (topics,)
    centre: Floats

    def __call__(self, bag: Terms) -> Floats:
        columns, values = self.tfidf.vector(bag)
        topics: Floats = values @ self.axes.take(columns, axis=0).astype(np.float32)
        return topics * self.scale - self.centre

    @classmethod
    def fit(cls, bags: Sequence[Terms], groups: Sequence[str]) -> Self:
        tfidf = TfIdf.fit(bags, groups, _MOST_TERMS, rarity_power=0.5)
        matrix = tfidf.matrix(bags)
        basis = np.random.default_rng(0).standard_normal((matrix.shape[1], _TOPICS + 20), "f4")
        for _ in range(2):
            basis = np.linalg.qr(matrix.T @ (matrix @ basis))[0]
        sketch = matrix @ basis
        rotation = np.linalg.eigh(sketch.T @ sketch)[1][:, ::-1][:, :_TOPICS]
        rotation = np.pad(rotation, ((0, 0), (0, _TOPICS - rotation.shape[1])))
        axes, points = basis @ rotation, sketch @ rotation
        steps = np.abs(axes).max(axis=0) / 127 + np.float32(1e-9)
        # Half-way to whitening: the first topics count for more, but do not drown the rest.
        spread = points.std(axis=0) + np.float32(1e-3)
        scale = _TOPIC_SPREAD / np.sqrt(spread * np.median(spread))
        stored = np.rint(axes / steps).astype(np.int8)
        return cls(tfidf, stored, steps * scale, points.mean(axis=0) * scale)

    def state(self) -> State:
        return vars(self.tfidf) | {"axes": self.axes, "scale": self.scale, "centre": self.centre}

    @classmethod
    def restored(cls, state: State) -> Self:
        tfidf = TfIdf(state["vocabulary"], state["rarity"])
        return cls(tfidf, state["axes"], state["scale"], state["centre"])


class ScoreEmbedding:
    """Adds the feature "embedding". The topics of a view that the piece lacks are zero."""

    def fit(self, examples: Sequence[Example]) -> None:
        traits = np.array([example.features["traits"] for example in examples], np.float32)
        self._centre, self._spread = traits.mean(axis=0), traits.std(axis=0) + np.float32(1)
        self._topics = {}
        for name, view in VIEWS.items():
            if seen := [e for e in examples if view.needs in e.features and not e.derived]:
                bags = [view.terms(example.features) for example in seen]
                self._topics[name] = _Topics.fit(bags, [example.group for example in seen])

    def __call__(self, piece: Features) -> Features:
        parts = [standardised(piece["traits"], self._centre, self._spread)]
        for name, view in VIEWS.items():
            known = view.needs in piece and name in self._topics
            parts.append(self._topics[name](view.terms(piece)) if known else np.zeros(_TOPICS))
        return piece | {"embedding": np.concatenate(parts, dtype=np.float32)}

    def state(self) -> State:
        topics = nest({name: topics.state() for name, topics in self._topics.items()})
        return topics | {"centre": self._centre, "spread": self._spread}

    def restore(self, state: State) -> None:
        self._centre, self._spread = state["centre"], state["spread"]
        parts = {name: unnest(state, name) for name in VIEWS}
        self._topics = {name: _Topics.restored(part) for name, part in parts.items() if part}
