"""The members for MIDI files, scores and charts under the `best` method."""

from collections.abc import Callable

import numpy as np

from genredesk.array_types import Floats
from genredesk.features.score.traits import SECTION_OF_TRAIT
from genredesk.features.storage import Features
from genredesk.models.ensemble import Ensemble
from genredesk.models.members.kernel import KernelMember
from genredesk.models.members.linear import LinearMember
from genredesk.models.score.terms import (
    arrangement_terms,
    chord_ngrams,
    counted,
    melody_ngrams,
)

# The places among the traits that each of these members reads. The other members count terms.
TRAITS_OF_MEMBER = {
    "harmony": np.flatnonzero(SECTION_OF_TRAIT == "harmony"),
    "groove": np.flatnonzero(np.isin(SECTION_OF_TRAIT, ("rhythm", "instruments", "bass"))),
    "traits": np.arange(len(SECTION_OF_TRAIT)),
}


def score_ensemble() -> Ensemble:
    return Ensemble(
        {
            "progressions": LinearMember(
                "chords",
                "chords",
                counted(chord_ngrams),
                alpha=1.0,
                rarity_power=0.5,
            ),
            "harmony": KernelMember("chords", "chords", _traits("harmony"), alpha=0.1),
            "figures": LinearMember(
                "melody",
                "melody",
                counted(melody_ngrams),
                alpha=0.7,
                rarity_power=0.5,
            ),
            "patterns": LinearMember(
                "arrangement",
                "programs",
                arrangement_terms,
                alpha=0.7,
            ),
            "groove": KernelMember(
                "arrangement",
                "drum_bars",
                _traits("groove"),
                alpha=0.1,
            ),
            "traits": KernelMember(
                "all traits",
                "traits",
                measure,
                alpha=0.05,
                gamma=0.7,
                focus=0.15,
            ),
        },
        _gating_features,
        balance=0.7,
    )


def measure(piece: Features) -> Floats:
    return piece["traits"]


def _traits(member: str) -> Callable[[Features], Floats]:
    places = TRAITS_OF_MEMBER[member]
    return lambda piece: piece["traits"][places]


def _gating_features(piece: Features) -> list[float]:
    chords, notes = len(piece.get("chords", ())), len(piece.get("melody", ()))
    return [
        chords > 0,
        notes > 0,
        "drum_bars" in piece,
        len(piece.get("programs", ())) > 2,
        chords / (chords + 50),
        notes / (notes + 200),
    ]
