"""The library's own genres: adding, renaming, moving and merging them."""

import re
import unicodedata

from genredesk.errors import GenreDeskError
from genredesk.library.db import history
from genredesk.library.db.connection import Library
from genredesk.library.db.values import fold, join_slugs, split_slugs, storable
from genredesk.taxonomy.spellings import slug_named
from genredesk.taxonomy.tree import Taxonomy

LONGEST_NAME = 200
UNHEARD_DOMAIN = "popular"  # of a new genre, until one of its examples has been analysed


def resolve(library: Library, name: str, *, create: bool = False) -> str:
    """The slug for a typed name. With `create`, an unknown name becomes a new genre."""
    vocabulary = library.vocabulary
    if slug := slug_named(name, vocabulary.taxonomy) or slug_named(name, vocabulary.spelled):
        return vocabulary.successors.get(slug, slug)
    if create:
        return add(library, name)
    raise GenreDeskError(f"No genre is called {_quoted(name)}")


def add(library: Library, name: str, domain: str | None = None) -> str:
    """Without a domain, it goes under the one that most of its examples are heard as."""
    name = _checked_name(library, name)
    with history.batch(library, "genre", f"Add the genre {name}"):
        domain = domain and _domain(library, domain)
        slug = namesake(library.vocabulary.ever, name)
        if slug not in library.vocabulary.successors:
            slug = "-".join(_words(name))
            while slug in library.vocabulary.ever:  # a renamed genre keeps its slug
                slug += "-2"
            library.execute(
                "INSERT INTO genres (slug, name, heard_domain, active) VALUES (?, ?, ?, 0)",
                [slug, name, UNHEARD_DOMAIN],
            )
        assert slug
        _set(library, slug, name=name, domain=domain, merged_into=None, active=1)
    return slug


def rename(library: Library, genre: str, name: str) -> None:
    slug = _genre(library, genre)
    name = _checked_name(library, name, slug)
    with history.batch(library, "genre", f"Rename {library.taxonomy.name(slug)} to {name}"):
        _set(library, slug, name=name)


def move(library: Library, genre: str, domain: str) -> None:
    slug, domain, name = _genre(library, genre), _domain(library, domain), library.taxonomy.name
    with history.batch(library, "genre", f"Move {name(slug)} under {name(domain)}"):
        _set(library, slug, domain=domain)


def merge(library: Library, genre: str, into: str) -> int:
    """Decisions, tags and predictions of one genre become the other's. Counts the decisions."""
    slug, target, name = _genre(library, genre), resolve(library, into), library.taxonomy.name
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


def _words(name: str) -> list[str]:
    kept = (c if c.isalnum() or unicodedata.category(c)[0] == "M" else " " for c in fold(name))
    return "".join(kept).split()


def namesake(taxonomy: Taxonomy, name: str) -> str | None:
    """Unlike a mere spelling of a genre, such as "Rap", its very name cannot be given again."""
    names = {"".join(_words(taxonomy.name(slug))): slug for slug in taxonomy.nodes}
    return names.get("".join(_words(name)))


def _quoted(name: str) -> str:
    return f'"{storable(name)[:LONGEST_NAME]}"'


def _checked_name(library: Library, name: str, own_slug: str | None = None) -> str:
    name = re.sub(r"[\s\x00-\x1f\x7f-\x9f]+", " ", storable(name)).strip()
    if len(name) > LONGEST_NAME:
        raise GenreDeskError(f"A genre's name may have {LONGEST_NAME} characters at most")
    if not _words(name):
        raise GenreDeskError(f"A genre's name needs a letter or a digit, unlike {_quoted(name)}")
    if (taken := namesake(library.taxonomy, name)) not in (None, own_slug):
        raise GenreDeskError(f"There is already a genre {library.taxonomy.name(taken or '')}")
    return unicodedata.normalize("NFC", name)


def _genre(library: Library, name: str) -> str:
    slug = resolve(library, name)
    if slug in library.taxonomy.domains:
        raise GenreDeskError(f"{library.taxonomy.name(slug)} is a domain, which cannot be changed")
    return slug


def _domain(library: Library, name: str) -> str:
    domains = library.taxonomy.domains
    if slug := slug_named(name, Taxonomy(domains.values())):
        return slug
    names = ", ".join(domain.name for domain in domains.values())
    raise GenreDeskError(f"{_quoted(name)} is not a domain: choose {names}")
