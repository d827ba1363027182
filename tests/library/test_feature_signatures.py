import sqlite3
from contextlib import closing

from genredesk.library.db.connection import Library
from genredesk.library.db.migrations import format1
from genredesk.library.db.schema import APPLICATION_ID

# Kind, checksum of the lyrics, error and analysis in format 1; then the signature.
PIECES = {
    ("midi", 0, None, "1"): "lyrics:1 score:1",
    ("recording", 0, None, "1"): "sound:1",
    ("recording", 7, None, "1+encoder"): "encoder:1 lyrics:1 sound:1",
    ("recording", 0, None, ""): "",
    ("", 0, "damaged", "1"): "encoder:1 lyrics:1 score:1 sound:1",
}


def test_format_1_rows_get_the_signature_of_what_they_were_made_from(tmp_path):
    with closing(sqlite3.connect(tmp_path / "library.db")) as connection:
        connection.executescript(
            f"""{format1.SCRIPT}
            PRAGMA application_id = {APPLICATION_ID}; PRAGMA user_version = 1;
            INSERT INTO folders VALUES (1, CAST('/music/' AS BLOB), '/music/', 1);"""
        )
        connection.executemany(
            "INSERT INTO pieces (folder_id, number, name, kind, lyrics_hash, error, analysis)"
            " VALUES (1, 0, ?, ?, ?, ?, ?)",
            [(b"%d" % number, *piece) for number, piece in enumerate(PIECES)],
        )
        connection.commit()
    with Library(tmp_path / "library.db") as library:
        rows = library.rows("SELECT analysis FROM pieces ORDER BY id")
    assert [analysis for (analysis,) in rows] == list(PIECES.values())
