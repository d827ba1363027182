"""`genredesk write`."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING

import click

from genredesk.cli import output
from genredesk.paths import display_path

if TYPE_CHECKING:
    from genredesk.jobs.write import Plan, Result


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
    yes: bool,
    as_json: bool,
) -> None:
    """Write decisions into the genre tags of recordings. Nothing else in them changes."""
    from genredesk.jobs import write
    from genredesk.library import browse
    from genredesk.library.database import Library

    options = write.Options(write.Mode(mode), keep_dates, separator, split_links)
    with Library(path, create=False) as library:
        with output.progress_bar() as on_progress:
            plan = write.plan(library, browse.find(library, query), options, None, on_progress)
        changes = plan.having(write.Status.WRITE)
        is_asking = bool(changes) and not yes and sys.stdin.isatty()
        if not as_json and (dry_run or is_asking):
            rows = [
                ("; ".join(e.old) or "-", "; ".join(e.new), display_path(e.path)) for e in changes
            ]
            output.say_table(("Old", "New", "File"), rows)
        output.tell(_summary(plan))
        if dry_run or (is_asking and not output.agreed("Write them?")):
            _report(plan, None, as_json)
            return
        with output.progress_bar() as on_progress:
            result = write.write(library, plan, None, on_progress)
    _report(plan, result, as_json)
    raise SystemExit(int(bool(result.failures)))


def _summary(plan: "Plan") -> str:
    from genredesk.jobs.write import Status

    if not plan.entries and not plan.scores:
        return "No decisions to write: `accept`, `tag` and `import` make them."
    causes = {
        "already so": len(plan.having(Status.SAME)),
        "with a genre of their own (see --mode)": len(plan.having(Status.KEPT)),
        "that cannot be written": len(plan.having(Status.BLOCKED)),
        "in scores, which are never changed": plan.scores,
    }
    left = ", ".join(f"{count:,} {cause}" for cause, count in causes.items() if count)
    files = output.counted(len(plan.having(Status.WRITE)), "file")
    return f"{files} to write." + (f" Left as they are: {left}." if left else "")


def _report(plan: "Plan", result: "Result | None", as_json: bool) -> None:
    errors = dict(result.failures) if result else {e.path: e.cause for e in plan.entries if e.cause}
    for path, cause in errors.items():
        output.tell(f"{display_path(path)}: {cause}")
    if not as_json:
        if result:
            output.say(f"Wrote {output.counted(len(result.written), 'file')}")
        return
    written = {file.path: file for file in result.written} if result else {}
    for entry in plan.entries:
        file = written.get(entry.path, entry)
        new = entry.old if result and file is entry else file.new
        output.say_json(
            {"path": display_path(entry.path), "old": file.old, "new": new}
            | {"written": entry.path in written, "error": errors.get(entry.path)}
        )
