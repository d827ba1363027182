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
    chords: tuple[tuple[int, int], ...] = ()  # the same, as the first and the last chord word


class Embedding(NamedTuple):
    """All that a personal model needs to know of a piece; see `reference_set`."""

    model: str  # the version of the bundled model that computed it
    medium: str  # that of the piece's music, or else of its lyrics
    packed: bytes


def sure_answer(
    genre: str | None,
    confidence: float,
    domain: str | None,
    domain_confidence: float,
    threshold: float,
) -> str | None:
    """The genre if it is sure, else the domain if that is sure, else nothing."""
    if confidence >= threshold:
        return genre
    return domain if domain_confidence >= threshold else None


@dataclass(frozen=True, slots=True)
class Prediction:
    """The default, with no genre, says that there is too little music to judge.

    `probabilities` has every genre the model could give and sums to 1. Where the evidence was
    never taught a domain's genres, the domain's slug stands in it and in `genre`.
    """

    genre: str | None = None
    confidence: float = 0.0
    domain: str | None = None
    domain_confidence: float = 0.0
    probabilities: dict[str, float] = field(default_factory=dict)  # styles are in their genres'
    votes: dict[str, Vote] = field(default_factory=dict)  # by view
    embedding: Embedding | None = field(default=None, compare=False, repr=False)
    style: str | None = None  # the likeliest within `genre`, sure or not
    style_confidence: float = 0.0  # not conditional on the genre, so at most `confidence`
    styles: dict[str, float] = field(default_factory=dict)  # each one's total probability
    # What `of` was given, and so all that need be stored or reweighted.
    by_node: dict[str, float] = field(default_factory=dict, repr=False)

    @classmethod
    def of(
        cls,
        by_node: dict[str, float],
        taxonomy: Taxonomy,
        votes: dict[str, Vote] | None = None,
    ) -> "Prediction":
        """The likeliest genre and the likeliest domain, which need not be that genre's.

        `by_node` sums to 1 over nodes of any depth. An inner node's share means "this, and
        none of those listed under it".
        """
        totals = taxonomy.totals(by_node)
        styles = {slug: total for slug, total in totals.items() if slug in taxonomy.styles}
        probabilities = by_node
        if styles:
            probabilities = {}
            for slug, probability in by_node.items():
                genre = taxonomy.genre_of(slug)
                probabilities[genre] = probabilities.get(genre, 0) + probability
        outside = taxonomy.unlisted
        listed = {slug: p for slug, p in probabilities.items() if slug not in outside}
        if not listed:  # the model has been taught nothing of the house list
            listed = {next((s for s in taxonomy.domains if s not in outside), min(by_node)): 0.0}
        genre = max(listed, key=listed.__getitem__)
        domains = dict.fromkeys(map(taxonomy.domain_of, listed))
        domain = max(domains, key=lambda slug: totals.get(slug, 0))
        within = (s for s in styles if taxonomy.genre_of(s) == genre and s not in outside)
        style = max(within, key=styles.__getitem__, default=None)
        return cls(
            genre,
            min(probabilities.get(genre, 0), 1),
            domain,
            min(totals.get(domain, 0), 1),
            probabilities,
            votes or {},
            style=style,
            style_confidence=min(styles[style], 1) if style else 0.0,
            styles=styles,
            by_node=by_node,
        )

    def suggestion(self, threshold: float = DEFAULT_THRESHOLD) -> str | None:
        return sure_answer(
            self.genre, self.confidence, self.domain, self.domain_confidence, threshold
        )

    def sure_style(self, threshold: float = DEFAULT_THRESHOLD) -> str | None:
        return self.style if self.style_confidence >= threshold else None
