"""What the library has to teach: people's decisions, and the tags that they vouch for."""

import json
import os
from collections import Counter
from typing import NamedTuple

from genredesk.library.db import history
from genredesk.library.db.connection import Library
from genredesk.library.db.values import IN_IDS, Ids, id_list, split_slugs
from genredesk.library.labels import decisions, genres
from genredesk.library.predictions.related import FROM_PEOPLE
from genredesk.paths import display_path
from genredesk.taxonomy.tag_meaning import is_unknown

LEAST_FOR_A_GENRE = 3  # trusted pieces with a tag that names no genre yet

_ALBUM = "'album ' || album_id"
_ARTIST = "'artist ' || artist_id"
_ITSELF = "'piece ' || coalesce(nullif(hex(music_hash), ''), id)"  # copies count as one
GROUP = f"coalesce({_ARTIST}, {_ALBUM}, {_ITSELF})"
REVIEW_GROUP = f"coalesce({_ALBUM}, {_ARTIST}, {_ITSELF})"

_TRUSTED_TAGS = (
    "trusted JOIN pieces USING (id) JOIN decisions d USING (id)"
    f" WHERE is_trusted AND tag_slugs > '' AND NOT removed"
    f" AND NOT (d.genres > '' AND {FROM_PEOPLE})"
)


class TrainingLabel(NamedTuple):
    genres: tuple[str, ...]
    is_decision: bool  # else it is a trusted tag


class Trusted(NamedTuple):
    pieces: int  # whose tags now teach
    new_genres: list[str]  # by name


def labels(library: Library) -> dict[int, TrainingLabel]:
    """By piece id. A node is left out beside one under it, which says more."""
    taxonomy = library.taxonomy
    tagged = library.rows(f"SELECT id, tag_slugs FROM {_TRUSTED_TAGS}")
    found = {id: TrainingLabel(split_slugs(slugs), False) for id, slugs in tagged}
    found |= {id: TrainingLabel(slugs, True) for id, slugs in decisions.by_people(library).items()}

    def narrowest(slugs: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(taxonomy.narrowest(slug for slug in slugs if slug in taxonomy))

    narrowed = {slugs: narrowest(slugs) for slugs in {label.genres for label in found.values()}}
    return {
        id: label._replace(genres=narrowed[label.genres])
        for id, label in found.items()
        if narrowed[label.genres]
    }


def groups_and_titles(library: Library, ids: Ids) -> dict[int, tuple[str, str]]:
    rows = library.rows(
        f"SELECT id, {GROUP}, title, name FROM pieces WHERE id {IN_IDS}", [id_list(ids)]
    )
    return {
        id: (group, title or display_path(os.fsdecode(name))) for id, group, title, name in rows
    }


def trust(library: Library, ids: Ids) -> Trusted:
    """Has retraining learn from these pieces' tags. A common tag that is no genre becomes one."""
    listed = id_list(ids)
    with history.batch(library, "trust", "Trust genre tags") as batch:
        library.execute(
            "INSERT OR IGNORE INTO trusted (id, is_trusted) SELECT value, 0 FROM json_each(?)",
            [listed],
        )
        batch.count = _set_trust(library, listed, is_trusted=True)
        spellings: Counter[str] = Counter()
        for texts, count in library.rows(
            f"SELECT file_genres, count(*) FROM pieces WHERE tag_unknown AND id {IN_IDS}"
            " GROUP BY file_genres",
            [listed],
        ):
            spellings.update(dict.fromkeys(json.loads(texts), count))
        state = library.genre_state
        unknown = [
            text
            for text, count in spellings.most_common()
            if count >= LEAST_FOR_A_GENRE
            and len(text) <= genres.LONGEST_NAME
            and is_unknown(text, state)
            and not state.is_locked
            and genres.SEPARATOR not in text
        ]
        added = genres.resolve_all(library, unknown, create=True).values()
    pieces = library.value(f"SELECT count(*) FROM {_TRUSTED_TAGS} AND id {IN_IDS}", [listed])
    return Trusted(pieces, list(map(library.taxonomy.name, dict.fromkeys(added))))


def distrust(library: Library, ids: Ids) -> int:
    with history.batch(library, "trust", "Stop trusting genre tags") as batch:
        batch.count = _set_trust(library, id_list(ids), is_trusted=False)
    return batch.count


def has_trusted(library: Library) -> bool:
    return bool(library.value("SELECT 1 FROM trusted WHERE is_trusted LIMIT 1"))


def _set_trust(library: Library, listed: str, *, is_trusted: bool) -> int:
    source = "trusted t WHERE t.id IN (SELECT value FROM json_each(?1))"
    return history.change(library, "trusted", {"is_trusted": "?2"}, source, [listed, is_trusted])
