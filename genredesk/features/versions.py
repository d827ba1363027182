"""The version of each group of features, so that a change redoes only the work it concerns.

A *signature* names the groups that something was made from, with their versions, as in
"lyrics:1 sound:1". The library keeps one for each piece, and a model file one for itself.
"""

from collections.abc import Iterable
from itertools import combinations

# Raise a group's version when any of its features changes: libraries then analyse the pieces of
# that group again, and its models must be trained again. The weights of the analysis networks
# are part of "score". tests/features/test_versions.py holds each version's outputs.
VERSIONS = {"score": 2, "sound": 3, "encoder": 2, "lyrics": 2}


def signature(groups: Iterable[str]) -> str:
    """The signature of these groups at their present versions."""
    return " ".join(f"{group}:{VERSIONS[group]}" for group in sorted(groups))


def current_signatures(including: str | None = None) -> frozenset[str]:
    """Every signature in which no group is out of date, or those of them with one group."""
    return frozenset(
        signature(groups)
        for count in range(1, len(VERSIONS) + 1)
        for groups in combinations(VERSIONS, count)
        if including is None or including in groups
    )
