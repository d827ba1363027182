"""The arrays from which the context model computes a batch's posterior.

    posterior ∝ prior × Π content terms ^ exponent × Π sources (1 + Σ claims odds × kernel)

Every factor is a likelihood ratio against the prior. It is 1 where a view knows nothing of a
node, so no view's ignorance vetoes another's knowledge.
"""

import math
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from genredesk.array_types import Floats, Mask
from genredesk.context.evidence import Claim, Content, Evidence
from genredesk.context.nodes import Genres, Nodes, nodes_for
from genredesk.context.sources import NAMES, SOURCES, TITLE, WELL_KNOWN_NAME, WRITERS_NAME
from genredesk.context.weights import Weights
from genredesk.models.numeric import softmax

FLOOR = 0.002  # added to probabilities: no model is calibrated on odds longer than these
# The corpora mostly label an artist at a time, so odd tracks cannot be fitted. At this power a
# piece that is 50% sure against its artist is pooled almost fully, and one 95% sure by a fifth.
ODD_TRACK_POWER = 4

# A "family" term compares families, as Jazz with Rock; a "within" term the nodes inside one.
CONTENT_TERMS = (
    *("own family", "own family beside artist", "artist family", "album family"),
    *("own within", "artist within", "own within period", "artist within period"),
    *("untaught", "own family beside name", "artist family beside name"),
)


class Ratios(NamedTuple):
    """One view's content, as arrays of shape (pieces, nodes). Logs are 0 where it is silent."""

    log_family: Floats
    log_within: Floats
    listed: Mask
    taught: Mask


class EvidenceBatch:
    """Pieces of one medium. `contents` are their own probabilities by node, empty if unknown."""

    def __init__(
        self,
        contents: Sequence[Mapping[str, float]],
        evidence: Sequence[Evidence],
        genres: Genres,
        weights: Weights,
    ) -> None:
        self.weights = weights
        self.medium = "score" if evidence[0].is_score else "recording"
        evidence = [
            one._replace(answers=tuple(c)) for one, c in zip(evidence, contents, strict=True)
        ]
        self.claims = {s: [tuple(s.claims(one, genres)) for one in evidence] for s in SOURCES}
        for row, content in enumerate(contents):
            # Bundled tables know nothing of a genre that the person has taught.
            if not genres.bundled.issuperset(content) and _own_share(content, genres) > 0.5:
                self.claims[NAMES][row] = self.claims[TITLE][row] = ()
        claimed = {c.node for rows in self.claims.values() for claims in rows for c in claims}
        own = frozenset(claimed.union(*contents) - genres.bundled)
        self.nodes = nodes = nodes_for(genres, own, self.medium, weights)
        self.own = _ratios(list(map(Content.of, contents)), nodes)
        self.artist = _ratios([one.artist.content for one in evidence], nodes)
        self.album = _ratios([one.album.content for one in evidence], nodes)
        self.listed = self.own.listed | self.artist.listed | self.album.listed
        self.taught = self.own.taught | self.artist.taught | self.album.taught
        self.has_content = np.count_nonzero(self.listed, axis=1) > 0
        self.named = np.zeros_like(self.listed)
        for rows in self.claims.values():
            self.named |= self.mask([c.node for c in claims if not c.is_near] for claims in rows)
        counts = np.array([(one.artist.analysed, one.album.analysed) for one in evidence])
        artist_size, self.album_size = (counts / (counts + 2)).T[:, :, None]
        self.artist_size = artist_size * self._typicality()
        features = [{name for c in claims for name in c.features} for claims in self.claims[NAMES]]
        self._has_period = np.array([["composer genre" in names] for names in features])
        self.has_writer = np.array([[WRITERS_NAME in names] for names in features])
        self.has_name = np.array([[WELL_KNOWN_NAME in names] for names in features])

    def _typicality(self) -> Floats:
        """(pieces, 1): near 0 where the piece is sure of what its artist's others are not."""
        own = softmax(np.log(self.nodes.prior) + self.own.log_family)
        is_against = (self.artist.log_family < 0) & (self.own.log_family > 0)
        return 1 - (own * is_against).sum(axis=1, keepdims=True) ** ODD_TRACK_POWER

    def mask(self, slugs: Iterable[Iterable[str]]) -> Mask:
        """(pieces, nodes): true at each piece's slugs."""
        mask, index = np.zeros_like(self.listed), self.nodes.index
        cells = [(row, index[s]) for row, some in enumerate(slugs) for s in some if s in index]
        if cells:
            mask[tuple(zip(*cells, strict=True))] = True
        return mask

    def log_prior(self) -> Floats:
        """(pieces, nodes). A person's own genre is possible only where something speaks of it."""
        is_possible = ~self.nodes.is_own | self.listed | self.named
        return np.where(is_possible, np.log(self.nodes.prior), -np.inf)

    def content_terms(self) -> Floats:
        """(CONTENT_TERMS, pieces, nodes): log likelihood ratios, before their exponents."""
        own, period = self.own, self._has_period
        artist_within = self.artist.log_within * self.artist_size
        is_known = self.taught | (self.named @ self.nodes.within > 0)
        return np.array(
            [
                own.log_family,
                own.log_family * self.artist_size,
                self.artist.log_family * self.artist_size,
                self.album.log_family * self.album_size,
                *(own.log_within * ~period, artist_within * ~period),
                *(own.log_within * period, artist_within * period),
                ~is_known & self.has_content[:, None],
                # A name and the sound often err together, so the content then counts for less.
                own.log_family * self.has_name,
                self.artist.log_family * self.artist_size * self.has_name,
            ]
        )

    def log_content(self) -> tuple[Floats, Floats]:
        """(pieces, nodes): the log likelihood ratio of all the content, with names and without."""
        fitted = self.weights.content
        exponents = np.array([fitted.get(f"{self.medium} {term}", 0) for term in CONTENT_TERMS])
        unnamed = exponents * [not term.endswith("beside name") for term in CONTENT_TERMS]
        both = np.tensordot([exponents, unnamed], self.content_terms(), 1)
        return both[0], both[1]

    def kernel_row(self, claim: Claim) -> int:
        return self.nodes.index[claim.node] + claim.is_near * len(self.nodes.slugs)

    def source_ratios(self, claims: Sequence[tuple[Claim, ...]]) -> Floats:
        """(pieces, nodes): one source's likelihood ratios."""
        distinct = {some: row for row, some in enumerate(dict.fromkeys(claims))}
        odds = np.zeros((len(distinct), len(self.nodes.kernel)))
        for row, some in zip(odds, distinct, strict=True):
            for claim in some:
                row[self.kernel_row(claim)] += claim.share * _odds(claim.features, self.weights)
        return (1 + odds @ self.nodes.kernel)[[distinct[some] for some in claims]]


def _own_share(content: Mapping[str, float], genres: Genres) -> float:
    return sum(share for slug, share in content.items() if slug not in genres.bundled)


@lru_cache(maxsize=4096)
def _odds(features: tuple[str, ...], weights: Weights) -> float:
    return math.exp(sum(weights.claims.get(feature, 0) for feature in features))


def _ratios(contents: Sequence[Content], nodes: Nodes) -> Ratios:
    shape, index = (len(contents), len(nodes.slugs)), nodes.index
    mass = np.zeros(shape)
    listed, taught = np.zeros(shape, bool), np.zeros(shape, bool)
    by_answers: dict[tuple[str, ...], list[tuple[int, tuple[float, ...]]]] = {}
    for row, (answers, shares) in enumerate(contents):
        if answers:
            by_answers.setdefault(answers, []).append((row, shares))
    if not by_answers:
        return Ratios(mass, mass, listed, taught)
    for answers, found in by_answers.items():
        rows, values = map(np.array, zip(*found, strict=True))
        kept = [place for place, slug in enumerate(answers) if slug in index]
        columns = [index[answers[place]] for place in kept]
        spread = nodes.spread(np.isin(np.arange(shape[1]), columns))
        mass[rows] = values[:, kept] @ spread.matrix[columns]
        listed[rows], taught[rows] = spread.listed, spread.taught
    family_mass, family_prior = mass @ nodes.same_family, nodes.prior @ nodes.same_family
    log_family = np.log((family_mass + FLOOR) / (family_prior + FLOOR))
    log_node = np.log((mass + FLOOR * nodes.prior / family_prior) / nodes.prior)
    log_within = log_node - np.log((family_mass + FLOOR) / family_prior)
    # A family that was never taught fits at least as well as those it is confused with.
    is_taught = taught @ nodes.same_family > 0
    near = (np.exp(log_family) * is_taught * nodes.prior) @ nodes.near.T
    log_family = np.where(is_taught, log_family, np.log(np.maximum(near[:, nodes.families], 1)))
    return Ratios(log_family, log_within * taught, listed, taught)
