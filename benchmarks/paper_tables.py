"""Tables 2 and 3 of Pérez-Sancho, Rizo and Iñesta, on the nine genres of the sheets corpus.

python -m benchmarks.paper_tables CORPORA
"""

import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.results import record
from genredesk.array_types import Floats
from genredesk.models.baselines.score import (
    FOLDS,
    MEMBERS,
    VIEWS,
    Committee,
    PaperScoreModel,
    best_only,
    bwwv,
    qbwwv,
)
from genredesk.models.examples import Example, assign_folds, splits
from genredesk.models.medium_model import predict_batch
from genredesk.taxonomy.tree import bundled_taxonomy
from genredesk.training.corpora import read_corpora
from genredesk.training.evaluate import PAPER_GENRES

domain_of = bundled_taxonomy().domain_of

# As published: a row for each problem, and in it a figure for each classifier.
TABLE_2 = {
    "chords": [
        "86 ± 3, 85 ± 3, 85 ± 3, 86 ± 4",
        "36 ± 10, 38 ± 12, 38 ± 15, 62 ± 6",
        "40 ± 20, 40 ± 20, 40 ± 20, 54 ± 14",
        "62 ± 7, 63 ± 8, 63 ± 6, 72 ± 7",
        "56 ± 12, 60 ± 9, 60 ± 9, 85 ± 6",
    ],
    "melody": [
        "76 ± 5, 80 ± 6, 79 ± 5, 76 ± 6",
        "55 ± 8, 50 ± 8, 50 ± 9, 55 ± 12",
        "60 ± 20, 60 ± 20, 60 ± 20, 62 ± 10",
        "70 ± 10, 54 ± 11, 54 ± 11, 73 ± 10",
        "81 ± 6, 80 ± 5, 81 ± 5, 79 ± 6",
    ],
}
TABLE_3 = {
    "3 classes": "87.8 88.4 88.4 87.8 88.4 90.1 90.1",
    "9 classes": "54.7 48.8 47.7 58.7 60.5 62.8 63.4",
}


def single_members(examples: list[Example], view: str, label_of: Callable[[str], str]) -> Floats:
    """Accuracy in each of ten folds, for each member. Vocabulary size is chosen within the fold."""
    examples = [example for example in examples if view in example.features]
    names, labels = np.unique([label_of(e.label) for e in examples], return_inverse=True)
    texts = [example.features[view] for example in examples]
    folds, accuracies = assign_folds(examples, FOLDS), []
    for train, test in splits(examples, FOLDS):
        known = [texts[i] for i in train]
        committee = Committee.fit(known, labels[train], len(names), folds[train] % 3)
        guesses = committee.posteriors([texts[i] for i in test]).argmax(axis=2)
        accuracies.append((guesses == labels[test, None]).mean(axis=0))
    return 100 * np.array(accuracies)


def record_table_2(examples: list[Example]) -> None:
    problems = {"3 classes": (examples, domain_of), "9 classes": (examples, str)}
    for domain in dict.fromkeys(map(domain_of, PAPER_GENRES)):
        problems[domain] = [e for e in examples if domain_of(e.label) == domain], str
    for view in VIEWS:
        rows = []
        for (name, (chosen, label_of)), published in zip(
            problems.items(), TABLE_2[view], strict=True
        ):
            folds = zip(
                single_members(chosen, view, label_of).T, published.split(", "), strict=True
            )
            rows.append([name, *(f"{f.mean():.0f} ± {f.std():.0f} ({own})" for f, own in folds)])
        record(f"paper-{view}", [view, *MEMBERS], rows)


def table_3(examples: list[Example]) -> list[list[str]]:
    """Rows for 3 and 9 classes. The single classifiers read chords for 3, and melody for 9."""
    right: dict[Any, list[tuple[bool, bool]]] = {vote: [] for vote in (best_only, bwwv, qbwwv)}
    for train, test in splits(examples, FOLDS):
        model = PaperScoreModel()
        model.fit([examples[i] for i in train], bundled_taxonomy())
        for model.authority, outcomes in right.items():
            answers = predict_batch(model, [examples[i].features for i in test])
            for i, answer in zip(test, answers, strict=True):
                label = examples[i].label
                outcomes.append((answer.domain == domain_of(label), answer.genre == label))
    hierarchical = 100 * np.array([np.mean(outcomes, axis=0) for outcomes in right.values()])
    return [
        [f"{f:.1f}" for f in (*single_members(examples, view, label_of).mean(axis=0), *voted)]
        for view, label_of, voted in zip(VIEWS, (domain_of, str), hierarchical.T, strict=True)
    ]


def record_table_3(examples: list[Example]) -> None:
    both = [e for e in examples if all(view in e.features for view in VIEWS)]
    rows = []
    for name, with_both, with_either in zip(TABLE_3, table_3(both), table_3(examples), strict=True):
        rows += [
            [f"**{name}**, the paper", *TABLE_3[name].split()],
            [f"the {len(both):,} pieces with chords and melody", *with_both],
            [f"all {len(examples):,}", *with_either],
        ]
    record("paper-voting", ["", *MEMBERS, "best member", "BWWV", "QBWWV"], rows)


if __name__ == "__main__":
    corpus = read_corpora([Path(sys.argv[1]) / "sheets" / "manifest.csv"], for_training=False)
    nine = [
        e
        for e in corpus.examples
        if e.label in PAPER_GENRES and PaperScoreModel().accepts(e.features)
    ]
    record_table_2(nine)
    record_table_3(nine)
