"""The shown prediction: the content's own, weighed with its context.

A change to one piece reaches its album and artist lazily. An edit weighs a few at once; `refresh`
does the rest, and whatever acts on suggestions calls it first.
"""

import pickle
import zlib
from collections.abc import Callable, Mapping
from typing import Any

from genredesk.context.weighing import Weighed, weigh
from genredesk.errors import GenreDeskError
from genredesk.library.catalogue.scan_results import encode
from genredesk.library.db.connection import Library
from genredesk.library.db.values import IN_IDS, Ids, id_list
from genredesk.library.predictions import related
from genredesk.library.predictions.related import FROM_PEOPLE as FROM_PEOPLE
from genredesk.library.predictions.store import UNANALYSED, decode
from genredesk.models.prediction import Prediction

LOWEST_THRESHOLD = 0.5  # so that a sure genre's domain is the sure domain
CHUNK = 400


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
    """Shows pieces' new predictions or tags at once, and leaves word for their album and artist."""
    listed = id_list(ids)
    with library.transaction():
        # A new piece with no content, tag or decision has nothing to tell them.
        library.execute(
            "INSERT OR IGNORE INTO changed SELECT id FROM pieces CROSS JOIN suggestions USING (id)"
            f" CROSS JOIN decisions d USING (id) WHERE id {IN_IDS}"
            " AND coalesce(album_id, artist_id)"
            " AND (evidence_hash NOTNULL OR analysis > '' OR tag_slugs > '' OR +d.genres > '')",
            [listed],
        )
        # All of these first, so that the tracks of an album are weighed with each other's news.
        own = _own_predictions(library, ids)
        library.execute_many(
            "UPDATE suggestions SET (own_genre, evidence_hash) = (?, NULL) WHERE id = ?",
            [(one.genre or "", id) for id, one in own.items()],
        )
        _weigh(library, ids, own)


def mark_stale(library: Library, ids: Ids) -> None:
    """Leaves new predictions to `refresh`, which weighs each once if the whole library changes."""
    listed = id_list(ids)
    library.execute(f"UPDATE suggestions SET evidence_hash = NULL WHERE id {IN_IDS}", [listed])
    for table in "changed", "unsettled":
        library.execute(f"INSERT OR IGNORE INTO {table} SELECT value FROM json_each(?)", [listed])


def is_fresh(library: Library) -> bool:
    return not library.value(
        "SELECT EXISTS (SELECT 1 FROM changed) OR EXISTS (SELECT 1 FROM unsettled)"
    )


def refresh(
    library: Library,
    checkpoint: Callable[[], object] = lambda: None,
    report: Callable[[int, int], object] | None = None,
) -> None:
    """Brings every suggestion up to date, in short transactions with `checkpoint` between.

    `report` is told how many pieces are done, and of how many.
    """
    done = 0
    while not is_fresh(library):
        checkpoint()
        done += _refresh_chunk(library)
        if report:
            report(done, done + library.value("SELECT count(*) FROM unsettled"))
        library.give_way()


def refresh_a_few(library: Library) -> None:
    """As much of `refresh` as an edit can wait for."""
    if library.value("SELECT count(*) FROM (SELECT 1 FROM changed LIMIT ?)", [CHUNK]) < CHUNK:
        _refresh_chunk(library, CHUNK // 4)


def with_context(library: Library, own: Mapping[int, Prediction]) -> dict[int, Prediction]:
    """What these pieces would show if their own predictions were these. Nothing is stored."""
    ids, shown = list(own), dict[int, Prediction]()
    for start in range(0, len(ids), CHUNK):
        found = related.gather(library, ids[start : start + CHUNK], own)
        weighed = weigh([own[id] for id in found], [*found.values()], library.genre_state)
        shown |= {id: one.prediction for id, one in zip(found, weighed, strict=True)}
    return shown


def _refresh_chunk(library: Library, size: int = CHUNK) -> int:
    with library.transaction():
        if library.value("SELECT 1 FROM changed LIMIT 1"):
            _spread(library)
        chunk = library.ids("SELECT id FROM unsettled ORDER BY id LIMIT ?", [size])
        if len(chunk):
            _weigh(library, chunk)
            library.execute("DELETE FROM unsettled WHERE id <= ?", [int(chunk[-1])])
    return len(chunk)


def _spread(library: Library) -> None:
    # A decided piece keeps the suggestion it had, until it is undecided again.
    source = "FROM changed CROSS JOIN pieces USING (id)"
    library.execute(
        "INSERT OR IGNORE INTO unsettled SELECT id FROM decisions WHERE +genres = '' AND id IN ("
        " SELECT id FROM changed"
        f" UNION ALL SELECT id FROM pieces WHERE artist_id IN (SELECT artist_id {source})"
        f" UNION ALL SELECT id FROM pieces WHERE album_id IN (SELECT album_id {source}))"
    )
    library.execute("DELETE FROM changed")


def _own_predictions(library: Library, ids: Ids) -> dict[int, Prediction]:
    state = library.genre_state
    sql = "SELECT value, own FROM json_each(?) LEFT JOIN predictions p ON p.id = value"
    return {id: decode(text, state) for id, text in library.rows(sql, [id_list(ids)])}


def _weigh(library: Library, ids: Ids, own: dict[int, Prediction] | None = None) -> None:
    found = related.gather(library, ids, own)
    sql = f"SELECT id, evidence_hash FROM suggestions WHERE id {IN_IDS}"
    digests = {id: zlib.crc32(pickle.dumps(evidence)) for id, evidence in found.items()}
    stale = [id for id, stored in library.rows(sql, [id_list(found)]) if stored != digests[id]]
    own, threshold = own or _own_predictions(library, stale), library.threshold
    weighed = weigh([own[id] for id in stale], [found[id] for id in stale], library.genre_state)
    results = list(zip(stale, weighed, strict=True))
    library.execute_many(
        "UPDATE suggestions SET (suggestion, style, style_confidence, tag_support,"
        " genre, confidence, domain, domain_confidence,"
        " own_genre, own_confidence, own_domain, own_domain_confidence, evidence_hash)"
        " = (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?) WHERE id = ?",
        [(*_columns(one, threshold), *_summary(own[id]), digests[id], id) for id, one in results],
    )
    library.execute_many(
        f"INSERT INTO predictions VALUES (?1, '', '{UNANALYSED}', ?2)"
        " ON CONFLICT (id) DO UPDATE SET shown = ?2 WHERE shown IS NOT ?2",
        [(id, encode(one.prediction)) for id, one in results if one.prediction is not own[id]],
    )
    library.execute(
        f"UPDATE predictions SET shown = NULL WHERE id {IN_IDS} AND shown NOTNULL",
        [id_list(id for id, one in results if one.prediction is own[id])],
    )


def _columns(weighed: Weighed, threshold: float) -> tuple[Any, ...]:
    shown = weighed.prediction
    style = shown.style or "", shown.style_confidence
    return shown.suggestion(threshold) or "", *style, int(weighed.tag_support), *_summary(shown)


def _summary(of: Prediction) -> tuple[Any, ...]:
    return of.genre or "", of.confidence, of.domain or "", of.domain_confidence
