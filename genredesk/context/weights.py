"""The fitted numbers of the context model, which tools/context/fit_weights.py writes."""

import json
from dataclasses import dataclass
from functools import cache

from genredesk.paths import RESOURCES

WEIGHTS = RESOURCES / "context" / "weights.json"


@dataclass(frozen=True, eq=False)
class Weights:
    claims: dict[str, float]  # log odds, by feature of a claim; 0 for one that is not listed
    content: dict[str, float]  # exponents, by the names in `likelihoods.CONTENT_TERMS`
    priors: dict[str, dict[str, float]]  # of "recording" and "score": each node's own share
    neighbours: dict[str, dict[str, float]]  # by node: odds of the families confused with it
    decided_share: float  # how often a piece is what its artist's decided pieces agree on


@cache
def bundled_weights() -> Weights:
    return Weights(**json.loads(WEIGHTS.read_text(encoding="utf-8")))
