"""A piece's styles: those decided, else the predicted one if it is sure and fits the decision."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from genredesk.library.db.connection import Library
from genredesk.library.db.values import split_slugs
from genredesk.taxonomy.tree import Taxonomy


def sure_style(threshold: float) -> str:
    """SQL: the predicted style, or '' if it is not sure."""
    return f"iif(s.style_confidence >= {threshold}, s.style, '')"


def styles_of(decided: Sequence[str], sure: str | None, taxonomy: Taxonomy) -> list[str]:
    if sure and sure in taxonomy and (not decided or tuple(decided) in open_to(sure, taxonomy)):
        return [sure]
    return [slug for slug in decided if slug in taxonomy.styles]


def open_to(style: str, taxonomy: Taxonomy) -> list[tuple[str, ...]]:
    """The decisions that leave room for a predicted style: one node above it."""
    return [(slug,) for slug in taxonomy.lineage(style)[1:]]


def pieces_by_style(library: Library) -> dict[str, NDArray[np.int64]]:
    """Ids by slug, in order of name. Removed pieces are among them."""
    taxonomy, sure = library.taxonomy, sure_style(library.threshold)
    found = defaultdict(list)
    for genres, style, ids in library.rows(
        f"SELECT d.genres, {sure}, group_concat(s.id)"
        f" FROM suggestions s CROSS JOIN decisions d ON d.id = s.id"
        f" WHERE +d.genres > '' OR {sure} > '' GROUP BY 1, 2"
    ):
        styles = styles_of(split_slugs(genres), style, taxonomy)
        for slug in {one for each in styles for one in taxonomy.lineage(each)}:
            if slug in taxonomy.styles:
                found[slug].append(ids)
    return {
        slug: np.sort(np.fromstring(",".join(found[slug]), np.int64, sep=","))
        for slug in sorted(found, key=taxonomy.name)
    }
