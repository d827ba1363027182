"""What a model says about one piece, and why."""

from dataclasses import dataclass, field
from functools import lru_cache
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


class _Placed(NamedTuple):
    """Where some nodes stand in a taxonomy."""

    genres: tuple[str, ...]  # of each node
    styles: tuple[str, ...]  # the nodes that are styles
    listed: tuple[str, ...]  # the genres that may be a best guess
    domains: dict[str, tuple[str, ...]]  # the nodes in each domain of those genres


@lru_cache(maxsize=256)
def _place(nodes: tuple[str, ...], taxonomy: Taxonomy) -> _Placed:
    """Cached, since all the predictions of one model have the same nodes."""
    genres = tuple(map(taxonomy.genre_of, nodes))
    listed = tuple(slug for slug in dict.fromkeys(genres) if slug not in taxonomy.unlisted)
    domains = {
        domain: tuple(slug for slug in nodes if taxonomy.domain_of(slug) == domain)
        for domain in dict.fromkeys(map(taxonomy.domain_of, listed))
    }
    return _Placed(genres, tuple(s for s in nodes if s in taxonomy.styles), listed, domains)


@dataclass(frozen=True, slots=True)
class Prediction:
    """The default, with no genre, says that there is too little music to judge.

    `probabilities` has every genre the model could give and sums to 1. Where the evidence was
    never taught a domain's genres, the domain's slug stands in it and in `genre`. `confidence` is
    then the whole domain's, since "Jazz" is right for Bop too.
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
        nodes, outside = _place(tuple(by_node), taxonomy), taxonomy.unlisted
        probabilities, styles = by_node, dict[str, float]()
        if nodes.styles:
            totals = taxonomy.totals({slug: by_node[slug] for slug in nodes.styles})
            styles = {slug: total for slug, total in totals.items() if slug in taxonomy.styles}
            probabilities = dict.fromkeys(nodes.genres, 0.0)
            for genre, probability in zip(nodes.genres, by_node.values(), strict=True):
                probabilities[genre] += probability
        if nodes.listed:
            genre = max(nodes.listed, key=probabilities.__getitem__)
            totals = {d: sum(map(by_node.__getitem__, under)) for d, under in nodes.domains.items()}
        else:  # the model has been taught nothing of the house list
            genre = next((s for s in taxonomy.domains if s not in outside), min(by_node))
            domain = taxonomy.domain_of(genre)
            totals = {domain: taxonomy.totals(by_node).get(domain, 0)}
        domain = max(totals, key=totals.__getitem__)
        within = (s for s in styles if taxonomy.genre_of(s) == genre and s not in outside)
        style = max(within, key=styles.__getitem__, default=None)
        return cls(
            genre,
            min(totals.get(genre, probabilities.get(genre, 0)), 1),
            domain,
            min(totals[domain], 1),
            probabilities,
            votes or {},
            style=style,
            style_confidence=min(styles[style], 1) if style else 0.0,
            styles=styles,
            by_node=by_node,
        )

    @property
    def class_probability(self) -> float:
        """`confidence`, but for a domain without its genres', which are rival classes to it."""
        return self.probabilities.get(self.genre or "", 0.0)

    def suggestion(self, threshold: float = DEFAULT_THRESHOLD) -> str | None:
        return sure_answer(
            self.genre, self.confidence, self.domain, self.domain_confidence, threshold
        )

    def sure_style(self, threshold: float = DEFAULT_THRESHOLD) -> str | None:
        return self.style if self.style_confidence >= threshold else None
