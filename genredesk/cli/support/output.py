"""What all commands share: results on standard output, the rest on standard error."""

import io
import json
import os
import re
import shutil
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any, TextIO

import click

from genredesk.cli.support.queries import as_query
from genredesk.cli.support.terminal import has_person
from genredesk.paths import display_path
from genredesk.wording import counted as counted

if TYPE_CHECKING:
    from genredesk.workers.progress import Progress

json_option = click.option("--json", "as_json", is_flag=True, help="One JSON object a line.")
yes_option = click.option("--yes", "-y", is_flag=True, help="Do not ask first.")
jobs_option = click.option(
    "--jobs", type=click.IntRange(min=1), help="Worker processes. Default: one a core."
)
query_argument = click.argument(
    "query", nargs=-1, metavar="[QUERY]", callback=lambda _, __, words: as_query(words)
)

# Control characters drive a terminal, and direction marks reorder the rest of the line.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def plain(text: object) -> str:
    """Anyone's text, made harmless on a terminal."""
    text = str(text)
    return text if text.isprintable() else _UNPRINTABLE.sub(" ", text)


def say(line: str) -> None:
    """A line of results."""
    _write(sys.stdout, line)


def _write(stream: TextIO, line: object) -> None:
    # On Windows, redirected output would be in a code page that lacks most letters.
    encoding = "utf-8" if sys.platform == "win32" else stream.encoding
    wanted = encoding, "backslashreplace"
    if isinstance(stream, io.TextIOWrapper) and (stream.encoding, stream.errors) != wanted:
        stream.reconfigure(encoding=encoding, errors="backslashreplace")
    stream.write(plain(line) + "\n")


def say_json(fields: Mapping[str, Any]) -> None:
    sys.stdout.write(json.dumps(fields) + "\n")


def tell(line: object) -> None:
    """A line about the work: a summary, a warning or an error."""
    _write(sys.stderr, line)


def agreed(question: str, yes: bool = False) -> bool:
    """Only a person at a terminal is asked. A script has said what it wants."""
    return yes or not has_person() or click.confirm(plain(question), err=True)


def say_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Columns in line. On a terminal the widest are cut to fit, but never the last."""
    from rich.cells import cell_len, set_cell_size

    lines = [list(header), *([plain(cell) for cell in row] for row in rows)]
    if len(lines) == 1:
        return
    widths = [max(map(cell_len, set(column))) for column in list(zip(*lines, strict=True))[:-1]]
    on_terminal = sys.stdout.isatty()
    most = max(shutil.get_terminal_size().columns // 4, 20) if on_terminal else 60
    for *cells, last in lines:
        fitted = []
        for cell, width in zip(cells, widths, strict=True):
            room = min(width, most) - cell_len(cell)
            too_long = room < 0 and on_terminal
            fitted.append(set_cell_size(cell, most - 1) + "…" if too_long else cell + " " * room)
        say("  ".join([*fitted, last]).rstrip())


@contextmanager
def progress_bar() -> Iterator[Callable[["Progress"], None] | None]:
    """Gives a job's `on_progress`, which draws on standard error if that is a terminal."""
    if not sys.stderr.isatty():
        yield None
        return
    from rich import console, progress

    columns = progress.TextColumn("{task.description}"), progress.BarColumn()
    counts = progress.MofNCompleteColumn(), progress.TimeRemainingColumn()
    screen = console.Console(
        stderr=True, markup=False, emoji=False, highlight=False, soft_wrap=True
    )
    with progress.Progress(
        *columns, *counts, console=screen, transient=True, redirect_stdout=sys.stdout.isatty()
    ) as bar:
        task = bar.add_task("Starting", total=None)
        yield lambda now: bar.update(
            task, description=now.stage, completed=now.done, total=now.total or None
        )


def piece_label(path: str | os.PathLike[str], number: int | None, among_others: bool) -> str:
    return display_path(path) + (f" #{number}" if among_others else "")
