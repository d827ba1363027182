"""`genredesk genres`."""

from pathlib import Path

import click

from genredesk.cli import output
from genredesk.cli.opening import opened


@click.group("genres", invoke_without_command=True)
@output.json_option
@click.pass_context
def genres_command(context: click.Context, as_json: bool) -> None:
    """Show the library's genres; add, rename, move or merge them."""
    if context.invoked_subcommand:
        return
    from genredesk.library.search import browse

    with opened(context.obj, create=False) as library:
        taxonomy, counts = library.taxonomy, browse.genre_counts(library)
    nodes = taxonomy.nodes.values()
    if as_json:
        for slug, name, parent, rank, _ in nodes:
            output.say_json(
                {"slug": slug, "name": name, "domain": taxonomy.domain_of(slug)}
                | {"parent": parent, "rank": rank, "pieces": counts.get(slug, 0)}
            )
    else:
        rows = [
            (slug, name, taxonomy.domain_of(slug), parent or "", counts.get(slug, 0))
            for slug, name, parent, *_ in nodes
        ]
        output.say_table(("Slug", "Name", "Domain", "Under", "Pieces"), rows)


@genres_command.command()
@click.argument("name")
@click.option(
    "--under",
    "--domain",
    metavar="PARENT",
    help="A domain, or a genre of which it is a style. Default: the domain of most of its pieces.",
)
@click.pass_obj
def add(path: Path, name: str, under: str | None) -> None:
    """Add a genre of your own."""
    _change(path, "add", name, under)


@genres_command.command()
@click.argument("genre")
@click.argument("name")
@click.option("--merge", "absorb", is_flag=True, help="Merge a genre that has NAME into GENRE.")
@click.pass_obj
def rename(path: Path, genre: str, name: str, absorb: bool) -> None:
    """Give GENRE another NAME, to be shown and written to tags."""
    _change(path, "rename", genre, name, absorb)


@genres_command.command()
@click.argument("genre")
@click.argument("parent")
@click.pass_obj
def move(path: Path, genre: str, parent: str) -> None:
    """Put GENRE under PARENT: a domain, or a genre of which it becomes a style."""
    _change(path, "move", genre, parent)


@genres_command.command()
@click.argument("genre")
@click.argument("into")
@click.pass_obj
def merge(path: Path, genre: str, into: str) -> None:
    """Make GENRE part of INTO, across the library."""
    _change(path, "merge", genre, into)


def _change(path: Path, action: str, *arguments: str | bool | None) -> None:
    from genredesk.library.db import history
    from genredesk.library.labels import genres

    with opened(path) as library:
        before = history.next_undo(library)
        getattr(genres, action)(library, *arguments)
        batch = history.next_undo(library)
    output.say(
        f"Batch {batch.id}: {batch.text}" if batch and batch != before else "Nothing changed"
    )
