"""Keeps the library's rows true to the files, without ever losing a decision."""

import json
import os
from collections.abc import Iterable, Sequence
from functools import cache
from typing import Any

from genredesk.library.catalogue import artists, corrections
from genredesk.library.catalogue.folders import folder_id
from genredesk.library.catalogue.offline import LEFT_ITS_FILE, MISSING, look_again
from genredesk.library.catalogue.scan_results import FileReading
from genredesk.library.catalogue.tune_matching import KnownPiece, match_tunes
from genredesk.library.db.connection import Library
from genredesk.library.db.values import IN_IDS, fold, id_list, storable, text_list
from genredesk.library.labels.tag_mapping import meaning
from genredesk.library.predictions import store as predictions
from genredesk.library.predictions import suggestions
from genredesk.paths import display_path
from genredesk.stored_paths import SEPARATOR, split_path

MOST_COPIES = 200  # of one piece, compared when it turns up elsewhere

_KNOWN = ", ".join(f"p.{column}" for column in KnownPiece._fields).replace("title", "file_title")


class Writer:
    """Stores what one scan reads."""

    def __init__(self, library: Library) -> None:
        self.added = self.moved = self.updated = 0  # pieces
        self._library = library
        self._sought: set[bytes] = set()  # hashes whose files were looked for on the disk

    def store(self, readings: Iterable[FileReading]) -> list[FileReading]:
        """In one transaction. Gives back the readings whose sound is yet to be analysed."""
        library = self._library
        waiting = []
        stored: list[int] = []
        with library.transaction():
            state = library.genre_state
            self._meaning = cache(lambda spelled, ours: meaning(spelled, ours, state))
            self._folder_id = cache(lambda folder: folder_id(library, folder))
            for reading in readings:
                analysed = self._store_file(reading)
                stored += analysed
                if not all(analysed.values()):
                    waiting.append(reading)
            artists.assign(library.db, stored)
            suggestions.show(library, stored)
        return waiting

    def _store_file(self, file: FileReading) -> dict[int, bool]:
        library = self._library
        folder, name = split_path(file.path)
        place = self._folder_id(folder), name
        known = self._known(
            "p.folder_id = ? AND p.name = ? ORDER BY removed, offline, number", *place
        )
        if file.not_music and not known:
            library.execute("REPLACE INTO passed_over VALUES (?, ?, ?)", [*place, file.stamp])
            return {}
        if file.unreadable and known:
            # It may be half copied, or locked for a moment: what was known of it stays.
            library.execute(
                "UPDATE pieces SET error = ?, analysis = ?, stamp = ?, offline = 0"
                f" WHERE folder_id = ? AND name = ? AND offline != {LEFT_ITS_FILE}",
                [storable(file.pieces[0].error or ""), file.pieces[0].analysis, file.stamp, *place],
            )
            return {}
        rows = match_tunes(known, file.pieces)
        if gone := {row.id for row in known} - {row.id for row in rows.values()}:
            library.execute(
                f"UPDATE pieces SET offline = {LEFT_ITS_FILE} WHERE id {IN_IDS}", [id_list(gone)]
            )
        return dict(
            self._store_piece(file, number, rows.get(number)) for number in range(len(file.pieces))
        )

    def _store_piece(
        self, file: FileReading, number: int, row: KnownPiece | None
    ) -> tuple[int, bool]:
        library, piece = self._library, file.pieces[number]
        folder, name = split_path(file.path)
        # The second reading of a recording, for its sound, is no news.
        self.updated += bool(row and row.analysis)
        row = row or self._vanished(file.path, piece.music_hash)
        same_music = row and (row.music_hash, row.lyrics_hash) == (
            piece.music_hash,
            piece.lyrics_hash,
        )
        analysis, warnings = piece.analysis, text_list(piece.warnings)
        if row and same_music and row.analysis and not row.error and not analysis:
            analysis, warnings = row.analysis, row.warnings  # only its tags changed
        ours = tuple(json.loads(row.suggested_genres)) if row else ()
        spelled = tuple(map(storable, piece.file_genres))
        stem = display_path(os.fsdecode(name.rpartition(b".")[0] or name))
        title = storable(piece.title).strip()
        from_file = piece.fields | {"kind": piece.kind, "title": title or stem}
        values = {
            "folder_id": self._folder_id(folder),
            "name": name,
            "number": number,
            "offline": 0,
            "stamp": file.stamp,
            "analysis": analysis,
            **corrections.shown_columns(library, row.id if row else None, from_file),
            "file_title": title,
            "name_key": fold(display_path(os.fsdecode(name))),
            "error": piece.error and storable(piece.error),
            "warnings": warnings,
            "music_hash": piece.music_hash,
            "lyrics_hash": piece.lyrics_hash,
            **_genre_columns(spelled, ours),
            **self._meaning(spelled, ours)._asdict(),
        }
        id = _update(library, row.id, values) if row else self._insert(file.path, values)
        if piece.prediction is not None:
            predictions.store(library, id, piece)
        elif row and (piece.error or not same_music):
            predictions.forget(library, id)
        return id, bool(analysis)

    def _insert(self, path: bytes, values: dict[str, Any]) -> int:
        library = self._library
        self.added += 1
        marks = ", ".join("?" * len(values))
        id = library.insert(
            f"INSERT INTO pieces ({', '.join(values)}) VALUES ({marks})", [*values.values()]
        )
        # What seemed a move was a copy, made while this file's drive was unplugged.
        twin = library.value(
            "SELECT id FROM pieces WHERE former_path = ? AND +music_hash = ?",
            [path, values["music_hash"]],
        )
        if twin:
            columns = "genres, origin, words, tags, note"
            library.execute(
                f"UPDATE decisions SET ({columns}) = (SELECT {columns} FROM decisions WHERE id = ?)"
                " WHERE id = ?",
                [twin, id],
            )
        return id

    def _known(self, condition: str, *parameters: Any) -> list[KnownPiece]:
        rows = self._library.rows(f"SELECT {_KNOWN} FROM pieces p WHERE {condition}", parameters)
        return [KnownPiece(*row) for row in rows]

    def _vanished(self, path: bytes, music_hash: bytes | None) -> KnownPiece | None:
        """The row of the same music whose file is gone: this file, before it moved."""
        if music_hash is None or not self._look_for_copies(path, music_hash):
            return None
        name, parts = split_path(path)[1], set(path.split(SEPARATOR))
        gone = (
            "SELECT p.id, path, genres > '' FROM pieces p JOIN folders f ON f.id = folder_id"
            " JOIN decisions d ON d.id = p.id WHERE music_hash = ? AND NOT removed"
            f" AND offline IN ({MISSING}, {LEFT_ITS_FILE})"
        )
        # Among copies: one of the same name, from the most similar folder, that has a decision.
        found = self._library.rows(f"{gone} AND name = ? LIMIT {MOST_COPIES}", [music_hash, name])
        found = found or self._library.rows(f"{gone} LIMIT {MOST_COPIES}", [music_hash])
        if not found:
            return None
        id, _, _ = max(found, key=lambda row: (len(parts & set(row[1].split(SEPARATOR))), row[2]))
        self.moved += 1
        self._library.execute(
            "UPDATE pieces SET former_path = (SELECT CAST(path || name AS BLOB) FROM folders f"
            " WHERE f.id = folder_id) WHERE id = ?",
            [id],
        )
        return self._known("id = ?", id)[0]

    def _look_for_copies(self, path: bytes, music_hash: bytes) -> bool:
        """Marks as missing the files of this music that are gone. False if it is new music."""
        if music_hash in self._sought:
            return True
        copies = self._library.rows("SELECT id FROM pieces WHERE music_hash = ?", [music_hash])
        if copies:
            look_again(self._library, [id for (id,) in copies], path)
            self._sought.add(music_hash)
        return bool(copies)


def record_write(
    library: Library, id: int, genres: Sequence[str], suggested: Sequence[str] = ()
) -> None:
    """The file's genre tag now holds `genres`, of which `suggested` are GenreDesk's own opinion."""
    with library.transaction():
        meant = meaning(genres, suggested, library.genre_state)._asdict()
        _update(library, int(id), _genre_columns(genres, suggested) | meant | {"write_error": None})
        library.execute("INSERT OR IGNORE INTO changed VALUES (?)", [int(id)])


def record_write_failure(library: Library, id: int, cause: str) -> None:
    _update(library, int(id), {"write_error": storable(cause)})


def _genre_columns(spelled: Sequence[str], suggested: Sequence[str]) -> dict[str, Any]:
    return {
        "file_genres": text_list(spelled),
        "file_genres_key": fold("; ".join(spelled)),
        "suggested_genres": text_list(suggested),
    }


def _update(library: Library, id: int, values: dict[str, Any]) -> int:
    settings = ", ".join(f"{column} = ?" for column in values)
    library.execute(f"UPDATE pieces SET {settings} WHERE id = ?", [*values.values(), id])
    return id
