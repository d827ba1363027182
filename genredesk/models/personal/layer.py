"""One medium's personal layer: from a piece's portrait to its probabilities in this library."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from genredesk.array_types import Floats
from genredesk.models.numeric import softmax
from genredesk.models.personal.neighbourhood import Decided, regress, similarity, support
from genredesk.models.reference_set import Embeddings, ReferenceSet

_FLOOR = 1e-4  # no answer is so unlikely that decisions could not bring it back
_KNEE = 0.03  # past this, more decisions nearby count as their logarithm
_NOVELTY_KNEE = 4.0
_BATCH = 512
_UNHEARD = 1e-6  # the weight of a piece that is asked about and teaches nothing


class Cues(NamedTuple):
    """A row a piece, a column an answer."""

    odds: Floats  # the logarithm of the bundled model's probability
    corrections: Floats  # with a last axis: the three ways in which decisions move those odds
    nearby: Floats  # how much of the neighbourhood was given this answer


@dataclass
class Rule:
    """How the bundled model's word and the neighbourhood's are weighed into probabilities."""

    inheritance: Floats  # bundled answers x answers: under which name each one goes here
    familiar: Floats  # how much of a decided piece's neighbourhood is typically decided
    trust: Floats  # in each kind of correction
    reach: Floats  # the most log odds that they add to an answer, past even odds
    # By answer. A novel one has no bundled probability, and only its neighbourhood speaks for it.
    slopes: Floats
    offsets: Floats
    boldness: Floats  # how fast confidence grows once it leads
    ceilings: Floats  # the most log odds by which it can lead

    @property
    def is_novel(self) -> NDArray[np.bool_]:
        return np.asarray(self.inheritance.sum(axis=0) == 0)

    def cues(self, shares: Floats, said: Floats) -> Cues:
        nearby, expected = np.hsplit(said, [self.inheritance.shape[1]])
        odds = np.log(shares @ self.inheritance + _FLOOR)
        familiarity = np.clip(nearby.sum(axis=1, keepdims=True) / self.familiar, 0, 1)
        surprise = nearby - expected @ self.inheritance
        corrections = [familiarity * odds, surprise, np.arcsinh(nearby / _KNEE)]
        return Cues(odds, np.stack(corrections, axis=2), nearby)

    def known_odds(self, cues: Cues) -> Floats:
        """Log probabilities as if there were no novel answers."""
        logits = np.where(self.is_novel, -np.inf, cues.odds + cues.corrections @ self.trust)
        shares = softmax(logits).clip(1e-12, 1 - 1e-6)
        given = np.exp(cues.odds).clip(0.5, 1 - 1e-6)
        gains = tempered(log_odds(shares) - log_odds(given), 1, self.reach)
        cut = gains + log_odds(given) - log_odds(shares)  # zero for all but a sure winner
        odds: Floats = np.log(softmax(logits + cut) + 1e-30)
        return odds

    def novelty(self, cues: Cues) -> Floats:
        return _NOVELTY_KNEE * np.arcsinh(cues.nearby * self.slopes / _NOVELTY_KNEE)

    def shares(self, shares: Floats, said: Floats) -> Floats:
        cues = self.cues(shares, said)
        known = self.known_odds(cues)
        best = known.max(axis=1, keepdims=True)
        leads = tempered(self.novelty(cues) + self.offsets - best, self.boldness, self.ceilings)
        return softmax(np.where(self.is_novel, best + leads, known))


def tempered(leads: Floats, boldness: Floats | float, ceilings: Floats | float) -> Floats:
    """Changes how sure a leading answer is, and not whether it leads."""
    return np.where(leads > 0, ceilings * np.tanh(leads * boldness / ceilings), leads)


def log_odds(shares: Floats) -> Floats:
    return np.log(shares) - np.log1p(-shares)


class Layer:
    def __init__(
        self, answers: list[str], decided: Decided, coefficients: Floats, mean: Floats, rule: Rule
    ) -> None:
        self.answers, self.decided, self.rule = answers, decided, rule
        self.coefficients, self.mean = coefficients, mean
        self._support: Floats | None = None

    @property
    def forebears(self) -> dict[str, str]:
        """The library's own genres that take the place of bundled ones."""
        passed = np.argwhere(np.triu(self.rule.inheritance, 1))
        return {self.answers[heir]: self.answers[forebear] for forebear, heir in passed}

    def shares(self, landmarks: ReferenceSet, embeddings: Embeddings) -> Floats:
        if self._support is None:
            self._support = support(landmarks, self.decided.embeddings)
        places = landmarks.coordinates(embeddings)
        said = [
            similarity(places[start : start + _BATCH], self._support) @ self.coefficients
            for start in range(0, len(places), _BATCH)
        ]
        return self.rule.shares(embeddings.shares, np.vstack(said) + self.mean)

    def unseen_shares(
        self, landmarks: ReferenceSet, asked: Embeddings, groups: Sequence[str]
    ) -> Floats:
        """What it would say of each piece, had it learned from none of that piece's group."""
        embeddings, targets, own_groups, weights = self.decided
        rows = {key: row for row, key in enumerate(zip(embeddings.pack(), own_groups, strict=True))}
        keys = list(zip(asked.pack(), groups, strict=True))
        new = np.array([place for place, key in enumerate(keys) if key not in rows], np.intp)
        rows |= {keys[place]: row for row, place in enumerate(new, len(targets))}
        together = Decided(
            Embeddings.unpack(embeddings.pack() + asked.take(new).pack()),
            np.pad(targets, ((0, len(new)), (0, 0))),
            [*own_groups, *(groups[place] for place in new)],
            np.append(weights, np.full(len(new), _UNHEARD)),
        )
        said = regress(landmarks, together).held_out[len(landmarks.labels) :]
        return self.rule.shares(asked.shares, said[[rows[key] for key in keys]])
