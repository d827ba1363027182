"""A score's traits: some hundreds of measurements, each with words that a musician would use."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from genredesk.analysis.stepping import Steps
from genredesk.features.score.note_grid import Floats, NoteGrid
from genredesk.features.score.traits import harmony, lines, rhythm, texture

_SECTIONS = {
    "harmony": harmony.TRAITS,
    "melody": lines.MELODY_TRAITS,
    "bass": lines.BASS_TRAITS,
    "texture": texture.TRAITS,
    "instruments": texture.INSTRUMENT_TRAITS,
    "rhythm": rhythm.TRAITS,
}
_ALL = [(section, traits) for section, listed in _SECTIONS.items() for traits in listed]
PHRASES = [phrase for _, traits in _ALL for phrase in traits.phrases]
SECTION_OF_TRAIT = np.array([section for section, traits in _ALL for _ in traits.phrases])


def measure_traits(layers: NoteGrid) -> Steps[NDArray[np.uint8]]:
    """Stored as square roots, which spreads out the small shares that most traits are."""
    values: list[Floats | Sequence[float]] = []
    for _, traits in _ALL:
        yield
        values += traits.measure(layers) or [np.zeros(len(traits.phrases))]
    rounded: NDArray[np.uint8] = (np.sqrt(np.concatenate(values)) * 255 + 0.5).astype(np.uint8)
    return rounded
