"""Gives the decision of a piece whose file is gone to a piece that has the same music.

That is how a decision survives copy, scan, delete. The old row is hidden, not deleted: if its file
was only out of reach, it comes back with its own decision, and the copy gets back what it had.
"""

import json
import os
from collections.abc import Callable
from functools import cache
from typing import NamedTuple

from genredesk.library.catalogue import corrections
from genredesk.library.catalogue.availability import HIDDEN, LEFT_ITS_FILE, is_attached
from genredesk.library.db.connection import Library
from genredesk.library.db.schema import JOURNALLED
from genredesk.library.db.values import IN_IDS, id_list, text_list
from genredesk.library.fields.registry import from_columns
from genredesk.library.identity import doubts
from genredesk.library.identity.matching import MOST_COPIES
from genredesk.library.identity.music import Identity, identify, stored_music
from genredesk.stored_paths import SEPARATOR

_BY_A_PERSON = 2  # the least authority that a person's decision has
_DECISION = ", ".join(JOURNALLED["decisions"])
_JOURNAL = ", ".join(f"{s}_{column}" for s in ("old", "new") for column in JOURNALLED["decisions"])
_ANY_BATCH = "batch_id IN (SELECT id FROM batches)"  # a journal's index begins with the batch
_HAS_DECISION = "EXISTS (SELECT 1 FROM decisions d WHERE d.id = p.id AND genres || words > '')"

# Its file is there, but no music can be read from it, as when a book's last tune was cut out.
_IS_EMPTIED = "error NOTNULL AND kind > '' AND stamp > ''"

# How a live piece `c` may be found from the lost piece `p`. ?1 is the first id of this scan.
_LIVE = "NOT +c.offline AND NOT +c.removed AND c.id != p.id AND (p.offline OR c.error ISNULL)"
_UNDER_ITS_NAME = (
    "c.folder_id = p.folder_id AND c.name > stem(p.name)"
    " AND c.name < CAST(stem(p.name) || x'ff' AS BLOB) AND p.number = 0 AND c.id > p.id"
    " AND NOT EXISTS (SELECT 1 FROM pieces WHERE (folder_id, name, number) ="
    " (c.folder_id, c.name, 1) AND NOT offline) AND (c.name != p.name OR c.kind = 'recording')"
)
_UNDER_ITS_TITLE = "c.title_key = p.title_key AND c.id >= ?1 AND +p.kind != 'recording'"
_ASKED_ABOUT = "c.id IN (SELECT id FROM doubts WHERE earlier = p.id)"
_CLUES = (
    _ASKED_ABOUT,
    "c.music_hash = p.music_hash",
    "c.copy_group = p.copy_group",
    _UNDER_ITS_NAME,
    _UNDER_ITS_TITLE,
)


class _Piece(NamedTuple):
    id: int
    path: bytes
    genres: str
    origin: str
    words: str
    scope: str

    @property
    def authority(self) -> int:
        """A person's decision beats an accepted one, and the narrower of two beats the wider."""
        if not self.genres or self.origin == "accepted":
            return int(bool(self.genres))
        return _BY_A_PERSON + {"artist": 0, "album": 1}.get(self.scope, 2)

    def contradicts(self, other: "_Piece") -> bool:
        return self.authority == other.authority >= _BY_A_PERSON and self.genres != other.genres


_PIECES = (
    "SELECT c.id, CAST(f.path || c.name AS BLOB), genres, origin, words, scope FROM {}"
    " JOIN folders f ON f.id = c.folder_id JOIN decisions d ON d.id = c.id"
)


def hand_over(library: Library, first_new: int, watch: Callable[[int, int], object]) -> list[int]:
    """Ends a scan, whose new pieces have ids from `first_new`. Gives the pieces that took over.

    `watch` is told how many lost pieces have been sought, and of how many. It may raise to stop.
    """
    library.define("stem", lambda name: (name.rpartition(b".")[0] or name) + b".")
    found = " OR ".join(f"EXISTS (SELECT 1 FROM pieces c WHERE {c} AND {_LIVE})" for c in _CLUES)
    library.define("is_attached", cache(is_attached))
    ids = library.ids(
        "SELECT p.id FROM pieces p CROSS JOIN folders f ON f.id = folder_id"
        f" WHERE (offline OR {_IS_EMPTIED}) AND NOT removed"
        f" AND iif(is_attached(mount), {found}, 0)",
        [first_new],
    ).tolist()
    successors = []
    for start in range(0, len(ids), MOST_COPIES):
        watch(start, len(ids))
        with library.transaction():
            successors += [_seek(library, id, first_new) for id in ids[start : start + MOST_COPIES]]
        library.give_way()
    _hide_what_holds_nothing(library)
    return [id for id in successors if id]


def take_back(library: Library, id: int, *, is_same_file: bool) -> None:
    """The piece's music is at its old place again. What was decided of the copy since stays."""
    [(successor, batch_id, before)] = library.rows(
        "SELECT successor, batch_id, before FROM handovers WHERE id = ?", [id]
    )
    library.execute("DELETE FROM handovers WHERE id = ?", [id])
    later = "batch_id IN (SELECT id FROM batches WHERE id > ?)"
    is_used = any(
        library.value(f"SELECT 1 FROM {table} WHERE {later} AND id = ?", [batch_id, successor])
        for table in ("decisions_journal", "writes_journal")
    )
    if before and is_same_file and not is_used:
        decision, journal = json.loads(before)
        _set_decision(library, successor, decision, journal)


def _seek(library: Library, id: int, first_new: int) -> int | None:
    lost = _piece(library, id)
    candidates: dict[_Piece, str] = {}
    asked: list[_Piece] = []
    for clue in _CLUES:
        rows = library.rows(
            f"{_PIECES.format('pieces p CROSS JOIN pieces c')} WHERE p.id = ?2 AND {clue}"
            f" AND {_LIVE} AND ?1 NOTNULL ORDER BY c.name != p.name, c.id DESC LIMIT {MOST_COPIES}",
            [first_new, id],
        )
        found = list(map(_Piece._make, rows))
        asked += found if clue == _ASKED_ABOUT else []
        candidates |= {one: clue for one in found if candidates.get(one) != _UNDER_ITS_NAME}
    music = stored_music(library, f"p.id {IN_IDS}", id_list([id, *(c.id for c in candidates)]))
    same, doubtful = {}, []
    for one, clue in candidates.items():
        in_place = clue in (_UNDER_ITS_NAME, _UNDER_ITS_TITLE)
        identity, similarity = identify(music[id], music[one.id], in_place=in_place)
        # To decide a doubtful piece as the earlier one was decided is to say that it is that one.
        is_vouched = one in asked and one.authority >= _BY_A_PERSON and one.genres == lost.genres
        if identity == Identity.SAME or is_vouched:
            same[one] = music[id].music_hash == music[one.id].music_hash, similarity
        elif identity == Identity.DOUBTFUL and (clue == _UNDER_ITS_NAME or not music[id].packed):
            doubtful.append(one)
        elif clue == _UNDER_ITS_NAME:
            doubts.drop(library, one.id, id)
    if not same:
        if doubtful and lost.genres:
            doubts.note(library, doubtful[0].id, id)
        return None
    parts = set(lost.path.split(SEPARATOR))
    successor = max(
        same,
        key=lambda one: (
            same[one],
            not one.contradicts(lost),
            one.authority < _BY_A_PERSON,
            os.path.basename(one.path) == os.path.basename(lost.path),  # noqa: PTH119
            one.id >= first_new,
            len(parts & set(one.path.split(SEPARATOR))),
            one.id,
        ),
    )
    if successor.contradicts(lost) and not doubts.is_answered(library, successor.id, id):
        doubts.note(library, successor.id, id, is_conflict=True)
        return None
    _succeed(library, lost.id, successor.id)
    return successor.id


def share(library: Library, image: int, tracks: list[int]) -> None:
    """What was decided of a disc image as a whole goes to each of its tracks."""
    for track in tracks:
        inherit(library, image, track)
    _retire(library, image, tracks[0], None)


def inherit(library: Library, source: int, successor: int) -> str | None:
    """Merges one decision into another. Gives what the successor had before, if it changed."""
    giver, taker = _piece(library, source), _piece(library, successor)
    own, other = _decision(library, successor), _decision(library, source)
    own_journal, other_journal = _journal(library, successor), _journal(library, source)
    is_inherited = giver.authority > taker.authority or not (taker.genres or taker.words)
    merged = _merged(other, own) if is_inherited else _merged(own, other)
    # With its history, so that undoing the decision undoes it here too.
    journal = (other_journal or own_journal) if is_inherited else own_journal
    if (merged, journal) == (own, own_journal):
        return None
    _set_decision(library, successor, merged, journal)
    return json.dumps([own, own_journal])


def _succeed(library: Library, lost: int, successor: int) -> None:
    _retire(library, lost, successor, inherit(library, lost, successor))
    library.execute(
        "INSERT OR IGNORE INTO trusted SELECT ?, is_trusted FROM trusted WHERE id = ?",
        [successor, lost],
    )
    _keep_corrections(library, lost, successor)
    _keep_written(library, lost, successor)


def _retire(library: Library, lost: int, successor: int, before: str | None) -> None:
    library.execute("UPDATE handovers SET successor = ? WHERE successor = ?", [successor, lost])
    library.execute(
        "REPLACE INTO handovers VALUES (?, ?, (SELECT coalesce(max(id), 0) FROM batches), ?)",
        [lost, successor, before],
    )
    library.execute(
        f"UPDATE pieces SET removed = {HIDDEN}, offline = {LEFT_ITS_FILE} WHERE id = ?", [lost]
    )
    library.execute("INSERT OR IGNORE INTO changed VALUES (?), (?)", [lost, successor])


def _piece(library: Library, id: int) -> _Piece:
    return _Piece._make(library.rows(f"{_PIECES.format('pieces c')} WHERE c.id = ?", [id])[0])


def _merged(winner: dict[str, str], loser: dict[str, str]) -> dict[str, str]:
    """The winner's genres, and the tags and notes of both."""
    tags = list(dict.fromkeys(json.loads(winner["tags"]) + json.loads(loser["tags"])))
    note = "\n".join(dict.fromkeys(filter(None, [winner["note"], loser["note"]])))
    if (tags, note) == (json.loads(winner["tags"]), winner["note"]):
        return winner
    words = winner["words"] + loser["words"]
    return winner | {"tags": text_list(tags), "note": note, "words": words}


def _decision(library: Library, id: int) -> dict[str, str]:
    [values] = library.rows(f"SELECT {_DECISION} FROM decisions WHERE id = ?", [id])
    return dict(zip(JOURNALLED["decisions"], values, strict=True))


def _journal(library: Library, id: int) -> list[list[object]]:
    sql = f"SELECT batch_id, {_JOURNAL} FROM decisions_journal WHERE {_ANY_BATCH} AND id = ?"
    return [list(row) for row in library.rows(f"{sql} ORDER BY batch_id", [id])]


def _set_decision(
    library: Library, id: int, decision: dict[str, str], journal: list[list[object]]
) -> None:
    settings = ", ".join(f"{column} = :{column}" for column in decision)
    library.execute(f"UPDATE decisions SET {settings} WHERE id = :id", decision | {"id": id})
    library.execute(f"DELETE FROM decisions_journal WHERE {_ANY_BATCH} AND id = ?", [id])
    marks = ", ".join("?" * (2 + 2 * len(decision)))
    library.execute_many(
        f"INSERT INTO decisions_journal (id, batch_id, {_JOURNAL}) VALUES ({marks})",
        [[id, *row] for row in journal],
    )
    library.execute("INSERT OR IGNORE INTO changed VALUES (?)", [id])


def _keep_corrections(library: Library, lost: int, successor: int) -> None:
    if theirs := library.value("SELECT corrected FROM corrections WHERE id = ?", [lost]):
        own = library.value("SELECT corrected FROM corrections WHERE id = ?", [successor]) or "{}"
        from_file = from_columns(library.db.table("pieces").get(successor))
        library.execute(
            "INSERT INTO corrections VALUES (?, ?2, ?) ON CONFLICT DO UPDATE SET corrected = ?2",
            [successor, json.dumps(json.loads(theirs) | json.loads(own)), json.dumps(from_file)],
        )
        corrections.show(library, [successor])


def _keep_written(library: Library, lost: int, successor: int) -> None:
    """What was written to the old file before it was copied can be undone in the copy.

    A suggestion that was written is no evidence there either.
    """
    library.execute(
        f"UPDATE OR IGNORE writes_journal SET id = ?1 WHERE {_ANY_BATCH} AND id = ?2"
        " AND (SELECT music_hash, file_genres FROM pieces WHERE id = ?1)"
        " = (SELECT music_hash, file_genres FROM pieces WHERE id = ?2)",
        [successor, lost],
    )
    library.execute(
        "UPDATE pieces AS c SET (suggested_genres, tag_slugs, tag_domains, tag_unknown) ="
        " (p.suggested_genres, p.tag_slugs, p.tag_domains, p.tag_unknown) FROM pieces p"
        " WHERE c.id = ? AND p.id = ? AND c.file_genres = p.file_genres"
        " AND p.suggested_genres != '[]'",
        [successor, lost],
    )


def _hide_what_holds_nothing(library: Library) -> None:
    """Music that left its file is listed as offline only for the sake of a decision."""
    wanted = f"iif({_HAS_DECISION}, 0, {HIDDEN})"
    ids = library.ids(
        f"SELECT id FROM pieces p WHERE offline AND offline = {LEFT_ITS_FILE}"
        f" AND removed IN (0, {HIDDEN}) AND removed != {wanted}"
        " AND id NOT IN (SELECT id FROM handovers)"
    )
    if len(ids):
        sql = f"UPDATE pieces AS p SET removed = {wanted} WHERE id {IN_IDS}"
        library.execute(sql, [id_list(ids)])
