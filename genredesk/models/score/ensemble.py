"""The members that judge MIDI files, scores and charts under the `best` method."""

from collections.abc import Callable

import numpy as np

from genredesk.features.score.traits import SECTION_OF_TRAIT
from genredesk.features.storage import Features
from genredesk.models.ensemble import Ensemble
from genredesk.models.medium_model import Floats
from genredesk.models.members.kernel import KernelMember
from genredesk.models.members.linear import LinearMember
from genredesk.models.score.terms import (
    arrangement_terms,
    chord_spellings,
    counted,
    melody_spellings,
)


def score_ensemble() -> Ensemble:
    return Ensemble(
        {
            "progressions": LinearMember(
                "chords",
                "chords",
                counted(chord_spellings),
                noise=1.0,
                group_noise=0.1,
                most_terms=40_000,
                rarity_power=0.5,
            ),
            "harmony": KernelMember(
                "chords", "chords", _traits("harmony"), noise=0.1, group_noise=0.05
            ),
            "figures": LinearMember(
                "melody",
                "melody",
                counted(melody_spellings),
                noise=0.7,
                group_noise=0.1,
                most_terms=30_000,
                rarity_power=0.5,
            ),
            "patterns": LinearMember(
                "arrangement",
                "programs",
                arrangement_terms,
                noise=0.7,
                group_noise=0.1,
                most_terms=30_000,
            ),
            "groove": KernelMember(
                "arrangement",
                "drum_bars",
                _traits("rhythm", "instruments", "bass"),
                noise=0.1,
                group_noise=0.05,
            ),
            "traits": KernelMember(
                "all traits",
                "traits",
                lambda piece: piece["traits"],
                noise=0.05,
                group_noise=0.02,
                sharpness=0.7,
                focus=0.15,
            ),
        },
        _circumstances,
        balance=0.7,
    )


def _traits(*sections: str) -> Callable[[Features], Floats]:
    places = np.flatnonzero(np.isin(SECTION_OF_TRAIT, sections))
    return lambda piece: piece["traits"][places]


def _circumstances(piece: Features) -> list[float]:
    chords, notes = len(piece.get("chords", ())), len(piece.get("melody", ()))
    return [
        chords > 0,
        notes > 0,
        "drum_bars" in piece,
        len(piece.get("programs", ())) > 2,
        chords / (chords + 50),
        notes / (notes + 200),
    ]
