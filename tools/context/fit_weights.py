"""Fits the weights of the context model, by penalised maximum likelihood.

    python -m tools.context.fit_weights CORPORA HELD_OUT.jsonl... [--by-source FILE]

`librarians` describes the files of held-out predictions, and `scenarios` the training set.
"""

import argparse
import json
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import asdict, replace
from pathlib import Path

import numpy as np
from scipy import optimize, sparse

from genredesk.array_types import Floats
from genredesk.context.likelihoods import CONTENT_TERMS, EvidenceBatch
from genredesk.context.nodes import family_of, genres_of
from genredesk.context.weighing import ruling_decision
from genredesk.context.weights import WEIGHTS, Weights
from genredesk.models.numeric import softmax
from genredesk.names import table
from genredesk.names.lookup import in_credit
from genredesk.taxonomy.genre_state import GenreState
from tools.context import librarians
from tools.context.librarians import TAXONOMY, Track
from tools.context.scenarios import Sample, is_independent, training_set, weights_of

GENRES = genres_of(GenreState.of(TAXONOMY, []))
MEDIA = {"recording": False, "score": True}
NEIGHBOURS = 6
FEW_NAMES = 5  # a node with no more names takes half of its neighbours from its family
# Standard deviations of the Gaussian penalty. A genre's own weight rests on a few artists.
SPREAD, GENRE_SPREAD, EXPONENT_SPREAD = 3.0, 0.2, 0.3
RARE_FEATURES = "name in ", "name agreed", "name among unknown ones"


class Likelihood:
    """The negative log likelihood of some samples of one medium, and its gradient."""

    def __init__(self, found: Sequence[Sample], weights: Weights) -> None:
        contents, evidence = [one.track.content for one in found], [one.evidence for one in found]
        self.batch = batch = EvidenceBatch(contents, evidence, GENRES, weights)
        nodes, tracks = batch.nodes, [one.track for one in found]
        self.weight = np.array([one.weight for one in found])[:, None]
        self.truth = batch.mask(one.labels for one in tracks) @ nodes.within > 0
        self.terms = batch.content_terms().astype(np.float32)
        self.kernel = nodes.kernel
        # A collection is a selection, so its own mix of genres is the prior where nothing is heard.
        self.base, collections = batch.log_prior(), np.array([one.collection for one in tracks])
        for collection in set(collections[~batch.has_content]):
            rows = ~batch.has_content & (collections == collection)
            mix = self.truth[rows] * nodes.prior * self.weight[rows]
            mix = (mix / (self.truth[rows] @ nodes.prior)[:, None]).sum(axis=0)
            self.base[rows] = np.log(mix + nodes.prior * (1 + mix.sum() / 20))
        self.claims = [
            [(row, claim) for row, some in enumerate(rows) for claim in some]
            for rows in batch.claims.values()
        ]

    def features(self) -> set[str]:
        return {name for claims in self.claims for _, claim in claims for name in claim.features}

    def prepare(self, names: Sequence[str]) -> None:
        index = {name: place for place, name in enumerate(names)}
        self.exponents = [index[f"{self.batch.medium} {term}"] for term in CONTENT_TERMS]
        self.sources = []
        for claims in filter(None, self.claims):
            cells = [(n, index[f]) for n, (_, claim) in enumerate(claims) for f in claim.features]
            design = sparse.csr_array(
                (np.ones(len(cells)), tuple(zip(*cells, strict=True))), (len(claims), len(names))
            )
            pieces, rows = np.unique([row for row, _ in claims], return_inverse=True)
            columns = np.array([self.batch.kernel_row(claim) for _, claim in claims])
            shares = np.array([claim.share for _, claim in claims])
            self.sources.append((design, pieces, rows, columns, shares))

    def __call__(self, x: Floats) -> tuple[float, Floats]:
        scores = self.base + np.tensordot(x[self.exponents].astype(np.float32), self.terms, 1)
        steps = []
        for design, pieces, rows, columns, shares in self.sources:
            odds = shares * np.exp(design @ x)
            spread = sparse.csr_array((odds, (rows, columns)), (len(pieces), len(self.kernel)))
            ratios = 1 + spread @ self.kernel
            scores[pieces] += np.log(ratios)
            steps.append((odds, ratios))
        probabilities = softmax(scores)
        right = (probabilities * self.truth).sum(axis=1, keepdims=True)
        slope = self.weight * probabilities * (1 - self.truth / right)
        gradient = np.zeros_like(x)
        gradient[self.exponents] = np.tensordot(self.terms, slope.astype(np.float32), 2)
        for (design, pieces, rows, columns, _), (odds, ratios) in zip(
            self.sources, steps, strict=True
        ):
            by_claim = ((slope[pieces] / ratios) @ self.kernel.T)[rows, columns]
            gradient += design.T @ (odds * by_claim)
        return -float((self.weight * np.log(right)).sum()), gradient


def fit(tracks: Sequence[Track]) -> Weights:
    priors = {
        m: _prior([t for t in tracks if t.is_score == s and t.content]) for m, s in MEDIA.items()
    }
    weights = Weights(_style_shares(tracks), {}, priors, _neighbours(), 1)
    found = training_set(tracks, weights.neighbours)
    by_medium = [[one for one in found if one.track.is_score == s] for s in MEDIA.values()]
    weights = _maximise([Likelihood(some, weights) for some in by_medium], weights)
    ruled = [(one, slug) for one in found if (slug := ruling_decision(one.evidence))]
    decided = np.average(
        [one.track.is_right(TAXONOMY.genre_of(slug)) for one, slug in ruled],
        weights=[one.weight for one, _ in ruled],
    )
    return replace(weights, decided_share=round(decided, 3))


def _maximise(parts: Sequence[Likelihood], weights: Weights) -> Weights:
    """The weights of claims that are given already stay as they are."""
    exponents = [f"{medium} {term}" for medium in MEDIA for term in CONTENT_TERMS]
    features = sorted(set(weights.claims).union(*(part.features() for part in parts)))
    usual = {"own family": 1, "own within": 1, "artist family": 0.5, "untaught": -2}
    centres = [usual.get(name.partition(" ")[2], 0) for name in exponents]
    means = np.array(centres + [weights.claims.get(name, 0) for name in features], float)
    spreads = [SPREAD if name.endswith("untaught") else EXPONENT_SPREAD for name in exponents]
    spreads += [GENRE_SPREAD if name.startswith(RARE_FEATURES) else SPREAD for name in features]
    for name in weights.claims:
        spreads[len(exponents) + features.index(name)] = 1e-4
    for part in parts:
        part.prepare(exponents + features)
    # Exponents have steep slopes. The search goes quicker in units that even them out.
    units = np.array([0.1] * len(exponents) + [1.0] * len(features))
    units = np.minimum(np.where(np.array(spreads) == SPREAD, 1, units), spreads)

    def loss(steps: Floats) -> tuple[float, Floats]:
        x = means + steps * units
        values, gradients = zip(*(part(x) for part in parts), strict=True)
        penalty = (x - means) / spreads
        return sum(values) + penalty @ penalty / 2, (sum(gradients) + penalty / spreads) * units

    best = optimize.minimize(
        loss, np.zeros_like(means), jac=True, method="L-BFGS-B", options={"ftol": 1e-6}
    )
    fitted = dict(
        zip(exponents + features, (means + best.x * units).round(3).tolist(), strict=True)
    )
    content = {name: fitted.pop(name) for name in exponents}
    return replace(weights, claims=fitted, content=content)


def _style_shares(tracks: Sequence[Track]) -> dict[str, float]:
    """How often a name's style is the source's, when its genre is. Few labels have a style."""
    found: dict[str, list[bool]] = defaultdict(list)
    for one in tracks:
        for entry, *_ in in_credit(one.performer)[:1] if one.style and is_independent(one) else ():
            style, genre = entry.nodes[0][0], TAXONOMY.genre_of(one.style)
            if style in TAXONOMY.styles and TAXONOMY.genre_of(style) == genre:
                found[genre].append(style == one.style)
    usual = float(np.mean([right for some in found.values() for right in some]))
    shares = {}
    for genre in sorted(set(map(TAXONOMY.genre_of, TAXONOMY.styles))):
        share = (sum(found[genre]) + 4 * usual) / (len(found[genre]) + 4)
        shares[f"named style of {genre}"] = float(np.log(share))
        shares[f"any style of {genre}"] = float(np.log(1 - share))
    return shares


def _prior(tracks: Sequence[Track]) -> dict[str, float]:
    """Each node's own share: how many artists have its genre, shared evenly with its styles."""
    artists: dict[str, float] = defaultdict(float)
    for track, weight in zip(tracks, weights_of(tracks), strict=True):
        artists[TAXONOMY.genre_of(track.labels[0])] += weight
    shares: dict[str, float] = defaultdict(float)
    least = sum(artists.values()) / 400
    for slug in TAXONOMY.nodes.keys() - TAXONOMY.styles.keys():
        under = TAXONOMY.subtree(slug)
        is_catch_all = any(family_of(one, TAXONOMY) != slug for one in under)
        for node in [slug] if is_catch_all else under:
            shares[node] += (artists[slug] + least) / (1 if is_catch_all else len(under))
    return {slug: round(shares[slug] / sum(shares.values()), 6) for slug in TAXONOMY.nodes}


def _neighbours() -> dict[str, dict[str, float]]:
    """For each node, the other families that the catalogues give to the names known for it.

    Each is given as odds against the node's own family: hard rock is often metal, and punk seldom.
    """
    votes: dict[str, dict[str, float]] = defaultdict(lambda: defaultdict(float))
    for entry in table.entries():
        node = entry.nodes[0][0]
        for slug, share in entry.also:
            for counted in {node, family_of(node, TAXONOMY)}:
                votes[counted][family_of(slug, TAXONOMY)] += share
    neighbours = {}
    for node in TAXONOMY.nodes:
        family = family_of(node, TAXONOMY)
        shares, usual = Counter(votes[node]), sum(votes[family].values())
        shares.update({slug: FEW_NAMES * n / usual for slug, n in votes[family].items()})
        own = shares.pop(family, 0)
        others = [pair for pair in shares.most_common() if not TAXONOMY.nodes[pair[0]].too_broad]
        # The catalogues have no word for some genres, and so never agree on them.
        own = max(own, shares.total())
        if others:
            neighbours[node] = {slug: round(n / own, 4) for slug, n in others[:NEIGHBOURS]}
    return neighbours


def labelled_tracks(
    corpora: Path, held_out: Sequence[Path], by_source: Sequence[Path]
) -> list[Track]:
    """Half of the groups take their content from `by_source`, as in a stranger's library."""
    predictions = librarians.read_predictions(held_out)
    strangers = predictions | librarians.read_predictions(by_source)
    tracks = []
    for name in *librarians.RECORDINGS, *librarians.SCORES:
        both = (librarians.read_tracks(corpora, name, some) for some in (predictions, strangers))
        tracks += [pair[len(pair[0].group) % 2] for pair in zip(*both, strict=True)]
    return tracks + librarians.read_songs(corpora)


def arguments(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("held_out", type=Path, nargs="+")
    parser.add_argument(
        "--by-source",
        type=Path,
        action="append",
        default=[],
        help="predictions of models that never saw the piece's whole collection, to fit on",
    )
    return parser


if __name__ == "__main__":
    options = arguments(__doc__).parse_args()
    result = fit(labelled_tracks(options.corpora, options.held_out, options.by_source))
    WEIGHTS.write_text(json.dumps(asdict(result), indent=1) + "\n", encoding="utf-8")
