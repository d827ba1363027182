"""Choosing fewer examples without losing the rare classes."""

from collections import Counter
from collections.abc import Collection, Hashable, Mapping
from typing import TypeVar

T = TypeVar("T")


def round_robin(strata: Mapping[T, Collection[Hashable]]) -> list[T]:
    """The keys, in an order whose every start holds the strata in parts as equal as can be.

    Each item has one or more strata, such as its genres. Within a stratum the order is kept, so
    shuffle first for a random sample.
    """
    seen: Counter[Hashable] = Counter()
    turns = {}
    for item, own in strata.items():
        turns[item] = min(seen[stratum] for stratum in own)
        seen.update(own)
    return sorted(turns, key=turns.__getitem__)
