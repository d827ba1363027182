"""Pairs the pieces of a file that a scan has read with the rows that the library has for them."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from genredesk.library.catalogue.availability import (
    HIDDEN,
    LEFT_ITS_FILE,
    any_changed,
    look_again,
    own_stamp,
)
from genredesk.library.db.connection import Library
from genredesk.library.db.values import IN_IDS, id_list
from genredesk.library.identity.music import (
    Identity,
    Music,
    identify,
    is_identical,
    share_an_image,
    stored_music,
)
from genredesk.piece import Kind
from genredesk.stored_paths import SEPARATOR, split_path

MOST_COPIES = 200  # of one piece, compared when it turns up elsewhere
_NEARBY = 20  # in a book, an edited tune is sought so far from its place, and under its title

_COLUMNS = (
    "p.id, CAST(f.path || p.name AS BLOB), number, offline, removed, stamp, analysis,"
    " suggested_genres, error, warnings, start, d.genres > '', p.id IN (SELECT id FROM handovers)"
)


class KnownPiece(NamedTuple):
    id: int
    path: bytes
    number: int
    offline: int
    removed: int
    stamp: str
    analysis: str
    suggested_genres: str
    error: str | None
    warnings: str
    start: float | None
    is_decided: bool
    is_handed_over: bool
    music: Music


class Pairing(NamedTuple):
    rows: dict[int, KnownPiece]  # by the piece's number in the file
    doubts: dict[int, int]  # by number: the id of the row that it may be
    left: list[KnownPiece]  # the rows whose music is no longer in the file


class MusicMatcher:
    """Serves one scan. Identical music is paired first, wherever it is, and then edited music."""

    def __init__(self, library: Library) -> None:
        self._library = library
        # Hashes whose files were looked for on the disk, and whether one of those has changed.
        self._sought: dict[bytes | None, bool] = {}
        # By hash, rows whose music has left a file that is yet to be stored.
        self._released: dict[bytes | None, set[int]] = defaultdict(set)

    def at(self, folder_id: int, name: bytes) -> list[KnownPiece]:
        found = self._known("p.folder_id = ? AND p.name = ?", folder_id, name)
        return sorted(found, key=lambda row: (row.offline, row.removed, row.number))

    def pair(
        self, path: bytes, stamp: str, known: list[KnownPiece], pieces: list[Music], *, now: bool
    ) -> Pairing | None:
        """Unless it is wanted `now`, None where files yet to be read could change the answer."""
        present = [row for row in known if row.offline != LEFT_ITS_FILE]
        rows: dict[int, KnownPiece] = {}
        _pair_identical(present, pieces, rows)
        _pair_unchanged(present, pieces, rows, stamp)
        taken = {row.id for row in rows.values()}
        for number, piece in enumerate(pieces):
            if number not in rows and (row := self._vanished(path, piece, taken)):
                rows[number] = row
                taken.add(row.id)
        _pair_identical([row for row in known if row.is_handed_over], pieces, rows)
        # A disc image is not an edit of one of its tracks, nor the other way round.
        spare = [
            row
            for row in _unpaired(known, rows)
            if row.removed != HIDDEN and not is_image_or_track(row, pieces)
        ]
        doubts = {}
        unpaired = [piece for number, piece in enumerate(pieces) if number not in rows]
        if not now and any(spare or self._sought.get(piece.music_hash) for piece in unpaired):
            for row in spare:
                self._released[row.music.music_hash].add(row.id)
            return None
        if spare and unpaired:
            doubts = _pair_edited(spare, pieces, rows)
        for row in [*known, *rows.values()]:
            self._released.get(row.music.music_hash, set()).discard(row.id)
        return Pairing(rows, doubts, _unpaired(present, rows))

    def _known(self, condition: str, *parameters: Any) -> list[KnownPiece]:
        rows = self._library.rows(
            f"SELECT {_COLUMNS} FROM pieces p JOIN folders f ON f.id = folder_id"
            f" JOIN decisions d ON d.id = p.id WHERE {condition}",
            parameters,
        )
        if not rows:
            return []
        music = stored_music(self._library, f"p.id {IN_IDS}", id_list(row[0] for row in rows))
        return [KnownPiece._make([*row, music[row[0]]]) for row in rows]

    def _vanished(self, path: bytes, piece: Music, taken: set[int]) -> KnownPiece | None:
        """The row of the same music whose file no longer has it: this piece, before it moved."""
        if piece.music_hash is None or not self._look_for_copies(path, piece.music_hash):
            return None
        name, parts = split_path(path)[1], set(path.split(SEPARATOR))
        gone = f"music_hash = ? AND offline IN (1, 2) AND removed IN (0, {HIDDEN})"
        released = list(self._released.get(piece.music_hash, ()))[:MOST_COPIES]
        for narrower, values in ((" AND name = ?", [name]), ("", [])):
            found = self._known(f"{gone}{narrower} LIMIT {MOST_COPIES}", piece.music_hash, *values)
            found += self._known(f"p.id {IN_IDS}", id_list(released)) if released else []
            found = [
                row
                for row in found
                if row.id not in taken and not row.is_handed_over and is_identical(row.music, piece)
            ]
            if found:
                # Among copies: one that is in view, from the most similar path, with a decision.
                return max(
                    found,
                    key=lambda row: (
                        not row.removed,
                        row.music.title == piece.title,
                        len(parts & set(row.path.split(SEPARATOR))),
                        row.is_decided,
                    ),
                )
        return None

    def _look_for_copies(self, path: bytes, music_hash: bytes) -> bool:
        """Marks as missing the files of this music that are gone. False if it is new music."""
        if music_hash in self._sought:
            return True
        copies = self._library.rows("SELECT id FROM pieces WHERE music_hash = ?", [music_hash])
        if ids := [id for (id,) in copies]:
            look_again(self._library, ids, path)
            self._sought[music_hash] = any_changed(self._library, ids[:MOST_COPIES], path)
        return bool(copies)


def is_image_or_track(row: KnownPiece, pieces: Sequence[Music]) -> bool:
    """Whether the file is as it was, but has gained or lost its cue sheet."""
    return (row.start is None) == (len(pieces) > 1) and share_an_image(row.music, pieces[0])


def _unpaired(known: Iterable[KnownPiece], rows: dict[int, KnownPiece]) -> list[KnownPiece]:
    taken = {row.id for row in rows.values()}
    return [row for row in known if row.id not in taken]


def _pair_identical(
    known: list[KnownPiece], pieces: Sequence[Music], rows: dict[int, KnownPiece]
) -> None:
    """A book may hold one tune twice, so those that kept their titles are paired first."""
    for by_title in True, False:
        waiting: dict[object, list[KnownPiece]] = defaultdict(list)
        for row in _unpaired(known, rows):
            waiting[row.music.music_hash, by_title and row.music.title].append(row)
        for number, piece in enumerate(pieces if waiting else ()):
            alike = [] if number in rows else waiting[piece.music_hash, by_title and piece.title]
            for place, row in enumerate(alike[:MOST_COPIES]):
                if is_identical(row.music, piece):
                    rows[number] = alike.pop(place)
                    break


def _pair_unchanged(
    present: list[KnownPiece], pieces: Sequence[Music], rows: dict[int, KnownPiece], stamp: str
) -> None:
    """Place alone decides for the row that stood for an unreadable file, and for a score that is
    as it was in format 1: it has no fingerprint, and a mended reader may hash it otherwise."""
    for row in _unpaired(present, rows):
        is_unchanged = (
            row.music.kind != Kind.RECORDING
            and not row.music.packed
            and own_stamp(row.stamp) == own_stamp(stamp)
            and len(present) == len(pieces)
        )
        if (is_unchanged or not row.music.kind) and row.number < len(pieces):
            rows.setdefault(row.number, row)


def _pair_edited(
    spare: list[KnownPiece], pieces: Sequence[Music], rows: dict[int, KnownPiece]
) -> dict[int, int]:
    """Pairs the most similar first, and gives the doubtful pairs that remain."""
    numbers = [number for number in range(len(pieces)) if number not in rows]
    by_title: dict[str, list[KnownPiece]] = defaultdict(list)
    for row in spare:
        by_title[row.music.title].append(row)
    scored = []
    for place, number in enumerate(numbers):
        piece = pieces[number]
        nearby = spare[max(place - _NEARBY, 0) : place + _NEARBY]
        for row in {row.id: row for row in nearby + by_title[piece.title][:MOST_COPIES]}.values():
            identity, similarity = identify(row.music, piece, in_place=True)
            if identity:
                has_title, distance = row.music.title == piece.title, abs(row.number - number)
                scored.append(((identity, similarity, has_title, -distance), number, row))
    doubts: dict[int, int] = {}
    taken = set()
    for (identity, *_), number, row in sorted(scored, key=lambda pair: pair[0], reverse=True):
        if number in rows or number in doubts or row.id in taken:
            continue
        if identity == Identity.SAME:
            rows[number] = row
            taken.add(row.id)
        elif row.is_decided:
            doubts[number] = row.id
            taken.add(row.id)
    return doubts
