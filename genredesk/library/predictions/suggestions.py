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
from genredesk.library.predictions.store import UNANALYSED, decode
from genredesk.models.prediction import Prediction

LOWEST_THRESHOLD = 0.5  # so that a sure genre's domain is the sure domain
DEFAULT_BACKED = 0.65  # docs/evaluation/context.md gives the reason
CHUNK = 400


def backed_threshold(library: Library) -> float:
    """What stands for `library.threshold` where a well-known name or the tag backs the answer."""
    return float(library.setting("backed_threshold", library.setting("threshold", DEFAULT_BACKED)))


def set_threshold(library: Library, threshold: float, backed: float | None = None) -> None:
    """Without `backed`, one threshold holds for all pieces."""
    backed = min(threshold, backed or threshold)
    if not LOWEST_THRESHOLD <= backed <= threshold <= 1:
        raise GenreDeskError(f"The threshold must be between {LOWEST_THRESHOLD} and 1")
    least = "iif(is_backed, ?2, ?1)"
    sure = f"iif(confidence >= {least}, genre, iif(domain_confidence >= {least}, domain, ''))"
    with library.transaction():
        library.set_setting("threshold", threshold)
        library.set_setting("backed_threshold", backed)
        library.execute(
            f"UPDATE suggestions SET suggestion = {sure} WHERE suggestion != {sure}",
            [threshold, backed],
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
        telling = library.ids(
            "SELECT id FROM pieces CROSS JOIN suggestions USING (id)"
            f" CROSS JOIN decisions d USING (id) WHERE id {IN_IDS}"
            " AND coalesce(album_id, artist_id)"
            " AND (evidence_hash NOTNULL OR analysis > '' OR tag_slugs > '' OR +d.genres > '')",
            [listed],
        )
        library.execute(
            _marking_related("SELECT value AS id FROM json_each(?)") + f" AND id NOT {IN_IDS}",
            [id_list(telling), listed],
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
    for table in "changed", "stale":
        library.execute(f"INSERT OR IGNORE INTO {table} SELECT value FROM json_each(?)", [listed])


def is_fresh(library: Library) -> bool:
    return not library.value(
        "SELECT EXISTS (SELECT 1 FROM changed) OR EXISTS (SELECT 1 FROM stale)"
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
            report(done, done + library.value("SELECT count(*) FROM stale"))
        library.give_way()


def refresh_a_few(library: Library) -> None:
    """As much of `refresh` as an edit can wait for."""
    if library.value("SELECT count(*) FROM (SELECT 1 FROM changed LIMIT ?)", [CHUNK]) < CHUNK:
        _refresh_chunk(library, CHUNK // 4)


def suggested_if(library: Library, own: Mapping[int, Prediction]) -> dict[int, str]:
    """These pieces' suggestions, or "", if their own predictions were these. Nothing is stored."""
    ids, suggested, thresholds = list(own), dict[int, str](), _thresholds(library)
    for start in range(0, len(ids), CHUNK):
        found = related.gather(library, ids[start : start + CHUNK], own)
        weighed = weigh([own[id] for id in found], [*found.values()], library.genre_state)
        for id, one in zip(found, weighed, strict=True):
            suggested[id] = _suggestion(one, thresholds)
    return suggested


def _refresh_chunk(library: Library, size: int = CHUNK) -> int:
    with library.transaction():
        if library.value("SELECT 1 FROM changed LIMIT 1"):
            library.execute(_marking_related("SELECT id FROM changed"))
            library.execute("DELETE FROM changed")
        chunk = library.ids("SELECT id FROM stale ORDER BY id LIMIT ?", [size])
        if len(chunk):
            _weigh(library, chunk)
            library.execute("DELETE FROM stale WHERE id <= ?", [int(chunk[-1])])
    return len(chunk)


def _marking_related(pieces: str) -> str:
    """SQL that marks the pieces which a query selects, with their albums and artists."""
    # A decided piece keeps the suggestion it had, until it is undecided again.
    return (
        "WITH news AS (SELECT id, album_id, artist_id"
        f" FROM ({pieces}) CROSS JOIN pieces USING (id))"
        " INSERT OR IGNORE INTO stale SELECT id FROM decisions WHERE +genres = '' AND id IN ("
        " SELECT id FROM news"
        " UNION ALL SELECT id FROM pieces WHERE artist_id IN (SELECT artist_id FROM news)"
        " UNION ALL SELECT id FROM pieces WHERE album_id IN (SELECT album_id FROM news))"
    )


def _own_predictions(library: Library, ids: Ids) -> dict[int, Prediction]:
    state = library.genre_state
    sql = "SELECT value, own FROM json_each(?) LEFT JOIN predictions p ON p.id = value"
    return {id: decode(text, state) for id, text in library.rows(sql, [id_list(ids)])}


def _weigh(library: Library, ids: Ids, own: dict[int, Prediction] | None = None) -> None:
    found = related.gather(library, ids, own)
    sql = f"SELECT id, evidence_hash FROM suggestions WHERE id {IN_IDS}"
    digests = {id: zlib.crc32(pickle.dumps(evidence)) for id, evidence in found.items()}
    stale = [id for id, stored in library.rows(sql, [id_list(found)]) if stored != digests[id]]
    own, thresholds = own or _own_predictions(library, stale), _thresholds(library)
    weighed = weigh([own[id] for id in stale], [found[id] for id in stale], library.genre_state)
    results = list(zip(stale, weighed, strict=True))
    library.execute_many(
        "UPDATE suggestions SET (suggestion, style, style_confidence, tag_support, is_backed,"
        " genre, confidence, domain, domain_confidence,"
        " own_genre, own_confidence, own_domain, own_domain_confidence, evidence_hash)"
        " = (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?) WHERE id = ?",
        [(*_columns(one, thresholds), *_summary(own[id]), digests[id], id) for id, one in results],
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


def _thresholds(library: Library) -> dict[bool, float]:
    """By whether the answer is backed."""
    return {False: library.threshold, True: backed_threshold(library)}


def _suggestion(weighed: Weighed, thresholds: Mapping[bool, float]) -> str:
    return weighed.prediction.suggestion(thresholds[weighed.is_backed]) or ""


def _columns(weighed: Weighed, thresholds: Mapping[bool, float]) -> tuple[Any, ...]:
    shown, support = weighed.prediction, (int(weighed.tag_support), weighed.is_backed)
    style = shown.style or "", shown.style_confidence
    return _suggestion(weighed, thresholds), *style, *support, *_summary(shown)


def _summary(of: Prediction) -> tuple[Any, ...]:
    return of.genre or "", of.confidence, of.domain or "", of.domain_confidence
