"""`genredesk import` and `export`."""

from functools import partial
from pathlib import Path

import click

from genredesk.cli.support import output
from genredesk.cli.support.opening import opened, refresh_suggestions
from genredesk.errors import GenreDeskError
from genredesk.paths import display_path
from genredesk.wording import counted


@click.command("import")
@click.argument("file", type=click.Path(readable=False, path_type=Path))
@click.option("--encoding", help="Such as utf-8 or cp1252. Default: found from the text.")
@output.json_option
@click.pass_obj
def import_command(path: Path, file: Path, encoding: str | None, as_json: bool) -> None:
    """Take decisions from a CSV file.

    It needs a genre column, and a path column (with piece, for a book of tunes) or artist and
    title columns. Several genres are separated by ";". An empty cell changes nothing.
    """
    from genredesk.library.exchange.encodings import EncodingDoubtError
    from genredesk.library.exchange.importing import import_csv

    with opened(path, create=False) as library:
        try:
            report = import_csv(library, file, encoding)
        except EncodingDoubtError as doubt:
            advice = f"Name the right one, as in --encoding {doubt.encodings[0]}"
            raise GenreDeskError(output.plain(f"{display_path(file)}: {doubt}. {advice}")) from None
    for line, cause in report.problems:
        output.tell(f"{display_path(file)}, line {line}: {cause}")
    if report.new_genres:
        output.tell(f"New genres: {', '.join(report.new_genres)}")
    if as_json:
        problems = [problem._asdict() for problem in report.problems]
        output.say_json(report._asdict() | {"problems": problems})
    else:
        output.say(
            f"Imported decisions on {counted(report.matched, 'piece')}:"
            f" {report.changed:,} changed, {counted(len(report.problems), 'row')} left out"
        )
    raise SystemExit(int(bool(report.problems)))


@click.command("export")
@click.argument("file", type=click.Path(readable=False, dir_okay=False, path_type=Path))
@output.query_argument
@output.json_option
@click.pass_obj
def export_command(path: Path, file: Path, query: str, as_json: bool) -> None:
    """Write the library, or the pieces that match QUERY, to FILE.

    The extension chooses the format: .csv, .jsonl, .m3u8, .mrc for MARC 21, or .xml for MARCXML.
    """
    from genredesk.library.exchange.exporting import FORMATS, export
    from genredesk.library.search import browse
    from genredesk.workers.progress import ProgressReporter

    if file.suffix.lower() not in FORMATS:
        raise click.BadParameter(f"its name must end in {', '.join(FORMATS)}", param_hint="FILE")
    with opened(path, create=False) as library:
        refresh_suggestions(library)
        ids = browse.find(library, query, sort=browse.Sort.PATH)
        with output.progress_bar() as on_progress:
            report = partial(ProgressReporter(on_progress).report, "Exporting")
            kept = export(library, ids, file, report)
    if kept:
        output.tell(f"What {display_path(file)} held before is kept as {display_path(kept)}")
    if as_json:
        output.say_json(
            {"path": display_path(file), "pieces": len(ids), "backup": kept and display_path(kept)}
        )
    else:
        output.say(f"Exported {counted(len(ids), 'piece')} to {display_path(file)}")
