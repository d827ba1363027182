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

from genredesk.array_types import Floats, Mask
from genredesk.context.likelihoods import CONTENT_TERMS, EvidenceBatch
from genredesk.context.nodes import family_of, genres_of
from genredesk.context.weighing import posterior, ruling_decision
from genredesk.context.weights import WEIGHTS, Weights
from genredesk.models.numeric import softmax
from genredesk.models.prediction import DEFAULT_THRESHOLD
from genredesk.names import table
from genredesk.names.lookup import in_credit
from genredesk.taxonomy.genre_state import GenreState
from tools.context import librarians
from tools.context.librarians import TAXONOMY, Track
from tools.context.scenarios import Sample, is_independent, samples, training_set, weights_of

GENRES = genres_of(GenreState.of(TAXONOMY, []))
MEDIA = {"recording": False, "score": True}
NEIGHBOURS = 6
# Standard deviations of the Gaussian penalty. A genre's own weight rests on a few artists.
SPREAD, GENRE_SPREAD, EXPONENT_SPREAD = 3.0, 0.2, 0.3
FAR_NAMES_SETTLED = 0.03  # the most that may be, which sets where a dispute begins
LEAST_DISPUTE_RATIO = 0.2
FAR_NAMES = 0.01  # the share of a library's names that is taken to be another's
DISPUTE_MARGIN = 0.25  # each side of a dispute keeps so much, so that a person decides it


class Likelihood:
    """The negative log likelihood of some samples of one medium, and its gradient."""

    def __init__(self, found: Sequence[Sample], weights: Weights) -> None:
        self.batch = batch = batch_of(found, weights)
        nodes, tracks = batch.nodes, [one.track for one in found]
        self.weight = np.array([one.weight for one in found])[:, None]
        self.truth = batch.mask(one.labels for one in tracks) @ nodes.within > 0
        self.terms = batch.content_terms().astype(np.float32)
        self.kernel = nodes.kernel
        # The samples without content are a selection, so their own mix of genres is their prior.
        self.base, rows = batch.log_prior(), ~batch.has_content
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


def batch_of(found: Sequence[Sample], weights: Weights) -> EvidenceBatch:
    contents = [one.track.content for one in found]
    return EvidenceBatch(contents, [one.evidence for one in found], GENRES, weights)


def fit(tracks: Sequence[Track]) -> Weights:
    priors = {m: _prior([t for t in tracks if t.is_score == s]) for m, s in MEDIA.items()}
    weights = Weights(_style_shares(tracks), {}, priors, _neighbours(), 0, 1, 1)
    found = training_set(tracks, weights.neighbours)
    by_medium = [[one for one in found if one.track.is_score == s] for s in MEDIA.values()]
    weights = _maximise([Likelihood(some, weights) for some in by_medium], weights)
    ruled = [(one, slug) for one in found if (slug := ruling_decision(one.evidence))]
    decided = np.average(
        [one.track.is_right(TAXONOMY.genre_of(slug)) for one, slug in ruled],
        weights=[one.weight for one, _ in ruled],
    )
    return _with_disputes(replace(weights, decided_share=round(decided, 3)), by_medium[0])


def _maximise(parts: Sequence[Likelihood], weights: Weights) -> Weights:
    """The weights of claims that are given already stay as they are."""
    exponents = [f"{medium} {term}" for medium in MEDIA for term in CONTENT_TERMS]
    features = sorted(set(weights.claims).union(*(part.features() for part in parts)))
    usual = {"own family": 1, "own within": 1, "artist family": 0.5, "untaught": -2}
    centres = [usual.get(name.partition(" ")[2], 0) for name in exponents]
    means = np.array(centres + [weights.claims.get(name, 0) for name in features], float)
    spreads = [SPREAD if name.endswith("untaught") else EXPONENT_SPREAD for name in exponents]
    spreads += [GENRE_SPREAD if name.startswith("name in ") else SPREAD for name in features]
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


def _with_disputes(weights: Weights, recordings: Sequence[Sample]) -> Weights:
    """The least likelihood ratio that keeps a famous name from a far genre from settling."""
    plain = [one for one in recordings if one.track.content and not one.track.tag]
    tracks = list({id(one.track.content): one.track for one in reversed(plain)}.values())
    renamed = librarians.with_far_names(tracks, tracks)
    far, own = (samples([replace(t, title="") for t in some]) for some in (renamed, tracks))
    agreement, far_right, is_settled_wrongly = _disputes(far, weights)
    wrong = np.sort(agreement[is_settled_wrongly & np.isfinite(agreement)])[::-1]
    allowed = int(FAR_NAMES_SETTLED * len(far))
    least = max(float(wrong[allowed]) if len(wrong) > allowed else 0, LEAST_DISPUTE_RATIO)
    own_agreement, own_right, _ = _disputes(own, weights)
    right = np.concatenate([own_right[own_agreement < least], far_right[agreement < least]])
    counts = np.full(len(right), FAR_NAMES)
    counts[: (own_agreement < least).sum()] = 1
    share = np.clip(np.average(right, weights=counts), DISPUTE_MARGIN, 1 - DISPUTE_MARGIN)
    return replace(weights, dispute_ratio=round(least, 3), dispute_share=round(float(share), 3))


def _disputes(found: Sequence[Sample], weights: Weights) -> tuple[Floats, Mask, Mask]:
    """Each piece's agreement; whether its name is right; and whether it would settle wrongly."""
    batch = batch_of(found, weights)
    result, nodes = posterior(batch), batch.nodes

    def is_right(probabilities: Floats) -> Mask:
        leaders = nodes.families[(probabilities @ nodes.same_family).argmax(axis=1)]
        pairs = zip(found, leaders, strict=True)
        return np.array([one.track.is_right(nodes.slugs[column]) for one, column in pairs])

    is_sure = (result.probabilities @ nodes.same_family).max(axis=1) >= DEFAULT_THRESHOLD
    is_wrong = is_sure & ~is_right(result.probabilities)
    return result.agreement, is_right(result.without_content), is_wrong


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
    """For each family, the others that the catalogues give to the performers known for it."""
    counts: dict[str, dict[str, float]] = defaultdict(lambda: defaultdict(float))
    for entry in table.entries():
        family = family_of(entry.nodes[0][0], TAXONOMY)
        for slug, share in entry.also:
            other = family_of(slug, TAXONOMY)
            if other != family and not TAXONOMY.nodes[other].too_broad:
                counts[family][other] += share
    kept = {
        family: dict(Counter(others).most_common(NEIGHBOURS)) for family, others in counts.items()
    }
    return {
        family: {slug: round(n / sum(kept[family].values()), 3) for slug, n in kept[family].items()}
        for family in sorted(kept)
    }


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
    return tracks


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
