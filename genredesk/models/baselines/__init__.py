"""The methods of the two papers, behind `--method paper`."""

from collections.abc import Sequence
from dataclasses import replace

from genredesk.models.examples import Example
from genredesk.models.hierarchy import Hierarchy
from genredesk.taxonomy.tree import Taxonomy


def as_published(
    examples: Sequence[Example], taxonomy: Taxonomy
) -> tuple[list[Example], Hierarchy]:
    """The papers know neither styles nor derived examples."""
    kept = [replace(e, label=taxonomy.genre_of(e.label)) for e in examples if not e.derived]
    return kept, Hierarchy.taught([example.label for example in kept], taxonomy)
