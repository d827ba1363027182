"""Bernoulli naive Bayes over words: equations 1 to 5 of Pérez-Sancho, Rizo and Iñesta."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from genredesk.array_types import Floats
from genredesk.models.baselines.ngrams import WORD_CODES, Ints


def mutual_information(containing: Floats, totals: Floats) -> Floats:
    """Equation 5 for each word, from words x classes counts of the documents that contain it."""
    joint = np.stack([containing, totals - containing]) / totals.sum()
    independent = joint.sum(axis=2, keepdims=True) * totals / totals.sum()
    ratios = np.divide(joint, independent, out=np.ones_like(joint), where=joint > 0)
    information: Floats = (joint * np.log(ratios)).sum(axis=(0, 2))
    return information


@dataclass
class NaiveBayes:
    words: Ints  # the most informative first
    likelihoods: Floats  # P(word | class): words x classes
    priors: Floats

    @classmethod
    def fit(cls, texts: Sequence[Ints], labels: Ints, classes: int) -> "NaiveBayes":
        membership = np.eye(classes, dtype=np.float32)[labels]
        containing = (_presence(texts).T @ membership).astype(np.float64)
        totals = np.bincount(labels, minlength=classes).astype(np.float64)
        seen = np.flatnonzero(containing.any(axis=1))
        words = seen[np.argsort(-mutual_information(containing[seen], totals), kind="stable")]
        return cls(words, (1 + containing[words]) / (2 + totals), totals / totals.sum())

    def first(self, size: int) -> "NaiveBayes":
        return NaiveBayes(self.words[:size], self.likelihoods[:size], self.priors)

    def log_joint(self, texts: Sequence[Ints]) -> Floats:
        """log P(class) P(text | class): texts x classes."""
        present, absent = np.log(self.likelihoods), np.log1p(-self.likelihoods)
        with np.errstate(divide="ignore"):
            baseline = np.log(self.priors) + absent.sum(axis=0)
        joint: Floats = _presence(texts)[:, self.words] @ (present - absent) + baseline
        return joint


def _presence(texts: Sequence[Ints]) -> Floats:
    present = np.zeros((len(texts), WORD_CODES), dtype=np.float32)
    present[np.repeat(np.arange(len(texts)), [len(t) for t in texts]), np.concatenate(texts)] = 1
    return present
