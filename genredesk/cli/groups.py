"""`genredesk groups`."""

from pathlib import Path

import click

from genredesk.cli.support import output
from genredesk.cli.support.opening import opened, refresh_suggestions
from genredesk.wording import counted, percent


@click.command("groups")
@output.query_argument
@click.option("--limit", type=click.IntRange(min=0), help="Show at most so many groups.")
@output.json_option
@click.pass_obj
def groups_command(path: Path, query: str, limit: int | None, as_json: bool) -> None:
    """Show the albums and artists left to decide, the largest first.

    To decide one, give its query to `tag --query QUERY --genre GENRE`.
    """
    from genredesk.library.search import browse
    from genredesk.library.search.groups import review_groups

    with opened(path, create=False) as library:
        refresh_suggestions(library)
        ids = browse.find(library, f"is:undecided {query}")
        groups, name = review_groups(library, ids), library.genre_state.all.name
    lines = []
    for group in groups[:limit]:
        selecting = f"{group.query} {query}".strip()
        if as_json:
            output.say_json(
                {"name": group.name, "scope": group.scope, "pieces": len(group.ids)}
                | {"genre": group.genre, "confidence": round(group.confidence, 6)}
                | {"query": selecting}
            )
        else:
            guess = f"{name(group.genre)} {percent(group.confidence)}" if group.genre else "-"
            lines.append((group.name, group.scope, len(group.ids), guess, selecting))
    output.say_table(("Name", "Scope", "Pieces", "Best guess", "Query"), lines)
    if not as_json:
        left = f"{counted(len(ids), 'piece')} in {counted(len(groups), 'group')}"
        output.tell(f"Left to decide: {left}." if groups else "Nothing is left to decide.")
