"""Measures of a classifier, as plain functions of true and predicted labels."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

LEAST_TEST_PIECES = 10


def recalls(truth: Sequence[str], guesses: Sequence[str | None]) -> dict[str, float]:
    right = Counter(label for label, guess in zip(truth, guesses, strict=True) if label == guess)
    return {label: right[label] / count for label, count in Counter(truth).items()}


def accuracy(truth: Sequence[str], guesses: Sequence[str | None]) -> float | None:
    return mean([label == guess for label, guess in zip(truth, guesses, strict=True)])


def balanced_accuracy(truth: Sequence[str], guesses: Sequence[str | None]) -> float | None:
    """The mean recall of the labels that have at least ten test pieces."""
    counts, recall = Counter(truth), recalls(truth, guesses)
    return mean([recall[label] for label in counts if counts[label] >= LEAST_TEST_PIECES])


def calibration_error(confidences: Sequence[float], right: Sequence[bool]) -> float | None:
    """The expected gap between confidence and accuracy, over ten bins of equal width."""
    if not len(right):
        return None
    bins = np.minimum(np.multiply(confidences, 10).astype(int), 9)
    gaps = np.bincount(bins, weights=np.subtract(confidences, np.asarray(right, dtype=float)))
    return float(np.abs(gaps).sum() / len(bins))


def coverage(confidences: Sequence[float], right: Sequence[bool], precision: float) -> float | None:
    """The largest share of pieces, surest first, of which `precision` are right."""
    if not len(right):
        return None
    surest_first = np.asarray(right)[np.argsort(np.negative(confidences), kind="stable")]
    taken = np.arange(1, len(right) + 1)
    return float(taken[surest_first.cumsum() >= precision * taken].max(initial=0) / len(right))


def mean(values: Sequence[float]) -> float | None:
    return sum(values) / len(values) if values else None
