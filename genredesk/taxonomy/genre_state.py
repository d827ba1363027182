"""A taxonomy as a library has added to, renamed, moved and merged its nodes."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from genredesk.taxonomy.tree import Node, Rank, Taxonomy, rank_under


class GenreEdit(NamedTuple):
    """A row of the library's `genres` table."""

    slug: str
    name: str
    parent: str | None  # the person's choice
    predicted_domain: str  # where a genre of their own stands until they choose
    merged_into: str | None
    active: bool  # false once its adding is undone


class GenreState(NamedTuple):
    taxonomy: Taxonomy  # the nodes that can be chosen
    all: Taxonomy  # with those since merged or withdrawn, which models and tags may still name
    merged_into: dict[str, str]  # for each of those, what now stands for it
    taggable: Taxonomy  # what a file's tag can mean: with the merged, without the withdrawn
    base: Taxonomy  # before any edit

    @classmethod
    def of(cls, base: Taxonomy, edits: Sequence[GenreEdit]) -> "GenreState":
        edits = [edit for edit in edits if edit.active or edit.slug not in base]
        if not edits:
            return cls(base, base, {}, base, base)
        nodes = dict(base.nodes)
        for slug, name, _, predicted_domain, *_ in edits:
            nodes[slug] = nodes.get(slug, Node(slug, name, predicted_domain))._replace(name=name)
        edits = [edit for edit in edits if edit.slug not in base.domains]
        for slug, _, parent, *_ in edits:
            # Moves undone out of order can ask for a node under itself.
            if parent and parent in nodes and slug not in _lineage(nodes, parent):
                nodes[slug] = nodes[slug]._replace(parent=parent)
        nodes = {slug: node._replace(rank=_rank(nodes, slug, base)) for slug, node in nodes.items()}
        steps = {
            edit.slug: edit.merged_into or _lineage(nodes, edit.slug)[1]
            for edit in edits
            if edit.merged_into or not edit.active
        }
        merged_into = dict(_ends(steps))
        withdrawn = {e.slug: merged_into[e.slug] for e in edits if _is_withdrawn(e, merged_into)}
        return cls(
            _without(nodes, merged_into),
            Taxonomy(nodes.values()),
            merged_into,
            _without(nodes, withdrawn),
            base,
        )

    def current(self, slug: str) -> str:
        """The node that now stands for this one."""
        return self.merged_into.get(slug, slug)

    def own(self) -> list[Node]:
        """The library's additions that can be chosen."""
        return [node for slug, node in self.taxonomy.nodes.items() if slug not in self.base]

    def has_bundled_name(self, slug: str) -> bool:
        return slug in self.base and self.base.name(slug) == self.all.name(slug)


def _is_withdrawn(edit: GenreEdit, merged_into: dict[str, str]) -> bool:
    return not edit.active and edit.slug in merged_into


def _lineage(nodes: dict[str, Node], slug: str) -> list[str]:
    lineage = [slug]
    while parent := nodes[lineage[-1]].parent:
        lineage.append(parent)
    return lineage


def _rank(nodes: dict[str, Node], slug: str, base: Taxonomy) -> Rank:
    """A moved or added node takes the rank of its place, and so do those under it."""
    lineage = _lineage(nodes, slug)
    if slug in base and tuple(lineage) == base.lineage(slug):
        return base.nodes[slug].rank
    return rank_under(nodes[lineage[1]].rank if lineage[1] in base.domains else Rank.GENRE)


def _ends(steps: dict[str, str]) -> Iterator[tuple[str, str]]:
    for slug, end in steps.items():
        passed = {slug}
        while end in steps and end not in passed:
            passed.add(end)
            end = steps[end]
        # Merges undone out of order can form a ring, whose members then stand for themselves.
        if end not in steps:
            yield slug, end


def _without(nodes: dict[str, Node], merged_into: dict[str, str]) -> Taxonomy:
    """What was under a merged node goes under the node that stands for it."""
    nodes = dict(nodes)
    parents = {node.parent for node in nodes.values()}
    for slug, target in merged_into.items():
        gone = nodes[slug]
        if slug in parents:
            if slug in _lineage(nodes, target):
                nodes[target] = nodes[target]._replace(parent=gone.parent, rank=gone.rank)
            parents.add(target)
            nodes |= {s: n._replace(parent=target) for s, n in nodes.items() if n.parent == slug}
        del nodes[slug]
    return Taxonomy(nodes.values())
