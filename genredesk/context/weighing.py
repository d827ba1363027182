"""From a piece's content and its evidence to the prediction that the library shows."""

from collections import Counter
from collections.abc import Sequence
from enum import IntEnum
from typing import NamedTuple

import numpy as np

from genredesk.array_types import Floats, Mask
from genredesk.context.evidence import Evidence, Related
from genredesk.context.likelihoods import EvidenceBatch
from genredesk.context.nodes import Genres, genres_of
from genredesk.context.sources import DECISIONS, NAMES, SOURCES, TAGS
from genredesk.context.weights import bundled_weights
from genredesk.models.numeric import softmax
from genredesk.models.prediction import Prediction
from genredesk.taxonomy.genre_state import GenreState

# The content's likelihood ratios for what a well-known name says: under the first the two are in
# dispute, and from the second it bears the name out. Lower ones let namesakes settle too often.
DISPUTE_RATIO, SUPPORT_RATIO = 0.5, 2.5
DISPUTE_SHARE = 0.25  # of the name's side; the content's has the rest, so that a person decides
DOUBTED_BELOW = 1 / 3  # the probability of a tag's genre
LEAST_KEPT = 0.005  # a less likely node that nothing speaks of is counted in its parent
# The person's decisions on single pieces rule the rest once so many, and so many of all, agree.
RULING_PIECES, RULING_SHARE = 2, 0.75


class TagSupport(IntEnum):
    """What the other evidence makes of the file's genre tag."""

    DOUBTED = -1  # it is likely a mistake
    NONE = 0
    AGREED = 1  # a name or the person's decisions agree with it


class Weighed(NamedTuple):
    prediction: Prediction
    tag_support: TagSupport = TagSupport.NONE
    is_backed: bool = False  # its genre is what a well-known name or the file's tag says


class _Posterior(NamedTuple):
    probabilities: Floats  # (pieces, nodes), as are the next five
    without_names: Floats
    without_content: Floats
    content_ratios: Floats  # the likelihood ratio of each node's family; 1 if it was never taught
    named: Mask  # what names speak for
    decided: Mask  # what decisions speak for
    # (pieces,): the content's likelihood ratio for what a well-known name says. It is infinite
    # where there is no dispute to settle: a tag or a decision sides with either.
    agreement: Floats


def weigh(
    own: Sequence[Prediction], evidence: Sequence[Evidence], state: GenreState
) -> list[Weighed]:
    """Each piece's prediction with its context. With no context it is the content's own."""
    genres, weights = genres_of(state), bundled_weights()
    weighed = [Weighed(one) for one in own]
    for is_score in False, True:
        if rows := [row for row, one in enumerate(evidence) if one.is_score == is_score]:
            found = [evidence[row] for row in rows]
            batch = EvidenceBatch([own[row].by_node for row in rows], found, genres, weights)
            results = _weigh_batch(batch, [own[row] for row in rows], found, genres)
            for row, result in zip(rows, results, strict=True):
                weighed[row] = result
    return weighed


def _posterior(batch: EvidenceBatch) -> _Posterior:
    """The model's own answer, before disputes and the person's decisions have their say."""
    ratios = {source: batch.source_ratios(batch.claims[source]) for source in SOURCES}
    beside_names, content = batch.log_content()
    nodes, prior, names = batch.nodes, batch.log_prior(), np.log(ratios[NAMES])
    rest = prior + sum(np.log(ratios[source]) for source in SOURCES if source is not NAMES)
    probabilities = softmax(rest + names + beside_names)
    # A source speaks for a node where its ratio is above its mean under the prior.
    backs = {s: ratio > 1.001 * (ratio @ nodes.prior)[:, None] for s, ratio in ratios.items()}
    heard = softmax(prior + content) @ nodes.same_family / (nodes.prior @ nodes.same_family)
    heard = np.where(batch.taught @ nodes.same_family, heard, 1)
    # The geometric mean over the names' genres, of which the one that would win counts most.
    named = probabilities * backs[NAMES] + 1e-300
    agreement = np.exp((named * np.log(heard + 1e-9)).sum(axis=1) / named.sum(axis=1))
    is_sided = (probabilities * (backs[TAGS] | backs[DECISIONS])).sum(axis=1) > 0.5
    return _Posterior(
        probabilities,
        softmax(rest + content),
        softmax(rest + names),
        heard,
        backs[NAMES],
        backs[DECISIONS],
        np.where(batch.has_name[:, 0] & ~is_sided, agreement, np.inf),
    )


def ruling_decision(evidence: Evidence) -> str | None:
    """What the person's decisions on single pieces of its album, or else its artist, agree on."""
    related = evidence.album if evidence.album.decided else evidence.artist
    if not related.decided:
        return None
    slug, count = max(related.decided, key=lambda pair: pair[1])
    return slug if count >= RULING_PIECES and _share(related, slug) >= RULING_SHARE else None


def _share(related: Related, slug: str) -> float:
    counts = Counter(dict(related.decided)) + Counter(dict(related.accepted))
    return counts[slug] / counts.total()


def _weigh_batch(
    batch: EvidenceBatch, own: Sequence[Prediction], evidence: Sequence[Evidence], genres: Genres
) -> list[Weighed]:
    weights, nodes, found = batch.weights, batch.nodes, _posterior(batch)
    shares = np.where(
        found.agreement[:, None] < DISPUTE_RATIO,
        DISPUTE_SHARE * found.without_content + (1 - DISPUTE_SHARE) * found.without_names,
        found.probabilities,
    )
    for row, one in enumerate(evidence):
        slug = one.inherited[0] if one.inherited else ruling_decision(one)
        if slug in nodes.index:
            sure = 1 if one.inherited else weights.decided_share
            shares[row] *= 1 - sure
            shares[row, nodes.index[slug]] += sure
    support = _tag_support(batch, evidence, shares, found)
    is_backed = _is_backed(batch, evidence, shares, found)
    has_context = np.count_nonzero(batch.named | batch.artist.listed | batch.album.listed, axis=1)
    shares, shown = _collapse(shares, batch)
    slugs, results = np.array(nodes.slugs, object), []
    for row, content in enumerate(own):
        if has_context[row]:
            by_node = dict(zip(slugs[shown[row]], shares[row, shown[row]].tolist(), strict=True))
            prediction = Prediction.of(by_node, genres.taxonomy, content.votes)
            results.append(Weighed(prediction, TagSupport(support[row]), is_backed[row]))
        else:
            results.append(Weighed(content))
    return results


def _is_backed(
    batch: EvidenceBatch, evidence: Sequence[Evidence], shares: Floats, found: _Posterior
) -> list[bool]:
    is_borne_out = (found.agreement >= SUPPORT_RATIO) | ~batch.has_content
    # A song is played in many genres, so its writer's name backs none.
    stated = found.named & batch.has_name & ~batch.has_writer & is_borne_out[:, None]
    stated |= batch.mask(one.tags for one in evidence) @ batch.nodes.within > 0
    return [share > 0.5 for share in (shares * stated).sum(axis=1).tolist()]


def _tag_support(
    batch: EvidenceBatch, evidence: Sequence[Evidence], shares: Floats, found: _Posterior
) -> list[int]:
    nodes = batch.nodes
    tagged = batch.mask(one.tags for one in evidence)
    # A tag that is wrong only in its style, or that is narrower than the answer, is not doubted.
    genres = (tagged @ nodes.within.T > 0) & ~nodes.is_style
    is_domain = np.array(nodes.parents) < 0
    inside = (tagged | genres & ~is_domain) @ nodes.within > 0
    is_doubted = (shares * (inside | genres)).sum(axis=1) < DOUBTED_BELOW
    is_agreed = (inside & (found.named | found.decided)).any(axis=1)
    # A name and the content may both contradict it, though they differ from each other.
    is_unlikely = (found.content_ratios * inside).max(axis=1) < 1
    is_doubted |= batch.has_name[:, 0] & ~is_agreed & is_unlikely
    is_doubted &= tagged.any(axis=1) & batch.own.listed.any(axis=1)
    return np.where(is_doubted, -1, is_agreed).tolist()


def _collapse(shares: Floats, batch: EvidenceBatch) -> tuple[Floats, Mask]:
    """Answers stop where the evidence does: a tag "Jazz" gives Jazz, and not a guess of Bop."""
    nodes, shares = batch.nodes, shares.copy()
    spoken = batch.listed | batch.named & (shares @ nodes.within.T >= LEAST_KEPT)
    is_covered = (spoken @ (nodes.within * nodes.same_family) > 0) | nodes.is_style
    for column in reversed(range(len(nodes.slugs))):
        if (parent := nodes.parents[column]) >= 0:
            is_moved = is_covered[:, column] | (shares[:, column] < LEAST_KEPT)
            moved = shares[:, column] * (is_moved & ~spoken[:, column])
            shares[:, parent] += moved
            shares[:, column] -= moved
    return shares, batch.listed | (shares > 0)
