"""`genredesk tag`, `accept` and `threshold`."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import click

from genredesk.cli.scan import scan
from genredesk.cli.support import output
from genredesk.cli.support.opening import opened, refresh_suggestions
from genredesk.cli.support.queries import as_query
from genredesk.paths import display_path
from genredesk.wording import counted, kept_words, left_for_review

if TYPE_CHECKING:
    from genredesk.library.db.connection import Library
    from genredesk.library.labels.accept import Preview
    from genredesk.library.search.selection import Selection


def _probability(_: click.Context, __: click.Parameter, text: str | None) -> float | None:
    from genredesk.library.search.query import probability

    try:
        return None if text is None else probability(text)
    except ValueError:
        raise click.BadParameter("give a number from 0 to 1, or a percentage") from None


@click.command("tag")
@click.argument("paths", nargs=-1, type=click.Path(readable=False, path_type=Path))
@click.option(
    "--query",
    metavar="QUERY",
    callback=lambda _, __, text: None if text is None else as_query([text]),
    help="Decide the pieces that match, instead of PATHS.",
)
@click.option("--each", is_flag=True, help="Decide each piece for itself, not its album or artist.")
@click.option("--genre", "genres", multiple=True, help="A slug or name; a new one adds a genre.")
@click.option("--tag", "tags", multiple=True, help="A free tag.")
@click.option("--note", help="A note; an empty one clears it.")
@click.option("--piece", type=click.IntRange(0, 2**31), help="One tune of a book, counted from 0.")
@click.option("--add", "mode", flag_value="add", help="Add to the genres and tags decided before.")
@click.option("--remove", "mode", flag_value="remove", help="Take these genres and tags away.")
@click.option("--clear", is_flag=True, help="Withdraw the decided genres.")
@output.json_option
@click.pass_obj
def tag_command(
    path: Path,
    paths: tuple[Path, ...],
    query: str | None,
    each: bool,
    genres: tuple[str, ...],
    tags: tuple[str, ...],
    note: str | None,
    piece: int | None,
    mode: str | None,
    clear: bool,
    as_json: bool,
) -> None:
    """Record your decision on files, folders or a query's pieces. The files are not changed.

    A query of only artist: or album: terms, or one from `groups`, decides the artist or album.
    Its later pieces get the genre as their suggestion, and narrower decisions stay.
    """
    from genredesk.library.labels.decisions import Decision, Mode
    from genredesk.library.search.selection import Selection, decide_selection

    if bool(paths) == (query is not None) or not (paths or (query or "").strip()):
        raise click.UsageError("Give either PATHS or --query QUERY.")
    if piece is not None and not paths:
        raise click.UsageError("--piece goes with a path.")
    if not (genres or tags or clear) and note is None:
        raise click.UsageError("Give --genre, --tag, --note or --clear.")
    if clear and (genres or mode):
        raise click.UsageError("--clear goes with neither --genre, --add nor --remove.")
    if not all(map(str.strip, genres)):
        raise click.UsageError("--genre needs a name; --clear withdraws a decision.")
    ids, failed = _pieces(path, paths, piece) if paths else ([], False)
    with opened(path, create=False) as library:
        before = library.taxonomy
        selection = _matching(library, query) if query else Selection(ids)
        if not selection.ids:
            raise SystemExit(1)
        decision = Decision(genres if genres or clear else None, tags or None, note)
        selection = Selection(selection.ids) if each else selection
        changed, kept = decide_selection(library, selection, decision, Mode(mode or "set"))
        after = library.taxonomy
    for slug, genre in after.nodes.items():
        if slug not in before:
            output.tell(
                f"New genre {genre.name}, under {after.name(after.domain_of(slug))}. If it is your"
                " name for a genre that is there, undo this and use `genredesk genres rename`."
            )
    if kept:
        output.tell(f"{kept_words(kept)} --each changes those too.")
    pieces = len(selection.ids) - kept
    if as_json:
        output.say_json({"pieces": pieces, "changed": changed, "kept": kept})
    else:
        already = f" ({pieces - changed:,} already so)" if changed < pieces else ""
        output.say(f"Tagged {counted(pieces, 'piece')}{already}")
    raise SystemExit(int(failed))


def _matching(library: "Library", query: str) -> "Selection":
    from genredesk.library.search.selection import select

    refresh_suggestions(library)
    selection = select(library, query)
    if not selection.ids:
        output.tell("No piece matches the query.")
    return selection


def _pieces(path: Path, paths: Sequence[Path], number: int | None) -> tuple[list[int], bool]:
    """Scans first, so that the numbers of a book's tunes are those of the file as it is now."""
    from genredesk.jobs.scan.walk import meant_by
    from genredesk.library.catalogue.folders import ids_at
    from genredesk.stored_paths import to_path

    report = scan(path, paths)
    ids: list[int] = []
    failed = False
    with opened(path) as library:
        for failure in report.failures:
            # A piece that is offline or unreadable is in the library all the same.
            is_kept = len(ids_at(library, failure.path)) > 0
            output.tell(f"{failure}{' (a decision on it is kept all the same)' * is_kept}")
            failed |= not is_kept
        for given in paths:
            meant = list(map(to_path, meant_by(os.fsencode(given))))
            found = [id for one in meant for id in ids_at(library, one, number).tolist()]
            ids += found
            if not found and (count := len(ids_at(library, meant[0]))):
                cause = f"has no piece {number}; its pieces count from 0 to {count - 1}"
                output.tell(f"{display_path(given)}: {cause}")
            elif not found and not failed:
                output.tell(f"{display_path(given)}: no music found")
            failed |= not found
    return list(dict.fromkeys(ids)), failed


@click.command("accept")
@output.query_argument
@click.option(
    "--min-confidence",
    metavar="P",
    callback=_probability,
    help="Such as 0.9 or 90%. Default: the library's thresholds.",
)
@click.option("--styles", is_flag=True, help="Decide the style (Punk) where that is sure too.")
@click.option("--dry-run", is_flag=True, help="Only show what would be accepted.")
@output.yes_option
@output.json_option
@click.pass_obj
def accept_command(
    path: Path,
    query: str,
    min_confidence: float | None,
    styles: bool,
    dry_run: bool,
    yes: bool,
    as_json: bool,
) -> None:
    """Turn sure suggestions into decisions. Doubtful ones are left for review."""
    from genredesk.library.labels import accept
    from genredesk.library.search import browse

    with opened(path, create=False) as library:
        refresh_suggestions(library)
        ids = browse.find(library, query)
        preview = accept.preview(library, ids, min_confidence, styles)
        output.tell(_summary(preview))
        accepted = 0
        if preview.count and not dry_run and output.agreed("Accept them?", yes):
            accepted = accept.accept(library, ids, min_confidence, styles)
        if as_json:
            output.say_json({"accepted": accepted, **vars(preview), "left": preview.left})
        elif dry_run:
            rows = [(library.taxonomy.name(slug), n) for slug, n in preview.by_genre.items()]
            output.say_table(("Genre", "Pieces"), rows)
        else:
            output.say(f"Accepted {counted(accepted, 'suggestion')}")


def _summary(preview: "Preview") -> str:
    left = ", ".join(left_for_review(preview))
    return (
        f"{counted(preview.count, 'piece')} to accept, of which about"
        f" {preview.expected_wrong:,.1f} are expected to be wrong."
        + (f" Left for review: {left}." if left else "")
    )


@click.command("threshold")
@click.argument("confidence", required=False, callback=_probability)
@click.option(
    "--backed",
    metavar="P",
    callback=_probability,
    help="Set a lower one where a well-known name or the tag backs the answer.",
)
@click.pass_obj
def threshold_command(path: Path, confidence: float | None, backed: float | None) -> None:
    """Show or set the confidence from which an answer is suggested."""
    from genredesk.library.predictions import suggestions

    given = [one for one in (confidence, backed) if one is not None]
    if given and min(given) < suggestions.LOWEST_THRESHOLD:
        raise click.BadParameter(f"give at least {suggestions.LOWEST_THRESHOLD}")
    with opened(path, create=bool(given)) as library:
        if given:
            suggestions.set_threshold(library, confidence or library.threshold, backed)
        if (lower := suggestions.backed_threshold(library)) < library.threshold:
            output.tell(f"Where a well-known name or the tag backs the answer: {lower:g}")
        output.say(f"{library.threshold:g}")
