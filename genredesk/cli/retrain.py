"""`genredesk retrain` and `genredesk models`."""

import time
from collections.abc import Sequence
from pathlib import Path
from shlex import quote
from typing import TYPE_CHECKING, Any

import click

from genredesk.cli.support import output
from genredesk.cli.support.opening import opened
from genredesk.cli.support.queries import as_query
from genredesk.errors import GenreDeskError
from genredesk.paths import display_path
from genredesk.wording import counted, percent

if TYPE_CHECKING:
    from genredesk.jobs.retrain.job import Retrained
    from genredesk.jobs.retrain.model_store import ModelVersion
    from genredesk.library.db.connection import Library

SLIPS_SHOWN = 10
_FILE = click.Path(dir_okay=False, path_type=Path)


def _svg(_: click.Context, __: click.Parameter, file: Path | None) -> Path | None:
    if file and file.suffix.lower() != ".svg":
        raise click.BadParameter("its name must end in .svg")
    return file


@click.command("retrain")
@click.option(
    "--trust",
    metavar="FOLDER|QUERY",
    multiple=True,
    help="Learn from these pieces' own genre tags too, from now on.",
)
@click.option("--distrust", metavar="FOLDER|QUERY", multiple=True, help="No longer do so.")
@click.option(
    "--switch/--no-switch",
    default=None,
    help="Use the new model, or do not. Default: use it unless it measures worse.",
)
@click.option("--picture", type=_FILE, callback=_svg, help="Save the confusion matrix as SVG.")
@output.json_option
@click.pass_obj
def retrain_command(
    path: Path,
    trust: tuple[str, ...],
    distrust: tuple[str, ...],
    switch: bool | None,
    picture: Path | None,
    as_json: bool,
) -> None:
    """Learn from your corrections, confirmations and own genres."""
    from genredesk.jobs.retrain.job import retrain

    with opened(path, create=False) as library:
        _change_trust(library, trust, distrust)
        with output.progress_bar() as on_progress:
            retrained = retrain(library, on_progress=on_progress, switch=switch)
        if as_json:
            output.say_json(_report_fields(library, retrained))
        else:
            _show_report(library, retrained)
    if picture:
        _save_picture(retrained, picture)


def _change_trust(library: "Library", trust: Sequence[str], distrust: Sequence[str]) -> None:
    from genredesk.library.labels import training_labels
    from genredesk.library.search import browse
    from genredesk.library.search.syntax import term

    def pieces(given: str) -> Any:
        query = term("folder", given) if given and Path(given).is_dir() else as_query([given])
        if not len(ids := browse.find(library, query)):
            raise GenreDeskError(f"No piece of the library matches {given!r}")
        return ids

    doubted, vouched = [pieces(given) for given in distrust], [pieces(given) for given in trust]
    for ids in doubted:
        output.tell(
            f"No longer trusted: {counted(training_labels.distrust(library, ids), 'piece')}"
        )
    for ids in vouched:
        trusted = training_labels.trust(library, ids)
        output.tell(f"Trusted: the tags of {counted(trusted.pieces, 'piece')}")
        if trusted.new_genres:
            output.tell(f"New genres: {', '.join(trusted.new_genres)}")


def _report_fields(library: "Library", retrained: "Retrained") -> dict[str, Any]:
    from genredesk.library.search import browse
    from genredesk.models.personal import report

    results, slips = retrained.results, report.suspect_labels(retrained.results)
    rows = browse.rows(library, [slip.id for slip in slips])
    return {
        "model": retrained.number,
        "previous": retrained.previous,
        "active": retrained.is_on,
        "examples": len(results),
        "from_tags": retrained.from_tags,
        "left_out": retrained.unanalysed + retrained.spare,
        "before": retrained.overall.before,
        "after": retrained.overall.after,
        "changes": retrained.changes.pieces,
        "settled_before": retrained.changes.settled_before,
        "settled_after": retrained.changes.settled_after,
        "renamed": {},
        "resembles": retrained.resembles,
        "genres": [
            one._asdict() | {"needs_more": one.needs_more} for one in report.by_genre(results)
        ],
        "confusion": {
            when: [[*cell, n] for cell, n in report.confusion(results, after=after).items()]
            for when, after in (("before", False), ("after", True))
        },
        "slips": [
            {"path": display_path(row.path), "piece": row.number, "label": slip.label}
            | {"genre": slip.after, "confidence": round(slip.confidence, 4)}
            for slip, row in zip(slips, rows, strict=True)
        ],
    }


def _show_report(library: "Library", retrained: "Retrained") -> None:
    from genredesk.jobs.retrain import summary as words
    from genredesk.library.search import browse
    from genredesk.models.personal import report

    name = retrained.taxonomy.name
    for line in (f"{words.verdict(retrained)}.", words.method(retrained), ""):
        output.say(line)
    output.say_table(
        ("Genre", "Examples", "Before", "After", "Needs"),
        [
            (
                name(one.genre),
                one.examples,
                f"{one.before:.0%}",
                f"{one.after:.0%}",
                words.need(one),
            )
            for one in report.by_genre(retrained.results)
        ],
    )
    if slips := report.suspect_labels(retrained.results)[:SLIPS_SHOWN]:
        output.say("")
        rows = browse.rows(library, [slip.id for slip in slips])
        output.say_table(
            ("Labelled", "Seems", "Sure", "Likely slip"),
            [
                (
                    name(slip.label),
                    name(slip.after),
                    percent(slip.confidence),
                    output.piece_label(row.path, row.number, row.number > 0),
                )
                for slip, row in zip(slips, rows, strict=True)
            ],
        )
    output.say("")
    for own, genre in retrained.resembles.items():
        output.say(words.resemblance(retrained, own))
        output.say(
            f"  If it is one genre: genredesk genres rename {genre} {quote(name(own))} --merge"
        )
        output.say(f"  If it is a kind of it: genredesk genres move {own} {genre}")
    for line in (*words.remarks(retrained), words.outcome(retrained), words.settled(retrained)):
        output.say(line)
    if not retrained.is_on:
        output.say(f"To use it: genredesk models use {retrained.number}")


def _save_picture(retrained: "Retrained", file: Path) -> None:
    from genredesk.models.personal.report import confusion
    from genredesk.training.confusion import confusion_picture

    picture = confusion_picture(confusion(retrained.results, after=True), retrained.taxonomy)
    try:
        file.write_text(picture, encoding="utf-8")
    except OSError as error:
        raise GenreDeskError(f"{display_path(file)}: {error.strerror}") from error


@click.group("models", invoke_without_command=True)
@output.json_option
@click.pass_context
def models_command(context: click.Context, as_json: bool) -> None:
    """List, switch, export or import the library's models."""
    if context.invoked_subcommand:
        return
    from genredesk.jobs.retrain.model_store import versions
    from genredesk.jobs.retrain.summary import VERSION_HEADINGS, version_cells

    with opened(context.obj, create=False) as library:
        listed = versions(library)
    if as_json:
        for version in listed:
            output.say_json(_version_fields(version))
    else:
        output.say_table(VERSION_HEADINGS, map(version_cells, listed))


def _version_fields(version: "ModelVersion") -> dict[str, Any]:
    about = version.about
    return {
        "model": version.number,
        "name": version.name,
        "active": version.is_active,
        "created": about and time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(about.created)),
        "imported": bool(about and about.imported),
        "examples": about and about.examples,
        "accuracy": about and about.accuracy,
        "own_genres": version.own_genres,
        "error": version.problem or None,
    }


def _number(_: click.Context, __: click.Parameter, name: str | None) -> int | None:
    from genredesk.models.active import BUNDLED

    if name is None or (name.isdecimal() and len(name) < 10):
        return None if name is None else int(name)
    if name.lower() != "bundled":
        raise click.BadParameter("give a model's number, or `bundled`")
    return BUNDLED


@models_command.command()
@click.argument("model", callback=_number)
@click.pass_obj
def use(path: Path, model: int) -> None:
    """Switch to MODEL: a number from the list, or `bundled`."""
    from genredesk.jobs.retrain.model_store import switch
    from genredesk.jobs.retrain.summary import model_name

    with opened(path, create=False) as library, output.progress_bar() as on_progress:
        switch(library, model, on_progress=on_progress)
    output.say(f"Now using {model_name(model)}")


@models_command.command()
@click.argument("file", type=_FILE)
@click.option("--model", callback=_number, help="Its number. Default: the one in use.")
@click.pass_obj
def export(path: Path, file: Path, model: int | None) -> None:
    """Save a model to FILE. It holds its examples' titles and features."""
    from genredesk.jobs.retrain import model_store

    with opened(path, create=False) as library:
        number = model_store.active_number(library) if model is None else model
        model_store.export(library, number, file)
    output.say(f"Exported model {number} to {display_path(file)}")


@models_command.command("import")
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--switch/--no-switch", default=True, help="Use it at once. Default: yes.")
@click.pass_obj
def import_(path: Path, file: Path, switch: bool) -> None:
    """Add the model in FILE, and its genres, to the library."""
    from genredesk.jobs.retrain import model_store

    with opened(path) as library, output.progress_bar() as on_progress:
        number = model_store.import_model(library, file)
        if switch:
            model_store.switch(library, number, on_progress=on_progress)
    output.say(f"Imported as model {number}" + ", which is now in use" * switch)
