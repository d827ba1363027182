"""`genredesk undo`, `redo` and `history`."""

from datetime import datetime
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from genredesk.cli.support import output
from genredesk.cli.support.opening import opened

if TYPE_CHECKING:
    from genredesk.library.db.history import Batch
    from genredesk.library.undo import Replayed

batch_argument = click.argument("batch", required=False, type=click.IntRange(1, 2**62))
skip_option = click.option(
    "--skip", is_flag=True, help="Count the batch as done, even if files are out of reach."
)


@click.command("undo")
@batch_argument
@click.option("--since", is_flag=True, help="Undo BATCH and every later one.")
@skip_option
@output.json_option
@click.pass_obj
def undo_command(path: Path, batch: int | None, since: bool, skip: bool, as_json: bool) -> None:
    """Undo the last batch, or BATCH of the history; file writes too."""
    if since and batch is None:
        raise click.UsageError("--since needs a BATCH; `genredesk history` lists them.")
    _replay(path, batch, skip, as_json, undo=True, since=since)


@click.command("redo")
@batch_argument
@skip_option
@output.json_option
@click.pass_obj
def redo_command(path: Path, batch: int | None, skip: bool, as_json: bool) -> None:
    """Redo the batch undone last, or BATCH of the history."""
    _replay(path, batch, skip, as_json, undo=False)


@click.command("history")
@click.option("--limit", type=click.IntRange(0, 2**62), help="Show at most so many batches.")
@output.json_option
@click.pass_obj
def history_command(path: Path, limit: int | None, as_json: bool) -> None:
    """Show the batches of changes, the newest first."""
    from genredesk.library.db import history

    with opened(path, create=False) as library:
        batches = history.batches(library, -1 if limit is None else limit)
    if as_json:
        for batch in batches:
            output.say_json(_fields(batch))
        return
    rows = [
        (b.id, f"{_time(b):%Y-%m-%d %H:%M}", b.count or "", b.text + " (undone)" * b.undone)
        for b in batches
    ]
    output.say_table(("Batch", "When", "Pieces", "What"), rows)


def _replay(
    path: Path, batch_id: int | None, skip: bool, as_json: bool, *, undo: bool, since: bool = False
) -> None:
    from genredesk.library import undo as undoing
    from genredesk.workers.progress import ProgressReporter

    with opened(path, create=False) as library, output.progress_bar() as on_progress:
        watch = partial(
            ProgressReporter(on_progress).report, "Restoring tags" if undo else "Writing tags"
        )
        if since and batch_id:
            steps = list(undoing.undo_since(library, batch_id, watch, skip=skip))
        else:
            step = (undoing.undo if undo else undoing.redo)(library, batch_id, watch, skip=skip)
            steps = [step] if step else []
    if not steps:
        output.tell(f"Nothing to {'undo' if undo else 'redo'}.")
    for step in steps:
        _report(step, as_json, undo=undo)
    raise SystemExit(int(any(step.problems for step in steps)))


def _report(step: "Replayed", as_json: bool, *, undo: bool) -> None:
    batch, problems, is_done = step
    verb = "undo" if undo else "redo"
    for problem in problems:
        output.tell(problem)
    if not is_done:
        again = f"genredesk {verb} {batch.id}"
        output.tell(
            f"Batch {batch.id} is not {verb}ne yet. `{again}` tries again,"
            f" and `{again} --skip` leaves the rest as it is."
        )
    if as_json:
        output.say_json(_fields(batch) | {"problems": problems})
    elif is_done:
        output.say(f"{'Undid' if undo else 'Redid'} batch {batch.id}: {batch.text}")


def _time(batch: "Batch") -> datetime:
    return datetime.fromtimestamp(batch.time).astimezone()


def _fields(batch: "Batch") -> dict[str, Any]:
    return vars(batch) | {"time": _time(batch).isoformat(timespec="seconds")}
