"""What the person says of a piece: its genres, free tags and a note."""

import json
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from enum import StrEnum
from functools import cache
from typing import NamedTuple

from genredesk.library.db import history
from genredesk.library.db.connection import Library
from genredesk.library.db.values import (
    IN_IDS,
    Ids,
    fold,
    id_list,
    join_slugs,
    split_slugs,
    storable,
    text_list,
)
from genredesk.library.identity import doubts
from genredesk.library.labels.genres import resolve_all, split_names
from genredesk.library.predictions.related import FROM_PEOPLE
from genredesk.wording import some_names


class Origin(StrEnum):
    """Who chose the genres. Retraining learns from all but ACCEPTED."""

    SET = "set"
    CONFIRMED = "confirmed"  # one by one, from the model's guesses
    ACCEPTED = "accepted"  # in bulk
    IMPORTED = "imported"


class Decision(NamedTuple):
    """Genres go by slug or name. In an edit, None leaves that part as it is."""

    genres: Sequence[str] | None = None
    tags: Sequence[str] | None = None
    note: str | None = None


class Mode(StrEnum):
    SET = "set"
    ADD = "add"
    REMOVE = "remove"


def decide(
    library: Library,
    ids: Ids,
    genres: Sequence[str] | None = None,
    *,
    tags: Sequence[str] | None = None,
    note: str | None = None,
    mode: Mode = Mode.SET,
    origin: Origin = Origin.SET,
) -> int:
    """Edits pieces in one batch, and counts those that changed. A new name adds a genre."""
    ids = list(ids)
    with history.batch(library, "tag", "") as batch:
        if genres is not None:
            genres = slugs_for(library, genres, create=mode != Mode.REMOVE)
            doubts.answer(library, ids)
        decision = Decision(genres, _tidy(tags), note)
        what = describe(library, decision, mode)
        batch.text = batch.text or f"{what} for {name_pieces(library, ids)}"
        return _edit(library, ids, decision, mode, origin)


def slugs_for(library: Library, typed: Iterable[str], *, create: bool = True) -> list[str]:
    """Each text may name several genres."""
    names = [name for text in typed for name in split_names(text) or [text]]
    return [*resolve_all(library, names, create=create).values()]


def name_pieces(library: Library, ids: Ids) -> str:
    """For the history: the first few titles."""
    ids = list(ids)
    titles = library.rows(f"SELECT title FROM pieces WHERE id {IN_IDS}", [id_list(ids[:3])])
    return some_names([title for (title,) in titles], len(ids))


def confirm(library: Library, ids: Ids) -> int:
    """The person has looked at these pieces, and agrees with each one's best guess.

    It narrows a decision that is only the guess's domain, and replaces no other.
    """
    everything = library.genre_state.all
    library.define("domain_of", lambda slug: slug and everything.domain_of(slug))
    ids = list(ids)
    text = f"Confirm the best guess for {name_pieces(library, ids)}"
    with history.batch(library, "confirm", text):
        doubts.answer(library, ids)
        return history.change(
            library,
            "decisions",
            {"genres": "',' || s.genre || ','", "origin": f"'{Origin.CONFIRMED}'", "scope": "''"},
            "decisions t JOIN suggestions s USING (id)"
            " WHERE t.id IN (SELECT value FROM json_each(?1)) AND s.genre > ''"
            " AND (t.genres = '' OR t.genres = ',' || s.genre || ',' AND t.origin = 'accepted'"
            " OR t.genres = ',' || domain_of(s.genre) || ',' AND s.genre != domain_of(s.genre))",
            [id_list(ids)],
        )


def assign(library: Library, decisions: Mapping[int, Decision], origin: Origin, text: str) -> int:
    """Gives each piece its own decision, in one batch, and counts those that changed."""
    with history.batch(library, "import" if origin == Origin.IMPORTED else "tag", text):
        names = (name for decision in decisions.values() for name in decision.genres or ())
        slugs = resolve_all(library, names, create=True)
        rows = [
            [
                int(id),
                None if genres is None else join_slugs(slugs[name] for name in genres),
                None if tags is None else text_list(_tidy(tags) or ()),
                None if note is None else storable(note),
            ]
            for id, (genres, tags, note) in decisions.items()
        ]
        genres, tags, note = (
            f"coalesce(json_extract(value, '$[{place}]'), t.{column})"
            for place, column in enumerate(Decision._fields, 1)
        )
        # Importing an export again must not pass accepted suggestions off as a person's.
        chosen = f"CASE {genres} WHEN t.genres THEN t.origin WHEN '' THEN '' ELSE '{origin}' END"
        library.define("words", cache(_words))
        return history.change(
            library,
            "decisions",
            {"genres": genres, "origin": chosen, "tags": tags, "note": note}
            | {"words": f"words({tags}, {note})", "scope": f"iif({genres} = t.genres, scope, '')"},
            "json_each(?1) CROSS JOIN decisions t WHERE t.id = json_extract(value, '$[0]')",
            [json.dumps(rows)],
        )


def by_people(library: Library) -> dict[int, tuple[str, ...]]:
    """The genres that people chose, by piece id: what retraining may learn from."""
    rows = library.rows(
        "SELECT id, genres FROM decisions d JOIN pieces USING (id)"
        f" WHERE genres > '' AND {FROM_PEOPLE} AND NOT removed ORDER BY id"
    )
    return {id: split_slugs(genres) for id, genres in rows}


def free_tags(library: Library) -> dict[str, int]:
    """Every free tag in use, with its number of pieces."""
    counts: dict[str, int] = defaultdict(int)
    for tags, count in library.rows(
        "SELECT tags, count(*) FROM decisions WHERE tags != '[]'"
        " AND id NOT IN (SELECT id FROM pieces WHERE removed) GROUP BY tags"
    ):
        for tag in json.loads(tags):
            counts[tag] += count
    return dict(counts)


def _edit(library: Library, ids: Ids, decision: Decision, mode: Mode, origin: Origin) -> int:
    genres, tags, note = decision
    values = {}
    # Pieces share few distinct values, so each function works out each of them once.
    if genres is not None:
        combine = _combiner(genres, mode, str)
        library.define("new_genres", cache(lambda old: join_slugs(combine(split_slugs(old)))))
        values["genres"] = "new_genres(t.genres)"
        kept = "t.origin" if mode == Mode.REMOVE else f"'{origin}'"
        values["origin"] = f"iif(new_genres(t.genres) = '', '', {kept})"
        is_kept = "0" if mode == Mode.SET else "new_genres(t.genres) = t.genres"
        values["scope"] = f"iif({is_kept}, t.scope, '')"
    if tags is not None:
        combine_tags = _combiner(tags, mode, fold)
        library.define("new_tags", cache(lambda old: text_list(combine_tags(json.loads(old)))))
        values["tags"] = "new_tags(t.tags)"
    if note is not None:
        library.define("new_note", cache(lambda: storable(note)))
        values["note"] = "new_note()"
    if tags is not None or note is not None:
        library.define("words", cache(_words))
        values["words"] = f"words({values.get('tags', 't.tags')}, {values.get('note', 't.note')})"
    source = "decisions t WHERE t.id IN (SELECT value FROM json_each(?1))"
    return history.change(library, "decisions", values, source, [id_list(ids)])


def _combiner(
    given: Sequence[str], mode: Mode, key: Callable[[str], str]
) -> Callable[[Iterable[str]], list[str]]:
    def combine(old: Iterable[str]) -> list[str]:
        values = {} if mode == Mode.SET else {key(value): value for value in old}
        for value in given:
            if mode == Mode.REMOVE:
                values.pop(key(value), None)
            else:
                values.setdefault(key(value), value)
        return list(values.values())

    return combine


def _tidy(tags: Sequence[str] | None) -> list[str] | None:
    return None if tags is None else [" ".join(tag.split()) for tag in tags if tag.strip()]


def _words(tags: str, note: str) -> str:
    """Each tag between line feeds, then the note after a tab."""
    folded = "".join(f"\n{fold(tag)}\n" for tag in json.loads(tags))
    return folded + (f"\t{' '.join(fold(note).split())}" if note else "")


def describe(library: Library, decision: Decision, mode: Mode) -> str:
    genres, tags, note = decision
    verb = mode.capitalize()
    parts = []
    if genres is not None:
        names = ", ".join(map(library.taxonomy.name, genres))
        parts.append(f"{verb} genre {names}" if genres else "Clear genres")
    if tags is not None:
        parts.append(f"{verb} tags {', '.join(tags)}" if tags else "Clear tags")
    if note is not None:
        parts.append("Set note" if note else "Clear note")
    return "; ".join(parts)
