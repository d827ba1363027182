"""What a model says about one piece, and why."""

from dataclasses import dataclass, field
from typing import NamedTuple

from genredesk.taxonomy.tree import Taxonomy

# At 0.8 suggestions are right nine times in ten too, but libraries hold genres that were never
# taught, and too many of those would get one.
DEFAULT_THRESHOLD = 0.9
TOO_LITTLE_MUSIC = "too little music to judge"


class Vote(NamedTuple):
    """One view's own best answer."""

    answer: str
    confidence: float


class Reason(NamedTuple):
    view: str
    text: str  # in a musician's words: "IIm7 V7 Imaj7, 9 times"
    weight: float  # above zero it speaks for the genre, below zero against
    spans: tuple[tuple[float, float], ...] = ()  # where it is heard: start and end beats


class Embedding(NamedTuple):
    """All that a personal model needs to know of a piece; see `landmarks`."""

    model: str  # the version of the bundled model that drew it
    medium: str  # the judge of the piece's music, or else of its lyrics
    packed: bytes


@dataclass(frozen=True, slots=True)
class Prediction:
    """The default, with no genre, says that there is too little music to judge.

    `probabilities` has every answer the model could give and sums to 1. Where the evidence was
    never taught a domain's genres, the domain's slug stands in it and in `genre`.
    """

    genre: str | None = None
    confidence: float = 0.0
    domain: str | None = None
    domain_confidence: float = 0.0
    probabilities: dict[str, float] = field(default_factory=dict)
    votes: dict[str, Vote] = field(default_factory=dict)  # by view
    embedding: Embedding | None = field(default=None, compare=False, repr=False)

    @classmethod
    def of(
        cls,
        probabilities: dict[str, float],
        taxonomy: Taxonomy,
        votes: dict[str, Vote] | None = None,
    ) -> "Prediction":
        """The likeliest answer and the likeliest domain, which need not be that answer's."""
        domains = dict.fromkeys(taxonomy.domains, 0.0)
        for answer, probability in probabilities.items():
            domains[taxonomy.domain_of(answer)] += probability
        genre = max(probabilities, key=probabilities.__getitem__)
        domain = max(domains, key=domains.__getitem__)
        return cls(
            genre, probabilities[genre], domain, min(domains[domain], 1), probabilities, votes or {}
        )

    def suggestion(self, threshold: float = DEFAULT_THRESHOLD) -> str | None:
        """The genre if it is sure, else the domain if that is sure, else nothing."""
        if self.confidence >= threshold:
            return self.genre
        return self.domain if self.domain_confidence >= threshold else None
