"""Gives a library a house list in place of the bundled genres, and locks it."""

import json
from collections.abc import Sequence
from typing import NamedTuple

from genredesk.library.catalogue.inheritance import NO_GENRES
from genredesk.library.db import history
from genredesk.library.db.connection import Library
from genredesk.library.db.values import join_slugs, split_slugs
from genredesk.library.labels import genres
from genredesk.taxonomy.genre_state import GenreEdit, GenreState
from genredesk.taxonomy.house_list import Adoption, adopt
from genredesk.taxonomy.vocabularies import Term
from genredesk.wording import counted

_KIND = "house list"
_EARLIER = (
    f"SELECT id FROM batches WHERE kind = '{_KIND}' AND NOT undone"
    " AND id >= (SELECT since FROM house_list)"
)


class ListReport(NamedTuple):
    genres: int
    to_teach: Sequence[str]  # the names of those that no model knows
    translated: int  # pieces whose decision is now another of the list's terms
    outside: dict[str, int]  # decided pieces, by the name of a genre that the list lacks
    notes: Sequence[str]

    def sentences(self) -> list[str]:
        lines = [f"The list has {counted(self.genres, 'genre')}."]
        if self.to_teach:
            lines.append(f"Suggested once you have tagged or taught some: {_some(self.to_teach)}.")
        if self.translated:
            lines.append(
                f"Put into its terms: the decisions on {counted(self.translated, 'piece')}."
            )
        if self.outside:
            lines.append(f"Decided, and outside the list: {_some([*self.outside])}.")
        return lines


def take(
    library: Library, title: str, terms: Sequence[Term], *, by_spelling: bool = False
) -> ListReport:
    """One step of history. With no terms, the library has the bundled genres again.

    A list replaces the last one, whose merges are first taken back, in the decisions too.
    """
    text = f"Use the genre list {title}" if terms else "Use the bundled genres"
    with history.batch(library, _KIND, text) as batch:
        genres.require_unlocked(library.genre_state)
        decided = {table: _decided_before_lists(library, table) for table in genres.DECIDED}
        in_use = {s for rows in decided.values() for _, one in rows for s in split_slugs(one)}
        edits = _edits_before_lists(library, in_use)
        before = GenreState.of(library.genre_state.base, [*edits.values()])
        adoption = adopt(terms, before, title, by_spelling=by_spelling) if terms else Adoption()
        genres.store(library, [*(edits | {edit.slug: edit for edit in adoption.edits}).values()])
        history.change(
            library,
            "house_list",
            {"name": "?1", "since": "iif(?1 > '', coalesce(t.since, ?2), NULL)"},
            "house_list t WHERE 1",
            [title if terms else "", batch.id],
        )
        state = genres.checked_state(library)
        changed = {table: _translate(library, table, rows) for table, rows in decided.items()}
    outside = {
        state.all.name(slug): count
        for slug, count in genres.decided_counts(library).most_common()
        if slug in state.taxonomy.unlisted
    }
    size = len(state.listed.nodes)
    return ListReport(size, adoption.to_teach, changed["decisions"], outside, adoption.notes)


def set_locked(library: Library, is_locked: bool) -> None:
    """While it is locked the genres do not change, and no other is decided or written."""
    with history.batch(library, "genre", f"{'Lock' if is_locked else 'Unlock'} the genres"):
        history.change(
            library, "house_list", {"is_locked": "?1"}, "house_list t WHERE 1", [is_locked]
        )


def _some(names: Sequence[str], most: int = 8) -> str:
    rest = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(names[:most]) + rest


def _decided_before_lists(library: Library, table: str) -> list[tuple[int, str]]:
    sql = f"SELECT id, genres FROM {table} WHERE genres NOT IN ('', '{NO_GENRES}')"
    decided = dict(library.rows(sql))
    for id, old, new in library.rows(
        f"SELECT id, old_genres, new_genres FROM {table}_journal WHERE batch_id IN ({_EARLIER})"
        " ORDER BY batch_id DESC"
    ):
        if decided.get(id) == new:
            decided[id] = old
    return list(decided.items())


def _edits_before_lists(library: Library, in_use: set[str]) -> dict[str, GenreEdit]:
    """A term of an earlier list stays, as the library's own genre, only if it is `in_use`."""
    base = library.genre_state.base
    edits = {edit.slug: edit._replace(listing=None) for edit in library.genre_edits()}
    for slug, name, parent, merged_into, active in library.rows(
        "SELECT slug, old_name, old_domain, old_merged_into, old_active"
        f" FROM genres_journal JOIN genres USING (id) WHERE batch_id IN ({_EARLIER})"
        " ORDER BY batch_id DESC"
    ):
        edits[slug] = GenreEdit(
            slug, name, parent, edits[slug].predicted_domain, merged_into, active
        )
    for slug in in_use & edits.keys():
        if slug not in base or edits[slug].merged_into:
            edits[slug] = edits[slug]._replace(merged_into=None, active=True)
    return edits


def _translate(library: Library, table: str, decided: list[tuple[int, str]]) -> int:
    current = library.genre_state.current
    now = {old: join_slugs(map(current, split_slugs(old))) for old in {one for _, one in decided}}
    return history.change(
        library,
        table,
        {"genres": "json_extract(value, '$[1]')"},
        f"json_each(?1) CROSS JOIN {table} t WHERE t.id = json_extract(value, '$[0]')",
        [json.dumps([(id, now[old]) for id, old in decided])],
    )
