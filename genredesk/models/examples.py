"""Labelled pieces, and how they are split so that a test never meets its own group."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np

from genredesk.array_types import Indices, Mask
from genredesk.features.storage import Features


@dataclass(frozen=True, slots=True)
class Example:
    features: Features
    label: str  # the deepest node of the taxonomy that is known to hold the piece
    group: str  # artist, composer or tune
    source: str = ""  # the collection it came from
    corpus: str = ""
    tune: str = ""  # the normalised title, which finds one tune under two groups
    derived: bool = False  # made from another example: trained on, never scored
    weight: float = 1.0  # less for a label that is likelier to be wrong
    path: Path | None = None


class Fold(NamedTuple):
    """Rising places among the examples. Derived examples are never tested."""

    train: Indices
    test: Indices


def assign_folds(
    examples: Sequence[Example], count: int, unit: Callable[[Example], str] = lambda e: e.group
) -> Indices:
    """Each example's fold. Units stay whole, and each label is spread as evenly as they allow."""
    members: dict[str, Counter[str]] = defaultdict(Counter)
    for example in examples:
        members[unit(example)][example.label] += not example.derived
    filled: list[Counter[str]] = [Counter() for _ in range(count)]
    fold_of = {}
    for name in sorted(members, key=lambda name: (-members[name].total(), _shuffle_key(name))):
        labels = members[name]
        crowding = [
            (sum(held[label] * times for label, times in labels.items()), held.total())
            for held in filled
        ]
        fold_of[name] = crowding.index(min(crowding))
        filled[fold_of[name]].update(labels)
    return np.array([fold_of[unit(example)] for example in examples], dtype=np.intp)


def splits(examples: Sequence[Example], count: int) -> Iterator[Fold]:
    """Stratified folds by group: `count` of them, or one for each group if there are fewer."""
    return _folds(examples, assign_folds(examples, count))


def source_splits(examples: Sequence[Example], count: int) -> Iterator[Fold]:
    """Folds that each leave out whole sources, and with them their groups and tunes."""
    return _folds(examples, assign_folds(examples, count, lambda example: example.source))


def split(examples: Sequence[Example], held_out: Mask) -> Fold:
    """Tests on `held_out`, and trains on the examples that share no group or tune with it."""
    test = [i for i in np.flatnonzero(held_out).tolist() if not examples[i].derived]
    groups = {examples[i].group for i in test}
    tunes = {examples[i].tune for i in test} - {""}
    train = [
        i
        for i in np.flatnonzero(~held_out).tolist()
        if examples[i].group not in groups and examples[i].tune not in tunes
    ]
    return Fold(np.array(train, dtype=np.intp), np.array(test, dtype=np.intp))


def _folds(examples: Sequence[Example], assigned: Indices) -> Iterator[Fold]:
    return (split(examples, assigned == fold) for fold in np.unique(assigned))


def _shuffle_key(name: str) -> bytes:
    return hashlib.sha256(name.encode()).digest()
