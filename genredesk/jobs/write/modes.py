"""The options of a write, and what they make of one file's genres."""

from collections.abc import Sequence
from enum import StrEnum
from typing import NamedTuple

from genredesk.audiotags.genre_changes import readings
from genredesk.audiotags.genre_edits import DEFAULT_SEPARATOR
from genredesk.audiotags.read import is_placeholder, split_genres
from genredesk.taxonomy.genre_state import GenreState
from genredesk.taxonomy.spellings import slug_named
from genredesk.taxonomy.tag_meaning import is_present_name
from genredesk.taxonomy.tree import Taxonomy


class WriteMode(StrEnum):
    FILL = "fill"  # only files without a genre, or with a placeholder such as "Unknown"
    ADD = "add"
    REPLACE = "replace"


class Options(NamedTuple):
    mode: WriteMode = WriteMode.FILL
    keep_dates: bool = False
    separator: str = DEFAULT_SEPARATOR  # where the format has no lists
    split_links: bool = False  # write to hard-linked files too, which parts them from their twins
    joined: bool = False  # one value even where there are lists, for players that show only one
    with_domain: bool = False  # "Jazz" before "Bop"


class Status(StrEnum):
    WRITE = "write"
    SAME = "same"  # the file says so already
    KEPT = "kept"  # it has a genre, and the mode is FILL
    BLOCKED = "blocked"


def names_to_write(genres: Sequence[str], options: Options, taxonomy: Taxonomy) -> dict[str, str]:
    """By slug."""
    domains = map(taxonomy.domain_of, genres) if options.with_domain else ()
    slugs = [*(domain for domain in domains if not taxonomy.nodes[domain].too_broad), *genres]
    return {slug: taxonomy.name(slug) for slug in slugs}


def outcome_of(
    old: list[str],
    others: Sequence[str],
    decided: dict[str, str],
    options: Options,
    state: GenreState,
) -> tuple[Status, list[str]]:
    """What becomes of a file that shows the `old` genres and also holds `others`."""
    names = list(decided.values())
    if old in readings(names, options.separator):
        return Status.SAME, old
    if options.mode == WriteMode.REPLACE or (
        options.mode == WriteMode.FILL and all(map(is_placeholder, old))
    ):
        return Status.WRITE, names
    # In capitals no tag is a slug, so "classical" names the domain, as it does in any file.
    present = {
        slug
        for text in old
        if (slug := slug_named(text.upper(), state.all)) and is_present_name(text, slug, state)
    }
    missing = [name for slug, name in decided.items() if slug not in present]
    if not missing:
        return Status.SAME, old
    if options.mode == WriteMode.FILL:
        return Status.KEPT, old
    return Status.WRITE, split_genres([*old, *others, *missing])
