"""`genredesk write`."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from genredesk.cli import output
from genredesk.cli.opening import opened
from genredesk.cli.terminal import has_person
from genredesk.paths import display_path
from genredesk.wording import counted

if TYPE_CHECKING:
    from genredesk.jobs.write.job import Entry, Plan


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
        write.Mode(mode), keep_dates, separator, split_links, joined, with_domain
    )
    preview = dry_run or (not yes and has_person())
    with opened(path, create=False) as library:
        ids = browse.find(library, query)
        with output.progress_bar() as on_progress:
            plan = write.plan(library, ids, options, None, on_progress, preview=preview)
        changes = plan.having(write.Status.WRITE)
        if preview and not as_json:
            output.say_table(("Old", "New", "File"), map(_line, changes))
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


def _line(entry: "Entry") -> tuple[str, ...]:
    return "; ".join(entry.old) or "-", "; ".join(entry.new), display_path(entry.path)


def _report(plan: "Plan", as_json: bool, *, is_done: bool) -> None:
    from genredesk.jobs.write.job import Status

    for entry in plan.entries:
        path = display_path(entry.path)
        if entry.cause:
            output.tell(f"{path}: {entry.cause}")
        if as_json:
            written = is_done and entry.status == Status.WRITE
            output.say_json(
                {"path": path, "old": entry.old, "new": entry.new, "status": entry.status}
                | {"blocks": entry.blocks, "written": written, "error": entry.cause}
            )
    causes = {
        "already so": len(plan.having(Status.SAME)),
        "with a genre of their own (see --mode)": len(plan.having(Status.KEPT)),
        "that cannot be written": len(plan.having(Status.BLOCKED)),
        "in scores, which are never changed": plan.scores,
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
