"""A recording: its tags, and excerpts of its sound."""

import re
from pathlib import Path

from genredesk.audiotags.read import Tags, read_tags
from genredesk.errors import UnreadableError
from genredesk.piece import Kind, Piece, Tempo, year_in
from genredesk.readers.lyrics import sung_words
from genredesk.readers.notation.pitches import key_named


def read(path: Path, *, sound: bool) -> list[Piece]:
    """Either half is enough: a file is refused only if neither tags nor sound can be read."""
    piece = Piece(Kind.RECORDING)
    bad_tags = None
    try:
        tags = read_tags(path)
    except UnreadableError as error:
        bad_tags = error
        piece.warnings.append(f"the tags cannot be read: {error}")
    else:
        _describe(piece, tags)
    if sound or bad_tags:
        from genredesk.readers.audio.decode import read_sound  # listing tags need not load FFmpeg

        try:
            piece.sound = read_sound(path)
        except UnreadableError as error:
            if bad_tags:
                raise bad_tags from error
            piece.warnings.append(f"the sound cannot be decoded: {error}")
    return [piece]


def _describe(piece: Piece, tags: Tags) -> None:
    piece.title, piece.album, piece.year = tags.title, tags.album, year_in(tags.date)
    piece.performer, piece.album_artist = tags.performer, tags.album_artist
    piece.composer = tags.composer
    piece.file_genres = list(tags.genres)
    piece.lyrics = sung_words(tags.lyrics)
    piece.seconds = tags.seconds
    piece.key, piece.mode_stated = key_named(tags.key), True
    piece.forms, piece.scoring = [tags.work] * bool(tags.work), tags.scoring
    if count := re.match(r"[1-9]\d{1,2}(?!\d)(?:\.\d+)?", tags.tempo.replace(",", ".")):
        piece.tempos = [Tempo(0.0, float(count[0]))]
