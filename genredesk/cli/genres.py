"""`genredesk genres`."""

from pathlib import Path

import click

from genredesk.cli import output


@click.group("genres", invoke_without_command=True)
@output.json_option
@click.pass_context
def genres_command(context: click.Context, as_json: bool) -> None:
    """Show the library's genres; add, rename, move or merge them."""
    if context.invoked_subcommand:
        return
    from genredesk.library.db.connection import Library
    from genredesk.library.search import browse

    with Library(context.obj, create=False) as library:
        taxonomy, counts = library.taxonomy, browse.genre_counts(library)
    rows = [
        (slug, node.name, taxonomy.domain_of(slug), counts.get(slug, 0))
        for slug, node in taxonomy.nodes.items()
    ]
    if as_json:
        for row in rows:
            output.say_json(dict(zip(("slug", "name", "domain", "pieces"), row, strict=True)))
    else:
        output.say_table(("Slug", "Name", "Domain", "Pieces"), rows)


@genres_command.command()
@click.argument("name")
@click.option("--domain", help="Default: the one that most of its pieces are heard as.")
@click.pass_obj
def add(path: Path, name: str, domain: str | None) -> None:
    """Add a genre of your own."""
    _change(path, "add", name, domain)


@genres_command.command()
@click.argument("genre")
@click.argument("name")
@click.pass_obj
def rename(path: Path, genre: str, name: str) -> None:
    """Give GENRE another NAME, to be shown and written to tags."""
    _change(path, "rename", genre, name)


@genres_command.command()
@click.argument("genre")
@click.argument("domain")
@click.pass_obj
def move(path: Path, genre: str, domain: str) -> None:
    """Put GENRE under DOMAIN."""
    _change(path, "move", genre, domain)


@genres_command.command()
@click.argument("genre")
@click.argument("into")
@click.pass_obj
def merge(path: Path, genre: str, into: str) -> None:
    """Make GENRE part of INTO, across the library."""
    _change(path, "merge", genre, into)


def _change(path: Path, action: str, *arguments: str | None) -> None:
    from genredesk.library.db import history
    from genredesk.library.db.connection import Library
    from genredesk.library.labels import genres

    with Library(path) as library:
        before = history.next_undo(library)
        getattr(genres, action)(library, *arguments)
        batch = history.next_undo(library)
    output.say(
        f"Batch {batch.id}: {batch.text}" if batch and batch != before else "Nothing changed"
    )
