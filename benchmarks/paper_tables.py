"""Tables 2 and 3 of Pérez-Sancho, Rizo and Iñesta, on the nine genres of the sheets corpus.

python -m benchmarks.paper_tables CORPORA
"""

import sys
from pathlib import Path

import numpy as np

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
from genredesk.models.examples import assign_folds, splits
from genredesk.models.medium_model import predict_batch
from genredesk.taxonomy.tree import bundled_taxonomy
from genredesk.training.corpora import read_corpora
from genredesk.training.evaluate import PAPER_GENRES

domain_of = bundled_taxonomy().domain_of


def single_members(examples, view, label_of):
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


def table_2(examples):
    print("Table 2:", *(f"{view} {member}" for view in VIEWS for member in MEMBERS), sep=" | ")
    problems = {"3 classes": (examples, domain_of), "9 classes": (examples, str)}
    for domain in bundled_taxonomy().domains:
        problems[domain] = [e for e in examples if domain_of(e.label) == domain], str
    for name, (chosen, label_of) in problems.items():
        folds = np.hstack([single_members(chosen, view, label_of) for view in VIEWS])
        print(name, *(f"{f.mean():.0f} ± {f.std():.0f}" for f in folds.T), sep=" | ", flush=True)


def table_3(title, examples):
    """The single classifiers are the paper's: chords for 3 classes, melody for 9."""
    print(f"Table 3, {title} ({len(examples)}):", *MEMBERS, "best", "BWWV", "QBWWV", sep=" | ")
    right = {authority: [] for authority in (best_only, bwwv, qbwwv)}
    for train, test in splits(examples, FOLDS):
        model = PaperScoreModel()
        model.fit([examples[i] for i in train], bundled_taxonomy())
        for model.authority, outcomes in right.items():
            for i, answer in zip(
                test, predict_batch(model, [examples[i].features for i in test]), strict=True
            ):
                label = examples[i].label
                outcomes.append((answer.domain == domain_of(label), answer.genre == label))
    hierarchical = 100 * np.array([np.mean(outcomes, axis=0) for outcomes in right.values()])
    for place, (view, label_of) in enumerate(zip(VIEWS, (domain_of, str), strict=True)):
        figures = *single_members(examples, view, label_of).mean(axis=0), *hierarchical[:, place]
        print(("3 classes", "9 classes")[place], *(f"{f:.1f}" for f in figures), sep=" | ")


if __name__ == "__main__":
    corpus = read_corpora([Path(sys.argv[1]) / "sheets" / "manifest.csv"], for_training=False)
    nine = [
        e
        for e in corpus.examples
        if e.label in PAPER_GENRES and PaperScoreModel().accepts(e.features)
    ]
    table_2(nine)
    table_3("all pieces", nine)
    table_3("chords and melody", [e for e in nine if all(view in e.features for view in VIEWS)])
