"""Keeps the library's rows true to the files, without ever losing a decision."""

import json
import os
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cache
from typing import Any, NamedTuple

from genredesk.library.catalogue import artists, corrections
from genredesk.library.catalogue.availability import HIDDEN, LEFT_ITS_FILE, own_stamp
from genredesk.library.catalogue.folders import folder_id, note_drive
from genredesk.library.catalogue.scan_results import FileReading
from genredesk.library.db.connection import Library
from genredesk.library.db.values import (
    IN_IDS,
    Ids,
    fold,
    id_list,
    storable,
    text_list,
)
from genredesk.library.identity import doubts, handover
from genredesk.library.identity import music as fingerprints
from genredesk.library.identity.matching import KnownPiece, MusicMatcher, is_image_or_track
from genredesk.library.identity.music import Music
from genredesk.library.labels.tag_mapping import meaning
from genredesk.library.predictions import store as predictions
from genredesk.library.predictions import suggestions
from genredesk.paths import display_path
from genredesk.stored_paths import reachable, split_path


class Stored(NamedTuple):
    unheard: list[FileReading]  # recordings whose sound is yet to be analysed
    put_off: list[FileReading]  # not stored: files yet to be read may show whose music it is


class Writer:
    """Stores what one scan reads."""

    def __init__(self, library: Library) -> None:
        self.added = self.moved = 0  # pieces
        self.updated: set[int] = set()  # ids, as a recording may be read twice
        self.first_new = 1 + (library.value("SELECT max(id) FROM pieces") or 0)
        self._library = library
        self._matcher = MusicMatcher(library)
        self._state: object = None  # the genres by which tags were last understood

    def store(self, readings: Iterable[FileReading], *, now: bool = True) -> Stored:
        """In one transaction. What is wanted `now` is never put off."""
        library = self._library
        result = Stored([], [])
        stored: list[int] = []
        with library.transaction():
            if (state := library.genre_state) is not self._state:
                self._state = state
                self._meaning = cache(lambda spelled, ours: meaning(spelled, ours, state))
            self._folder_id = cache(lambda folder: note_drive(library, folder))
            for reading in readings:
                analysed = self._store_file(reading, now)
                if analysed is None:
                    result.put_off.append(reading)
                    continue
                stored += analysed
                if not all(analysed.values()):
                    result.unheard.append(reading)
            artists.assign(library.db, stored)
            suggestions.show(library, stored)
        return result

    def is_worth_decoding(self, file: FileReading) -> bool:
        """Whether only its sound can tell if a changed recording keeps the decision it had."""
        folder, name = split_path(file.path)
        return not file.pieces[0].analysis and any(
            row.music.fingerprint and row.is_decided
            for row in self._matcher.at(folder_id(self._library, folder), name)
        )

    def _store_file(self, file: FileReading, now: bool) -> dict[int, bool] | None:
        """By id, whether each piece is analysed. None if the file is put off."""
        library = self._library
        folder, name = split_path(file.path)
        place = self._folder_id(folder), name
        known = self._matcher.at(*place)
        is_known = any(row.offline != LEFT_ITS_FILE for row in known)
        if file.not_music and not is_known:
            library.execute("REPLACE INTO passed_over VALUES (?, ?, ?)", [*place, file.stamp])
            return {}
        if file.unreadable and is_known:
            # It may be half copied, or locked for a moment: what was known of it stays.
            library.execute(
                "UPDATE pieces SET error = ?, analysis = ?, stamp = ?, offline = 0"
                f" WHERE folder_id = ? AND name = ? AND offline != {LEFT_ITS_FILE}",
                [storable(file.pieces[0].error or ""), file.pieces[0].analysis, file.stamp, *place],
            )
            return {}
        music = [Music.of(piece) for piece in file.pieces]
        pairing = self._matcher.pair(file.path, file.stamp, known, music, now=now)
        if pairing is None:
            return None
        if pairing.left:
            library.execute(
                f"UPDATE pieces SET offline = {LEFT_ITS_FILE} WHERE id {IN_IDS}",
                [id_list(row.id for row in pairing.left)],
            )
        stored = [
            self._store_piece(file, number, one, pairing.rows.get(number))
            for number, one in enumerate(music)
        ]
        for number, earlier in pairing.doubts.items():
            doubts.note(library, stored[number][0], earlier)
        for row in pairing.left:
            if row.start is None and is_image_or_track(row, music):
                handover.share(library, row.id, [id for id, _ in stored])
        return dict(stored)

    def _store_piece(
        self, file: FileReading, number: int, music: Music, row: KnownPiece | None
    ) -> tuple[int, bool]:
        library, piece = self._library, file.pieces[number]
        folder, name = split_path(file.path)
        has_notes = row is not None and row.music.music_hash == music.music_hash
        is_same = row is not None and has_notes and row.music.lyrics_hash == music.lyrics_hash
        analysis, warnings = piece.analysis, text_list(piece.warnings)
        if row and is_same and row.analysis and not row.error and not analysis:
            analysis, warnings = row.analysis, row.warnings  # only its tags changed
        if row and has_notes and not music.packed:
            music = replace(music, packed=row.music.packed)
        ours = tuple(json.loads(row.suggested_genres)) if row else ()
        spelled = tuple(map(storable, piece.file_genres))
        stem = display_path(os.fsdecode(name.rpartition(b".")[0] or name))
        title = storable(piece.title).strip()
        from_file = piece.fields | {"kind": piece.kind, "title": title or stem}
        values = {
            "folder_id": self._folder_id(folder),
            "name": name,
            "number": number,
            "start": piece.start,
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
        if row:
            id = _update(library, row.id, values | self._follow(row, file))
        else:
            id = self._insert(file.path, values)
        fingerprints.store(library, id, music)
        if piece.prediction is not None:
            predictions.store(library, id, piece)
        elif row and (piece.error or not is_same):
            predictions.forget(library, id)
        return id, bool(analysis or (row and row.removed == 1))

    def _follow(self, row: KnownPiece, file: FileReading) -> dict[str, Any]:
        """Counts what became of a known piece, and gives the columns that this changes."""
        values: dict[str, Any] = {"removed": 0} if row.removed == HIDDEN else {}
        if row.is_handed_over:
            is_same_file = own_stamp(row.stamp) == own_stamp(file.stamp)
            handover.take_back(self._library, row.id, is_same_file=is_same_file)
        if row.path == file.path:
            # The second reading of a recording, for its sound, is no news.
            if row.analysis:
                self.updated.add(row.id)
            return values
        self.moved += 1
        # Only a file whose whole folder went may be on a drive that comes back.
        return values | {"former_path": None if _has_files(split_path(row.path)[0]) else row.path}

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
            handover.inherit(library, twin, id)
        return id


def _has_files(folder: bytes) -> bool:
    try:
        with os.scandir(reachable(folder)) as entries:
            return any(entries)
    except OSError:
        return False


def record_write(
    library: Library, id: int, genres: Sequence[str], suggested: Sequence[str] = ()
) -> None:
    record_writes(library, [id], genres, suggested)


def record_writes(
    library: Library, ids: Ids, genres: Sequence[str], suggested: Sequence[str] = ()
) -> None:
    """These files' tags now hold `genres`, of which `suggested` are GenreDesk's own opinion."""
    with library.transaction():
        meant = meaning(genres, suggested, library.genre_state)._asdict()
        values = _genre_columns(genres, suggested) | meant | {"write_error": None}
        settings, listed = ", ".join(f"{column} = ?" for column in values), id_list(ids)
        library.execute(
            f"UPDATE pieces SET {settings} WHERE id {IN_IDS}", [*values.values(), listed]
        )
        library.execute("INSERT OR IGNORE INTO changed SELECT value FROM json_each(?)", [listed])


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
