"""The taxonomy: a tree of any depth, whose nodes go by slug."""

import json
import tomllib
from collections.abc import Iterable, Iterator, Mapping
from enum import StrEnum
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple, Self

from genredesk.errors import GenreDeskError
from genredesk.paths import RESOURCES, display_path

DEEPEST = 32  # levels in a tree


class Rank(StrEnum):
    DOMAIN = "domain"  # a root
    GENRE = "genre"  # what is suggested and accepted
    STYLE = "style"  # anything finer than a genre


class Node(NamedTuple):
    slug: str
    name: str  # shown to people and written to tags
    parent: str | None
    rank: Rank = Rank.GENRE
    too_broad: bool = False  # says too little to be accepted as a tag


class Taxonomy:
    """Immutable. Every listing is in tree order: a node, then what is under it."""

    def __init__(self, nodes: Iterable[Node], unlisted: Iterable[str] = ()) -> None:
        """Raises ValueError unless the nodes form a tree.

        `unlisted` nodes are outside a library's house list, and are never a best guess.
        """
        given: dict[str, Node] = {}
        self._children: dict[str | None, list[str]] = {}
        for node in nodes:
            if node.slug in given:
                raise ValueError(f"`{node.slug}` is there twice")
            given[node.slug] = node
            self._children.setdefault(node.parent, []).append(node.slug)
        self.nodes: dict[str, Node] = {}
        self._lineages: dict[str, tuple[str, ...]] = {}
        self._add_children(None, given)
        if strays := given.keys() - self.nodes.keys():
            raise ValueError(f"`{min(strays)}` is under no domain")
        self.domains, self.genres, self.styles = (
            {slug: node for slug, node in self.nodes.items() if node.rank == rank} for rank in Rank
        )
        self._genre_of = {
            slug: next(one for one in lineage if one not in self.styles)
            for slug, lineage in self._lineages.items()
        }
        self.unlisted = frozenset(slug for slug in unlisted if slug in self.nodes)
        self._identity = tuple(self.nodes.values()), self.unlisted
        self._hash = hash(self._identity)

    def _add_children(self, parent: str | None, given: dict[str, Node]) -> None:
        above = self._lineages[parent] if parent else ()
        for slug in self._children.get(parent, ()):
            if len(above) >= DEEPEST:
                raise ValueError(f"`{slug}` is more than {DEEPEST} levels deep")
            rank = given[slug].rank
            if (rank == Rank.DOMAIN) != (parent is None) or (
                parent and given[parent].rank == Rank.STYLE != rank
            ):
                raise ValueError(f"`{slug}` cannot be a {rank} where it stands")
            self.nodes[slug], self._lineages[slug] = given[slug], (slug, *above)
            self._add_children(slug, given)

    def __contains__(self, slug: object) -> bool:
        return slug in self.nodes

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Taxonomy) and self._identity == other._identity

    def __hash__(self) -> int:
        return self._hash

    def __reduce__(self) -> tuple[type[Self], tuple[Any, ...]]:
        return type(self), self._identity  # another process hashes text differently

    def name(self, slug: str) -> str:
        return self.nodes[slug].name

    def children(self, slug: str | None) -> list[str]:
        """The nodes directly under it. Those of None are the domains."""
        return list(self._children.get(slug, ()))

    def lineage(self, slug: str) -> tuple[str, ...]:
        """The node, its parent and so on, up to its domain."""
        return self._lineages[slug]

    def subtree(self, slug: str) -> list[str]:
        """The node and all that is under it."""
        return [slug, *(one for child in self.children(slug) for one in self.subtree(child))]

    def domain_of(self, slug: str) -> str:
        return self._lineages[slug][-1]

    def genre_of(self, slug: str) -> str:
        """The genre that a style belongs to. A genre or a domain gives itself."""
        return self._genre_of[slug]

    def genres_of(self, slug: str) -> list[str]:
        """The genres under a node, without their styles."""
        return [one for one in self.subtree(slug)[1:] if one in self.genres]

    def is_within(self, slug: str, ancestor: str) -> bool:
        """Whether `slug` is `ancestor` or lies under it."""
        return ancestor in self._lineages[slug]

    def are_compatible(self, one: str, other: str) -> bool:
        """Whether both can be true of a piece, as "Punk" and "Rock" can."""
        return self.is_within(one, other) or self.is_within(other, one)

    def narrowest(self, slugs: Iterable[str]) -> list[str]:
        """Without repeats, and without those that another of them lies under."""
        given = dict.fromkeys(slugs)
        implied = {above for slug in given for above in self._lineages[slug][1:]}
        return [slug for slug in given if slug not in implied]

    def totals(self, amounts: Mapping[str, float]) -> dict[str, float]:
        """Each node's amount plus those of all nodes under it. Nodes with none are left out."""
        totals: dict[str, float] = {}
        for slug, amount in amounts.items():
            for one in self._lineages[slug]:
                totals[one] = totals.get(one, 0) + amount
        return totals

    def with_nodes(self, nodes: Iterable[Node]) -> "Taxonomy":
        """With these nodes added, or renamed or moved if their slugs are known."""
        return Taxonomy((self.nodes | {node.slug: node for node in nodes}).values())

    def to_json(self) -> str:
        return json.dumps([*self.nodes.values()])

    @classmethod
    def from_json(cls, text: str) -> Self:
        """The inverse of `to_json`. Raises ValueError or TypeError for anything else."""
        return cls(
            Node(str(slug), str(name), parent and str(parent), Rank(rank), bool(too_broad))
            for slug, name, parent, rank, too_broad in json.loads(text)
        )


def load_taxonomy(path: Path) -> Taxonomy:
    """Reads a file of the form that resources/taxonomy.toml describes."""
    try:
        table = tomllib.loads(path.read_text(encoding="utf-8-sig"))
        if not table:
            raise ValueError("holds no domain")
        return Taxonomy(_nodes(table, None, Rank.DOMAIN))
    except OSError as error:
        raise GenreDeskError(f"{display_path(path)}: {error.strerror}") from error
    except (ValueError, RecursionError) as error:
        raise GenreDeskError(f"{display_path(path)}: {error}") from error


@cache
def bundled_taxonomy() -> Taxonomy:
    return load_taxonomy(RESOURCES / "taxonomy.toml")


def rank_under(parent: Rank) -> Rank:
    """The rank that a child has unless it says otherwise."""
    return Rank.GENRE if parent == Rank.DOMAIN else Rank.STYLE


def _nodes(table: dict[str, Any], parent: str | None, usual: Rank) -> Iterator[Node]:
    for slug, entry in table.items():
        if isinstance(entry, str):
            entry = {"name": entry}
        elif isinstance(entry, list) and all(isinstance(child, str) for child in entry):
            entry = {child: {} for child in entry}
        if not isinstance(entry, dict):
            raise ValueError(f"`{slug}` must be a quoted name, a list of slugs or a table")
        if not slug or "," in slug:
            raise ValueError(f'"{slug}" cannot be a slug')
        name = entry.pop("name", slug.replace("-", " ").capitalize())
        rank, too_broad = Rank(entry.pop("rank", usual)), entry.pop("too-broad", False)
        if not (isinstance(name, str) and isinstance(too_broad, bool)):
            raise ValueError(f"in `{slug}`, `name` must be quoted and `too-broad` true or false")
        yield Node(slug, name, parent, rank, too_broad)
        yield from _nodes(entry, slug, rank_under(rank))
