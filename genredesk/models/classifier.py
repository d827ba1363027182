"""A whole model: a judge for each medium, and one answer from all that a piece offers."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from genredesk.errors import GenreDeskError
from genredesk.features.stored import Features
from genredesk.models.files import fingerprint, judge_file, load_state
from genredesk.models.judge import Judge
from genredesk.models.prediction import Prediction
from genredesk.models.recipes import BETTER, EVIDENCE, RECIPES, new_judge
from genredesk.paths import display_path
from genredesk.taxonomy import bundled_taxonomy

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
        self._judges: dict[str, Judge] = {}

    @cached_property
    def version(self) -> str:
        return f"{self.method}-{fingerprint(list(self._files.values()))}"

    def judge(self, name: str) -> Judge:
        if name not in self._judges:
            judge = new_judge(self.method, name)
            judge.restore(load_state(self._files[name]))
            self._judges[name] = judge
        return self._judges[name]

    def judges_of(self, piece: Features) -> list[str]:
        able = [
            name
            for name in self._files
            if not EVIDENCE[name].isdisjoint(piece) and self.judge(name).sees(piece)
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
        return [self._fused(by_judge) for by_judge in opinions]

    def _fused(self, by_judge: dict[str, Prediction]) -> Prediction:
        if len(by_judge) <= 1:
            return next(iter(by_judge.values()), Prediction())
        from genredesk.models.fusion import fuse

        return fuse(by_judge, self.taxonomy)


def ask(judge: Judge, pieces: Sequence[Features]) -> list[Prediction]:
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
