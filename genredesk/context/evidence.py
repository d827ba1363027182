"""What a library knows of a piece, and the claims that the sources of context make from it."""

from collections.abc import Mapping
from typing import NamedTuple

Counts = tuple[tuple[str, int], ...]  # pieces by slug, sorted


class Labels(NamedTuple):
    """The texts that come with a piece."""

    performer: str = ""
    album_artist: str = ""
    composer: str = ""
    title: str = ""
    album: str = ""
    file_name: str = ""  # without its extension
    folders: tuple[str, ...] = ()  # the nearest first


class Content(NamedTuple):
    """Probabilities by node. Pieces that one model judged have the same nodes in one order."""

    nodes: tuple[str, ...] = ()
    probabilities: tuple[float, ...] = ()

    @classmethod
    def of(cls, by_node: Mapping[str, float]) -> "Content":
        return cls(tuple(by_node), tuple(by_node.values()))


class Related(NamedTuple):
    """The other pieces of an album, or of an artist."""

    tags: Counts = ()
    decided: Counts = ()  # by a person
    accepted: Counts = ()  # in bulk; given only beside `decided`, which it dilutes
    analysed: int = 0  # how many are pooled in `content`
    content: Content = Content()  # their mean


class Evidence(NamedTuple):
    """By slug, in the library's present genres. A tag that GenreDesk itself suggested is none."""

    labels: Labels = Labels()
    is_score: bool = False
    tags: tuple[str, ...] = ()
    # Content is pooled once: `artist` has the artist's tracks on this album if there are
    # several, and else those from anywhere; `album` has the tracks of other artists.
    album: Related = Related()
    artist: Related = Related()
    inherited: tuple[str, ...] = ()  # the person's decision on its whole album or artist
    # The nodes that its content was judged among, as `EvidenceBatch` finds them.
    answers: tuple[str, ...] = ()


class Claim(NamedTuple):
    """A source's word that a piece is within a node.

    Its odds against the source being noise are `share` times e to the sum of its features' weights.
    """

    node: str
    share: float
    features: tuple[str, ...]
    is_near: bool = False  # it speaks instead for the genres that are confused with the node
