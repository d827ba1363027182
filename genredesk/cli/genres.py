"""`genredesk genres`."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

import click

from genredesk.cli.support import output
from genredesk.cli.support.opening import opened
from genredesk.errors import GenreDeskError
from genredesk.paths import display_path

if TYPE_CHECKING:
    from genredesk.library.db.connection import Library


@click.group("genres", invoke_without_command=True)
@output.json_option
@click.pass_context
def genres_command(context: click.Context, as_json: bool) -> None:
    """Show or change the genres, and what genre tags mean."""
    if context.invoked_subcommand:
        return
    from genredesk.library.labels import genres
    from genredesk.library.search import totals

    with opened(context.obj, create=False) as library:
        state, counts = library.genre_state, totals.genre_counts(library)
        taxonomy, decided = state.taxonomy, genres.decided_counts(library)
    nodes = [node for slug, node in taxonomy.nodes.items() if slug in state.listed or decided[slug]]
    if state.house_list or state.is_locked:
        output.tell(f"{state.house_list or 'The genres'}{', locked' * state.is_locked}")
    if as_json:
        for slug, name, parent, rank, _ in nodes:
            output.say_json(
                {"slug": slug, "name": name, "domain": taxonomy.domain_of(slug)}
                | {"parent": parent, "rank": rank, "pieces": counts.get(slug, 0)}
                | {"listed": slug in state.listed}
            )
    else:
        rows = [
            (slug, name, taxonomy.domain_of(slug), parent or "", counts.get(slug, 0))
            if slug in state.listed
            else (slug, name, "(outside the list)", "", counts.get(slug, 0))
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


@genres_command.command()
@click.argument("genre")
@click.pass_obj
def delete(path: Path, genre: str) -> None:
    """Delete GENRE, which no decision may name, and all under it."""
    _change(path, "delete", genre)


@genres_command.command("import")
@click.argument("file", type=click.Path(readable=False, path_type=Path))
@click.option("--encoding", help="Such as utf-8 or cp1252. Default: found from the text.")
@click.option("--lock", "then_lock", is_flag=True, help="Lock the list too.")
@output.json_option
@click.pass_obj
def import_(path: Path, file: Path, encoding: str | None, then_lock: bool, as_json: bool) -> None:
    """Take a house list from a CSV file.

    Its columns are name, and optionally parent and means (slugs, separated by ";"). In place of
    FILE, `lcgft` and `discogs` are ready lists, and `bundled` brings GenreDesk's own genres back.
    """
    from genredesk.library.exchange import house_list_file
    from genredesk.library.exchange.encodings import EncodingDoubtError
    from genredesk.library.labels import house_list
    from genredesk.taxonomy.vocabularies import BUNDLED, READY

    stem = str(file).lower()
    with opened(path) as library:
        try:
            if stem in (*READY, BUNDLED) and not file.is_file():
                report = house_list_file.use_ready_list(library, stem)
            else:
                report = house_list_file.import_list(library, file, encoding)
        except EncodingDoubtError as doubt:
            advice = f"Name the right one, as in --encoding {doubt.encodings[0]}"
            raise GenreDeskError(output.plain(f"{display_path(file)}: {doubt}. {advice}")) from None
        if then_lock:
            house_list.set_locked(library, True)
    for note in report.notes:
        output.tell(note)
    if as_json:
        output.say_json(report._asdict())
    else:
        for line in report.sentences():
            output.say(line)


@genres_command.command()
@click.pass_obj
def lock(path: Path) -> None:
    """Let no other genre be decided or written, and none be changed."""
    _set_locked(path, True)


@genres_command.command()
@click.pass_obj
def unlock(path: Path) -> None:
    """Let genres be added and changed again."""
    _set_locked(path, False)


@genres_command.command()
@output.json_option
@click.pass_obj
def tags(path: Path, as_json: bool) -> None:
    """List the files' distinct genre tags, and what each is taken to mean."""
    from genredesk.library.labels.tag_cleanup import tags_in_use

    with opened(path, create=False) as library:
        uses, state = tags_in_use(library), library.genre_state
    if as_json:
        for use in uses:
            output.say_json(use._asdict())
    else:
        rows = ((use.tag, use.pieces, use.meaning(state), use.remark(state)) for use in uses)
        output.say_table(("Tag", "Pieces", "Means", ""), rows)


@genres_command.command("map")
@click.argument("tag", required=False)
@click.argument("names", nargs=-1, metavar="[GENRE]...")
@click.option("--none", is_flag=True, help="TAG is no genre, like Unknown.")
@click.option("--reset", is_flag=True, help="Read TAG by its spelling again.")
@click.option("--typos", is_flag=True, help="Take every proposal that `genres tags` shows.")
@click.pass_obj
def map_(
    path: Path, tag: str | None, names: tuple[str, ...], none: bool, reset: bool, typos: bool
) -> None:
    """Say that the genre tag TAG means GENRE, in the whole library. No file changes."""
    from genredesk.library.labels import genres, tag_cleanup

    named = genres.split_names(genres.SEPARATOR.join(names))
    if bool(named) + none + reset + typos != 1 or (tag is None) != typos:
        raise click.UsageError("Give TAG with a GENRE, --none or --reset; or --typos alone.")
    with _changing(path) as library:
        if tag is None:
            tag_cleanup.accept_proposals(library)
            return
        for name in named:
            if not library.genre_state.named(name):
                raise GenreDeskError(f'No genre is called "{output.plain(name)}". Add it first')
        tag_cleanup.map_tags(library, {tag: None if reset else named})


def _set_locked(path: Path, is_locked: bool) -> None:
    from genredesk.library.labels import house_list

    with _changing(path) as library:
        house_list.set_locked(library, is_locked)


def _change(path: Path, action: str, *arguments: str | bool | None) -> None:
    from genredesk.library.labels import genres

    with _changing(path) as library:
        getattr(genres, action)(library, *arguments)


@contextmanager
def _changing(path: Path) -> Iterator["Library"]:
    """Says afterwards which step of history was made."""
    from genredesk.library.db import history

    with opened(path) as library:
        before = history.next_undo(library)
        yield library
        batch = history.next_undo(library)
    output.say(
        f"Batch {batch.id}: {batch.text}" if batch and batch != before else "Nothing changed"
    )
