"""How much each training recording counts, and which label it teaches."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from genredesk.array_types import Floats
from genredesk.models.examples import Example
from genredesk.models.sound.confidence import broadest_tag
from genredesk.taxonomy.tree import Taxonomy

# Collections of the training corpus. Those under 1 have loose labels, or music of one kind.
_SOURCE_WEIGHTS = {
    **{"deam": 0.3, "ishkur": 0.25, "homburg": 0.6, "zero-quiz": 0.5, "everynoise": 0.8},
    **{"4q": 1.3, "fma": 1.5, "gtzan": 2, "emotify": 2},
}
_EVENING = 0.35  # at 1 every source would hold the genres in the same proportions
_LARGEST_RATIO = 3
_FEWEST_PIECES = 20  # for a label to be told from its parent
_PARENT_RATIO = 5


def teachable(examples: Sequence[Example], taxonomy: Taxonomy) -> list[Example]:
    """Weighed by source. A rare label is taught as its parent, where that is a common one."""
    counts = Counter(example.label for example in examples if not example.derived)
    taught = {
        label: parent
        for label, count in counts.items()
        for parent in taxonomy.lineage(label)[1:2]
        if count < _FEWEST_PIECES and counts[parent] >= _PARENT_RATIO * count
    }
    weights = np.array([e.weight * _SOURCE_WEIGHTS.get(e.source, 1) for e in examples])
    genres = [broadest_tag(example.label, taxonomy) for example in examples]
    weights = _evened(weights, [example.source for example in examples], genres)
    return [
        replace(example, label=taught.get(example.label, example.label), weight=weight)
        for example, weight in zip(examples, weights.tolist(), strict=True)
    ]


def _evened(weights: Floats, sources: list[str], genres: list[str]) -> Floats:
    """Importance weights against label shift: a genre counts less in a source that is full of it.

    Otherwise the sound of a source would be evidence of its genres. Each genre keeps its total.
    """
    source, genre = (np.unique(names, return_inverse=True)[1] for names in (sources, genres))
    table = np.zeros((source.max() + 1, genre.max() + 1))
    np.add.at(table, (source, genre), weights)
    expected = np.outer(table.sum(axis=1), table.sum(axis=0)) / table.sum()
    ratios = np.minimum(expected / (table + 1e-9), _LARGEST_RATIO) ** _EVENING
    ratios *= table.sum(axis=0) / ((ratios * table).sum(axis=0) + 1e-9)
    evened: Floats = weights * ratios[source, genre]
    return evened
