"""Gellner et al.'s three lyrics methods, with the Laplace smoothing that the paper lacked.

The paper tries them one at a time. Here each casts a vote, and the majority answers.
"""

from collections.abc import Sequence

import numpy as np

from genredesk.array_types import Floats
from genredesk.features.storage import Features
from genredesk.models.baselines import as_published
from genredesk.models.examples import Example
from genredesk.models.hierarchy import Hierarchy
from genredesk.models.lyrics.ensemble import word_counts
from genredesk.models.medium_model import BatchPrediction
from genredesk.models.numeric import softmax
from genredesk.models.prediction import Vote
from genredesk.models.storage import State
from genredesk.taxonomy.tree import Taxonomy

METHODS = ("word presence", "word frequency", "word count")
_FEWEST_SONGS = 5  # rarer words would drown the small genres in smoothing


class PaperLyricsModel:
    """Genres are equally likely beforehand, as they were in the paper's collection."""

    def accepts(self, piece: Features) -> bool:
        return "lyrics" in piece

    def fit(self, examples: Sequence[Example], taxonomy: Taxonomy) -> None:
        examples, self.hierarchy = as_published(examples, taxonomy)
        answers = self.hierarchy.classes
        examples = [example for example in examples if example.label in answers]
        labels = np.array([answers.index(example.label) for example in examples])
        codes, counts = zip(*(word_counts(example.features) for example in examples), strict=True)
        vocabulary, rows = np.unique(np.concatenate(codes), return_inverse=True)
        cells = (rows, np.repeat(labels, [len(song) for song in codes]))
        containing, uses = np.zeros((2, len(vocabulary), len(answers)))
        np.add.at(containing, cells, 1)
        np.add.at(uses, cells, np.concatenate(counts))
        spread = containing.sum(axis=1)
        kept = spread >= min(_FEWEST_SONGS, spread.max())
        songs = np.maximum(np.bincount(labels, minlength=len(answers)), 1)
        present = (containing[kept] + 1) / (songs + 2)
        frequency = (uses[kept] + 1) / (uses[kept] + 1).sum(axis=0)
        self._state = self.hierarchy.state() | {
            "vocabulary": vocabulary[kept],
            "presence": np.log(present / (1 - present)).astype(np.float16),
            "absence": np.log1p(-present).sum(axis=0),
            "frequency": np.log(frequency).astype(np.float16),
            "length": uses.sum(axis=0) / songs,
        }

    def predict(self, pieces: Sequence[Features]) -> BatchPrediction:
        posteriors = softmax(np.array([self._scores(piece) for piece in pieces]))
        probabilities = posteriors.mean(axis=1)
        ballots = (posteriors == posteriors.max(axis=2, keepdims=True)).sum(axis=1)
        answers = self.hierarchy.classes
        votes = [
            {
                method: Vote(answers[shares.argmax()], float(shares.max()))
                for method, shares in zip(METHODS, by_method, strict=True)
            }
            for by_method in posteriors
        ]
        winners = [answers[column] for column in (ballots + probabilities).argmax(axis=1)]
        return BatchPrediction(probabilities, votes, winners)

    def state(self) -> State:
        return self._state

    def restore(self, state: State) -> None:
        self._state, self.hierarchy = state, Hierarchy.restored(state)

    def _scores(self, piece: Features) -> list[Floats]:
        state = self._state
        codes, counts = word_counts(piece)
        rows = state["vocabulary"].searchsorted(codes)
        known = state["vocabulary"].take(rows, mode="clip") == codes
        rows = rows[known]
        return [
            state["presence"][rows].sum(axis=0, dtype=np.float64) + state["absence"],
            counts[known] @ state["frequency"][rows].astype(np.float64),
            -np.abs(state["length"] - counts.sum()) / state["length"].mean(),
        ]
