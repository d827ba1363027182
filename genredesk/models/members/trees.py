"""Gradient-boosted decision trees (Friedman, 2001) on log loss, one tree a class in each round.

Leaves take a Newton step, as in XGBoost (Chen and Guestrin, 2016). A round chooses among a random
pool of splits, so that all histograms of a level are one matrix product, and each tree grows on
rows that are sampled by their gradient (Ibragimov and Gusev, 2019).
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from genredesk.array_types import Floats, Indices, Mask
from genredesk.features.storage import Features
from genredesk.models.members import TrainingSet, without_familiarity
from genredesk.models.numeric import softmax
from genredesk.models.storage import State

_DEPTH = 5
_STEPS = 24  # to a standard deviation in the byte of a measurement
_POOL = 192  # splits that a round chooses among
_SAMPLED_ROWS = 900
_LEARNING_RATE = 0.18
_L2 = 6.0  # the penalty on a leaf's value
_ROUNDS_AT_ONCE = 10  # whose leaves are looked up together, within the processor's cache
_PIECES_PER_ROUND = 100  # fewer pieces need fewer rounds


class Forest(NamedTuple):
    """Every tree is complete, with its nodes in breadth-first order."""

    columns: NDArray[np.int16]  # (splits,): a split asks if this measurement is over its threshold
    thresholds: NDArray[np.int8]
    nodes: NDArray[np.int32]  # (2 ** depth - 1, rounds x classes): each one's split
    leaves: Floats  # (rounds x classes, 2 ** depth)
    log_prior: Floats  # (classes,)

    def probabilities(self, points: NDArray[np.int8]) -> Floats:
        """(pieces, classes) for `points` (measurements, pieces).

        A piece is one bit, so each operation takes 64 pieces down all the trees.
        """
        count = points.shape[1]
        points = np.pad(points, ((0, 0), (0, -count % 64)))
        answers = np.packbits(points.take(self.columns, axis=0) > self.thresholds[:, None])
        words = answers.view(np.uint64).reshape(len(self.columns), -1)
        at_nodes = words.take(self.nodes, axis=0)
        path: list[NDArray[np.uint64]] = []
        leaf = np.zeros(len(self.leaves) * points.shape[1], np.uint8)
        for level in range(_DEPTH):
            options = at_nodes[2**level - 1 : 2 ** (level + 1) - 1]
            for right in reversed(path):
                options = options[::2] & ~right | options[1::2] & right
            path.append(options[0])
            leaf += leaf
            leaf += np.unpackbits(options[0].view(np.uint8))
        reached, classes = leaf.reshape(len(self.leaves), -1)[:, :count], len(self.log_prior)
        step = classes * _ROUNDS_AT_ONCE
        starts, sums = np.arange(step)[:, None] * 2**_DEPTH, np.zeros((classes, count), np.float32)
        for first in range(0, len(reached), step):
            some = reached[first : first + step]
            values = self.leaves[first:].take(starts[: len(some)] + some)
            sums += values.reshape(-1, classes, count).sum(axis=0)
        return softmax(sums.T + self.log_prior)


@dataclass
class TreesMember:
    """It learns from real examples only: derived ones made it no better."""

    view: str
    needs: str  # the feature without which it casts no vote
    measure: Callable[[Features], Floats]  # centred, and of about unit variance
    most_rounds: int = 150

    def accepts(self, piece: Features) -> bool:
        return self.needs in piece

    def fit(self, training: TrainingSet) -> list[Floats]:
        points = self._points([example.features for example in training.examples])
        real = np.flatnonzero([not example.derived for example in training.examples])

        def trained(rows: Indices) -> Forest:
            rounds = min(len(rows) // _PIECES_PER_ROUND + 5, self.most_rounds)
            own = points.take(rows, axis=1)
            return _boost(own, training.targets[rows].T.copy(), training.weights[rows], rounds)

        self._forest = trained(real)
        width = training.targets.shape[1] + 1
        held_out: list[Floats] = [np.zeros((len(fold.test), width)) for fold in training.folds]
        for scores, (train, test) in zip(held_out, training.folds, strict=True):
            if len(test) and len(rows := np.intersect1d(train, real)):
                scores[:, :-1] = trained(rows).probabilities(points[:, test])
        return held_out

    def scores(self, pieces: Sequence[Features]) -> Floats:
        return without_familiarity(self._forest.probabilities(self._points(pieces)))

    def state(self) -> State:
        return self._forest._asdict() | {"leaves": self._forest.leaves.astype(np.float16)}

    def restore(self, state: State) -> None:
        self._forest = Forest(**state)._replace(leaves=state["leaves"].astype(np.float32))

    def _points(self, pieces: Sequence[Features]) -> NDArray[np.int8]:
        measured = np.array([self.measure(piece) for piece in pieces], np.float32)
        return np.rint(measured.T * _STEPS).clip(-127, 127).astype(np.int8, order="C")


def _boost(points: NDArray[np.int8], targets: Floats, weights: Floats, rounds: int) -> Forest:
    """`points` is (measurements, pieces), and `targets` (classes, pieces)."""
    random, count = np.random.default_rng(0), len(weights)
    log_prior = np.log(targets @ weights / weights.sum() + np.float32(1e-4))
    logits = np.repeat(log_prior[:, None], count, axis=1)
    uses = np.ones(len(points))
    splits: list[Any] = []
    leaves = []
    for _ in range(rounds):
        probabilities = softmax(logits.T).T
        gradients = (probabilities - targets) * weights
        hessians = probabilities * (1 - probabilities) * weights
        sizes = np.abs(gradients) + hessians + np.float32(1e-9)
        chances = np.minimum(sizes * (_SAMPLED_ROWS / sizes.sum(axis=1, keepdims=True)), 1)
        sampled = chances > random.random(count, np.float32)
        # Half of the pool comes from the measurements that have been of use.
        columns = random.choice(len(points), _POOL, p=(1 / len(uses) + uses / uses.sum()) / 2)
        thresholds = points[columns, random.integers(count, size=_POOL)]
        answers = points[columns] > thresholds[:, None]
        by_piece = answers.T.copy()
        for place, own in enumerate(logits):
            rows = np.flatnonzero(sampled[place])
            slopes = np.array([gradients[place, rows], hessians[place, rows]])
            slopes /= chances[place, rows]
            chosen, leaf = _grow(answers, rows, by_piece[rows].astype(np.float32), slopes)
            gradient, hessian = (
                np.bincount(leaf, one[place], 2**_DEPTH) for one in (gradients, hessians)
            )
            step = -_LEARNING_RATE * gradient / (hessian + _L2)
            leaves.append(step.astype(np.float16).astype(np.float32))  # as it is saved
            own += leaves[-1].take(leaf)
            splits.append(columns[chosen] * 256 + thresholds[chosen].view(np.uint8))
            uses[columns[chosen[:7]]] += 1
    distinct, nodes = np.unique(np.transpose(splits), return_inverse=True)
    return Forest(
        (distinct // 256).astype(np.int16),
        distinct.astype(np.int8),
        nodes.astype(np.int32),
        np.array(leaves),
        log_prior,
    )


def _grow(answers: Mask, rows: Indices, sample: Floats, slopes: Floats) -> tuple[Indices, Indices]:
    """One tree's splits, as places in the pool, and the leaf of every piece.

    `answers` is (pool, pieces). `sample` (rows, pool) has those of `rows`, and `slopes` (2, rows)
    their gradients and Hessians.
    """
    node, chosen = np.zeros(answers.shape[1], np.uint8), []
    for level in range(_DEPTH):
        is_at = node == np.arange(2**level, dtype=np.uint8)[:, None]
        by_node = slopes[:, None] * is_at.take(rows, axis=1)
        right = (by_node.reshape(2 ** (level + 1), -1) @ sample).reshape(2, 2**level, -1)
        left = by_node.sum(axis=2, keepdims=True) - right
        gains = left[0] ** 2 / (left[1] + _L2) + right[0] ** 2 / (right[1] + _L2)
        chosen.append(gains.argmax(axis=1))
        is_at &= answers[chosen[-1]]
        node += node + is_at.any(axis=0)
    return np.concatenate(chosen), node.astype(np.intp)
