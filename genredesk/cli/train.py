"""`train` and `evaluate`: build and score models on labelled files."""

from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING

import click

from genredesk.cli.support.output import (
    jobs_option,
    json_option,
    progress_bar,
    say,
    say_json,
    say_table,
    tell,
)
from genredesk.errors import GenreDeskError
from genredesk.paths import data_folder, display_path
from genredesk.taxonomy.tree import Taxonomy, bundled_taxonomy, load_taxonomy
from genredesk.wording import counted

if TYPE_CHECKING:
    from genredesk.training.corpora import Corpus
    from genredesk.training.evaluate import Report

manifests_argument = click.argument(
    "manifests",
    nargs=-1,
    required=True,
    metavar="MANIFEST...",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
)
taxonomy_option = click.option(
    "--taxonomy",
    "taxonomy_file",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="A TOML file with the tree of genres to train on. Default: the bundled one.",
)
methods = click.Choice(["best", "paper"])


@click.command("train")
@manifests_argument
@click.option(
    "--out",
    required=True,
    type=click.Path(file_okay=False, path_type=Path),
    help="The folder for the model.",
)
@click.option("--method", type=methods, help="Train this method only. Default: both.")
@taxonomy_option
@jobs_option
def train_command(
    manifests: list[Path],
    out: Path,
    method: str | None,
    taxonomy_file: Path | None,
    jobs: int | None,
) -> None:
    """Build a model from labelled files.

    A MANIFEST is a CSV file with the columns path, domain, subgenre and group.
    """
    from genredesk.training.train import train

    taxonomy = _taxonomy(taxonomy_file)
    corpus = _read(manifests, taxonomy, jobs, for_training=True)
    try:
        for name in [method] if method else methods.choices:
            for path, pieces in train(corpus.examples, name, out, taxonomy):
                say(f"{display_path(path)}: trained on {counted(pieces, 'piece')}")
    except OSError as error:
        raise GenreDeskError(f"{display_path(out)}: {error.strerror}") from error
    raise SystemExit(1 if corpus.failures else 0)


@click.command("evaluate")
@manifests_argument
@click.option("--method", type=methods, default="best", show_default=True)
@click.option(
    "--model",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="A folder made by `train`. Default: the library's active model.",
)
@click.option(
    "--folds",
    type=click.IntRange(min=2),
    help="Cross-validate by group in this many folds, in place of scoring a trained model.",
)
@click.option("--by-source", is_flag=True, help="With --folds, leave out whole sources.")
@taxonomy_option
@jobs_option
@json_option
@click.pass_obj
def evaluate_command(
    library: Path,
    manifests: list[Path],
    method: str,
    model: Path | None,
    folds: int | None,
    by_source: bool,
    taxonomy_file: Path | None,
    jobs: int | None,
    as_json: bool,
) -> None:
    """Score a model on labelled files. Each MANIFEST gets a report."""
    if model and folds:
        raise click.UsageError("--folds trains its own models, so it cannot go with --model.")
    if (by_source or taxonomy_file) and not folds:
        raise click.UsageError("--by-source and --taxonomy go with --folds.")
    from genredesk.library.active_model import choose_model
    from genredesk.training.evaluate import report
    from genredesk.training.train import cross_validated

    if folds:
        taxonomy = _taxonomy(taxonomy_file)
        corpus = _read(manifests, taxonomy, jobs, for_training=True)
        outcomes = cross_validated(corpus.examples, method, folds, taxonomy, by_source=by_source)
    else:
        classifier = choose_model(library, model, method).load()
        taxonomy = classifier.taxonomy
        corpus = _read(manifests, taxonomy, jobs, for_training=False)
        predictions = classifier.predict([example.features for example in corpus.examples])
        outcomes = list(zip(corpus.examples, predictions, strict=True))
    for name in dict.fromkeys(example.corpus for example in corpus.examples):
        found = report([outcome for outcome in outcomes if outcome[0].corpus == name], taxonomy)
        if as_json:
            say_json({"manifest": name, **asdict(found)})
        else:
            _say_report(name, found)
    raise SystemExit(1 if corpus.failures else 0)


def _taxonomy(file: Path | None) -> Taxonomy:
    return load_taxonomy(file) if file else bundled_taxonomy()


def _read(
    manifests: Sequence[Path], taxonomy: Taxonomy, jobs: int | None, *, for_training: bool
) -> "Corpus":
    from genredesk.training.corpora import read_corpora

    with progress_bar() as show:
        corpus = read_corpora(
            manifests,
            for_training=for_training,
            taxonomy=taxonomy,
            cache=data_folder() / "feature-cache",
            jobs=jobs,
            on_progress=show,
        )
    for failure in corpus.failures:
        tell(failure)
    return corpus


def _say_report(name: str, report: "Report") -> None:
    def percent(share: float | None) -> str:
        return "-" if share is None else f"{share:.1%}"

    say(f"{name}: {counted(report.pieces, 'piece')}")
    say_table(
        ("Figure", "Value"),
        ((figure.replace("_", " "), percent(share)) for figure, share in report.figures.items()),
    )
    for heading, rows in (("Genre", report.per_genre), ("Source", report.per_source)):
        say("")
        say_table(
            (heading, "Pieces", "Right"),
            ((key, pieces, percent(share)) for key, (pieces, share) in rows.items()),
        )
    say("")
    say("Confusion matrix: a row for each true genre, a column for each answer")
    answers = next(iter(report.confusion.values()), {})
    say_table(
        ("", *(answer[:4] for answer in answers)),
        ((label, *(n or "." for n in row.values())) for label, row in report.confusion.items()),
    )
    say("")
