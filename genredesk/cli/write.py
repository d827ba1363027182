"""`genredesk write`."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING

import click

from genredesk.cli.support import output
from genredesk.cli.support.opening import opened
from genredesk.cli.support.terminal import has_person
from genredesk.paths import display_path
from genredesk.wording import counted

if TYPE_CHECKING:
    from genredesk.jobs.write.job import Plan, PlannedWrite


@click.command("write")
@output.query_argument
@click.option(
    "--mode",
    type=click.Choice(["fill", "add", "replace"], case_sensitive=False),
    default="fill",
    help="Fill empty tags (the default), add to the genres there, or replace them.",
)
@click.option("--dry-run", is_flag=True, help="Only show the old and new values.")
@click.option("--keep-dates", is_flag=True, help="Keep modification times. Players may miss it.")
@click.option(
    "--separator", default=";", help='Joins genres in ID3v2.3 and RIFF INFO. Default: ";"'
)
@click.option("--split-links", is_flag=True, help="Write hard-linked files too, breaking the link.")
@click.option("--joined", is_flag=True, help="Join genres in every format, for older players.")
@click.option("--with-domain", is_flag=True, help="Write Jazz or Classical before its genre.")
@output.yes_option
@output.json_option
@click.pass_obj
def write_command(
    path: Path,
    query: str,
    mode: str,
    dry_run: bool,
    keep_dates: bool,
    separator: str,
    split_links: bool,
    joined: bool,
    with_domain: bool,
    yes: bool,
    as_json: bool,
) -> None:
    """Write decisions into the genre tags of recordings. Nothing else in them changes."""
    from genredesk.jobs.write import job as write
    from genredesk.library.search import browse

    options = write.Options(
        write.WriteMode(mode), keep_dates, separator, split_links, joined, with_domain
    )
    preview = dry_run or (not yes and has_person())
    with opened(path, create=False) as library:
        ids = browse.find(library, query)
        show = _show_json if as_json and dry_run else None if as_json else _Table().show
        with output.progress_bar() as on_progress:
            plan = write.plan(
                library,
                ids,
                options,
                on_progress=on_progress,
                preview=preview,
                on_entries=show if preview and show else lambda _: None,
            )
        changes = plan.having(write.Status.WRITE)
        if dry_run:
            _report(plan, as_json, is_done=False)
            return
        if preview and changes:
            _report(plan, False, is_done=False)
            if not output.agreed("Write them?"):
                return
        with output.progress_bar() as on_progress:
            result = write.write(library, plan, None, on_progress)
    _report(plan._replace(entries=result.entries), as_json, is_done=True)
    raise SystemExit(int(bool(result.failures)))


class _Table:
    """The files that will change, shown as they are found. The first ones set the widths."""

    def __init__(self) -> None:
        self._widths: list[int] = []

    def show(self, entries: list["PlannedWrite"]) -> None:
        from rich.cells import cell_len

        lines = [
            ("; ".join(entry.old) or "-", "; ".join(entry.new), display_path(entry.path))
            for entry in entries
            if entry.status == "write"
        ]
        if lines and not self._widths:
            lines.insert(0, ("Old", "New", "File"))
            self._widths = [min(max(cell_len(line[n]) for line in lines), 40) for n in (0, 1)]
        for *cells, file in lines:
            fitted = (c + " " * (w - cell_len(c)) for c, w in zip(cells, self._widths, strict=True))
            output.say("  ".join([*fitted, file]))
        sys.stdout.flush()


def _show_json(entries: list["PlannedWrite"], is_done: bool = False) -> None:
    for entry in entries:
        output.say_json(
            {"path": display_path(entry.path), "old": entry.old, "new": entry.new}
            | {"status": entry.status, "blocks": entry.blocks}
            | {"written": is_done and entry.status == "write", "error": entry.cause}
        )
    sys.stdout.flush()


def _report(plan: "Plan", as_json: bool, *, is_done: bool) -> None:
    from genredesk.jobs.write.modes import Status

    for entry in plan.entries:
        if entry.cause:
            output.tell(f"{display_path(entry.path)}: {entry.cause}")
    if as_json and is_done:
        _show_json(plan.entries, is_done)
    causes = {
        "already so": len(plan.having(Status.SAME)),
        "with a genre of their own (see --mode)": len(plan.having(Status.KEPT)),
        "that cannot be written": len(plan.having(Status.BLOCKED)),
        "in scores and disc images, which are never changed": plan.scores,
    }
    if left := ", ".join(f"{count:,} {cause}" for cause, count in causes.items() if count):
        output.tell(f"Left as they are: {left}.")
    elif not plan.entries:
        output.tell("No decisions to write: `accept`, `tag` and `import` make them.")
    files = counted(len(plan.having(Status.WRITE)), "file")
    if not is_done:
        output.tell(f"{files} to write.")
    elif not as_json:
        output.say(f"Wrote {files}")
