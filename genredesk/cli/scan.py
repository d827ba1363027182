"""`genredesk scan`."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from genredesk.cli.support import output
from genredesk.cli.support.opening import opened
from genredesk.paths import display_path
from genredesk.wording import counted

if TYPE_CHECKING:
    from genredesk.jobs.scan.job import ScanReport


@click.command("scan")
@click.argument("paths", nargs=-1, type=click.Path(readable=False, path_type=Path))
@click.option("--full", is_flag=True, help="Read files again even if size and date are unchanged.")
@click.option("--tags-only", is_flag=True, help="List recordings now; a later scan analyses them.")
@output.jobs_option
@output.json_option
@click.pass_obj
def scan_command(
    library: Path,
    paths: tuple[Path, ...],
    full: bool,
    tags_only: bool,
    jobs: int | None,
    as_json: bool,
) -> None:
    """Add or refresh files and folders. With no PATHS, all that were added."""
    from genredesk.jobs.scan import passed_over

    report = scan(library, paths, full=full, sound=not tags_only, jobs=jobs)
    for skipped in report.skipped:
        output.tell(f"{display_path(skipped.path)}: skipped, {skipped.cause}")
    for failure in report.failures:
        output.tell(failure)
        if as_json:
            output.say_json({"path": display_path(failure.path), "error": failure.cause})
    names = "added", "updated", "moved", "unchanged", "offline", "rescored"
    counts = {name: getattr(report, name) for name in names} | {"failed": len(report.failures)}
    if as_json:
        kinds = report.passed_over
        left_out = {"passed_over": passed_over.file_count(kinds), "passed_over_kinds": dict(kinds)}
        output.say_json(counts | left_out | {"doubtful": report.doubtful})
    else:
        told = [f"{count:,} {name}" for name, count in counts.items() if count]
        output.say(", ".join(told) or "No music found")
        if report.doubtful:
            pieces = counted(report.doubtful, "piece")
            output.say(f"An earlier decision may belong to {pieces}: see `list list:doubtful`")
        if report.passed_over:
            output.say(passed_over.summary(report.passed_over, most=20))
    raise SystemExit(int(bool(report.failures)))


def scan(library: Path, paths: Sequence[Path], **options: Any) -> "ScanReport":
    from genredesk.jobs.scan.job import Scan

    with opened(library), output.progress_bar() as on_progress:
        job = Scan(library, on_progress=on_progress, **options)
        if paths:
            job.add(paths)
        else:
            job.rescan()
        return job.run()
