"""The shown prediction: the content's own, weighed with what the library knows of its kin.

A change to one piece reaches its album and artist lazily. An edit settles a few at once; `settle`
does the rest, and whatever acts on suggestions calls it first.
"""

import zlib
from collections import Counter, defaultdict
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from genredesk.errors import GenreDeskError
from genredesk.library.catalogue.scan_results import encode
from genredesk.library.db.connection import Library
from genredesk.library.db.values import IN_IDS, Ids, id_list, split_slugs
from genredesk.library.predictions import context
from genredesk.library.predictions.store import decode
from genredesk.models.prediction import Prediction

FROM_PEOPLE = "d.origin IN ('set', 'confirmed', 'imported')"
LARGEST_ALBUM = 100  # more tracks under one name in one folder are a heap, not an album
LOWEST_THRESHOLD = 0.5  # so that a sure genre's domain is the sure domain
CHUNK = 400

NO_ONE = (
    "('', 'anon', 'anon.', 'anonymous', 'trad', 'trad.', 'traditional', 'unknown', '<unknown>',"
    " 'unknown artist', 'various', 'various artists', 'va', 'artist', 'composer', 'music21')"
)
NO_ALBUM = "('', 'unknown', '<unknown>', 'unknown album', 'album', 'untitled')"


class _Member(NamedTuple):
    id: int
    tags: str
    decided: str  # by a person
    artist: str
    album: str
    folder: int
    own_genre: str
    own_confidence: float
    evidence_hash: int | None
    removed: bool


_MEMBERS = (
    f"SELECT id, tag_slugs, iif({FROM_PEOPLE}, d.genres, ''), artist_key, album_key, folder_id,"
    " own_genre, own_confidence, evidence_hash, removed"
    " FROM pieces p JOIN decisions d USING (id) JOIN suggestions USING (id)"
)


def set_threshold(library: Library, threshold: float) -> None:
    if not LOWEST_THRESHOLD <= threshold <= 1:
        raise GenreDeskError(f"The threshold must be between {LOWEST_THRESHOLD} and 1")
    sure = (
        "CASE WHEN confidence >= ?1 THEN genre WHEN domain_confidence >= ?1 THEN domain ELSE '' END"
    )
    with library.transaction():
        library.set_setting("threshold", threshold)
        library.execute(
            f"UPDATE suggestions SET suggestion = {sure} WHERE suggestion != {sure}", [threshold]
        )


def set_priorities(library: Library, priorities: Mapping[int, float]) -> None:
    """Orders the review queue: the highest first, and the least confident among equals."""
    with library.transaction():
        library.execute("UPDATE suggestions SET priority = 0 WHERE priority != 0")
        library.execute_many(
            "UPDATE suggestions SET priority = ? WHERE id = ?",
            [(float(priority), int(id)) for id, priority in priorities.items()],
        )


def show(library: Library, ids: Ids) -> None:
    """Shows pieces' new predictions or tags at once, and leaves word for their kin."""
    listed = id_list(ids)
    with library.transaction():
        # All of these first, so that the tracks of an album are weighed with each other's news.
        own = _own_predictions(library, ids)
        library.execute_many(
            "UPDATE suggestions SET (own_genre, own_confidence, evidence_hash) = (?, ?, NULL)"
            " WHERE id = ?",
            [(one.genre or "", one.confidence, id) for id, one in own.items()],
        )
        library.execute(
            f"INSERT OR IGNORE INTO changed SELECT id FROM pieces WHERE id {IN_IDS}"
            f" AND album_key NOT IN {NO_ALBUM}",
            [listed],
        )
        _weigh(library, listed, own)


def is_settled(library: Library) -> bool:
    return not library.value(
        "SELECT EXISTS (SELECT 1 FROM changed) OR EXISTS (SELECT 1 FROM unsettled)"
    )


def settle(library: Library, checkpoint: Callable[[], object] = lambda: None) -> None:
    """Brings every suggestion up to date, in short transactions with `checkpoint` between."""
    while not is_settled(library):
        checkpoint()
        _settle_chunk(library)
        library.give_way()


def settle_a_few(library: Library) -> None:
    """As much of `settle` as an edit can wait for."""
    if library.value("SELECT count(*) FROM (SELECT 1 FROM changed LIMIT ?)", [CHUNK]) < CHUNK:
        _settle_chunk(library)


def evidence_for(library: Library, id: int) -> context.Evidence:
    members = [_Member(*row) for row in library.rows(f"{_MEMBERS} WHERE id = ?", [int(id)])]
    return _gather(library, members)[0]


def count_changes(library: Library, own: Mapping[int, Prediction]) -> int:
    """How many of these pieces' suggestions would change, if their own predictions were these."""
    listed, taxonomy, threshold = id_list(own), library.taxonomy, library.threshold
    members = [_Member(*row) for row in library.rows(f"{_MEMBERS} WHERE id {IN_IDS}", [listed])]
    now = dict(library.rows(f"SELECT id, suggestion FROM suggestions WHERE id {IN_IDS}", [listed]))
    return sum(
        (context.weigh(own[one.id], found, taxonomy).suggestion(threshold) or "") != now[one.id]
        for one, found in zip(members, _gather(library, members), strict=True)
    )


def _settle_chunk(library: Library) -> None:
    with library.transaction():
        if library.value("SELECT 1 FROM changed LIMIT 1"):
            _spread(library)
        chunk = library.ids("SELECT id FROM unsettled ORDER BY id LIMIT ?", [CHUNK])
        if len(chunk):
            _weigh(library, id_list(chunk))
            library.execute("DELETE FROM unsettled WHERE id <= ?", [int(chunk[-1])])


def _spread(library: Library) -> None:
    # A decided piece keeps the suggestion it had, until it is undecided again.
    source = "FROM changed CROSS JOIN pieces USING (id)"
    library.execute(
        "INSERT OR IGNORE INTO unsettled SELECT id FROM decisions WHERE +genres = '' AND id IN ("
        " SELECT id FROM changed UNION ALL SELECT id FROM pieces WHERE artist_key IN"
        f" (SELECT artist_key {source} WHERE artist_key NOT IN {NO_ONE})"
        " UNION ALL SELECT id FROM pieces WHERE (album_key, folder_id) IN"
        f" (SELECT album_key, folder_id {source} WHERE album_key NOT IN {NO_ALBUM}))"
    )
    library.execute("DELETE FROM changed")


def _own_predictions(library: Library, ids: Ids) -> dict[int, Prediction]:
    state = library.genre_state
    sql = "SELECT value, own FROM json_each(?) LEFT JOIN predictions p ON p.id = value"
    return {id: decode(text, state) for id, text in library.rows(sql, [id_list(ids)])}


def _weigh(library: Library, listed: str, known: dict[int, Prediction] | None = None) -> None:
    members = [_Member(*row) for row in library.rows(f"{_MEMBERS} WHERE id {IN_IDS}", [listed])]
    news = {}
    for member, found in zip(members, _gather(library, members), strict=True):
        digest = zlib.crc32(repr(found).encode()) if any(found) else 0
        if digest != member.evidence_hash:
            news[member.id] = found, digest
    taxonomy, threshold = library.taxonomy, library.threshold
    known = known or _own_predictions(library, news)
    summaries, details = [], []
    for id, (found, digest) in news.items():
        own = known[id]
        shown = context.weigh(own, found, taxonomy) if digest else own
        suggestion = shown.suggestion(threshold) or ""
        summaries.append((suggestion, *_summary(shown), *_summary(own), digest, id))
        details.append((None if shown is own else encode(shown), id))
    library.execute_many(
        "UPDATE suggestions SET (suggestion, genre, confidence, domain, domain_confidence,"
        " own_genre, own_confidence, own_domain, own_domain_confidence, evidence_hash)"
        " = (?, ?, ?, ?, ?, ?, ?, ?, ?, ?) WHERE id = ?",
        summaries,
    )
    library.execute_many(
        "UPDATE predictions SET shown = ?1 WHERE id = ?2 AND shown IS NOT ?1", details
    )


def _summary(of: Prediction) -> tuple[Any, ...]:
    return of.genre or "", of.confidence, of.domain or "", of.domain_confidence


def _gather(library: Library, members: list[_Member]) -> list[context.Evidence]:
    listed = id_list(member.id for member in members)
    artists: dict[str, Counter[str]] = defaultdict(Counter)
    for artist, genres, count in library.rows(
        "SELECT artist_key, d.genres, count(*) FROM pieces CROSS JOIN decisions d USING (id)"
        f" WHERE artist_key IN (SELECT artist_key FROM pieces WHERE id {IN_IDS}"
        f" AND artist_key NOT IN {NO_ONE}) AND {FROM_PEOPLE}"
        " AND id NOT IN (SELECT id FROM pieces WHERE removed) GROUP BY 1, 2",
        [listed],
    ):
        artists[artist].update(dict.fromkeys(split_slugs(genres), count))
    albums: dict[tuple[str, int], list[_Member]] = defaultdict(list)
    for row in library.rows(
        f"{_MEMBERS} WHERE NOT removed AND id IN (SELECT id FROM"
        f" (SELECT DISTINCT album_key AS a, folder_id AS f FROM pieces WHERE id {IN_IDS}"
        f" AND album_key NOT IN {NO_ALBUM}) CROSS JOIN pieces ON album_key = a AND folder_id = f"
        " WHERE NOT EXISTS (SELECT 1 FROM pieces WHERE album_key = a AND folder_id = f"
        f" LIMIT 1 OFFSET {LARGEST_ALBUM}))",
        [listed],
    ):
        track = _Member(*row)
        albums[track.album, track.folder].append(track)
    return [
        _evidence(member, albums.get((member.album, member.folder), []), artists.get(member.artist))
        for member in members
    ]


def _evidence(
    member: _Member, album: list[_Member], artist: Counter[str] | None
) -> context.Evidence:
    labelled: dict[str, int] = {}
    heard: dict[str, float] = {}
    for track in album:
        if track.id != member.id:
            for slug in split_slugs(track.decided or track.tags):
                labelled[slug] = labelled.get(slug, 0) + 1
            if track.own_genre:
                heard[track.own_genre] = heard.get(track.own_genre, 0) + track.own_confidence
    own = () if member.removed else split_slugs(member.decided)
    others = {slug: n - (slug in own) for slug, n in (artist or {}).items() if n > (slug in own)}
    return context.Evidence(split_slugs(member.tags), labelled, heard, others)
