"""Bundled models rebuilt without a genre or a source, and what they make of the corpora.

Both are slow to make, and are kept in a cache folder.
"""

import pickle
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import numpy as np

from genredesk.models.examples import assign_folds, split
from genredesk.models.medium_model import predict_batch
from genredesk.models.personal.learning import Labelled, learn
from genredesk.models.reference_set import Embeddings, ReferenceSet
from genredesk.taxonomy.tree import Node, bundled_taxonomy
from genredesk.training.corpora import read_corpora
from genredesk.training.train import new_model

OWN = "own"  # the librarian's name for the genre in question
TAXONOMY = bundled_taxonomy().with_nodes([Node(OWN, "Own", "popular")])
MEDIA = {"midi": "score", "sheets": "score", "audio": "sound", "lyrics": "lyrics"}


@dataclass
class Stage:
    """A bundled model, and its portraits of pieces that it was not trained on."""

    landmarks: ReferenceSet
    embeddings: Embeddings
    labels: np.ndarray
    groups: np.ndarray
    corpora: np.ndarray
    is_test: np.ndarray

    @cached_property
    def guesses(self):
        return self.landmarks.answers[self.embeddings.shares.argmax(axis=1)]

    def teach(self, rows, labels):
        labelled = Labelled(
            self.embeddings.take(rows), [(str(label),) for label in labels], list(self.groups[rows])
        )
        return learn(self.landmarks, labelled, TAXONOMY).layer

    def ask(self, layer, rows):
        """The personal model's guesses and probabilities."""
        shares = layer.shares(self.landmarks, self.embeddings.take(rows))
        return np.array(layer.answers)[shares.argmax(axis=1)], shares


class Stages:
    def __init__(self, corpora, cache):
        self._corpora, self._cache = corpora, cache
        self._examples = {}
        cache.mkdir(parents=True, exist_ok=True)

    def whole(self, corpus):
        """Trained on two thirds of the groups. The rest are the test."""
        return self.without_genre(corpus, None)

    def without_genre(self, corpus, genre):
        """As `whole`, but the genre's training pieces are the librarian's to label."""

        def build():
            examples = self.examples(corpus)
            train, test = split(examples, assign_folds(examples, 3) == 0)
            left_out = [i for i in train if examples[i].label == genre]
            return self._stage(corpus, np.setdiff1d(train, left_out), left_out, test)

        return self._cached(f"{MEDIA[corpus]}-without-{genre}", build)

    def without_source(self, corpus, source):
        def build():
            examples = self.examples(corpus)
            held_out = np.array([(e.corpus, e.source) == (corpus, source) for e in examples])
            train, test = split(examples, held_out)
            return self._stage(corpus, train, [], test)

        return self._cached(f"{corpus}-without-source-{source}", build)

    def examples(self, corpus):
        medium = MEDIA[corpus]
        if medium not in self._examples:
            manifests = [
                self._corpora / name / ("songs.jsonl" if name == "lyrics" else "manifest.csv")
                for name in MEDIA
                if MEDIA[name] == medium
            ]
            # Scores go without their derived renditions, which would take ten times as long.
            read = self._cached(
                medium, lambda: read_corpora(manifests, for_training=medium == "sound").examples
            )
            judge = new_model("best", medium)
            self._examples[medium] = [
                replace(e, corpus=Path(e.corpus).parent.name or e.corpus)
                for e in read
                if judge.accepts(e.features)
            ]
        return self._examples[medium]

    def _stage(self, corpus, train, pool, test):
        examples, medium = self.examples(corpus), MEDIA[corpus]
        judge, taught = new_model("best", medium), [examples[i] for i in train]
        judge.fit(taught)
        landmarks = ReferenceSet.fit(medium, judge.classes, taught, judge.held_out)
        pool = [i for i in pool if not examples[i].derived]
        shown = [examples[i] for i in (*pool, *test)]
        pieces = [example.features for example in shown]
        shares = np.array(
            [list(one.probabilities.values()) for one in predict_batch(judge, pieces)]
        )
        return Stage(
            landmarks,
            landmarks.embed(medium, pieces, shares),
            *(np.array([getattr(e, name) for e in shown]) for name in ("label", "group", "corpus")),
            np.arange(len(shown)) >= len(pool),
        )

    def _cached(self, name, build):
        file = self._cache / f"{name}.pickle"
        if not file.exists():
            file.write_bytes(pickle.dumps(build()))
        return pickle.loads(file.read_bytes())
