"""`genredesk remove` and `relocate`."""

from pathlib import Path

import click

from genredesk.cli.support import output
from genredesk.cli.support.opening import opened, refresh_suggestions
from genredesk.wording import counted


@click.command("remove")
@output.query_argument
@click.option(
    "--folder",
    type=click.Path(readable=False, path_type=Path),
    help="Remove all that is in this folder, and stop rescanning it.",
)
@output.yes_option
@click.pass_obj
def remove_command(path: Path, query: str, folder: Path | None, yes: bool) -> None:
    """Take pieces out of the library, undoably. Their files are not touched."""
    from genredesk.library.catalogue import folders
    from genredesk.library.search import browse

    if bool(query.strip()) == bool(folder):
        raise click.UsageError("Give either a QUERY, such as list:offline, or --folder.")
    with opened(path, create=False) as library:
        refresh_suggestions(library)
        ids = browse.find(library, query, folder=folder)
        removed = 0
        if output.agreed(f"Remove {counted(len(ids), 'piece')} from the library?", yes):
            removed = (
                folders.remove_folder(library, folder) if folder else folders.remove(library, ids)
            )
    output.say(f"Removed {counted(removed, 'piece')}")


@click.command("relocate")
@click.argument("old", type=click.Path(readable=False, path_type=Path))
@click.argument("new", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.pass_obj
def relocate_command(path: Path, old: Path, new: Path) -> None:
    """Say that the folder OLD is now at NEW. No file is read or moved."""
    from genredesk.library.catalogue import folders

    with opened(path, create=False) as library:
        output.say(f"Relocated {counted(folders.relocate(library, old, new), 'piece')}")
