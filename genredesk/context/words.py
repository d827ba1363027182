"""The genres that the shape of a title or of a performer's name, or a folder's name, states."""

import re
import tomllib
from functools import cache, lru_cache
from typing import Any, NamedTuple

from genredesk.context.evidence import Labels
from genredesk.folding import fold, folded_words
from genredesk.names.lookup import artist_key, in_credit, in_label
from genredesk.paths import RESOURCES
from genredesk.taxonomy.genre_state import GenreState
from genredesk.taxonomy.spellings import genres_meant, slug_named
from genredesk.taxonomy.tree import Taxonomy

LONGEST_TITLE = 300  # characters
_FILLER = re.compile(r"\d+s?|s|my|midis?|mp3s?|files|tunes|songs|collection|albums")


class Stated(NamedTuple):
    slug: str
    text: str


def in_titles(labels: Labels) -> Stated | None:
    """The genre that the title states, else the file's name, else the album's."""
    title, name, album = labels.title, labels.file_name, labels.album
    return _shaped(title, "titles") or _shaped(name, "titles") or _shaped(album, "titles")


def in_performer(labels: Labels) -> Stated | None:
    """The genre that an unknown performer's name suggests: "Leeds Philharmonic", "DJ Somebody"."""
    stated = _shaped(labels.performer, "performers")
    return stated if stated and not in_credit(labels.performer) else None


def in_folders(labels: Labels, state: GenreState) -> Stated | None:
    """The nearest folder that is named for a genre, and not for the album or the artist."""
    for folder in labels.folders:
        if slug := _in_folder(folder, state):
            own = labels.album, labels.performer, labels.album_artist
            if artist_key(folder) not in map(artist_key, own):
                return Stated(slug, folder)
    return None


def concert_music() -> str:
    """The domain whose genres are composers' periods."""
    return str(_table()["concert-music"])


@cache
def catch_all_domains() -> frozenset[str]:
    return frozenset(_table()["catch-all"])


@lru_cache(maxsize=1024)
def _shaped(text: str, section: str) -> Stated | None:
    folded = fold(text[:LONGEST_TITLE]).replace("_", " ")
    for slug, pattern in _patterns(section):
        if pattern.search(folded):
            return Stated(slug, text)
    return None


@lru_cache(maxsize=4096)
def _in_folder(folder: str, state: GenreState) -> str | None:
    slug = _spelled(folder, state.taggable)
    return slug and state.current(slug)


def _spelled(folder: str, taxonomy: Taxonomy) -> str | None:
    text = " ".join(word for word in folded_words(folder) if not _FILLER.fullmatch(word))
    if not text or text in map(fold, _table()["plain-folders"]):
        return None
    meant = genres_meant(text, taxonomy) or genres_meant(text.removesuffix("s"), taxonomy)
    if not meant or slug_named(text, taxonomy):
        return next(iter(meant), None)
    # "Classic Rock" and "Death Metal" are genres, and "Kid Rock" and "Blues Brothers" are not.
    by_word = [genres_meant(word, taxonomy) for word in text.split()]
    is_genre = len(by_word) == 1 or all(by_word) or (len(by_word) == 2 and meant not in by_word)
    return meant[0] if is_genre and not in_label(folder) else None


@cache
def _patterns(section: str) -> list[tuple[str, re.Pattern[str]]]:
    return [(slug, re.compile("|".join(shapes))) for slug, shapes in _table()[section].items()]


@cache
def _table() -> dict[str, Any]:
    return tomllib.loads((RESOURCES / "context" / "words.toml").read_text(encoding="utf-8"))
