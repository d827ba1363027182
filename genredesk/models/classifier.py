"""A whole model: a judge for each medium, and one answer from all that a piece offers."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path

import numpy as np

from genredesk.errors import GenreDeskError
from genredesk.features.storage import Features
from genredesk.models.media import BETTER, EVIDENCE, RECIPES, new_model
from genredesk.models.medium_model import Floats, MediumModel, State, unnest
from genredesk.models.prediction import Embedding, Prediction, Vote
from genredesk.models.reference_set import Embeddings, ReferenceSet
from genredesk.models.storage import fingerprint, judge_file, load_state
from genredesk.paths import display_path
from genredesk.taxonomy.tree import bundled_taxonomy

_BATCH = 256  # bounds the kernel members' working memory


class Classifier:
    """Loads each judge from `folder` when a piece first needs it."""

    def __init__(self, folder: Path, method: str = "best") -> None:
        self.method = method
        self.taxonomy = bundled_taxonomy()
        files = {name: judge_file(folder, method, name) for name in RECIPES[method]}
        self._files = {name: path for name, path in files.items() if path.is_file()}
        if not self._files:
            raise GenreDeskError(f"{display_path(folder)}: holds no model of the {method} method")
        self._judges: dict[str, MediumModel] = {}
        self._landmarks: dict[str, ReferenceSet] = {}

    @property
    def version(self) -> str:
        return self.judges_version

    @cached_property
    def judges_version(self) -> str:
        return f"{self.method}-{fingerprint(list(self._files.values()))}"

    def judge(self, name: str) -> MediumModel:
        if name not in self._judges:
            judge = new_model(self.method, name)
            judge.restore(self._load(name))
            self._judges[name] = judge
        return self._judges[name]

    def landmarks(self, name: str) -> ReferenceSet:
        if name not in self._landmarks:
            self._load(name, only="landmarks/")
        return self._landmarks[name]

    def judges_of(self, piece: Features) -> list[str]:
        able = [
            name
            for name in self._files
            if not EVIDENCE[name].isdisjoint(piece) and self.judge(name).accepts(piece)
        ]
        return [name for name in able if BETTER.get(name) not in able]

    def predict(self, pieces: Sequence[Features]) -> list[Prediction]:
        opinions: list[dict[str, Prediction]] = [{} for _ in pieces]
        judges = [self.judges_of(piece) for piece in pieces]
        for name in self._files:
            if rows := [row for row, names in enumerate(judges) if name in names]:
                answers = ask(self.judge(name), [pieces[row] for row in rows])
                for row, prediction in zip(rows, answers, strict=True):
                    opinions[row][name] = prediction
        predictions = [self._fused(by_judge) for by_judge in opinions]
        for name, landmarks in self._landmarks.items():
            if rows := [row for row, names in enumerate(judges) if names[:1] == [name]]:
                shares = np.array([list(predictions[row].probabilities.values()) for row in rows])
                embeddings = landmarks.portray(name, [pieces[row] for row in rows], shares)
                for row, packed in zip(rows, embeddings.pack(), strict=True):
                    embedding = Embedding(self.judges_version, name, packed)
                    predictions[row] = replace(predictions[row], embedding=embedding)
        return predictions

    def recall(self, pieces: Sequence[tuple[Embedding, dict[str, Vote]]]) -> list[Prediction]:
        """What `predict` gives, from the portraits and votes of earlier predictions alone."""
        predictions = [Prediction()] * len(pieces)
        for medium in {embedding.medium for embedding, _ in pieces}:
            rows = [row for row, (embedding, _) in enumerate(pieces) if embedding.medium == medium]
            embeddings = Embeddings.unpack([pieces[row][0].packed for row in rows])
            answers, shares = self.shares(medium, embeddings)
            for row, values in zip(rows, shares.tolist(), strict=True):
                probabilities = dict(zip(answers, values, strict=True))
                predictions[row] = Prediction.of(probabilities, self.taxonomy, pieces[row][1])
        return predictions

    def shares(self, medium: str, embeddings: Embeddings) -> tuple[list[str], Floats]:
        """The possible answers, and each piece's probabilities for them."""
        return self.landmarks(medium).answers.tolist(), embeddings.shares

    def _load(self, name: str, only: str = "") -> State:
        state = load_state(self._files[name], only)
        if landmarks := unnest(state, "landmarks"):
            self._landmarks[name] = ReferenceSet(**landmarks)
        return state

    def _fused(self, by_judge: dict[str, Prediction]) -> Prediction:
        if len(by_judge) <= 1:
            return next(iter(by_judge.values()), Prediction())
        from genredesk.models.fusion import fuse

        return fuse(by_judge, self.taxonomy)


def ask(judge: MediumModel, pieces: Sequence[Features]) -> list[Prediction]:
    """One judge's predictions for pieces that it sees."""
    taxonomy = bundled_taxonomy()
    predictions = []
    for start in range(0, len(pieces), _BATCH):
        opinions = judge.judge(pieces[start : start + _BATCH])
        for row, shares in enumerate(opinions.probabilities.tolist()):
            probabilities = dict(zip(judge.answers, shares, strict=True))
            prediction = Prediction.of(probabilities, taxonomy, opinions.votes[row])
            if opinions.winners is not None:
                genre = opinions.winners[row]
                domain = taxonomy.domain_of(genre)
                inside = (p for a, p in probabilities.items() if taxonomy.domain_of(a) == domain)
                prediction = replace(
                    prediction,
                    genre=genre,
                    confidence=probabilities[genre],
                    domain=domain,
                    domain_confidence=min(sum(inside), 1),
                )
            predictions.append(prediction)
    return predictions
