"""A taxonomy as a library has added to, renamed, moved and merged its nodes."""

import zlib
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from functools import cached_property, lru_cache
from typing import NamedTuple

from genredesk.folding import fold
from genredesk.taxonomy.spellings import slug_named
from genredesk.taxonomy.tree import Node, Rank, Taxonomy, rank_under

ROOT = ""  # as a parent in a house list


class ListedAs(StrEnum):
    """What a node is in a house list."""

    HEADING = "heading"  # too broad to be accepted as a tag
    GENRE = "genre"
    STYLE = "style"


class GenreEdit(NamedTuple):
    """A row of the library's `genres` table."""

    slug: str
    name: str
    parent: str | None  # the person's choice
    predicted_domain: str  # where a genre of their own stands until they choose
    merged_into: str | None
    active: bool  # false once it is deleted, or its adding is undone
    listing: str | None = None  # None outside the house list


@dataclass(frozen=True, eq=False)
class GenreState:
    taxonomy: Taxonomy  # the nodes that a piece can be decided or predicted as
    all: Taxonomy  # with those since merged or withdrawn, which models and tags may still name
    merged_into: dict[str, str]  # for each of those, what now stands for it, if anything does
    taggable: Taxonomy  # what a file's tag can mean: with the merged, without the withdrawn
    base: Taxonomy  # before any edit
    house_list: str = ""  # its name, if the library has one
    is_locked: bool = False
    # What the person has said that tags mean, by `tag_key`. No slugs: it is no genre.
    mapped_tags: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    shape: int = 0  # a checksum of the moves, merges and listings, on which predictions depend

    @classmethod
    def of(
        cls,
        base: Taxonomy,
        edits: Sequence[GenreEdit],
        house_list: str = "",
        is_locked: bool = False,
        mapped_tags: Sequence[tuple[str, tuple[str, ...]]] = (),
    ) -> "GenreState":
        # Connections share one object, since what is cached by taxonomy is then found at once.
        return _state(base, tuple(edits), house_list, bool(is_locked), tuple(mapped_tags))

    @cached_property
    def listed(self) -> Taxonomy:
        """The nodes that are offered: those of the house list, or all if there is none."""
        outside = self.taxonomy.unlisted
        return _without(self.taxonomy.nodes, outside, {}, ()) if outside else self.taxonomy

    @cached_property
    def checksum(self) -> int:
        """Of all that the meaning of tags depends on."""
        rest = self.shape, [*self.taggable.nodes], bool(self.house_list), self.mapped_tags
        return zlib.crc32(f"{self.all.to_json()}{rest}".encode())

    def current(self, slug: str) -> str:
        """The node that now stands for this one."""
        return self.merged_into.get(slug, slug)

    def named(self, text: str) -> str | None:
        """The node that a typed slug, name or spelling now stands for, listed or not."""
        for taxonomy in self.listed, self.taxonomy, self.taggable:
            if slug := slug_named(text, taxonomy):
                return self.current(slug)
        return None

    def own(self) -> list[Node]:
        """The library's additions."""
        return [node for slug, node in self.taxonomy.nodes.items() if slug not in self.base]

    def takes_any_spelling(self, slug: str) -> bool:
        """False of a name that the library chose, which a file must hold in those words."""
        is_bundled = slug in self.base and self.base.name(slug) == self.all.name(slug)
        return is_bundled and not self.house_list

    def refusal(self, slugs: Collection[str]) -> str | None:
        """Why these may not be written to a file, if they may not."""
        outside = [slug for slug in slugs if slug not in self.listed] if self.is_locked else []
        return f"{self.all.name(outside[0])} is not in the locked list" if outside else None


@lru_cache(maxsize=4)
def _state(
    base: Taxonomy,
    edits: tuple[GenreEdit, ...],
    house_list: str,
    is_locked: bool,
    mapped_tags: tuple[tuple[str, tuple[str, ...]], ...],
) -> GenreState:
    # An inactive row with a bundled slug and no successor is an undone addition of format 1.
    rows = {e.slug: e for e in edits if e.active or e.merged_into or e.slug not in base}
    if not rows and not house_list:
        return GenreState(base, base, {}, base, base, "", is_locked, dict(mapped_tags))
    if not house_list:
        rows |= {
            slug: GenreEdit(slug, rows[slug].name, None, slug, None, True)
            for slug in rows.keys() & base.domains.keys()
        }
    listings = {slug: edit.listing for slug, edit in rows.items() if house_list and edit.listing}
    nodes = _placed(base, rows, listings)
    if house_list:
        nodes = dict(sorted(nodes.items(), key=lambda item: fold(item[1].name)))
    steps = {
        slug: edit.merged_into or nodes[slug].parent
        for slug, edit in rows.items()
        if edit.merged_into or not edit.active
    }
    merged_into = dict(_ends(steps))
    withdrawn = {slug for slug, edit in rows.items() if not edit.active}
    unlisted = nodes.keys() - listings.keys() if house_list else set()
    moves = [(slug, edit.parent) for slug, edit in rows.items() if edit.parent is not None]
    shape = moves, [step for step in steps.items() if step[0] in base or rows[step[0]].merged_into]
    return GenreState(
        _without(nodes, withdrawn | merged_into.keys(), merged_into, unlisted),
        Taxonomy(nodes.values(), unlisted),
        merged_into,
        _without(nodes, withdrawn, merged_into, unlisted),
        base,
        house_list,
        is_locked,
        dict(mapped_tags),
        zlib.crc32(repr((shape, listings)).encode()) if any(shape) else 0,
    )


def _placed(
    base: Taxonomy, edits: Mapping[str, GenreEdit], listings: Mapping[str, str]
) -> dict[str, Node]:
    """Every node there has ever been, with its present name, parent and rank."""
    nodes = dict(base.nodes)
    for slug, edit in edits.items():
        home = edit.predicted_domain if edit.predicted_domain in base else None
        nodes[slug] = nodes.get(slug, Node(slug, edit.name, home))._replace(name=edit.name)
    parents = {slug: node.parent for slug, node in nodes.items()}
    for slug, edit in edits.items():
        if edit.parent in nodes or edit.parent == ROOT:
            parents[slug] = edit.parent or None
    _break_rings(parents, lambda slug: nodes[slug].parent)

    def placed(node: Node, parent: Node | None) -> Node:
        listing = listings.get(node.slug)
        if listing:
            node = node._replace(too_broad=listing == ListedAs.HEADING)
        if parent and parent.rank == Rank.GENRE and listing:
            return node._replace(rank=Rank.STYLE if listing == ListedAs.STYLE else Rank.GENRE)
        is_unmoved = parent and node.slug in base and node.parent == parent.slug
        if parent and is_unmoved and parent.rank == base.nodes[parent.slug].rank:
            return node
        return node._replace(rank=rank_under(parent.rank) if parent else Rank.DOMAIN)

    return _top_down(nodes, parents, placed)


def _top_down(
    nodes: Mapping[str, Node],
    parents: Mapping[str, str | None],
    placed: Callable[[Node, Node | None], Node],
) -> dict[str, Node]:
    """The nodes under their new `parents`, each as `placed` ranks it once its parent is ranked."""
    done: dict[str, Node] = {}
    for start in parents:
        waiting, slug = [], start or None
        while slug and slug not in done:
            waiting.append(slug)
            slug = parents[slug]
        for slug in reversed(waiting):
            parent = parents[slug]
            done[slug] = placed(nodes[slug], done.get(parent or ""))._replace(parent=parent)
    return {slug: done[slug] for slug in parents}


def _break_rings(parents: dict[str, str | None], usual: Callable[[str], str | None]) -> None:
    """Edits undone out of order can put a node under itself. It goes back to its usual place."""
    rooted: set[str] = set()
    for start in parents:
        while start not in rooted:
            path: dict[str, None] = {}
            slug: str | None = start
            while slug and slug not in rooted and slug not in path:
                path[slug] = None
                slug = parents[slug]
            if slug and slug in path:
                ring = [*path][[*path].index(slug) :]
                parents |= {one: usual(one) for one in ring}
            else:
                rooted.update(path)


def _ends(steps: Mapping[str, str | None]) -> Iterator[tuple[str, str]]:
    for slug, end in steps.items():
        passed = {slug}
        while end and end in steps and end not in passed:
            passed.add(end)
            end = steps[end]
        # Merges undone out of order can form a ring, whose members then stand for themselves.
        if end and end not in steps:
            yield slug, end


def _without(
    nodes: Mapping[str, Node],
    gone: Collection[str],
    successors: Mapping[str, str],
    unlisted: Collection[str],
) -> Taxonomy:
    """What was under a node that is gone goes under its successor, else under its parent."""

    def ancestors(slug: str) -> Iterator[str]:
        parent = nodes[slug].parent
        while parent:
            yield parent
            parent = nodes[parent].parent

    def surviving(slug: str) -> str | None:
        return next((one for one in ancestors(slug) if one not in gone), None)

    def new_parent(slug: str) -> str | None:
        for one in ancestors(slug):
            if (target := successors.get(one) if one in gone else one) and target != slug:
                return target
        return None

    def placed(node: Node, parent: Node | None) -> Node:
        is_unmoved = (
            parent and parent.slug == node.parent and parent.rank == nodes[parent.slug].rank
        )
        if is_unmoved:
            return node
        return node._replace(rank=rank_under(parent.rank) if parent else Rank.DOMAIN)

    parents = {slug: new_parent(slug) for slug in nodes if slug not in gone}
    _break_rings(parents, surviving)
    return Taxonomy(_top_down(nodes, parents, placed).values(), unlisted)
