"""Vocabularies: an authority's or a library's own terms, each mapped to bundled nodes."""

import csv
from functools import cache
from typing import NamedTuple

from genredesk.folding import name_key
from genredesk.paths import RESOURCES
from genredesk.taxonomy.genre_state import GenreState

READY = {"lcgft": "LCGFT", "discogs": "Discogs"}  # titles, by the stem of the file
BUNDLED = "bundled"  # in place of a stem: no house list


class Term(NamedTuple):
    name: str
    parent: str = ""  # by name
    means: tuple[str, ...] = ()  # slugs
    id: str = ""  # the authority's
    line: int = 0  # in its file


@cache
def ready_vocabulary(stem: str) -> tuple[Term, ...]:
    with (RESOURCES / "vocabularies" / f"{stem}.csv").open(encoding="utf-8", newline="") as file:
        return tuple(
            Term(row["name"], row["parent"], (*filter(None, [row["means"]]),), row.get("id", ""))
            for row in csv.DictReader(file)
        )


def nearest_term(stem: str, slug: str, state: GenreState) -> Term | None:
    """The narrowest term of a ready vocabulary that is true of a piece decided as `slug`."""
    by_slug, by_name = _index(stem)
    for one in state.all.lineage(slug) if slug in state.all else ():
        if one in state.base:
            return next((by_slug[s] for s in state.base.lineage(one) if s in by_slug), None)
        if term := by_name.get(name_key(state.all.name(one))):
            return term
    return None


@cache
def _index(stem: str) -> tuple[dict[str, Term], dict[str, Term]]:
    terms = ready_vocabulary(stem)
    by_name = {
        name_key(name): term
        for term in terms
        for name in (term.name.partition(" (")[0].removesuffix(" music"), term.name)
    }
    return {slug: term for term in terms for slug in term.means}, by_name
