"""What an artist is: all the spellings of one name. "Various Artists" and "Trad." are none."""

from functools import cache
from typing import TYPE_CHECKING

from genredesk.context.credits import implied_artist
from genredesk.context.evidence import Labels
from genredesk.library.catalogue import albums
from genredesk.library.db.values import IN_IDS, Ids, id_list
from genredesk.library.fields import changes
from genredesk.library.fields.registry import CREDITS
from genredesk.library.predictions.related import file_name, folder_names
from genredesk.names.lookup import artist_key

if TYPE_CHECKING:
    from sqlite_utils import Database

_NAMED = [credit for credit in CREDITS if credit != "artist"]  # in order of precedence
_IDS = ", ".join(f"{credit}_id" for credit in ["artist", *_NAMED])


def assign(db: "Database", ids: Ids) -> None:
    """Files pieces under their artists, and then their albums.

    Each credit's `_id` is null where it names nobody. `artist_id` is the first that names somebody,
    and else whom the file's name or folders imply.
    """

    @cache
    def artist_id(name: str) -> int | None:
        if not name or not (key := artist_key(name)):
            return None
        db.execute("INSERT OR IGNORE INTO artists (key, name) VALUES (?, ?)", [key, name])
        return int(db.execute("SELECT id FROM artists WHERE key = ?", [key]).fetchone()[0])

    ids = list(ids)
    select = (
        f"SELECT p.id, title, album, name, path, {', '.join(_NAMED)}"
        f" FROM pieces p JOIN folders f ON f.id = folder_id WHERE p.id {IN_IDS}"
    )
    rows = []
    for id, title, album, name, folder, *names in db.execute(select, [id_list(ids)]).fetchall():
        credited = list(map(artist_id, names))
        if not (artist := next(filter(None, credited), None)):
            labels = Labels("", "", "", title, album, file_name(name), folder_names(folder))
            artist = artist_id(implied_artist(labels))
        rows.append((id, artist, *credited))
    marks = ", ".join(f"?{place + 2}" for place in range(len(CREDITS)))
    db.conn.executemany(
        f"UPDATE pieces SET ({_IDS}) = ({marks}) WHERE id = ?1 AND ({_IDS}) IS NOT ({marks})", rows
    )
    albums.assign(db, ids)
    changes.record(db, ids)
