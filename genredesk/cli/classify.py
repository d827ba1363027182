"""`genredesk classify`."""

import os
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from genredesk.cli.support import output
from genredesk.paths import display_path
from genredesk.wording import percent

if TYPE_CHECKING:
    from genredesk.library.db.connection import Library
    from genredesk.models.active import ModelChoice
    from genredesk.taxonomy.genre_state import GenreState
    from genredesk.taxonomy.tree import Taxonomy
    from genredesk.workers.tasks import Answer


@click.command("classify")
@click.argument("paths", nargs=-1, required=True, type=click.Path(readable=False, path_type=Path))
@click.option("--method", type=click.Choice(["best", "paper"]), help="Default: best.")
@click.option(
    "--model",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="A folder made by `train`. Default: the library's active model.",
)
@click.option("--explain", is_flag=True, help="Give the reasons for each answer.")
@output.jobs_option
@output.json_option
@click.pass_obj
def classify_command(
    library: Path,
    paths: tuple[Path, ...],
    method: str | None,
    model: Path | None,
    explain: bool,
    jobs: int | None,
    as_json: bool,
) -> None:
    """Predict genres from music and lyrics, not tags. Nothing is stored."""
    from genredesk.jobs.classify import classify
    from genredesk.library.active_model import choose_model

    choice = choose_model(library, model, method)
    threshold, state = _settings(library, choice)
    answers, failed, count = [], False, 0
    with output.progress_bar() as on_progress:
        found = classify(paths, choice, jobs=jobs, explain=explain, on_progress=on_progress)
        for answer in (_in_present_genres(one, state) for one in found):
            count += 1
            if answer.error:
                failed = True
                output.tell(f"{_label(answer, bool(answer.number))}: {answer.error}")
            if as_json:
                output.say_json(_fields(answer, threshold, explain))
            elif not answer.error:
                answers.append(answer)
    if not count:
        output.tell("No music found.")
    _show(answers, threshold, state.all, explain)
    raise SystemExit(int(failed))


def _settings(path: Path, choice: "ModelChoice") -> tuple[float, "GenreState"]:
    """The library's threshold, and its edits to the genres that the model answers in."""
    from genredesk.models.active import BUNDLED_MODELS
    from genredesk.models.prediction import DEFAULT_THRESHOLD
    from genredesk.taxonomy.genre_state import GenreState
    from genredesk.taxonomy.tree import bundled_taxonomy

    base = bundled_taxonomy() if choice.folder == BUNDLED_MODELS else choice.load().taxonomy
    threshold, state = DEFAULT_THRESHOLD, GenreState.of(base, [])
    if not path.is_file():
        return threshold, state
    from genredesk.library.db.connection import Library, LibraryError

    try:
        with Library(path, check=False) as library:
            if choice.personal:
                _prepare_personal(library)
            # A model that was trained on another taxonomy keeps its own.
            edited = library.genre_state
            return library.threshold, edited if edited.base == base else state
    except LibraryError as error:
        output.tell(f"{error}. Going on with the default threshold.")
    return threshold, state


def _prepare_personal(library: "Library") -> None:
    from genredesk.jobs.retrain.model_store import made_current

    if (version := made_current(library)).problem:
        output.tell(
            f"Model {version.number} cannot be used: {version.problem}."
            " The bundled model answers until a scan rebuilds it."
        )


def _in_present_genres(answer: "Answer", state: "GenreState") -> "Answer":
    """The library may have moved or merged the genres that the model learned."""
    given = answer.prediction
    if not state.shape and given.by_node.keys() <= state.base.nodes.keys():
        return answer
    from genredesk.library.predictions.store import in_present_genres

    present = in_present_genres(given.by_node, given.votes, state)
    return answer._replace(prediction=present)


def _label(answer: "Answer", among_others: bool) -> str:
    return output.piece_label(os.fsdecode(answer.path), answer.number, among_others)


def _fields(answer: "Answer", threshold: float, explain: bool) -> dict[str, Any]:
    from genredesk.library.exchange.records import prediction_fields

    prediction = answer.prediction
    fields = {
        "path": display_path(os.fsdecode(answer.path)),
        "piece": answer.number or 0,
        "title": answer.title,
        "artist": answer.artist,
        "kind": answer.kind or None,
        **prediction_fields(
            prediction, prediction.suggestion(threshold), prediction.sure_style(threshold)
        ),
        "votes": {
            view: {"answer": vote.answer, "confidence": round(vote.confidence, 4)}
            for view, vote in prediction.votes.items()
        },
        "warnings": answer.warnings,
        "error": answer.error,
    }
    if explain:
        fields["reasons"] = [
            {"view": view, "text": text, "weight": round(float(weight), 4)}
            for view, text, weight in answer.reasons
        ]
    return fields


def _show(answers: list["Answer"], threshold: float, taxonomy: "Taxonomy", explain: bool) -> None:
    from genredesk.models.prediction import TOO_LITTLE_MUSIC

    def name(slug: str | None) -> str:
        return taxonomy.name(slug) if slug and slug in taxonomy else slug or ""

    books = {answer.path for answer in answers if answer.number}
    rows = []
    for answer in answers:
        prediction = answer.prediction
        guess = f"{name(prediction.genre)} {percent(prediction.confidence)}"
        domain = f"{name(prediction.domain)} {percent(prediction.domain_confidence)}"
        sure = prediction.suggestion(threshold), prediction.sure_style(threshold)
        rows.append(
            (
                answer.title,
                ": ".join(map(name, filter(None, sure))) or "-",
                guess if prediction.genre else TOO_LITTLE_MUSIC,
                domain if prediction.genre else "",
                _label(answer, answer.path in books),
            )
        )
    if not explain:
        output.say_table(("Title", "Suggestion", "Best guess", "Domain", "File"), rows)
        return
    for answer, (title, suggestion, guess, domain, label) in zip(answers, rows, strict=True):
        output.say(f"{label}  {title}".rstrip())
        output.say(f"  suggestion: {suggestion}  best guess: {guess}  domain: {domain or '-'}")
        for view, vote in answer.prediction.votes.items():
            output.say(f"  {view} votes {name(vote.answer)} {percent(vote.confidence)}")
        for view, text, weight in answer.reasons:
            output.say(f"  {'+' if weight >= 0 else '-'} {text} ({view})")
        for warning in answer.warnings:
            output.say(f"  ! {warning}")
