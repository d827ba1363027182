"""The small learned scorers behind hearing. packaging/hearing/train.py makes their weights."""

from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from genredesk.paths import RESOURCES

WEIGHTS = RESOURCES / "hearing" / "networks.npz"

Floats = NDArray[np.floating]
Integers = NDArray[np.integer]


class Network(NamedTuple):
    """One hidden layer of rectified units."""

    hidden: Floats  # inputs by units
    bias: Floats
    output: Floats  # units by scores
    output_bias: Floats

    def __call__(self, inputs: Floats) -> Floats:
        units = inputs.astype(np.float32, copy=False) @ self.hidden
        units += self.bias
        np.maximum(units, np.float32(0), out=units)
        scores = units.reshape(-1, len(self.output)) @ self.output
        return (scores + self.output_bias).reshape(len(inputs), -1)


@cache
def network(name: str) -> Network:
    with np.load(WEIGHTS) as arrays:
        return Network(*(arrays[f"{name}.{field}"] for field in Network._fields))


@cache
def rotating_network(name: str, profiles: int) -> Network:
    """Scores all twelve roots with the same weights, so transposing changes nothing but the root.

    Its inputs are `profiles` pitch-class profiles and then plain numbers. Scores are root by root.
    """
    hidden, bias, output, output_bias = network(name)
    columns = rotations(profiles, len(hidden)).argsort(axis=1)
    return Network(np.hstack(list(hidden[columns])), np.tile(bias, 12), output, output_bias)


def rotations(profiles: int, inputs: int) -> Integers:
    """For each root, the order of the inputs in which every profile begins on that root."""
    columns = np.arange(inputs)
    rotated = columns // 12 * 12 + (columns + np.arange(12)[:, None]) % 12
    return np.where(columns < 12 * profiles, rotated, columns)


def best_path(scores: Floats, moves: Floats) -> Integers:
    """Viterbi's path through scores[step, state], where moves[to, from] scores each move."""
    totals = np.empty_like(scores)
    total = totals[0] = scores[0]
    for step in range(1, len(scores)):
        total = totals[step] = np.maximum.reduce(moves + total, axis=1) + scores[step]
    path = [total.argmax()]
    for total in totals[-2::-1]:
        path.append((moves[path[-1]] + total).argmax())
    return np.array(path[::-1])


def run_starts(values: Integers) -> Integers:
    """Where each run of equal values begins."""
    changed = np.ones(len(values), dtype=bool)
    np.not_equal(values[1:], values[:-1], out=changed[1:])
    return changed.nonzero()[0]
