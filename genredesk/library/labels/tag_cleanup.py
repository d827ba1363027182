"""The library's distinct genre tags, and the meanings that the person gives them."""

import json
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from enum import StrEnum
from typing import NamedTuple

from genredesk.errors import GenreDeskError
from genredesk.library.db import history
from genredesk.library.db.connection import Library
from genredesk.library.db.values import join_slugs
from genredesk.library.labels import genres
from genredesk.taxonomy.genre_state import GenreState
from genredesk.taxonomy.spellings import genres_meant, is_junk, typo_of
from genredesk.taxonomy.tag_meaning import nodes_meant, tag_key


class TagStatus(StrEnum):
    """In the order in which tags are listed."""

    TYPO = "typo"  # there is a proposal
    UNKNOWN = "unknown"
    MAPPED = "mapped"  # by the person
    KNOWN = "known"
    JUNK = "junk"


class TagUse(NamedTuple):
    tag: str  # in its commonest spelling
    pieces: int
    status: TagStatus
    means: list[str]  # slugs
    proposal: str | None

    def meaning(self, state: GenreState) -> str:
        nothing = "no genre" if self.status in (TagStatus.JUNK, TagStatus.MAPPED) else "nothing"
        return "; ".join(map(state.all.name, self.means)) or nothing

    def remark(self, state: GenreState) -> str:
        if self.proposal:
            return f"A typo for {state.all.name(self.proposal)}?"
        return {TagStatus.MAPPED: "Mapped by you", TagStatus.UNKNOWN: "Unknown"}.get(
            self.status, ""
        )


def tags_in_use(library: Library) -> list[TagUse]:
    """Typos first, then unknown tags, then the rest; within each, the commonest first."""
    spellings: dict[str, Counter[str]] = defaultdict(Counter)
    for texts, count in library.rows(
        "SELECT file_genres, count(*) FROM pieces WHERE +file_genres_key > '' AND NOT removed"
        " GROUP BY 1"
    ):
        for key, text in {tag_key(text): text for text in json.loads(texts)}.items():
            spellings[key][text] += count
    state, order = library.genre_state, list(TagStatus)
    uses = [_use(counts, state) for key, counts in spellings.items() if key]
    return sorted(uses, key=lambda use: (order.index(use.status), -use.pieces, use.tag))


def map_tags(library: Library, meanings: Mapping[str, Sequence[str] | None]) -> None:
    """Says what tags mean, here and in files added later, as one step of history.

    Genres go by slug or name, and a new name adds one. No genres: the tag is none. None: the tag
    is read by its spelling again.
    """
    if not all(map(tag_key, meanings)):
        raise GenreDeskError("A tag cannot be empty")
    with history.batch(library, "genre", "") as batch:
        typed = {name for names in meanings.values() for name in names or ()}
        slugs = genres.resolve_all(library, sorted(typed), create=True)
        rows = {
            tag_key(tag): None if names is None else join_slugs(slugs[name] for name in names)
            for tag, names in meanings.items()
        }
        library.execute_many("INSERT OR IGNORE INTO mapped_tags (key) VALUES (?)", zip(rows))
        history.change(
            library,
            "mapped_tags",
            {"slugs": "json_extract(value, '$[1]')"},
            "json_each(?1) CROSS JOIN mapped_tags t WHERE t.key = json_extract(value, '$[0]')",
            [json.dumps([*rows.items()])],
        )
        batch.text = f"Map {len(rows):,} tags"
        for tag, names in meanings.items() if len(meanings) == 1 else ():
            meant = "; ".join(library.taxonomy.name(slugs[name]) for name in names or ())
            batch.text = f'Map the tag "{tag}" to {meant or "no genre"}'
            if names is None:
                batch.text = f'Read the tag "{tag}" by its spelling'


def accept_proposals(library: Library) -> None:
    typos = {use.tag: [use.proposal] for use in tags_in_use(library) if use.proposal}
    map_tags(library, typos)


def _use(counts: Counter[str], state: GenreState) -> TagUse:
    [(text, _)] = counts.most_common(1)
    proposal = None
    if tag_key(text) in state.mapped_tags:
        status = TagStatus.MAPPED
    elif genres_meant(text, state.taggable):
        status = TagStatus.KNOWN
    elif is_junk(text):
        status = TagStatus.JUNK
    elif (typo := typo_of(text, state.taggable)) and state.current(typo.slug) in state.listed:
        status, proposal = TagStatus.TYPO, state.current(typo.slug)
    else:
        status = TagStatus.UNKNOWN
    return TagUse(text, counts.total(), status, nodes_meant(text, state), proposal)
