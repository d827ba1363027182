"""A personal model: its examples, which outlast a release, and the layers fitted to them."""

from dataclasses import dataclass
from typing import NamedTuple

from genredesk.models.personal.layer import Layer
from genredesk.models.reference_set import Embeddings
from genredesk.taxonomy.tree import Node, Rank, Taxonomy, bundled_taxonomy

MOST_EXAMPLES = 4000  # of one medium; the time to learn grows with the cube of this


class Examples(NamedTuple):
    """The examples of one medium. They are never rewritten, except for their labels."""

    medium: str
    labels: list[tuple[str, ...]]
    groups: list[str]
    titles: list[str]
    features: list[bytes]  # packed; empty in a model of format 1
    signatures: list[str]  # of those features
    embeddings: Embeddings  # which stand in for features that are out of date
    embedded_by: str  # the version of the bundled model


class NamedGenre(NamedTuple):
    slug: str
    name: str
    parent: str  # the nearest bundled node above it, or empty


@dataclass(frozen=True)
class About:
    created: float
    bundled: str  # the version of the bundled model that its layers fit; empty if it has none
    encoder: bool  # whether the audio encoder was installed
    examples: int
    accuracy: float  # on those examples, each judged without its album or artist
    genres: list[NamedGenre]  # all that its examples are labelled with
    novel: list[str]  # the names of those that only its examples taught
    imported: bool = False

    @property
    def taxonomy(self) -> Taxonomy:
        """The bundled one with these names and genres. The library puts them in their places."""
        base = bundled_taxonomy()
        nodes = []
        for slug, name, parent in self.genres:
            if slug in base:
                nodes.append(base.nodes[slug]._replace(name=name))
            elif parent in base:
                nodes.append(Node(slug, name, base.domain_of(parent)))
            else:
                nodes.append(Node(slug, name, None, Rank.DOMAIN))
        return base.with_nodes(nodes)


@dataclass(frozen=True)
class PersonalModel:
    about: About
    examples: list[Examples]
    layers: dict[str, Layer]  # by medium
    titles: dict[str, list[str]]  # of each layer's rows
