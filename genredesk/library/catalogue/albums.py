"""What an album is, and which one each piece is in.

An album is the pieces with one album name and one album artist in one folder, or in its disc
folders. A piece that moves stays in its album. `pieces.album_id` is null where there is none.
The numbered tracks of a folder are an album too, if they name neither album nor artist.
"""

import os
import re
from collections.abc import Mapping
from functools import cache, lru_cache
from typing import TYPE_CHECKING, Any

from genredesk.folding import fold, folded_words
from genredesk.library.db.values import IN_IDS, Ids, id_list
from genredesk.paths import display_path
from genredesk.stored_paths import SEPARATOR, to_path

if TYPE_CHECKING:
    from sqlite_utils import Database

# More pieces than these under one name are a heap, not an album.
MOST_IN_A_FOLDER = 100
MOST_PIECES = 400

_DISC = (
    r"(?:cd|dis[ck]o?|disque|dvd|sacd|lp|vinyl|side|seite)[ ._#-]{0,3}"
    r"(?:\d{1,3}|(?<![a-z])(?:[a-f]|[ivx]{1,4}|one|two|three|four|five|six))(?![^\W_])"
)
_DISC_FOLDER = re.compile(rf"(?i)\W*(?:{_DISC}.*|\d\d?|bonus(?: ?(?:cd|dis[ck]|tracks))?\W*)")
_DISC_SUFFIX = re.compile(rf"(?i)(?<![^\W_]){_DISC}(?= ?(?:$|[-–:/)\]}}(]|of \d))")
_NO_NAME = re.compile(
    r"(?:(?:unknown|untitled|unnamed|no|non|new|unbekannte[sr]?|onbekend|sin|sans|senza|okant) ?)?"
    r"(?:album(?: name| title)?|dis[ck]|(?:audio )?cd|title|titel|titre|titulo|titolo)?"
    r"(?: (?:unknown|inconnu|desconocido|desconhecido|sconosciuto))?(?: tracks)?"
    r"|(?:unknown|unbekanntes) (?:album|disc) [\d apm]+|album (?:inconnu|desconocido) [\d ]+"
    r"|none|null|n a|misc|miscellaneous|various(?: artists)?|singles?|downloads?|music|mp3s?"
    r"|youtube|other|unsorted|(?:https? )?www .*|неизвестныи альбом|不明なアルバム|未知专辑"
)
# Many artists have an album of such a name, so it takes the artist to tell them apart.
_COMMON_NAME = re.compile(
    r"(?:the )?(?:very )?(?:greatest hits|best of|best|hits|live|unplugged|demos?|collection|gold"
    r"|essentials?|anthology|singles|ep|b sides|rarities|remixes|christmas)(?: vol\w*)?(?: \d| i+)?"
)

_NUMBERED_TRACK = re.compile(
    rb"(?i)(?:audio ?)?(?:track|titel|piste|pista)[ _]?\d|\d\d(?: | ?- ?|\. )\D"
)

_PIECES = (
    "SELECT p.id, path, album, album_artist_id, artist_id, album_group, name FROM pieces p"
    f" JOIN folders f ON f.id = folder_id WHERE p.id {IN_IDS}"
    " AND (album > '' OR album_group OR kind = 'recording' AND artist_id ISNULL)"
)


def assign(db: "Database", ids: Ids) -> None:
    """Files pieces under their albums, after a change of their folders, names or artists."""

    @cache
    def group_of(folder: bytes, album: str, owner: int, artist: int, before: int) -> int | None:
        name, key = _named(album)
        owner = owner or (artist if _COMMON_NAME.fullmatch(key) else 0)
        album_row = {"name": name, "key": key, "artist_id": owner or None}
        return _album_at(db, _place(folder), album_row, before) if key else None

    @cache
    def folder_group(folder: bytes, before: int) -> int | None:
        name = display_path(to_path(folder).name)
        key = " ".join(folded_words(name))
        album_row = {"name": name, "key": key, "artist_id": None}
        return None if _NO_NAME.fullmatch(key) else _album_at(db, folder, album_row, before)

    touched, moves = set(), []
    rows = db.execute(_PIECES, [id_list(ids)]).fetchall()
    for id, folder, album, owner, artist, before, file in rows:
        group = group_of(folder, album, owner, artist, before)
        if not (album or artist) and _NUMBERED_TRACK.match(file):
            group = folder_group(folder, before)
        touched |= {group, before}
        if group != before:
            moves.append((group, id))
    db.conn.executemany("UPDATE pieces SET album_group = ?, album_id = NULL WHERE id = ?", moves)
    for group in filter(None, touched):
        db.execute(
            "UPDATE pieces SET album_id = ?1 WHERE album_group = ?2 AND album_id IS NOT ?1",
            [None if _is_heap(db, group) else group, group],
        )


@lru_cache(maxsize=4096)
def _named(album: str) -> tuple[str, str]:
    """An album's name without its disc's number, and a key that is empty if it is no name."""
    name = _without_disc(album[:500])
    key = " ".join(folded_words(name))
    # An album may be called "÷" or "( )".
    return name, "" if _NO_NAME.fullmatch(key or name.strip("?-_. ")) else key or fold(name)


def _without_disc(name: str) -> str:
    disc = _DISC_SUFFIX.search(name)
    return name[: disc.start()].rstrip(" ([{-–—_,:.") if disc else name


def _place(folder: bytes) -> bytes:
    """The same for "Album/", "Album/CD 1/" and "Album (Disc 2)/"."""
    parent, _, name = folder.removesuffix(SEPARATOR).rpartition(SEPARATOR)
    if _DISC_FOLDER.fullmatch(os.fsdecode(name)):
        return parent
    return parent + SEPARATOR + os.fsencode(_without_disc(os.fsdecode(name)))


def _album_at(db: "Database", place: bytes, album: Mapping[str, Any], before: int | None) -> int:
    same = "key = :key AND artist_id IS :artist_id"
    values = {**album, "place": place, "before": before}
    here = f"SELECT id FROM album_places CROSS JOIN albums ON id = album_id WHERE {same}"
    if found := db.execute(f"{here} AND place = :place AND name_key = :key", values).fetchone():
        return int(found[0])
    moved = db.execute(f"SELECT id FROM albums WHERE id = :before AND {same}", values).fetchone()
    new = "INSERT INTO albums (name, key, artist_id) VALUES (:name, :key, :artist_id)"
    id = moved[0] if moved else db.execute(new, values).lastrowid
    db.execute("INSERT INTO album_places VALUES (?, ?, ?)", [place, album["key"], id])
    return int(id or 0)


def _is_heap(db: "Database", group: int) -> bool:
    counts = db.execute(
        "SELECT count(*) FROM (SELECT folder_id FROM pieces WHERE album_group = ? AND NOT removed"
        " LIMIT ?) GROUP BY folder_id",
        [group, MOST_PIECES + 1],
    ).fetchall()
    return any(n > MOST_IN_A_FOLDER for (n,) in counts) or sum(n for (n,) in counts) > MOST_PIECES
