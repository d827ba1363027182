"""A recording: its tags, and excerpts of its sound."""

from pathlib import Path

from genredesk.audiotags.read import read_tags
from genredesk.errors import UnreadableError
from genredesk.piece import Kind, Piece
from genredesk.readers.lyrics import sung_words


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
        piece.title, piece.artist, piece.album = tags.title, tags.artist, tags.album
        piece.file_genres = list(tags.genres)
        piece.lyrics = sung_words(tags.lyrics)
        piece.seconds = tags.seconds
    if sound or bad_tags:
        from genredesk.readers.audio.decode import read_sound  # listing tags need not load FFmpeg

        try:
            piece.sound = read_sound(path)
        except UnreadableError as error:
            if bad_tags:
                raise bad_tags from error
            piece.warnings.append(f"the sound cannot be decoded: {error}")
    return [piece]
