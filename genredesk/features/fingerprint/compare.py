"""How alike two fingerprints are, and which of many are worth comparing."""

from collections.abc import Sequence
from enum import IntEnum
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from genredesk.features.fingerprint.sketch import overlap
from genredesk.features.fingerprint.storage import SIZES, Fingerprint


class Likeness(IntEnum):
    UNRELATED = 0
    RELATED = 1  # more alike than different pieces are as a rule
    EDITED = 2  # the same piece, if its place or its title says so too
    COPY = 3  # the same piece, wherever it is


class Similarity(NamedTuple):
    likeness: Likeness
    jaccard: float
    sketch: str  # its name
    shared: int  # hashes


class _Limits(NamedTuple):
    related: float  # containment
    edited: float  # containment
    copy: float  # Jaccard index
    shared: int  # hashes, below which nothing is a copy
    keys: int  # the smallest hashes, by which copies are looked up


# benchmarks/copies.py measures what these let through.
_LIMITS = {
    "lines": _Limits(0.15, 0.4, 0.7, 10, 10),
    "texture": _Limits(0.15, 0.4, 0.7, 10, 10),
    "peaks": _Limits(0.04, 0.07, 0.07, 10, 40),
    "words": _Limits(0.15, 0.4, 0.6, 10, 10),
    "chords": _Limits(0.4, 0.6, 0.7, 1, 10),
}
_WITHIN = 0.9  # containment, of a score in a copy that has gained an accompaniment
_NEIGHBOURS = 8  # of the pieces that share a key, each is paired with so many


def compare(one: Fingerprint, other: Fingerprint) -> Similarity | None:
    """By the sketch that agrees most. None where the two have no kind of sketch in common."""
    names = one.keys() & other.keys()
    if len(names) > 1:  # chords are the weakest evidence
        names.discard("chords")
    return max((_similarity(name, one, other) for name in names), default=None)


def lookup_keys(fingerprint: Fingerprint) -> set[int]:
    """A few 32-bit hashes, of which a copy has at least two in common with high probability."""
    return {
        key for name, sketch in fingerprint.items() for key in sketch[: _LIMITS[name].keys].tolist()
    }


def candidate_pairs(all_keys: Sequence[bytes], first_new: int = 0) -> NDArray[np.int64]:
    """Pairs of positions, shape (pairs, 2), that share two keys. O(n log n) time, O(n) pairs.

    Keys are packed as little-endian uint32. The second of each pair
    is the later, and is at `first_new` or after it.
    """
    hashes = np.frombuffer(b"".join(all_keys), "<u4").astype(np.uint64)
    owners = np.repeat(np.arange(len(all_keys), dtype=np.uint64), [len(k) // 4 for k in all_keys])
    wanted = np.isin(hashes, hashes[owners >= first_new]) if first_new else slice(None)
    entries = np.sort(hashes[wanted] << np.uint64(32) | owners[wanted])
    hashes, places = entries >> np.uint64(32), entries.astype(np.uint32).astype(np.int64)
    found = []
    for gap in range(1, _NEIGHBOURS + 1):
        meet = (hashes[gap:] == hashes[:-gap]) & (places[gap:] >= first_new)
        found.append(places[:-gap][meet] << 32 | places[gap:][meet])
    pairs, counts = np.unique(np.concatenate(found), return_counts=True)
    return np.stack(np.divmod(pairs[counts >= 2], 1 << 32), axis=1)


def _similarity(name: str, one: Fingerprint, other: Fingerprint) -> Similarity:
    limits = _LIMITS[name]
    jaccard, containment, shared = overlap(one[name], other[name], SIZES[name])
    is_within = name == "lines" and containment >= _WITHIN and jaccard >= 0.5
    if (jaccard >= limits.copy and shared >= limits.shared) or (is_within and shared >= 20):
        return Similarity(Likeness.COPY, jaccard, name, shared)
    # A scrap that happens to lie within a long piece is not that piece.
    if containment >= limits.edited and jaccard >= limits.edited / 3:
        return Similarity(Likeness.EDITED, jaccard, name, shared)
    is_related = containment >= limits.related
    return Similarity(Likeness.RELATED if is_related else Likeness.UNRELATED, jaccard, name, shared)
