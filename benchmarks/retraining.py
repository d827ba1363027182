"""Plays the librarian, and measures what retraining learns.

python -m benchmarks.retraining CORPORA CACHE [--pieces N] [--draws N]

Delete CACHE when the features or the models change.
"""

import argparse
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

import numpy as np

from benchmarks.results import record
from benchmarks.retraining_stages import OWN, TAXONOMY, Guesses, Stage, Stages
from genredesk.array_types import Indices
from genredesk.models.personal.active_learning import doubt, question_order
from genredesk.models.personal.layer import Layer
from genredesk.models.prediction import DEFAULT_THRESHOLD
from genredesk.training.metrics import balanced_accuracy

# For each corpus: its medium, and the genres and sources that are measured.
CASES = {
    "midi": (
        "score",
        ["celtic", "renaissance", "classical", "ragtime", "blues", "soul", "latin", "electronic"],
        ["adl", "mlproject", "freemidi", "webarchive"],
    ),
    "sheets": (
        "score",
        ["celtic", "renaissance", "classical", "bop", "blues", "soul", "latin"],
        ["dcml", "impro-visor", "cocopops-billboard", "chord-melody"],
    ),
    "audio": ("sound", ["metal", "reggae", "disco", "pop", "jazz", "academic"], ["4q", "gtzan"]),
    "lyrics": ("lyrics", ["country", "metal", "reggae"], []),
}
# Unlike genres and sources are left out together, so that fewer models need be trained.
TOGETHER = {
    "score": [
        ("celtic", "classical", "soul"),
        ("renaissance", "bop", "electronic"),
        ("ragtime", "blues", "latin"),
        ("adl", "webarchive", "dcml", "cocopops-billboard"),
        ("freemidi", "mlproject", "impro-visor", "chord-melody"),
    ],
    "sound": [("metal", "disco", "jazz"), ("reggae", "pop", "academic"), ("4q",), ("gtzan",)],
    "lyrics": [("country", "metal", "reggae")],
}
ROUNDS = (25, 50, 75, 100, 130)  # the queue's librarian retrains after so many

Figures = dict[str, float]
Random = np.random.Generator


def guessed(stage: Stage, layer: Layer | None, rows: Indices) -> Guesses:
    return Guesses.of(*stage.probabilities(layer, rows), DEFAULT_THRESHOLD)


def teach_genre(
    stage: Stage, corpus: str, genre: str, left_out: Sequence[str], count: int, random: Random
) -> Figures:
    """The genre's examples, under the librarian's own name, are the library's only decisions."""

    def within(nodes: Sequence[str]) -> np.ndarray:
        return np.isin(stage.genres, [one for node in nodes for one in TAXONOMY.subtree(node)])

    is_genre, is_corpus = within([genre]), stage.corpora == corpus
    examples = random.permutation(np.flatnonzero(is_corpus & is_genre & ~stage.is_test))[:count]
    layer = stage.teach(examples, [OWN] * len(examples))
    is_known = np.isin(stage.genres, stage.reference.classes) & ~within(left_out)
    wanted, others = (
        np.flatnonzero(is_corpus & stage.is_test & one) for one in (is_genre, is_known)
    )
    new, before, after = (
        guessed(stage, *asked) for asked in ((layer, wanted), (None, others), (layer, others))
    )
    right = partial(balanced_accuracy, stage.genres[others].tolist())
    return {
        "recall": (new.genres == OWN).mean(),
        "lost": right(before.genres.tolist()) - right(after.genres.tolist()),
        "sure": ((new.genres == OWN) & new.is_settled).mean(),
        "claimed": ((after.genres == OWN) & (after.confidences >= DEFAULT_THRESHOLD)).mean(),
        "settled before": before.is_settled.mean(),
        "settled after": after.is_settled.mean(),
    }


def correct_source(stage: Stage, corpus: str, source: str, random: Random) -> Figures:
    """A third of the source's groups are the test, and the librarian works through the rest."""
    is_genre = np.isin(stage.genres, [*TAXONOMY.genres, *stage.reference.classes])
    is_used = is_genre & (stage.corpora == corpus) & (stage.sources == source)
    is_test = np.isin(stage.groups, random.permutation(np.unique(stage.groups[is_used]))[::3])
    pool, test = (
        random.permutation(np.flatnonzero(is_used & ~is_test)),
        np.flatnonzero(is_used & is_test),
    )

    def accuracy(guesses: Guesses) -> float:
        pairs = zip(guesses.genres.tolist(), stage.genres[test].tolist(), strict=True)
        return float(np.mean([TAXONOMY.is_within(guess, truth) for guess, truth in pairs]))

    first, labels = pool[:100], stage.genres[pool[:100]].tolist()
    before, after = guessed(stage, None, test), guessed(stage, stage.teach(first, labels), test)
    for place in range(0, len(labels), 10):
        labels[place] = random.choice(np.setdiff1d(stage.reference.answers, labels[place]))
    asked, layer = pool[:0], None
    for count in ROUNDS:
        if len(pool):
            doubts = [doubt(row) for row in stage.probabilities(layer, pool)[1]]
            order = question_order(doubts, stage.groups[pool].tolist())
            now, pool = np.split(pool[order], [count - len(asked)])
            asked = np.append(asked, now)
            layer = stage.teach(asked, stage.genres[asked])
    return {
        "before": accuracy(before),
        "random": accuracy(after),
        "slips": accuracy(guessed(stage, stage.teach(first, labels), test)),
        "queue": accuracy(guessed(stage, layer, test)),
        "settled before": before.is_settled.mean(),
        "settled after": after.is_settled.mean(),
    }


def mean(trials: Sequence[Callable[[Random], Figures]], draws: int) -> Figures:
    """In per cent."""
    found = [trial(np.random.default_rng(seed)) for trial in trials for seed in range(draws)]
    return {name: 100 * float(np.mean([one[name] for one in found])) for name in found[0]}


def companions(medium: str, name: str) -> tuple[str, ...]:
    return next(names for names in TOGETHER[medium] if name in names)


def genre_row(stages: Stages, corpus: str, draws: int) -> list[object]:
    medium, genres, _ = CASES[corpus]
    cases = [(genre, companions(medium, genre)) for genre in genres]
    trials = [
        partial(teach_genre, stages.without_genres(medium, out), corpus, genre, out)
        for genre, out in cases
    ]
    few, more = (mean([partial(trial, count) for trial in trials], draws) for count in (10, 30))
    return [
        corpus,
        len(genres),
        *(f"{one['recall']:.0f}% ({one['lost']:.1f})" for one in (few, more)),
        f"{more['sure']:.0f}%",
        f"{more['claimed']:.2f}%",
        f"{more['settled before']:.0f}% to {more['settled after']:.0f}%",
    ]


def source_row(stages: Stages, corpus: str, draws: int) -> list[object]:
    medium, _, sources = CASES[corpus]
    trials = [
        partial(
            correct_source, stages.without_sources(medium, companions(medium, one)), corpus, one
        )
        for one in sources
    ]
    found = mean(trials, draws)
    return [
        corpus,
        len(sources),
        *(f"{found[name]:.1f}%" for name in ("before", "random", "slips", "queue")),
        f"{found['settled before']:.0f}% to {found['settled after']:.0f}%",
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("cache", type=Path)
    parser.add_argument("--pieces", type=int, default=100_000, help="the most that train a model")
    parser.add_argument("--draws", type=int, default=5)
    arguments = parser.parse_args()
    stages = Stages(arguments.corpora, arguments.cache, arguments.pieces)
    record(
        "retraining-new-genre",
        ["", "genres", "10 examples", "30 examples", "sure", "others claimed", "others settled"],
        [genre_row(stages, corpus, arguments.draws) for corpus in CASES],
    )
    record(
        "retraining-new-source",
        [
            "",
            "sources",
            "before",
            "100 random decisions",
            "with 1 in 10 wrong",
            "130 from the queue",
            "settled",
        ],
        [source_row(stages, corpus, arguments.draws) for corpus in CASES if CASES[corpus][2]],
    )


if __name__ == "__main__":
    main()
