"""What is known of a piece's music, and whether two pieces are the same."""

import struct
import zlib
from dataclasses import dataclass
from difflib import get_close_matches
from enum import IntEnum
from functools import cached_property
from typing import Any, Self

from genredesk.features.fingerprint.compare import Likeness, Similarity, compare, lookup_keys
from genredesk.features.fingerprint.storage import Fingerprint, pack, unpack
from genredesk.folding import fold, folded_words
from genredesk.library.catalogue.scan_results import PieceReading
from genredesk.library.db.connection import Library
from genredesk.library.fields.registry import FIELDS
from genredesk.piece import Kind

_SAME_SECONDS = 0.5  # codecs pad a recording by less
# Jaccard indexes from which two pieces are copies: under one title, and under different ones.
_CLOSE, _VERY_CLOSE = 0.5, 0.8
_MANY_CHORDS = 8  # runs of chords that make a copy where a title is missing


class Identity(IntEnum):
    DIFFERENT = 0
    DOUBTFUL = 1
    SAME = 2


@dataclass(frozen=True)
class Music:
    kind: str
    title: str  # folded, as the file states it
    artist: str  # folded
    seconds: float | None
    music_hash: bytes | None
    lyrics_hash: int
    packed: bytes  # the fingerprint; empty until the music has been analysed

    @classmethod
    def of(cls, piece: PieceReading) -> Self:
        artist = FIELDS["artist"].derive
        assert artist
        return cls(
            piece.kind,
            fold(piece.title).strip(),
            fold(artist(piece.fields) or "").strip(),
            piece.fields.get("seconds"),
            piece.music_hash,
            piece.lyrics_hash,
            piece.fingerprint or (pack({}) if piece.analysis else b""),
        )

    @cached_property
    def fingerprint(self) -> Fingerprint:
        return unpack(self.packed)

    @property
    def has_only_chords(self) -> bool:
        return self.kind == Kind.CHART or self.fingerprint.keys() - {"words"} == {"chords"}

    @property
    def keys(self) -> bytes:
        """By which `candidate_pairs` finds its copies."""
        title = zlib.crc32(self.title.encode())
        keys = lookup_keys(self.fingerprint)
        if self.has_only_chords and self.title:  # many songs share them, and crowd each other out
            keys.update([key ^ title for key in keys])
        if self.music_hash:
            exact = struct.unpack_from("<2I", self.music_hash)
            keys.update(key ^ title if self.has_only_chords else key for key in exact)
        return struct.pack(f"<{len(keys)}I", *keys)


def stored_music(library: Library, condition: str, *parameters: Any) -> dict[int, Music]:
    """By id, for the pieces `p` that meet a condition in SQL."""
    rows = library.rows(
        "SELECT p.id, kind, k.title, k.artist, seconds, music_hash, lyrics_hash, packed"
        f" FROM pieces p CROSS JOIN fingerprints k ON k.id = p.id WHERE {condition}",
        parameters,
    )
    return {id: Music(*values) for id, *values in rows}


def store(library: Library, id: int, music: Music) -> None:
    """A fingerprint that is new is yet to be compared with the others."""
    library.execute(
        "INSERT INTO fingerprints VALUES (?1, 0, ?2, ?3, ?4, ?5) ON CONFLICT (id) DO UPDATE"
        " SET (is_compared, keys, title, artist, packed) = (0, ?2, ?3, ?4, ?5)"
        " WHERE (keys, title, artist, packed) IS NOT (?2, ?3, ?4, ?5)",
        [id, music.keys, music.title, music.artist, music.packed],
    )


def share_an_image(one: Music, other: Music) -> bool:
    """A track's hash ends as that of its disc image does."""
    ours, theirs = one.music_hash, other.music_hash
    return bool(ours and theirs and ours != theirs and ours[8:] == theirs[8:])


def is_identical(one: Music, other: Music) -> bool:
    """The same notes or sound exactly. The same chords need the same words or title too."""
    if not one.music_hash or one.music_hash != other.music_hash:
        return False
    if not one.has_only_chords:
        return True
    if one.lyrics_hash and other.lyrics_hash:
        return one.lyrics_hash == other.lyrics_hash
    return _has_same_names(one, other)


def identify(earlier: Music, later: Music, *, in_place: bool = False) -> tuple[Identity, float]:
    """Whether `later` is the same piece, and a similarity from 0 to 1 by which to choose.

    Less is asked of one that is `in_place`: where the earlier was, or under its name.
    """
    if is_identical(earlier, later):
        return Identity.SAME, 1
    similarity = compare(earlier.fingerprint, later.fingerprint)
    if similarity is not None:
        return _by_fingerprint(earlier, later, similarity, in_place), similarity.jaccard
    return _by_names(earlier, later) if in_place else Identity.DIFFERENT, 0


def are_copies(one: Music, other: Music) -> bool:
    """Whether to list the two as copies. No decision moves on this alone."""
    titles = [" ".join(folded_words(music.title)) for music in (one, other)]
    has_other_title = titles[0] not in titles[1] and titles[1] not in titles[0]
    if has_other_title and 0 != one.lyrics_hash != other.lyrics_hash != 0:
        return False  # as two hymns to one tune
    if is_identical(one, other):
        return True
    similarity = compare(one.fingerprint, other.fingerprint)
    if similarity is None:
        return False
    has_title = bool(one.title) and _has_same_names(one, other)
    if similarity.sketch == "chords" and not has_title:
        is_long_and_close = similarity.shared >= _MANY_CHORDS and similarity.jaccard >= _VERY_CLOSE
        return is_long_and_close and not has_other_title
    if has_other_title and similarity.jaccard < _VERY_CLOSE and similarity.sketch != "peaks":
        return False  # a variant or an arrangement
    return similarity.likeness == Likeness.COPY or (has_title and similarity.jaccard >= _CLOSE)


def _by_fingerprint(
    earlier: Music, later: Music, similarity: Similarity, in_place: bool
) -> Identity:
    has_title = bool(earlier.title) and _has_same_names(earlier, later)
    if similarity.likeness >= (Likeness.EDITED if in_place else Likeness.COPY):
        is_edit = in_place and _is_respelled(earlier.title, later.title)
        if similarity.sketch != "chords" or has_title or is_edit:
            return Identity.SAME
    if in_place and (has_title or similarity.likeness >= Likeness.RELATED):
        return Identity.DOUBTFUL
    return Identity.DIFFERENT


def _by_names(earlier: Music, later: Music) -> Identity:
    """Where there are no fingerprints to compare: one is too short, unreadable or not analysed."""
    has_names = _has_same_names(earlier, later)
    if not earlier.music_hash or not later.music_hash:  # it held or holds no readable music
        return Identity.SAME if has_names else Identity.DIFFERENT
    if (earlier.kind == Kind.RECORDING) != (later.kind == Kind.RECORDING):
        return Identity.DIFFERENT
    if earlier.kind != Kind.RECORDING:
        return Identity.DOUBTFUL if has_names or not later.title else Identity.DIFFERENT
    has_length = abs((earlier.seconds or 0) - (later.seconds or 0)) < _SAME_SECONDS
    if has_names and has_length and later.title and later.artist and earlier.artist:
        return Identity.SAME
    return Identity.DOUBTFUL if has_length or (has_names and later.title) else Identity.DIFFERENT


def _is_respelled(title: str, other: str) -> bool:
    """As "Autum Leaves" and "Autumn Leaves (live)" are, but not "Blues in F" and "Blues in G"."""
    fewer, more = sorted((folded_words(one[:200]) for one in (title, other)), key=len)
    return all(get_close_matches(word, more, 1, 0.75) for word in fewer)


def _has_same_names(one: Music, other: Music) -> bool:
    artists_agree = one.artist == other.artist or not one.artist or not other.artist
    return one.title == other.title and artists_agree
