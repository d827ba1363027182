"""A language model for each class: 2-, 3- and 4-grams, with Witten-Bell discounting and back-off.

A context seen N times before T different words gives a word seen after it c times the
probability c / (N + T). The rest, T / (N + T), goes to unseen words in proportion to their
probability after the next shorter context. Below single words lies the uniform distribution.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from genredesk.array_types import Floats
from genredesk.models.storage import State

Ints = NDArray[np.integer[Any]]

ORDERS = (2, 3, 4)
_BITS = 10
WORD_CODES = 1 << _BITS
_START = WORD_CODES - 1  # pads the context of a text's first words
_LEAST_CLASS_BITS = 6


@dataclass
class NGrams:
    """The counts of each key, which is a 4-gram's code, then its class in the low bits."""

    key_steps: Ints  # from each key to the next, which compress far better than the keys
    counts: Ints
    classes: Ints

    @cached_property
    def _levels(self) -> list["_Level"]:
        levels: list[_Level] = []
        bits = _class_bits(len(self.classes))
        for order in range(1, max(ORDERS) + 1):
            levels.append(_Level(order, self.key_steps.cumsum(), self.counts, levels, bits))
        return levels

    @classmethod
    def fit(cls, texts: Sequence[Ints], labels: Ints, classes: int) -> "NGrams":
        owners = np.repeat(labels, [len(text) for text in texts])
        keys, counts = np.unique(_grams(texts) << _class_bits(classes) | owners, return_counts=True)
        return cls(
            np.diff(keys, prepend=0),
            counts.astype(np.min_scalar_type(counts.max())),
            np.arange(classes),
        )

    def state(self) -> State:
        return {"key_steps": self.key_steps, "counts": self.counts, "classes": self.classes}

    def log_likelihoods(self, texts: Sequence[Ints]) -> Floats:
        """Equation 7, as a logarithm: texts x ORDERS x classes."""
        starts = np.cumsum([0, *map(len, texts[:-1])])
        grams, occurrences = np.unique(_grams(texts), return_inverse=True)
        probabilities: Floats = np.full((len(grams), len(self.classes)), 1 / WORD_CODES)
        totals = []
        for level in self._levels:
            probabilities = level.probabilities(grams, probabilities)
            if level.order in ORDERS:
                totals.append(np.add.reduceat(np.log(probabilities)[occurrences], starts))
        return np.stack(totals, axis=1)


class _Level:
    """The probabilities of one order's seen n-grams, and its contexts' back-off weights."""

    def __init__(
        self, order: int, keys: Ints, counts: Ints, below: list["_Level"], bits: int
    ) -> None:
        self.order, self._class_bits = order, bits
        self._keys, inverse = np.unique(_last(keys, order, bits), return_inverse=True)
        seen = np.bincount(inverse, counts)
        owners = self._keys & (1 << bits) - 1
        contexts = self._keys >> bits + _BITS << bits | owners
        self._contexts, context_of = np.unique(contexts, return_inverse=True)
        followers = np.bincount(context_of)
        mass = np.bincount(context_of, seen) + followers
        self._seen = seen / mass[context_of]
        taken: NDArray[Any] = followers / WORD_CODES
        if below:
            shorter = below[-1]._keys.searchsorted(_last(self._keys, order - 1, bits))
            taken = np.bincount(context_of, below[-1]._seen[shorter])
        self._back_off = followers / mass / (1 - taken)

    def probabilities(self, grams: Ints, shorter: Floats) -> Floats:
        """P(last word | the words before): grams x classes, given those of the order below."""
        own = _last(grams, self.order)
        probabilities = shorter.copy()
        rows, columns, places = _entries(self._contexts, own >> _BITS, self._class_bits)
        probabilities[rows, columns] *= self._back_off[places]
        rows, columns, places = _entries(self._keys, own, self._class_bits)
        probabilities[rows, columns] = self._seen[places]
        return probabilities


def _class_bits(classes: int) -> int:
    return max(_LEAST_CLASS_BITS, (classes - 1).bit_length())


def _grams(texts: Sequence[Ints]) -> NDArray[np.int64]:
    """Each word with the three before it, as one code."""
    reach = max(ORDERS) - 1
    padding = np.full(reach, _START, dtype=np.int64)
    words = np.concatenate([run for text in texts for run in (padding, text)])
    grams = words[reach:].copy()
    for back in range(1, reach + 1):
        grams |= words[reach - back : -back] << back * _BITS
    kept: NDArray[np.int64] = grams[words[reach:] != _START]
    return kept


def _last(codes: Ints, words: int, extra_bits: int = 0) -> Ints:
    return codes & (1 << words * _BITS + extra_bits) - 1


def _entries(keys: Ints, codes: Ints, bits: int) -> tuple[Ints, Ints, Ints]:
    """For every class that has one of `codes`: the code's index, the class, the key's index."""
    firsts = keys.searchsorted(codes << bits)
    counts = keys.searchsorted(codes + 1 << bits) - firsts
    rows = np.repeat(np.arange(len(codes)), counts)
    places = np.arange(len(rows)) + (firsts - counts.cumsum() + counts)[rows]
    return rows, keys[places] & (1 << bits) - 1, places
