"""A score's traits: some hundreds of measurements, each with words that a musician would use.

They are global features in the manner of jSymbolic (McKay, Cumming and Fujinaga, 2018). Every
trait lies between 0 and 1, and none depends on transposition.
"""

from itertools import accumulate, pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from genredesk.array_types import Floats
from genredesk.features.score.traits import harmony, lines, rhythm, texture
from genredesk.features.score.traits.table import TraitGroup

_GROUPS: list[TraitGroup[Any]] = [*harmony.GROUPS, *lines.GROUPS, *texture.GROUPS, *rhythm.GROUPS]
_BOUNDS = pairwise(accumulate((len(group.phrases) for group in _GROUPS), initial=0))
# Where each group lies in the vector of traits.
COLUMNS = {group: slice(*bounds) for group, bounds in zip(_GROUPS, _BOUNDS, strict=True)}
PHRASES = [phrase for group in _GROUPS for phrase in group.phrases]
SECTION_OF_TRAIT = np.array([group.section for group in _GROUPS for _ in group.phrases])


def quantised(traits: Floats) -> NDArray[np.uint8]:
    """Square roots in 255ths, which spreads out the small fractions that most traits are."""
    return (np.sqrt(traits) * 255 + 0.5).astype(np.uint8)
