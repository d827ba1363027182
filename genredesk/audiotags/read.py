"""Title, credits, genres, lyrics and the rest, from whichever block of tags has them."""

import os
import re
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from genredesk.audiotags.blocks import Fields, Recording, load_recording
from genredesk.audiotags.code_pages import code_page_of, decode_tag
from genredesk.audiotags.layout import ByteSource
from genredesk.errors import UnreadableError
from genredesk.taxonomy.spellings import is_junk

# Of ID3, Vorbis and APE, MP4, ASF and RIFF INFO. No key means two things.
_TITLE = ("tit2", "title", "©nam", "inam")
_PERFORMER = ("tpe1", "artist", "©art", "author", "iart")
_ALBUM_ARTIST = ("tpe2", "albumartist", "album artist", "album_artist", "aart", "wm/albumartist")
_COMPOSER = ("tcom", "composer", "©wrt", "©com", "wm/composer", "imus")
_DATE = (
    *("tdrc", "tyer", "date", "year", "©day", "wm/year", "icrd"),
    *("tdor", "tory", "originaldate", "originalyear", "wm/originalreleaseyear"),
)
_KEY = ("tkey", "initialkey", "key", "----:com.apple.itunes:initialkey", "wm/initialkey")
_TEMPO = ("tbpm", "bpm", "tmpo", "wm/beatsperminute")
_WORK = ("work", "©wrk", "tit1", "wm/work", "wm/contentgroupdescription")
_SCORING = ("tmcl", "instrumentation", "instrument")
_ALBUM = ("talb", "album", "©alb", "wm/albumtitle", "iprd")
_LYRICS = ("uslt", "sylt", "lyrics", "unsyncedlyrics", "unsynced lyrics", "©lyr", "wm/lyrics")
GENRE_KEYS = (
    *("tcon", "later tcon", "txxx:genre", "genre", "©gen", "wm/genre", "ignr"),
    "----:com.apple.itunes:genre",
)
_NAMING = (*_TITLE, *_PERFORMER, *_ALBUM_ARTIST, *_COMPOSER, *_ALBUM, *GENRE_KEYS)
_FIGURES = re.compile(r"(?!\(12\)|\(?255\)?$)[\W_]*\d[\W\d_]*")  # but ID3's for "Other" and none


class Tags(NamedTuple):
    title: str
    performer: str
    album_artist: str
    composer: str
    album: str
    date: str
    key: str
    tempo: str
    work: str
    scoring: list[str]  # instruments and voices
    genres: list[str]
    lyrics: str
    seconds: float | None
    cue_sheet: str = ""
    is_protected: bool = False


def read_tags(path: str | os.PathLike[str]) -> Tags:
    try:
        with open(path, "rb") as file:  # noqa: PTH123 (a new Path for every file is slow)
            return tags_of(load_recording(ByteSource(file)))
    except OSError as error:
        raise UnreadableError(error.strerror or str(error)) from error


def tags_of(recording: Recording) -> Tags:
    blocks = list(recording.blocks.values())
    return Tags(
        title=" / ".join(_first(blocks, _TITLE)),
        performer="; ".join(_first(blocks, _PERFORMER)),
        album_artist="; ".join(_first(blocks, _ALBUM_ARTIST)),
        composer="; ".join(_first(blocks, _COMPOSER)),
        date=" ".join(_first(blocks, _DATE)),
        key=next(iter(_first(blocks, _KEY)), ""),
        tempo=next(iter(_first(blocks, _TEMPO)), ""),
        work=" / ".join(_first(blocks, _WORK)),
        scoring=_first(blocks, _SCORING) or _roles(_first(blocks, ("performer",))),
        album=" / ".join(_first(blocks, _ALBUM)),
        genres=chief_genres(genres_by_block(recording).values()),
        lyrics=max(_first(blocks, _LYRICS), key=len, default=""),
        seconds=recording.info.length or None,
        cue_sheet=next(iter(_first(blocks, ("cuesheet",))), recording.cue_sheet),
        is_protected=recording.is_protected,
    )


def genres_by_block(recording: Recording) -> dict[str, list[str]]:
    """Leaves out the blocks that name none."""
    return {
        kind: genres
        for kind, block in recording.blocks.items()
        if (genres := chief_genres(genre_places(block)))
    }


def genre_places(block: Fields) -> list[list[str]]:
    """The genres under each key that the block has for them."""
    return [split_genres(_first([block], (key,))) for key in GENRE_KEYS if key in block]


def chief_genres(places: Iterable[list[str]]) -> list[str]:
    """Those of the first place that has a real one: "Unknown" hides nothing behind it."""
    found = list(filter(None, places))
    if any(genres != found[0] for genres in found):
        return next((genres for genres in found if not all(map(is_placeholder, genres))), found[0])
    return found[0] if found else []


def is_placeholder(text: str) -> bool:
    """True of "Unknown". "1980" and "3/4" name no genre either, but a person put them there."""
    return is_junk(text) and not _FIGURES.fullmatch(text)


def split_genres(values: Iterable[str]) -> list[str]:
    """Each genre once. Only ";" separates: "Cello/Piano" and "Rhythm & Blues" are one genre."""
    genres: dict[str, str] = {}
    for value in values:
        for genre in filter(None, map(str.strip, value.split(";"))):
            genres.setdefault(genre.casefold(), genre)
    return list(genres.values())


def _roles(performers: list[str]) -> list[str]:
    """The "piano" of "Glenn Gould (piano)"."""
    return [name.rpartition("(")[2][:-1] for name in performers if name.endswith(")")]


def _first(blocks: list[Fields], keys: tuple[str, ...]) -> list[str]:
    for block in blocks:
        for key in filter(block.__contains__, keys):
            texts = [
                _decoded(text, block).strip("\0\ufeff \t\r\n")
                for value in block[key]
                for text in _stored(value)
            ]
            if any(texts):
                return list(dict.fromkeys(filter(None, texts)))
    return []


def _stored(value: Any) -> Iterator[str | bytes]:
    """Bytes, where the tag does not say truly what code page they are in."""
    if isinstance(value, bytes):
        yield value
    elif getattr(value, "encoding", None) == 0:  # ID3's Latin-1
        yield from (text.encode("latin-1", "replace") for text in _texts(value))
    else:
        yield from _texts(value)


def _decoded(text: str | bytes, block: Fields) -> str:
    if isinstance(text, str):
        return text
    if text.isascii():
        return text.decode()
    stored = (one for key in _NAMING for value in block.get(key, ()) for one in _stored(value))
    legacy = [one for one in stored if isinstance(one, bytes)]
    return decode_tag(text, code_page_of([*dict.fromkeys([*legacy, text])]))


def _texts(value: Any) -> Iterator[str]:
    frame = getattr(value, "FrameID", None)
    if frame == "TCON":
        yield from value.genres
    elif frame == "SYLT":
        yield _joined_syllables([text for text, _ in value.text])
    elif frame == "TMCL":
        yield from (instrument for instrument, _ in value.people)
    elif frame:
        yield from [value.text] if isinstance(value.text, str) else map(str, value.text)
    elif isinstance(text := getattr(value, "value", value), str):
        yield from text.split("\0")
    elif isinstance(text, int):
        yield str(text)


def _joined_syllables(texts: list[str]) -> str:
    """Entries are syllables that bring their own spaces, or else whole lines."""
    spaced = sum(text != text.strip() for text in texts)
    return ("" if 4 * spaced >= len(texts) else "\n").join(texts)
