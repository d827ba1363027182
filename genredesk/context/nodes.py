"""A library's taxonomy as vectors and matrices, with a column for each node."""

from collections.abc import Iterable, Mapping
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from genredesk.array_types import Floats, Mask
from genredesk.context.weights import Weights
from genredesk.context.words import catch_all_domains
from genredesk.taxonomy.genre_state import GenreState
from genredesk.taxonomy.tree import Taxonomy, bundled_taxonomy

OWN_GENRE_PRIOR = 0.02  # nothing is known of a person's own genre: it is taken as a usual one


class Genres:
    """A library's present genres. One object stands for each state, so caches can key on it."""

    def __init__(self, state: GenreState) -> None:
        self.state, self.taxonomy, self.current = state, state.taxonomy, state.current
        # The nodes that bundled tables can speak of.
        self.bundled = frozenset(map(self.current, bundled_taxonomy().nodes))

    def names(self, slugs: Iterable[str]) -> list[str]:
        present = dict.fromkeys(map(self.current, slugs))
        return [self.taxonomy.name(slug) for slug in present if slug in self.taxonomy]


genres_of = lru_cache(maxsize=4)(Genres)


def family_of(slug: str, taxonomy: Taxonomy) -> str:
    """The widest node around this one whose pieces sound alike: Jazz for Bop, Rock for Punk."""
    domain = taxonomy.domain_of(slug)
    is_catch_all = taxonomy.nodes[domain].too_broad or domain in catch_all_domains()
    return taxonomy.genre_of(slug) if is_catch_all else domain


class Spread(NamedTuple):
    """How the answers of one model cover the nodes."""

    matrix: Floats  # (nodes, nodes): shares an answer among the nodes that it stands for
    listed: Mask  # the answers themselves
    taught: Mask  # the nodes that the model has an opinion on


class Nodes:
    """The bundled nodes and some of the library's own, in tree order.

    A column means "this node, and none of those under it", as in `Prediction.by_node`.
    """

    def __init__(self, genres: Genres, own: frozenset[str], medium: str, weights: Weights) -> None:
        taxonomy = genres.taxonomy
        wanted = {
            above
            for slug in genres.bundled | own
            if slug in taxonomy
            for above in taxonomy.lineage(slug)
        }
        self.slugs = [slug for slug in taxonomy.nodes if slug in wanted]
        self.index = index = {slug: column for column, slug in enumerate(self.slugs)}
        self.is_own = np.array([slug not in genres.bundled for slug in index])
        self.is_style = np.array([slug in taxonomy.styles for slug in index])
        self.parents = [index.get(taxonomy.nodes[slug].parent or "", -1) for slug in index]
        self.families = np.array([index[family_of(slug, taxonomy)] for slug in index])
        # (nodes, nodes): whether the column's node is within the row's, and of the same family.
        self.within = np.zeros((len(index), len(index)))
        for slug, column in index.items():
            self.within[[index[above] for above in taxonomy.lineage(slug)], column] = 1
        self.same_family = (self.families[:, None] == self.families).astype(float)
        self._genres = genres
        self.prior = self._vector(weights.priors[medium])
        self.prior[self.prior == 0] = OWN_GENRE_PRIOR
        # (2 × nodes, nodes): the likelihood ratios of a claim for a node, and of one near it.
        exact = self.within / (self.within @ self.prior)[:, None]
        near = np.zeros_like(exact)
        for slug, shares in weights.neighbours.items():
            if (row := index.get(genres.current(slug))) is not None and not near[row].any():
                near[row] = self._vector(shares) @ exact
        self.kernel = np.vstack([exact, near])
        self.near = near / np.maximum(near @ self.prior, 1e-9)[:, None]  # with a mean ratio of 1
        self._spreads: dict[bytes, Spread] = {}

    def _vector(self, shares: Mapping[str, float]) -> Floats:
        """Merged nodes pool their shares."""
        vector = np.zeros(len(self.slugs))
        for slug, share in shares.items():
            if (column := self.index.get(self._genres.current(slug))) is not None:
                vector[column] += share
        return vector

    def spread(self, listed: Mask) -> Spread:
        """An answer stands for the nodes under it that are not answers themselves."""
        key = listed.tobytes()
        if key not in self._spreads:
            matrix = np.zeros_like(self.within)
            owners = np.full(len(listed), -1)
            for column, parent in enumerate(self.parents):
                inherited = owners[parent] if parent >= 0 else -1
                owners[column] = column if listed[column] else inherited
            taught = (owners >= 0) & (self.families[owners] == self.families)
            matrix[owners[taught], np.flatnonzero(taught)] = self.prior[taught]
            matrix[listed] /= matrix[listed].sum(axis=1, keepdims=True)
            self._spreads[key] = Spread(matrix, listed, taught)
        return self._spreads[key]


nodes_for = lru_cache(maxsize=8)(Nodes)
