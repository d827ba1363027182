"""Pieces that may be the music of an earlier decision. A person settles that in review."""

from genredesk.library.db.connection import Library
from genredesk.library.db.values import IN_IDS, Ids, id_list, split_slugs
from genredesk.paths import display_path
from genredesk.stored_paths import to_path

IN_DOUBT = "+p.id IN (SELECT id FROM open_doubts)"  # SQL, of the piece `p`


def note(library: Library, id: int, earlier: int, *, is_conflict: bool = False) -> None:
    """`is_conflict`: it is the same music, but people decided the two differently."""
    library.execute("REPLACE INTO doubts VALUES (?, ?, ?)", [id, earlier, is_conflict])


def drop(library: Library, id: int, earlier: int) -> None:
    library.execute("DELETE FROM doubts WHERE id = ? AND earlier = ?", [id, earlier])


def answer(library: Library, ids: Ids) -> None:
    """A person has decided these pieces again, if only as they were."""
    library.execute(
        f"UPDATE doubts SET is_conflict = NULL WHERE is_conflict AND id {IN_IDS}", [id_list(ids)]
    )


def is_answered(library: Library, id: int, earlier: int) -> bool:
    sql = "SELECT 1 FROM doubts WHERE id = ? AND earlier = ? AND is_conflict ISNULL"
    return bool(library.value(sql, [id, earlier]))


def count(library: Library) -> int:
    sql = "SELECT count(*) FROM open_doubts JOIN pieces USING (id) WHERE NOT offline + removed"
    return int(library.value(sql))


def earlier_genres(library: Library, id: int) -> tuple[str, ...]:
    """What the piece that this one may be was decided as. Empty if there is no doubt."""
    sql = "SELECT genres FROM open_doubts q JOIN decisions d ON d.id = earlier WHERE q.id = ?"
    return split_slugs(library.value(sql, [int(id)]) or "")


def describe(library: Library, ids: Ids) -> dict[int, str]:
    """By id, for those of the pieces that are in doubt: what the person is asked."""
    rows = library.rows(
        "SELECT q.id, is_conflict, e.title, CAST(f.path || e.name AS BLOB), d.genres"
        " FROM open_doubts q JOIN pieces e ON e.id = earlier JOIN folders f ON f.id = e.folder_id"
        f" JOIN decisions d ON d.id = earlier WHERE q.id {IN_IDS}",
        [id_list(ids)],
    )
    questions = {}
    for id, is_conflict, title, path, genres in rows:
        names = "; ".join(map(library.genre_state.all.name, split_slugs(genres)))
        earlier = f"“{title}” ({display_path(to_path(path).name)})"
        questions[id] = (
            f"A copy that is now gone, {earlier}, was decided as {names}"
            if is_conflict
            else f"This may be a new version of {earlier}, which was decided as {names}"
        )
    return questions
