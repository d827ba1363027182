"""Labelled pieces, and how they are split so that a test never meets its own group."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from genredesk.array_types import Indices, Mask
from genredesk.features.storage import Features


@dataclass(frozen=True, slots=True)
class Example:
    features: Features
    label: str  # a genre, or a domain where only that is known
    group: str  # artist, composer or tune
    source: str = ""
    corpus: str = ""
    tune: str = ""  # the normalised title, which finds one tune under two groups
    derived: bool = False  # made from another example: trained on, never scored


def assign_folds(examples: Sequence[Example], count: int) -> Indices:
    """Each example's fold. Groups stay whole, and each label is spread as evenly as they allow."""
    members: dict[str, list[tuple[str, str]]] = defaultdict(list)
    for example in examples:
        members[example.group] += [] if example.derived else [(example.corpus, example.label)]
    filled: list[Counter[tuple[str, str]]] = [Counter() for _ in range(count)]
    fold_of = {}
    for group in sorted(members, key=lambda g: (-len(members[g]), _shuffle_key(g))):
        labels = members[group]
        crowding = [(sum(held[label] for label in labels), held.total()) for held in filled]
        fold_of[group] = crowding.index(min(crowding))
        filled[fold_of[group]].update(labels)
    return np.array([fold_of[example.group] for example in examples], dtype=np.intp)


def splits(examples: Sequence[Example], count: int) -> Iterator[tuple[Indices, Indices]]:
    """Training and test indices of each fold."""
    folds = assign_folds(examples, count)
    for fold in np.unique(folds):
        yield split(examples, folds == fold)


def split(examples: Sequence[Example], held_out: Mask) -> tuple[Indices, Indices]:
    """Tests on `held_out`, and trains on the examples that share no group or tune with it."""
    test = [i for i in np.flatnonzero(held_out).tolist() if not examples[i].derived]
    groups = {examples[i].group for i in test}
    tunes = {examples[i].tune for i in test} - {""}
    train = [
        i
        for i in np.flatnonzero(~held_out).tolist()
        if examples[i].group not in groups and examples[i].tune not in tunes
    ]
    return np.array(train, dtype=np.intp), np.array(test, dtype=np.intp)


def groups_with_kin(examples: Sequence[Example]) -> Iterator[tuple[list[int], list[int]]]:
    """Each group's indices, and those of other groups' versions of its tunes."""
    by_group: dict[str, list[int]] = defaultdict(list)
    by_tune: dict[str, list[int]] = defaultdict(list)
    for index, example in enumerate(examples):
        by_group[example.group].append(index)
        if example.tune:
            by_tune[example.tune].append(index)
    for group in by_group.values():
        versions = {other for index in group for other in by_tune[examples[index].tune]}
        yield group, sorted(versions.difference(group))


def _shuffle_key(group: str) -> bytes:
    return hashlib.sha256(group.encode()).digest()
