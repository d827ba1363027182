"""A taxonomy as a library has added to, renamed, moved and merged its nodes."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from genredesk.taxonomy.tree import Node, Taxonomy, rank_under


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
        everything = base.with_nodes(
            base.nodes.get(edit.slug, Node(edit.slug, "", edit.predicted_domain))._replace(
                name=edit.name
            )
            for edit in edits
        )
        edits = [edit for edit in edits if edit.slug not in base.domains]
        everything = _moved(everything, edits)
        steps = {
            edit.slug: edit.merged_into or everything.lineage(edit.slug)[1]
            for edit in edits
            if edit.merged_into or not edit.active
        }
        merged_into = dict(_ends(steps))
        withdrawn = {edit.slug for edit in edits if not edit.active}
        return cls(
            _without(everything, merged_into),
            everything,
            merged_into,
            _without(everything, {s: to for s, to in merged_into.items() if s in withdrawn}),
            base,
        )

    def current(self, slug: str) -> str:
        """The node that now stands for this one."""
        return self.merged_into.get(slug, slug)

    def own(self) -> list[Node]:
        """The library's additions that can be chosen."""
        return [node for slug, node in self.taxonomy.nodes.items() if slug not in self.base]


def _moved(taxonomy: Taxonomy, edits: Iterable[GenreEdit]) -> Taxonomy:
    for slug, _, parent, *_ in edits:
        # Moves undone out of order can ask for a node under itself.
        if parent and parent in taxonomy and not taxonomy.is_within(parent, slug):
            taxonomy = _reparented(taxonomy, slug, parent)
    return taxonomy


def _reparented(taxonomy: Taxonomy, slug: str, parent: str) -> Taxonomy:
    """A node's rank follows from its new place, and so do those under it."""
    if taxonomy.nodes[slug].parent == parent:
        return taxonomy
    moved = {parent: taxonomy.nodes[parent]}
    for one in taxonomy.subtree(slug):
        above = parent if one == slug else taxonomy.lineage(one)[1]
        moved[one] = taxonomy.nodes[one]._replace(parent=above, rank=rank_under(moved[above].rank))
    return taxonomy.with_nodes(moved.values())


def _ends(steps: dict[str, str]) -> Iterator[tuple[str, str]]:
    for slug, end in steps.items():
        for _ in steps:
            end = steps.get(end, end)
        # Merges undone out of order can form a ring, whose members then stand for themselves.
        if end not in steps:
            yield slug, end


def _without(taxonomy: Taxonomy, merged_into: dict[str, str]) -> Taxonomy:
    """What was under a merged node goes under the node that stands for it."""
    for slug, target in merged_into.items():
        if taxonomy.is_within(target, slug):
            taxonomy = _reparented(taxonomy, target, taxonomy.lineage(slug)[1])
        taxonomy = Taxonomy(
            node._replace(parent=target) if node.parent == slug else node
            for node in taxonomy.nodes.values()
            if node.slug != slug
        )
    return taxonomy
