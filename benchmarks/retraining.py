"""Plays the librarian, and measures what retraining learns.

python -m benchmarks.retraining CORPORA CACHE [--plot FILE.png] [--tuning]

The settings of the personal layer were chosen on the cases under TUNING, and the figures in the
manual come from those under REPORTED. Delete CACHE when the features or the judges change.
"""

import argparse
from pathlib import Path

import numpy as np

from benchmarks.retraining_stages import OWN, Stages
from genredesk.models.personal.active_learning import doubt, question_order
from genredesk.models.prediction import DEFAULT_THRESHOLD
from genredesk.training.metrics import balanced_accuracy, calibration_error

# For each corpus: the genres to leave out or rename, and the sources to leave out.
TUNING = {
    "midi": (["metal", "baroque", "country", "hiphop", "pre-bop"], ["crnngan", "melodyid"]),
    "sheets": (["bossa", "baroque", "country", "pre-bop"], ["ireal", "lilypond-lead-sheets"]),
    "audio": (["blues", "hiphop", "rock", "electronic", "country"], ["emotify"]),
}
REPORTED = {
    "midi": (
        ["celtic", "renaissance", "classical", "ragtime", "blues", "soul", "latin", "electronic"],
        ["adl", "mlproject", "freemidi", "webarchive"],
    ),
    "sheets": (
        ["celtic", "renaissance", "classical", "bop", "blues", "soul", "latin"],
        ["dcml", "impro-visor", "cocopops-billboard", "chord-melody"],
    ),
    "audio": (["metal", "reggae", "disco", "pop", "jazz", "academic"], ["4q", "gtzan"]),
    "lyrics": (["country", "metal", "reggae"], []),
}
EXAMPLES = (3, 10, 30)
CORRECTIONS = (25, 50, 100, 130, 200)
ROUNDS = (25, 50, 75, 100, 130)  # the queue's librarian retrains after so many
DRAWS = 5
LEAST_GROUPS = 6  # a renamed genre's unseen groups must do for both its examples and its test


def teach_genre(stages, corpus, genre, count, random, *, renamed):
    """The genre's examples, under the librarian's own name, are the library's only decisions."""
    whole = stages.whole(corpus)
    stage = whole if renamed else stages.without_genre(corpus, genre)
    usable = (stage.corpora == corpus) & np.isin(stage.labels, whole.landmarks.answers)
    is_genre, is_test = usable & (stage.labels == genre), usable & stage.is_test
    if renamed:  # its examples must be as new to the bundled model as the test is
        groups = random.permutation(np.unique(stage.groups[is_genre]))
        is_test &= ~(is_genre & np.isin(stage.groups, groups[::2]))
    examples = random.permutation(np.flatnonzero(is_genre & ~is_test))[:count]
    layer = stage.teach(examples, [OWN] * len(examples))
    test = np.flatnonzero(is_test)
    guesses, shares = stage.ask(layer, test)
    wanted = stage.labels[test] == genre
    others = stage.labels[test][~wanted].tolist()
    before, after = (
        balanced_accuracy(others, said[~wanted].tolist()) for said in (stage.guesses[test], guesses)
    )
    suggested = (guesses == OWN) & (shares.max(axis=1) >= DEFAULT_THRESHOLD)
    of_whole = (whole.corpora == corpus) & (whole.labels == genre)
    return {
        "recall": (guesses[wanted] == OWN).mean(),
        "full model": (whole.guesses[of_whole] == genre).mean(),
        "others lose": before - after,
        "taken as renamed": bool(layer.forebears),
        "sure, right": (suggested & wanted).sum() / wanted.sum(),
        "sure, wrong": (suggested & ~wanted).sum() / wanted.sum(),
    }


def correct_source(stage, random):
    """A third of the source's groups are the test, and the librarian works through the rest."""
    groups = random.permutation(np.unique(stage.groups))
    is_test = np.isin(stage.groups, groups[::3])
    is_genre = np.isin(stage.labels, stage.landmarks.answers) | ~np.isin(
        stage.labels, ["academic", "jazz", "popular"]
    )
    pool = random.permutation(np.flatnonzero(is_genre & ~is_test))
    test = np.flatnonzero(is_genre & is_test)
    truth = stage.labels[test]

    def accuracy(rows, labels=None):
        layer = stage.teach(rows, stage.labels[rows] if labels is None else labels)
        return (stage.ask(layer, test)[0] == truth).mean()

    found = {"before": (stage.guesses[test] == truth).mean()}
    found |= {f"random {count}": accuracy(pool[:count]) for count in CORRECTIONS}

    labels = stage.labels[pool[:100]].astype(object)
    for place in range(0, len(labels), 10):
        labels[place] = random.choice(np.setdiff1d(stage.landmarks.answers, labels[place]))
    found["slips 100"] = accuracy(pool[:100], labels)

    guesses, shares = stage.ask(stage.teach(pool[:100], stage.labels[pool[:100]]), test)
    found["calibration before"] = calibration_error(
        stage.embeddings.shares[test].max(axis=1), stage.guesses[test] == truth
    )
    found["calibration 100"] = calibration_error(shares.max(axis=1), guesses == truth)

    asked, shares = pool[:0], stage.embeddings.shares[pool]
    for count in ROUNDS:
        if len(pool):
            order = question_order([doubt(row) for row in shares], stage.groups[pool])
            now, later = np.split(pool[order], [count - len(asked)])
            asked, pool = np.append(asked, now), later
        layer = stage.teach(asked, stage.labels[asked])
        found[f"queue {count}"] = (stage.ask(layer, test)[0] == truth).mean()
        shares = stage.ask(layer, pool)[1] if len(pool) else None
    return found


def mean(results):
    return {name: float(np.mean([result[name] for result in results])) for name in results[0]}


def drawn(trial):
    return mean([trial(np.random.default_rng(seed)) for seed in range(DRAWS)])


def show(title, results):
    print(f"\n{title}")
    for name, figures in (results | {"MEAN": mean(list(results.values()))}).items():
        if "before" in figures:
            removed = (figures["random 100"] - figures["before"]) / (1 - figures["before"])
            figures = figures | {"errors removed": removed}
        print(f"{name:20}", ", ".join(f"{k} {100 * v:.1f}" for k, v in figures.items()), flush=True)


def measure(stages, corpus, genres, sources):
    curves, whole = {}, stages.whole(corpus)
    in_test = {
        g: set(whole.groups[(whole.labels == g) & (whole.corpora == corpus)]) for g in genres
    }
    for renamed in (False, True):
        for count in EXAMPLES:
            results = {
                genre: drawn(
                    lambda random, case=(genre, count), renamed=renamed: teach_genre(
                        stages, corpus, *case, random, renamed=renamed
                    )
                )
                for genre in genres
                if not renamed or len(in_test[genre]) >= LEAST_GROUPS
            }
            show(f"{corpus}: a {'renamed' if renamed else 'new'} genre, {count} examples", results)
            curves[renamed, count] = mean(list(results.values()))
    if not sources:
        return curves, None
    results = {}
    for source in sources:
        stage = stages.without_source(corpus, source)
        results[source] = drawn(lambda random, stage=stage: correct_source(stage, random))
    show(f"{corpus}: a new source", results)
    return curves, mean(list(results.values()))


def plot(measured, file):
    import matplotlib.pyplot as plt

    figure, panels = plt.subplots(1, 3, figsize=(11, 3.6), layout="constrained")
    new, renamed, source = panels
    for corpus, colour in {"midi": "#3558d4", "sheets": "#d4820a", "audio": "#0e9683"}.items():
        curves, corrected = measured[corpus]
        style = {"color": colour, "marker": "o", "markersize": 4}
        for panel, is_renamed in (new, False), (renamed, True):
            recalls = [100 * curves[is_renamed, count]["recall"] for count in EXAMPLES]
            panel.plot(EXAMPLES, recalls, label=corpus, **style)
            panel.axhline(100 * curves[is_renamed, 10]["full model"], color=colour, ls=":", lw=1)
        for order, counts, line in ("random", CORRECTIONS, "--"), ("queue", ROUNDS, "-"):
            right = [corrected["before"], *(corrected[f"{order} {count}"] for count in counts)]
            source.plot([0, *counts], np.multiply(right, 100), ls=line, **style)
    for panel, title in (new, "A genre left out"), (renamed, "A known genre under another name"):
        panel.set(title=title, xlabel="Examples (dotted: the full model)", ylabel="Recall, %")
        panel.set(ylim=(0, 100), xticks=EXAMPLES)
    source.set(title="A source left out", ylabel="Accuracy, %")
    source.set(xlabel="Decisions (solid: queue; dashed: random)")
    new.legend(frameon=False, loc="lower right")
    for panel in panels:
        panel.spines[["top", "right"]].set_visible(False)
    figure.savefig(file, dpi=110)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("cache", type=Path)
    parser.add_argument("--plot", type=Path)
    parser.add_argument("--tuning", action="store_true")
    arguments = parser.parse_args()
    stages = Stages(arguments.corpora, arguments.cache)
    cases = TUNING if arguments.tuning else REPORTED
    measured = {corpus: measure(stages, corpus, *case) for corpus, case in cases.items()}
    if arguments.plot:
        plot(measured, arguments.plot)


if __name__ == "__main__":
    main()
