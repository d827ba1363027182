"""A recording: its tags, and excerpts of its sound."""

import os
import re
from dataclasses import replace
from pathlib import Path

from genredesk.audiotags.read import Tags, read_tags, split_genres
from genredesk.errors import UnreadableError
from genredesk.piece import Kind, Piece, Tempo, year_in
from genredesk.readers.audio import cue
from genredesk.readers.lyrics import sung_words
from genredesk.readers.notation.pitches import key_named

PROTECTED = "it is copy-protected, so its sound cannot be heard"


def read(path: Path, *, sound: bool) -> list[Piece]:
    """Either half is enough: a file is refused only if neither tags nor sound can be read.

    A disc image gives a piece for each track of its cue sheet.
    """
    whole = Piece(Kind.RECORDING)
    try:
        tags = read_tags(path)
    except UnreadableError as error:
        whole.warnings.append(f"the tags cannot be read: {error}")
        add_sound(path, whole)
        if whole.sound is None:
            raise
        return [whole]
    _describe(whole, tags)
    try:
        beside = cue.sheet_beside(os.fspath(path))
        sheet = cue.read_sheet(beside) if beside else cue.parse(tags.cue_sheet)
        pieces = by_cue_sheet(whole, sheet, path.name)
    except UnreadableError as error:
        whole.warnings.append(f"its cue sheet cannot be used: {error}")
        pieces = [whole]
    for piece in pieces if sound else ():
        add_sound(path, piece)
    return pieces


def add_sound(path: Path, piece: Piece) -> None:
    """Or a warning, where it cannot be decoded."""
    if PROTECTED in piece.warnings:  # it would decode as noise, if at all
        return
    from genredesk.readers.audio.decode import read_sound  # listing tags need not load FFmpeg

    try:
        piece.sound = read_sound(path, piece.track)
    except UnreadableError as error:
        piece.warnings.append(f"the sound cannot be decoded: {error}")


def by_cue_sheet(whole: Piece, sheet: cue.CueSheet, name: str) -> list[Piece]:
    """The tracks of the file of this name, or the whole of it if the sheet does not divide it."""
    tracks, disc = sheet.tracks_of(name), sheet.fields
    if not tracks or not whole.seconds:
        return [whole]
    if tracks[-1].start >= whole.seconds:
        raise UnreadableError("its last track begins after the recording ends")
    whole.album = whole.album or disc.get("TITLE", "")
    whole.year = whole.year or year_in(disc.get("DATE", ""))
    if len(tracks) == 1:  # the file is one track, whose own tags come first
        fields = tracks[0].fields
        whole.title = whole.title or fields.get("TITLE", "")
        whole.performer = whole.performer or (disc | fields).get("PERFORMER", "")
        return [whole]
    whole.album = whole.album or whole.title
    whole.album_artist = whole.album_artist or disc.get("PERFORMER") or whole.performer
    ends = [track.start for track in tracks[1:]] + [whole.seconds]
    return [
        replace(
            _track(whole, disc, track.fields, number), start=track.start, seconds=end - track.start
        )
        for number, (track, end) in enumerate(zip(tracks, ends, strict=True), 1)
    ]


def _track(whole: Piece, disc: dict[str, str], own: dict[str, str], number: int) -> Piece:
    """What the sheet says of the track comes first, then the file's tags, then the disc's."""

    def composer(fields: dict[str, str]) -> str:
        return fields.get("COMPOSER") or fields.get("SONGWRITER", "")

    def genres(fields: dict[str, str]) -> list[str]:
        return split_genres([fields.get("GENRE", "")])

    return Piece(
        Kind.RECORDING,
        title=own.get("TITLE") or f"Track {number:02}",
        performer=own.get("PERFORMER") or whole.performer or disc.get("PERFORMER", ""),
        composer=composer(own) or whole.composer or composer(disc),
        file_genres=genres(own) or whole.file_genres or genres(disc),
        album=whole.album,
        album_artist=whole.album_artist,
        year=whole.year,
    )


def _describe(piece: Piece, tags: Tags) -> None:
    piece.title, piece.album, piece.year = tags.title, tags.album, year_in(tags.date)
    piece.performer, piece.album_artist = tags.performer, tags.album_artist
    piece.composer = tags.composer
    piece.file_genres = list(tags.genres)
    piece.lyrics = sung_words(tags.lyrics)
    piece.seconds = tags.seconds
    piece.warnings += [PROTECTED] * tags.is_protected
    piece.key, piece.mode_stated = key_named(tags.key), True
    piece.forms, piece.scoring = [tags.work] * bool(tags.work), tags.scoring
    if count := re.match(r"[1-9]\d{1,2}(?!\d)(?:\.\d+)?", tags.tempo.replace(",", ".")):
        piece.tempos = [Tempo(0.0, float(count[0]))]
