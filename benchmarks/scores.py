"""Measures the score model on groups and on sources that its training never saw.

python -m benchmarks.scores CORPORA [--out FOLDER] [--beside ANSWERS.jsonl]
    [--held-out FILE] [--by-source FILE]

One training gives every figure: each piece is scored by the members of a fold that left it out,
and by a stacker that was fitted on the other folds.
"""

import argparse
import json
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from random import Random
from statistics import mean, median

import numpy as np

from benchmarks.results import record
from genredesk.features.extract import extract
from genredesk.models.active import ModelChoice
from genredesk.models.ensemble import Ensemble
from genredesk.models.examples import Example
from genredesk.models.fusion import fuse
from genredesk.models.medium_model import predict_batch
from genredesk.models.prediction import Prediction
from genredesk.models.score.ensemble import score_ensemble
from genredesk.models.stacking import HeldOut
from genredesk.paths import data_folder
from genredesk.readers import read_pieces
from genredesk.readers.midi import smf
from genredesk.taxonomy.tree import bundled_taxonomy
from genredesk.training.corpora import read_corpora
from genredesk.training.evaluate import Outcome, report
from genredesk.training.train import save_model
from tests.midi_export import as_midi

CORPORA = ("midi", "sheets", "scores")
TAXONOMY = bundled_taxonomy()
FIGURES = {
    "right": "accuracy",
    "balanced": "balanced_accuracy",
    "domain right": "domain_accuracy",
    "given a genre": "genre_suggested",
    "of which right": "genre_suggestions_right",
    "calibration error": "calibration_error",
}
LEAST_PIECES = 50  # of a source that counts in a mean over sources
FORMS_SAMPLE = 400
LYRICS = ("lyrics", "lyrics_style")


def corpus_of(example: Example) -> str:
    return Path(example.corpus).parent.name


def percent(share: float | None) -> str:
    return "" if share is None else f"{share:.1%}"


def row(name: str, outcomes: Sequence[Outcome]) -> list[str]:
    figures = report(outcomes, TAXONOMY).figures
    return [name, f"{len(outcomes):,}", *(percent(figures[key]) for key in FIGURES.values())]


def grouped(outcomes: Iterable[Outcome], key: Callable[[Example], str]) -> dict[str, list[Outcome]]:
    found = defaultdict(list)
    for outcome in outcomes:
        found[key(outcome[0])].append(outcome)
    return dict(sorted(found.items()))


def large_sources(outcomes: Iterable[Outcome]) -> dict[str, list[Outcome]]:
    sources = grouped(outcomes, lambda example: example.source)
    return {name: own for name, own in sources.items() if len(own) >= LEAST_PIECES}


def is_taught(outcomes: Sequence[Outcome], untaught: set[Path | None]) -> bool:
    """Whether other sources teach the labels of most of these pieces."""
    return 2 * sum(example.path in untaught for example, _ in outcomes) <= len(outcomes)


def mean_row(name: str, outcomes: Sequence[Outcome], untaught: set[Path | None]) -> list[object]:
    taught = [own for own in large_sources(outcomes).values() if is_taught(own, untaught)]
    shares = [report(own, TAXONOMY).figures["accuracy"] or 0 for own in taught]
    return [name, len(shares), percent(mean(shares)), percent(median(shares))]


def cross_fitted(
    model: Ensemble, examples: Sequence[Example], rows: HeldOut
) -> tuple[list[Outcome], list[Outcome]]:
    """The outcomes with each piece's group left out, and with its source left out."""
    probabilities, turns = np.empty(rows.truth.shape), rows.folds % model.group_folds
    for turn in np.unique(turns):
        model.fit_stacker(rows.take(turns != turn))
        tested = rows.take(turns == turn)
        probabilities[turns == turn] = model.stacker.probabilities(tested.scores, tested.gating)
    outcomes: tuple[list[Outcome], list[Outcome]] = [], []
    for place, by_source, values in zip(rows.examples, rows.by_source, probabilities, strict=True):
        by_node = dict(zip(model.classes, values.tolist(), strict=True))
        outcomes[int(by_source)].append((examples[place], Prediction.of(by_node, TAXONOMY)))
    return outcomes


def record_accuracy(
    by_group: list[Outcome],
    by_source: list[Outcome],
    untaught: set[Path | None],
    beside: Path | None,
) -> None:
    taught = [outcome for outcome in by_source if outcome[0].path not in untaught]
    rows = [row("source left out: all pieces", by_source)]
    rows += [row("source left out: genres that another source teaches", taught)]
    rows += [row(f"group left out: `{k}`", v) for k, v in grouped(by_group, corpus_of).items()]
    means = [mean_row("each source", by_source, untaught)]
    if beside:
        answers = {Path(a["path"]): a for a in map(json.loads, beside.read_text().splitlines())}
        found = [(e, answers[e.path]["probabilities"]) for e, _ in by_group if e.path in answers]
        earlier = [(e, Prediction.of(p, TAXONOMY) if p else Prediction()) for e, p in found]
        old_sources = {e.source for e, _ in by_group if e.path not in answers}
        rows += [row("the first release: `scores`", earlier)]
        for name, outcomes in (("this", by_source), ("the first", earlier)):
            new = [outcome for outcome in outcomes if outcome[0].source not in old_sources]
            rows += [row(f"sources new to both: {name} release", new)]
            means += [mean_row(f"those new to both: {name} release", new, untaught)]
    record("scores", ["", "pieces", *FIGURES], rows)
    record("scores-source-means", ["left out", "sources", "mean share right", "median"], means)

    seen, left_out = (report(outcomes, TAXONOMY) for outcomes in (by_group, by_source))
    record(
        "scores-by-source",
        ["source", "pieces", "right, by group", "left out: right", *list(FIGURES)[2:5]],
        [
            [name + star, len(own), percent(seen.per_source[name][1]), cells[2], *cells[4:7]]
            for name, own in large_sources(by_source).items()
            for cells, star in [(row(name, own), "" if is_taught(own, untaught) else " *")]
        ],
    )
    record(
        "scores-by-genre",
        ["genre", "pieces", "right, by group", "right, by source"],
        (
            [TAXONOMY.name(slug), count, percent(share), percent(left_out.per_genre[slug][1])]
            for slug, (count, share) in seen.per_genre.items()
        ),
    )
    record(
        "scores-styles",
        ["left out", "pieces with a style", "styles suggested", "of which right"],
        (
            [
                name,
                sum(example.label in TAXONOMY.styles for example, _ in outcomes),
                sum(bool(prediction.sure_style()) for _, prediction in outcomes),
                percent(found.figures["style_suggestions_right"]),
            ]
            for name, outcomes, found in (
                ("group", by_group, seen),
                ("source", by_source, left_out),
            )
        ),
    )


def record_lyrics(by_group: list[Outcome], by_source: list[Outcome]) -> None:
    """Pieces with words, with the vote of the bundled lyrics model."""
    sung = {
        e.path: {k: e.features[k] for k in LYRICS} for e, _ in by_group if "lyrics" in e.features
    }
    said = dict(zip(sung, ModelChoice().load().predict([*sung.values()]), strict=True))
    rows = []
    for name, outcomes in (("group", by_group), ("source", by_source)):
        alone = [(e, p) for e, p in outcomes if e.path in said]
        fused = [(e, fuse({"score": p, "lyrics": said[e.path]}, TAXONOMY)) for e, p in alone]
        rows += [
            row(f"{name} left out: the score model", alone),
            row("with the lyrics model", fused),
        ]
    record("scores-with-lyrics", ["", "pieces", *FIGURES], rows)


def record_forms(model: Ensemble, examples: Sequence[Example]) -> None:
    """Whether a piece keeps its genre when it is saved in another way."""
    random, agreed = Random(0), defaultdict(list)
    for example in random.sample([e for e in examples if not e.derived], FORMS_SAMPLE):
        assert example.path
        piece = read_pieces(example.path)[0]
        if example.path.suffix == ".mid":
            shift = random.choice([-5, -4, -3, -2, -1, 1, 2, 3, 4, 5, 6])
            name, data = (
                "MIDI, transposed and at 96 ticks",
                as_midi(piece, ticks=96, semitones=shift),
            )
        else:
            name, data = "a score saved as MIDI, its symbols as block chords", as_midi(piece)
        if "traits" in (features := extract(smf.read(data)[0])):
            before, after = predict_batch(model, [example.features, features])
            agreed[name].append(before.genre == after.genre)
    rows = ([name, len(same), percent(np.mean(same))] for name, same in sorted(agreed.items()))
    record("scores-stability", ["", "pieces", "keep their genre"], rows)


def save_held_out(outcomes: list[Outcome], file: Path) -> None:
    """For fitting the weights of context, which must not see the content's training accuracy."""
    with file.open("w", encoding="utf-8") as lines:
        for example, prediction in outcomes:
            assert example.path
            path = example.path.relative_to(Path(example.corpus).parent).as_posix()
            rounded = {node: round(share, 6) for node, share in prediction.by_node.items()}
            line = {"corpus": corpus_of(example), "path": path, "probabilities": rounded}
            print(json.dumps(line), file=lines)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("--out", type=Path, help="save the model here")
    parser.add_argument("--beside", type=Path, help="the first release's `classify --json`")
    parser.add_argument("--held-out", type=Path, help="save the probabilities by group here")
    parser.add_argument("--by-source", type=Path, help="save those with the source left out here")
    options = parser.parse_args()
    manifests = [options.corpora / name / "manifest.csv" for name in CORPORA]
    read = read_corpora(manifests, for_training=True, cache=data_folder() / "feature-cache")
    examples, model = [e for e in read.examples if e.features], score_ensemble()
    rows = model.fit_members(examples, TAXONOMY)
    by_group, by_source = cross_fitted(model, examples, rows)
    untaught = {examples[place].path for place in rows.examples[rows.by_source & ~rows.taught]}
    if options.held_out:
        save_held_out(by_group, options.held_out)
    if options.by_source:
        save_held_out(by_source, options.by_source)
    unanswered = [(e, Prediction()) for e in read.examples if not e.features]
    record_accuracy(by_group + unanswered, by_source + unanswered, untaught, options.beside)
    record_lyrics(by_group, by_source)
    model.fit_stacker(rows)
    record_forms(model, examples)
    if options.out:
        save_model(model, "score", examples, options.out)


if __name__ == "__main__":
    main()
