"""`genredesk correct`."""

from pathlib import Path

import click

from genredesk.cli.support import output
from genredesk.cli.support.opening import opened
from genredesk.errors import GenreDeskError
from genredesk.library.fields.registry import CORRECTABLE, FIELDS
from genredesk.wording import counted


@click.command(
    "correct",
    params=[
        click.Option([f"--{name.replace('_', '-')}"], help=f"{FIELDS[name].label}.")
        for name in CORRECTABLE
    ],
)
@output.query_argument
@click.option("--artist", help="Whichever of the credits is shown as the artist.")
@click.option("--piece", type=click.IntRange(min=0), help="One tune of a book, counted from 0.")
@click.option(
    "--restore",
    multiple=True,
    type=click.Choice([*CORRECTABLE, "all"]),
    metavar="FIELD",
    help="Go back to what the file says of a field, or of all.",
)
@output.yes_option
@output.json_option
@click.pass_obj
def correct_command(
    path: Path,
    /,
    query: str,
    piece: int | None,
    restore: tuple[str, ...],
    yes: bool,
    as_json: bool,
    **fields: str | None,
) -> None:
    """Correct the titles, names or facets of a path or a query.

    Only the library changes, and `undo` takes it back. An empty value says that there is none.
    """
    from genredesk.library.catalogue import correcting
    from genredesk.library.search import browse

    values = correcting.parse({name: text for name, text in fields.items() if text is not None})
    if not query.strip():
        raise click.UsageError("Give a path or a query; list:all selects everything.")
    if bool(values) == bool(restore):
        raise click.UsageError("Give either new values, such as --title, or --restore.")
    with opened(path, create=False) as library:
        ids = browse.find(library, query).tolist()
        if piece is not None:
            ids = [row.id for row in browse.rows(library, ids) if row.number == piece]
        if not ids:
            raise GenreDeskError("No piece of the library matches. `scan` adds files")
        if len(ids) > 1 and not output.agreed(f"Correct {counted(len(ids), 'piece')}?", yes):
            return
        if restore:
            changed = correcting.restore(library, ids, CORRECTABLE if "all" in restore else restore)
        else:
            changed = correcting.correct(library, ids, values)
    if as_json:
        output.say_json({"pieces": len(ids), "changed": changed})
    else:
        output.say(f"{'Restored' if restore else 'Corrected'} {counted(changed, 'piece')}")
