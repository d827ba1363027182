"""The facts that can be said of a score, and how typical each is of each genre."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from genredesk.analysis.facets.medium import patch_terms
from genredesk.array_types import Floats, Integers, Mask
from genredesk.features.score.traits import COLUMNS, PHRASES, quantised
from genredesk.features.score.traits.statistics import ngrams
from genredesk.features.score.traits.table import UNSPOKEN
from genredesk.features.storage import Features
from genredesk.models.examples import Example
from genredesk.models.hierarchy import Hierarchy
from genredesk.models.members.tfidf import TfIdf
from genredesk.models.storage import State, nest, unnest
from genredesk.models.typicality import Typicality

PROGRESSION_LENGTHS = (2, 3, 4)
_WORD_BITS = 9
_MOST_PROGRESSIONS = 3000
_MARKED = 0.2  # a trait is high in this share of pieces at most, and low in as many
# Where a musician would not use the thesaurus's term.
_PATCH_NAMES = dict.fromkeys((29, 30), "distorted guitar") | dict.fromkeys(
    (24, 25), "acoustic guitar"
)
_GROUP_STARTS = [columns.start for columns in COLUMNS.values()]
_GROUP_SIZES = [len(group.phrases) for group in COLUMNS]
# The facts that traits give: each one's being high, and then each one's being low.
TRAIT_FACTS = [phrase.high for phrase in PHRASES] + [phrase.low for phrase in PHRASES]
_IS_SPOKEN = (np.array(TRAIT_FACTS) != "") & ([phrase.least != UNSPOKEN for phrase in PHRASES] * 2)


@dataclass
class GenreProfile:
    bounds: Floats  # (2, traits): from where a trait is high, and up to where it is low
    traits: Typicality  # of TRAIT_FACTS
    progression_codes: Integers  # rising; see `progressions_in`
    progressions: Typicality
    instrument_names: NDArray[np.str_]
    instruments: Typicality

    def trait_facts(self, traits: Integers) -> Mask:
        """Which of TRAIT_FACTS are true: (..., 2 x traits), from (..., traits)."""
        return _trait_facts(traits, self.bounds)

    @classmethod
    def fit(cls, hierarchy: Hierarchy, examples: Sequence[Example]) -> Self:
        labels, pieces = [e.label for e in examples], [e.features for e in examples]
        traits = np.array([piece["traits"] for piece in pieces])
        measured = _measured(traits)
        bounds = np.array(
            [
                np.quantile(column[seen] if seen.any() else column, [1 - _MARKED, _MARKED])
                for column, seen in zip(traits.T, measured.T, strict=True)
            ]
        ).T
        least = quantised(np.minimum([phrase.least for phrase in PHRASES], 1))
        bounds[0] = np.maximum(bounds[0], np.maximum(least, bounds[1] + 1))

        bags = [np.unique(np.concatenate(progressions_in(p)), return_counts=True) for p in pieces]
        counter = TfIdf.fit(bags, [example.group for example in examples], _MOST_PROGRESSIONS)
        has_chords = np.array([["chords" in piece] for piece in pieces])

        # Program 0 is also what a part has when nobody chose one.
        played = [{instrument_of(p) for p in one.get("programs", ()) if p} for one in pieces]
        names = sorted({instrument_of(program) for program in range(1, 128)} - {""})
        plays = np.array([[name in own for name in names] for own in played])
        return cls(
            bounds,
            Typicality.fit(hierarchy, labels, _trait_facts(traits, bounds), np.tile(measured, 2)),
            counter.vocabulary,
            Typicality.fit(hierarchy, labels, counter.matrix(bags) > 0, has_chords),
            np.array(names),
            Typicality.fit(hierarchy, labels, plays, np.array([[bool(own)] for own in played])),
        )

    def state(self) -> State:
        tables = {
            name: vars(one) for name, one in vars(self).items() if isinstance(one, Typicality)
        }
        return {name: one for name, one in vars(self).items() if name not in tables} | nest(tables)

    @classmethod
    def restored(cls, state: State) -> Self:
        return cls(
            state["bounds"],
            Typicality(**unnest(state, "traits")),
            state["progression_codes"],
            Typicality(**unnest(state, "progressions")),
            state["instrument_names"],
            Typicality(**unnest(state, "instruments")),
        )


def progressions_in(piece: Features) -> list[Integers]:
    """For each of PROGRESSION_LENGTHS, a code for the run that starts at each chord."""
    words = piece.get("chords", np.zeros(0)).astype(np.int64) + 1
    return [ngrams(words, length, _WORD_BITS) for length in PROGRESSION_LENGTHS]


def instrument_of(program: int) -> str:
    """The name of a General MIDI program, or nothing if it is no instrument."""
    return _PATCH_NAMES.get(program) or patch_terms().get(program, "")


def _measured(traits: Integers) -> Mask:
    """A group of traits is all zeros where the piece lacks what it measures."""
    return np.maximum.reduceat(traits, _GROUP_STARTS, axis=-1).repeat(_GROUP_SIZES, axis=-1) > 0


def _trait_facts(traits: Integers, bounds: Floats) -> Mask:
    sides = traits >= bounds[0], (traits <= bounds[1]) & _measured(traits)
    facts: Mask = np.concatenate(sides, axis=-1) & _IS_SPOKEN
    return facts
