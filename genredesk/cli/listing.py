"""`genredesk list`."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from genredesk.cli.support import output
from genredesk.cli.support.opening import opened, refresh_suggestions
from genredesk.wording import percent

if TYPE_CHECKING:
    from genredesk.library.search.browse import Row
    from genredesk.taxonomy.tree import Taxonomy

PAGE = 2000


@click.command("list")
@output.query_argument
@click.option(
    "--sort",
    default="path",
    metavar="KEY",
    help="path (the default), any field such as title, composer or key, filegenre, suggestion, "
    "confidence, decision, added or review.",
)
@click.option("--reverse", is_flag=True, help="Sort from last to first.")
@click.option("--limit", type=click.IntRange(min=0), help="Show at most so many pieces.")
@click.option("--count", is_flag=True, help="Print only how many pieces match.")
@output.json_option
@click.pass_obj
def list_command(
    path: Path, query: str, sort: str, reverse: bool, limit: int | None, count: bool, as_json: bool
) -> None:
    """Show the library, or the pieces that match QUERY.

    \b
    Every term must match; ^ before one excludes it:
      monk "round midnight"          words in titles, names, medium, form, file name or tags
      genre:bop  domain:jazz         the decision, else the best guess
      'confidence:<0.6'              also >=90% and 0.5..0.8
      list:review                    disagrees, confirmed, unwritten, unreadable, offline, copies
      key:Gm metre:3/4 tempo:100..120 medium:piano form:reel 'year:<1970' style:punk
      artist: composer: album: title: tag: note: kind: folder: path:
      decided: suggestion: filegenre: origin: has: heard:
    """
    from genredesk.library.exchange.records import piece_fields
    from genredesk.library.search import browse

    order = click.Choice(browse.SORTS).convert(sort, None, None)
    with opened(path, create=False) as library:
        refresh_suggestions(library)
        ids = browse.find(library, query, sort=order, descending=reverse)[:limit]
        if count:
            output.say(str(len(ids)))
            return
        taxonomy = library.taxonomy
        lines = []
        for start in range(0, len(ids), PAGE):
            rows = browse.rows(library, ids[start : start + PAGE])
            if as_json:
                shown = browse.shown_predictions(library, ids[start : start + PAGE])
                for row in rows:
                    output.say_json(piece_fields(row, shown.get(row.id)))
            else:
                lines += [_line(row, taxonomy) for row in rows]
    output.say_table(("Title", "Artist", "File's genre", "Suggestion", "Decided", "File"), lines)
    if not len(ids) and not as_json:
        output.tell("No piece matches." if query else "The library is empty: `scan` adds files.")


def _line(row: "Row", taxonomy: "Taxonomy") -> tuple[str, ...]:
    if row.error:
        suggestion = f"unreadable: {row.error}"
    elif row.genre:
        doubt = "?" * (row.suggestion != row.genre)
        suggestion = f"{taxonomy.name(row.genre)}{doubt} {percent(row.confidence)}"
        if row.suggestion and doubt and not taxonomy.nodes[row.suggestion].too_broad:
            suggestion += f", surely {taxonomy.name(row.suggestion)}"
    else:
        suggestion = "not analysed yet" if row.waiting else "-"
    decided = [*map(taxonomy.name, row.genres), *(f"#{tag}" for tag in row.tags)]
    place = output.piece_label(row.path, row.number, row.number > 0) + " (offline)" * row.offline
    return row.title, row.artist, "; ".join(row.file_genres), suggestion, ", ".join(decided), place
