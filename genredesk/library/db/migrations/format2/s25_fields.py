"""Credits by role, facets and corrections; albums and artists as tables of their own."""

from typing import TYPE_CHECKING

from genredesk.library.catalogue import artists
from genredesk.library.fields import tables

if TYPE_CHECKING:
    from sqlite_utils import Database

_SCRIPT = """
DROP TRIGGER piece_added;
DROP TRIGGER piece_renamed;
DROP TABLE search;
CREATE TRIGGER piece_added AFTER INSERT ON pieces BEGIN
    INSERT INTO suggestions (id) VALUES (new.id);
    INSERT INTO decisions (id) VALUES (new.id);
END;
CREATE TABLE album_places (
    place BLOB, name_key TEXT, album_id INTEGER, PRIMARY KEY (place, name_key, album_id)
) WITHOUT ROWID;
CREATE TABLE corrections_journal (
    batch_id INTEGER, id INTEGER, old_corrected, new_corrected, PRIMARY KEY (batch_id, id)
) WITHOUT ROWID;
"""


def upgrade(db: "Database") -> None:
    db.executescript(_SCRIPT)
    db.create_table("artists", {"id": int, "key": str, "name": str}, pk="id")
    db.table("artists").create_index(["key"], unique=True)
    db.create_table("albums", {"id": int, "key": str, "name": str, "artist_id": int}, pk="id")
    db.create_table("corrections", {"id": int, "corrected": str, "from_file": str}, pk="id")
    pieces = db.table("pieces")
    pieces.add_column("file_title", str, not_null_default="")
    for column in "album_group", "album_id":
        pieces.add_column(column, int)
        pieces.create_index([column])
    tables.add_columns(db)
    # Format 1 kept one name, whatever its role. A marked stamp has the files read again.
    db.executescript(
        """UPDATE pieces SET file_title = title, stamp = '!' || stamp;
        UPDATE pieces SET performer = artist, performer_key = artist_key
            WHERE kind IN ('recording', 'lyrics');
        UPDATE pieces SET composer = artist, composer_key = artist_key WHERE performer = '';"""
    )
    tables.add_indexes(db)
    artists.assign(db, [id for (id,) in db.execute("SELECT id FROM pieces")])
