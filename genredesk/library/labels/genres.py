"""The library's genres: adding, renaming, moving, merging and deleting them."""

import json
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache

from genredesk.errors import GenreDeskError
from genredesk.folding import name_key, storable
from genredesk.library.db import history
from genredesk.library.db.connection import Library
from genredesk.library.db.schema import JOURNALLED
from genredesk.library.db.values import join_slugs, split_slugs
from genredesk.taxonomy.genre_state import ROOT, GenreEdit, GenreState, ListedAs
from genredesk.taxonomy.house_list import new_slug
from genredesk.taxonomy.tree import DEEPEST, Rank, Taxonomy

LONGEST_NAME = 200
SEPARATOR = ";"  # not a comma, slash or ampersand: real genres have those in their names
DECIDED = [table for table, columns in JOURNALLED.items() if "genres" in columns]

_TOO_DEEP = f"Genres may lie {DEEPEST} levels deep at most"


def split_names(text: str) -> list[str]:
    return list(dict.fromkeys(name for part in text.split(SEPARATOR) if (name := part.strip())))


def find(state: GenreState, name: str) -> str | None:
    """The node that a typed slug, name or spelling stands for, unless a house list lacks it."""
    slug = state.named(name)
    return slug if slug in state.listed else None


def resolve(library: Library, name: str, *, create: bool = False) -> str:
    """The slug for a typed name. With `create`, an unknown name becomes a new genre."""
    return resolve_all(library, [name], create=create)[name]


def resolve_all(library: Library, names: Iterable[str], *, create: bool = False) -> dict[str, str]:
    """As `resolve`, by name, in time that grows with the names and not with their square.

    Without `create`, a genre outside the house list is found too, so that it can be taken away.
    """
    state = library.genre_state
    found = {name: find(state, name) if create else state.named(name) for name in names}
    unknown = [name for name, slug in found.items() if not slug]
    if unknown and not create:
        raise GenreDeskError(f"No genre is called {_quoted(unknown[0])}")
    require_listed(state, unknown)
    # A slug or spelling of a genre outside the list brings that genre into it.
    new = {name: state.all.name(slug) if (slug := state.named(name)) else name for name in unknown}
    added = add_all(library, dict.fromkeys(new.values()))
    return {name: slug or added[new[name]] for name, slug in found.items()}


def require_listed(state: GenreState, names: Iterable[str]) -> None:
    for name in names if state.is_locked else ():
        if not find(state, name):
            raise GenreDeskError(f"{_quoted(name)} is not among the genres, which are locked")


def require_unlocked(state: GenreState) -> None:
    if state.is_locked:
        raise GenreDeskError("The genres are locked. Unlock them to change them")


def add(library: Library, name: str, parent: str | None = None) -> str:
    """Without a parent, it goes under the domain predicted for most of its pieces.

    In a house list it then stands at the top.
    """
    return add_all(library, {name: parent})[name]


def add_all(library: Library, parents: Mapping[str, str | None]) -> dict[str, str]:
    """Adds each name under its parent, a node that is there already. Gives the slugs by name.

    Names that differ only in case or punctuation become one genre.
    """
    if not parents:
        return {}
    state, slugs = library.genre_state, {}
    require_unlocked(state)
    # Until one of its pieces has been analysed, the best bet is the largest domain.
    largest = max(state.base.domains, key=lambda domain: len(state.base.genres_of(domain)))
    taken = set(state.all.nodes)
    edits: dict[str, GenreEdit] = {}
    for given, parent in parents.items():
        name = _free_name(state.listed, given)
        if (key := name_key(name)) not in edits:
            slug = namesake(state.all, name)
            if not slug or slug in state.listed:
                taken.add(slug := new_slug(name, taken))
            under, listing = parent and _parent(state, parent), None
            if state.house_list:
                under = under or _listed_above(state, slug)
                is_genre = slug in state.base and slug not in state.base.styles
                listing = ListedAs.GENRE if is_genre else ListedAs.STYLE
            edits[key] = GenreEdit(slug, name, under, largest, None, True, listing)
        slugs[given] = edits[key].slug
    what = f"the genre {name}" if len(edits) == 1 else f"{len(edits):,} genres"
    with history.batch(library, "genre", f"Add {what}"):
        store(library, [*edits.values()])
    return slugs


def rename(library: Library, genre: str, name: str, absorb: bool = False) -> None:
    """With `absorb`, another genre that has the name is merged into this one."""
    slug, taxonomy = _changeable(library, genre), library.taxonomy
    with history.batch(library, "genre", "") as batch:
        if absorb and (other := namesake(taxonomy, name)) and other != slug:
            merge(library, other, slug)
        name = _free_name(library.genre_state.listed, name, slug)
        batch.text = f"Rename {taxonomy.name(slug)} to {name}"
        store(library, [_edits(library)[slug]._replace(name=name)])


def move(library: Library, genre: str, parent: str) -> None:
    """Under a domain it is a genre, and under a genre a style. ROOT is a house list's top."""
    slug, state = _changeable(library, genre), library.genre_state
    name, place = state.all.name, "to the top"
    if parent != ROOT or not state.house_list:
        parent = _parent(state, parent)
        place = f"under {name(parent)}"
        if state.taxonomy.is_within(parent, slug):
            raise GenreDeskError(f"{name(slug)} cannot be moved under itself")
    edit = _edits(library)[slug]._replace(parent=parent)
    if state.house_list and not edit.listing:
        edit = edit._replace(listing=ListedAs.STYLE)
    with history.batch(library, "genre", f"Move {name(slug)} {place}"):
        store(library, [edit])
        checked_state(library)


def merge(library: Library, genre: str, into: str) -> int:
    """Decisions, tags and predictions of one genre become the other's. Counts the decisions."""
    slug, target, name = _changeable(library, genre), resolve(library, into), library.taxonomy.name
    if slug == target:
        raise GenreDeskError(f"{name(slug)} cannot be merged into itself")
    if target in library.taxonomy.unlisted:
        raise GenreDeskError(f"{name(target)} is not in the house list")
    library.define(
        "merged", lambda genres: join_slugs(target if g == slug else g for g in split_slugs(genres))
    )
    with history.batch(library, "genre", f"Merge {name(slug)} into {name(target)}"):
        store(library, [_edits(library)[slug]._replace(merged_into=target)])
        checked_state(library)
        counts = {
            table: history.change(
                library,
                table,
                {"genres": "merged(t.genres)"},
                f"{table} t WHERE instr(genres, ?1)",
                [join_slugs([slug])],
            )
            for table in DECIDED
        }
    return counts["decisions"]


def delete(library: Library, genre: str) -> None:
    """Deletes a genre that no decision names, with all under it. Predictions go to its parent."""
    slug, state = _changeable(library, genre), library.genre_state
    name, subtree = state.all.name, state.taxonomy.subtree(slug)
    with history.batch(library, "genre", f"Delete the genre {name(slug)}"):
        counts, edits = decided_counts(library, DECIDED), _edits(library)
        if used := next((one for one in subtree if counts[one]), None):
            raise GenreDeskError(f"{name(used)} is in use. Merge it into another genre instead")
        parent, deleted = state.taxonomy.nodes[slug].parent, []
        for one in subtree:
            # A bundled node with nothing to stand for it remains, outside the house list.
            is_kept = one in state.base and not parent
            deleted.append(edits[one]._replace(merged_into=parent, active=is_kept, listing=None))
        store(library, deleted)


def decided_counts(library: Library, tables: Sequence[str] = ("decisions",)) -> Counter[str]:
    """How many decisions name each node."""
    counts: Counter[str] = Counter()
    for table in tables:
        for genres, count in library.rows(f"SELECT genres, count(*) FROM {table} GROUP BY 1"):
            counts.update(dict.fromkeys(split_slugs(genres), count))
    return counts


def store(library: Library, edits: Sequence[GenreEdit]) -> None:
    """Sets rows of the `genres` table, in the open batch."""
    base = library.genre_state.base
    # History changes rows and adds none, so each is first there in a form that says nothing.
    library.execute_many(
        "INSERT OR IGNORE INTO genres (slug, name, heard_domain, active) VALUES (?, ?, ?, ?)",
        [
            (slug, base.name(slug) if slug in base else name, domain, slug in base)
            for slug, name, _, domain, *_ in edits
        ],
    )
    places = {"name": 1, "domain": 2, "merged_into": 4, "active": 5, "listing": 6}
    history.change(
        library,
        "genres",
        {column: f"json_extract(value, '$[{place}]')" for column, place in places.items()},
        "json_each(?1) CROSS JOIN genres t WHERE t.slug = json_extract(value, '$[0]')",
        [json.dumps(edits)],
    )


def checked_state(library: Library) -> GenreState:
    try:
        return library.genre_state
    except ValueError as error:
        raise GenreDeskError(_TOO_DEEP) from error


def namesake(taxonomy: Taxonomy, name: str) -> str | None:
    """Unlike a mere spelling of a genre, such as "Rap", its very name cannot be given again."""
    return _slugs_by_name(taxonomy).get(name_key(name))


def tidy_name(name: str) -> str:
    """Raises GenreDeskError if it cannot be a genre's name."""
    name = re.sub(r"[\s\x00-\x1f\x7f-\x9f]+", " ", storable(name)).strip()
    if len(name) > LONGEST_NAME:
        raise GenreDeskError(f"A genre's name may have {LONGEST_NAME} characters at most")
    if not name_key(name):
        raise GenreDeskError(f"A genre's name needs a letter or a digit, unlike {_quoted(name)}")
    if SEPARATOR in name:
        raise GenreDeskError(f'"{SEPARATOR}" separates genres, and cannot be part of a name')
    return unicodedata.normalize("NFC", name)


@lru_cache(maxsize=4)
def _slugs_by_name(taxonomy: Taxonomy) -> dict[str, str]:
    return {name_key(node.name): slug for slug, node in taxonomy.nodes.items()}


def _edits(library: Library) -> dict[str, GenreEdit]:
    """For every node, edited or not."""
    base = library.genre_state.base
    unedited = {
        slug: GenreEdit(slug, node.name, None, base.domain_of(slug), None, True)
        for slug, node in base.nodes.items()
    }
    return unedited | {edit.slug: edit for edit in library.genre_edits() if edit.active}


def _quoted(name: str) -> str:
    return f'"{storable(name)[:LONGEST_NAME]}"'


def _free_name(taxonomy: Taxonomy, name: str, own_slug: str | None = None) -> str:
    name = tidy_name(name)
    if (taken := namesake(taxonomy, name)) and taken != own_slug:
        advice = ". Merge the two if they are one" if own_slug else ""
        raise GenreDeskError(f"There is already a genre {taxonomy.name(taken)}{advice}")
    return name


def _listed_above(state: GenreState, slug: str) -> str:
    above = map(state.current, state.all.lineage(slug)[1:] if slug in state.all else ())
    return next((one for one in above if one in state.listed), ROOT)


def _changeable(library: Library, name: str) -> str:
    slug, state = resolve(library, name), library.genre_state
    require_unlocked(state)
    if slug in state.base.domains and not state.house_list:
        raise GenreDeskError(f"{state.all.name(slug)} is a domain, which cannot be changed")
    return slug


def _parent(state: GenreState, name: str) -> str:
    """A domain comes first, so that "classical" is the domain and not the period."""
    slug = find(state, name.upper())
    if not slug or state.taxonomy.nodes[slug].rank != Rank.DOMAIN:
        slug = find(state, name)
    if not slug:
        names = ", ".join(domain.name for domain in [*state.listed.domains.values()][:20])
        raise GenreDeskError(f"{_quoted(name)} is no genre, and none of the domains: {names}")
    if len(state.all.lineage(slug)) >= DEEPEST:
        raise GenreDeskError(_TOO_DEEP)
    return slug
