"""The library's own genres: adding, renaming, moving and merging them."""

import json
import re
import unicodedata
from collections.abc import Iterable, Mapping
from functools import lru_cache

from genredesk.errors import GenreDeskError
from genredesk.library.db import history
from genredesk.library.db.connection import Library
from genredesk.library.db.values import fold, join_slugs, split_slugs, storable
from genredesk.taxonomy.genre_state import GenreState
from genredesk.taxonomy.spellings import slug_named
from genredesk.taxonomy.tree import DEEPEST, Taxonomy

LONGEST_NAME = 200
SEPARATOR = ";"  # not a comma, slash or ampersand: real genres have those in their names


def split_names(text: str) -> list[str]:
    return list(dict.fromkeys(name for part in text.split(SEPARATOR) if (name := part.strip())))


def find(state: GenreState, name: str) -> str | None:
    """The node that a typed slug, name or spelling now stands for."""
    slug = slug_named(name, state.taxonomy) or slug_named(name, state.taggable)
    return slug and state.current(slug)


def resolve(library: Library, name: str, *, create: bool = False) -> str:
    """The slug for a typed name. With `create`, an unknown name becomes a new genre."""
    return resolve_all(library, [name], create=create)[name]


def resolve_all(library: Library, names: Iterable[str], *, create: bool = False) -> dict[str, str]:
    """As `resolve`, by name, in time that grows with the names and not with their square."""
    state = library.genre_state
    found = {name: find(state, name) for name in names}
    unknown = [name for name, slug in found.items() if not slug]
    if unknown and not create:
        raise GenreDeskError(f"No genre is called {_quoted(unknown[0])}")
    added = add_all(library, dict.fromkeys(unknown))
    return {name: slug or added[name] for name, slug in found.items()}


def add(library: Library, name: str, parent: str | None = None) -> str:
    """Without a parent, it goes under the domain predicted for most of its pieces."""
    return add_all(library, {name: parent})[name]


def add_all(library: Library, parents: Mapping[str, str | None]) -> dict[str, str]:
    """Adds each name under its parent, a node that is there already. Gives the slugs by name.

    Names that differ only in case or punctuation become one genre.
    """
    if not parents:
        return {}
    state, slugs = library.genre_state, {}
    taken = set(state.all.nodes)
    rows: dict[str, tuple[str, str, str | None]] = {}
    for given, parent in parents.items():
        name = _checked_name(state.taxonomy, given)
        if (key := "".join(_words(name))) not in rows:
            slug = namesake(state.all, name)
            if not slug or slug not in state.merged_into:
                slug = "-".join(_words(name))
                while slug in taken:  # a renamed genre keeps its slug
                    slug += "-2"
                taken.add(slug)
            rows[key] = slug, name, parent and _parent(state, parent)
        slugs[given] = rows[key][0]
    what = f"the genre {name}" if len(rows) == 1 else f"{len(rows):,} genres"
    # Until one of its pieces has been analysed, the best bet is the largest domain.
    largest = max(state.base.domains, key=lambda domain: len(state.base.genres_of(domain)))
    with history.batch(library, "genre", f"Add {what}"):
        library.execute_many(
            "INSERT OR IGNORE INTO genres (slug, name, heard_domain, active) VALUES (?, ?, ?, 0)",
            [(slug, name, largest) for slug, name, _ in rows.values()],
        )
        history.change(
            library,
            "genres",
            {"name": "json_extract(value, '$[1]')", "domain": "json_extract(value, '$[2]')"}
            | {"merged_into": "NULL", "active": "1"},
            "json_each(?1) CROSS JOIN genres t WHERE t.slug = json_extract(value, '$[0]')",
            [json.dumps([*rows.values()])],
        )
    return slugs


def rename(library: Library, genre: str, name: str, absorb: bool = False) -> None:
    """With `absorb`, another genre that has the name is merged into this one."""
    slug, taxonomy = _changeable(library, genre), library.taxonomy
    with history.batch(library, "genre", "") as batch:
        if absorb and (other := namesake(taxonomy, name)) and other != slug:
            merge(library, other, slug)
        name = _checked_name(library.taxonomy, name, slug)
        batch.text = batch.text or f"Rename {taxonomy.name(slug)} to {name}"
        _set(library, slug, name=name)


def move(library: Library, genre: str, parent: str) -> None:
    """Under a domain it is a genre, and under a genre a style."""
    slug, taxonomy = _changeable(library, genre), library.taxonomy
    parent, name = _parent(library.genre_state, parent), taxonomy.name
    if taxonomy.is_within(parent, slug):
        raise GenreDeskError(f"{name(slug)} cannot be moved under itself")
    with history.batch(library, "genre", f"Move {name(slug)} under {name(parent)}"):
        _set(library, slug, domain=parent)


def merge(library: Library, genre: str, into: str) -> int:
    """Decisions, tags and predictions of one genre become the other's. Counts the decisions."""
    slug, target, name = _changeable(library, genre), resolve(library, into), library.taxonomy.name
    if slug == target:
        raise GenreDeskError(f"{name(slug)} cannot be merged into itself")
    library.define(
        "merged", lambda genres: join_slugs(target if g == slug else g for g in split_slugs(genres))
    )
    with history.batch(library, "genre", f"Merge {name(slug)} into {name(target)}"):
        _set(library, slug, merged_into=target)
        return history.change(
            library,
            "decisions",
            {"genres": "merged(t.genres)"},
            "decisions t WHERE instr(genres, ?1)",
            [join_slugs([slug])],
        )


def namesake(taxonomy: Taxonomy, name: str) -> str | None:
    """Unlike a mere spelling of a genre, such as "Rap", its very name cannot be given again."""
    return _slugs_by_name(taxonomy).get("".join(_words(name)))


@lru_cache(maxsize=4)
def _slugs_by_name(taxonomy: Taxonomy) -> dict[str, str]:
    return {"".join(_words(node.name)): slug for slug, node in taxonomy.nodes.items()}


def _set(library: Library, slug: str, **values: str | int | None) -> None:
    base = library.genre_state.base
    if slug in base:
        library.execute(
            "INSERT OR IGNORE INTO genres (slug, name, heard_domain, active) VALUES (?, ?, ?, 1)",
            [slug, base.name(slug), base.domain_of(slug)],
        )
    history.change(
        library,
        "genres",
        {column: f"?{place}" for place, column in enumerate(values, 2)},
        "genres t WHERE slug = ?1",
        [slug, *values.values()],
    )
    try:
        library.taxonomy  # noqa: B018
    except ValueError as error:
        raise GenreDeskError(f"Genres may lie {DEEPEST} levels deep at most") from error


def _words(name: str) -> list[str]:
    kept = (c if c.isalnum() or unicodedata.category(c)[0] == "M" else " " for c in fold(name))
    return "".join(kept).split()


def _quoted(name: str) -> str:
    return f'"{storable(name)[:LONGEST_NAME]}"'


def _checked_name(taxonomy: Taxonomy, name: str, own_slug: str | None = None) -> str:
    name = re.sub(r"[\s\x00-\x1f\x7f-\x9f]+", " ", storable(name)).strip()
    if len(name) > LONGEST_NAME:
        raise GenreDeskError(f"A genre's name may have {LONGEST_NAME} characters at most")
    if not _words(name):
        raise GenreDeskError(f"A genre's name needs a letter or a digit, unlike {_quoted(name)}")
    if SEPARATOR in name:
        raise GenreDeskError(f'"{SEPARATOR}" separates genres, and cannot be part of a name')
    if (taken := namesake(taxonomy, name)) and taken != own_slug:
        advice = ". Merge the two if they are one" if own_slug else ""
        raise GenreDeskError(f"There is already a genre {taxonomy.name(taken)}{advice}")
    return unicodedata.normalize("NFC", name)


def _changeable(library: Library, name: str) -> str:
    slug = resolve(library, name)
    if slug in library.taxonomy.domains:
        raise GenreDeskError(f"{library.taxonomy.name(slug)} is a domain, which cannot be changed")
    return slug


def _parent(state: GenreState, name: str) -> str:
    """A domain comes first, so that "classical" is the domain and not the period."""
    domains = state.taxonomy.domains.values()
    slug = slug_named(name, Taxonomy(domains)) or find(state, name)
    if not slug:
        names = ", ".join(domain.name for domain in domains)
        raise GenreDeskError(f"{_quoted(name)} is no genre, and none of the domains: {names}")
    if len(state.all.lineage(slug)) >= DEEPEST:
        raise GenreDeskError(f"Genres may lie {DEEPEST} levels deep at most")
    return slug
