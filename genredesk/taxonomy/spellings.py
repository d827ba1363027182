"""What the text of a genre tag means in the taxonomy."""

import re
import tomllib
import unicodedata
from collections.abc import Iterator
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from genredesk.errors import GenreDeskError
from genredesk.folding import without_accents
from genredesk.paths import RESOURCES, data_folder, display_path
from genredesk.taxonomy.tree import Taxonomy, bundled_taxonomy

FILE_NAME = "spellings.toml"
_LONGEST_TAG = 500  # characters; beyond them a tag is prose
_LONGEST_PHRASE = 4  # words
_SHORTEST_TYPO, _SHORTEST_PLAIN_TYPO, _LONGEST_TYPO = 4, 7, 40  # letters in the right spelling
_JOINERS = {"and", "n", "the", "music", "musique", "musik", "musica", "muziek", "музыка"}
_SEPARATORS = re.compile(r"[/,;|>:()\[\]\\、，・]| - ")
_AND = re.compile(r"[&+]| (?:and|und|et|en|y|e|и) ", re.IGNORECASE)
_ID3_NUMBER = re.compile(r"\(?([0-9]{1,3})\)?")
_NO_GENRE = re.compile(r"[\W\d_]*|(https?://|www\.)\S+|\S+\.(com|net|org|ru|info)", re.IGNORECASE)


def genres_meant(text: str, taxonomy: Taxonomy) -> list[str]:
    """The slugs that a file's tag means, each as narrow as the tag says, or none."""
    return list(_meant(_spellings(taxonomy), text))


def slug_named(text: str, taxonomy: Taxonomy) -> str | None:
    """The node that a person typed: its slug, its name or another spelling of it.

    A kind of a node is not its name, so "Death metal" gives None. The slug comes first, so
    "classical" is the period and "Classical" the domain.
    """
    return text.strip() if text.strip() in taxonomy else _spellings(taxonomy).names.get(_key(text))


class Typo(NamedTuple):
    slug: str
    is_plain: bool  # one slip in a long word, which hardly any real genre is from another


def typo_of(text: str, taxonomy: Taxonomy) -> Typo | None:
    """The one node whose spelling a tag misses by a letter or two, if it means none as it is."""
    return None if is_junk(text) else _spellings(taxonomy).typo(_key(text))


def is_junk(text: str) -> bool:
    """True of "Other" and "Unknown"; false of a real genre, in the taxonomy or not."""
    text = _unnumbered(text)
    return bool(_NO_GENRE.fullmatch(text)) or _key(text) in _tables(data_folder()).junk


def _unnumbered(text: str) -> str:
    """ID3's genre numbers get copied into other formats' tags, and into catalogues."""
    text = unicodedata.normalize("NFKC", text[:_LONGEST_TAG]).strip()
    if number := _ID3_NUMBER.fullmatch(text):
        from mutagen.id3 import TCON

        return str(TCON(text=f"({number[1]})").genres[0])
    return text


def _words(text: str) -> list[str]:
    """Without case, accents, punctuation, or the little words that people put in or leave out."""
    letters = without_accents(text[:_LONGEST_TAG].casefold())
    words = "".join(c if unicodedata.category(c)[0] in "LMN" else " " for c in letters).split()
    return [word for word in words if word not in _JOINERS] or words


def _key(text: str) -> str:
    return "".join(_words(text))


class _Tables:
    """The bundled file, then the user's, whose entries win."""

    def __init__(self, folder: Path) -> None:
        self.names: dict[str, str] = {}
        self.styles: dict[str, str] = {}  # "" for a genre that is none of ours
        self.junk: set[str] = set()
        self.whole: set[str] = set()
        self.endings: list[str] = []
        self.users: dict[str, str] = {}  # the entries of the user's file, of either kind
        for path in RESOURCES / FILE_NAME, folder / FILE_NAME:
            self.users.clear()
            try:
                self._add(tomllib.loads(path.read_text(encoding="utf-8-sig")))
            except FileNotFoundError:
                continue
            except (OSError, ValueError) as error:
                raise GenreDeskError(f"{display_path(path)}: {error}") from error

    def _add(self, table: dict[str, Any]) -> None:
        self.whole.update(_keys(table.pop("only-as-a-whole", []), "only-as-a-whole"))
        self.endings += _keys(table.pop("endings", []), "endings")
        for name in "junk", "other-genres":
            for key in _keys(table.pop(name, []), name):
                self._file(key, "", self.styles)
                if name == "junk":
                    self.junk.add(key)
        for slug, entry in table.items():
            if not isinstance(entry, dict) or entry.keys() - {"spellings", "styles"}:
                raise ValueError(f"[{slug}] must be a table with `spellings` and `styles` lists")
            for name, target in ("spellings", self.names), ("styles", self.styles):
                for key in _keys(entry.get(name, []), f"{slug}.{name}"):
                    self._file(key, slug, target)

    def _file(self, key: str, slug: str, target: dict[str, str]) -> None:
        self.names.pop(key, None)
        self.styles.pop(key, None)
        self.junk.discard(key)
        target[key] = self.users[key] = slug


def _keys(texts: object, where: str) -> Iterator[str]:
    if not isinstance(texts, list) or not all(isinstance(text, str) for text in texts):
        raise ValueError(f"`{where}` must be a list of quoted names")
    return map(_key, texts)


class _Spellings:
    def __init__(self, tables: _Tables, taxonomy: Taxonomy) -> None:
        self._taxonomy = taxonomy
        self._whole = tables.whole
        self._endings = tables.endings
        bundled = bundled_taxonomy().nodes
        # A name that the library chose comes last, and wins over a bundled one spelled alike.
        nodes = sorted(
            taxonomy.nodes.values(),
            key=lambda n: (
                n.slug not in taxonomy.unlisted,
                n.slug not in bundled or n.name != bundled[n.slug].name,
            ),
        )
        self.names = (
            {_key(slug): slug for slug in taxonomy.nodes}
            | {key: slug for key, slug in tables.names.items() if slug in taxonomy}
            | {_key(node.name): node.slug for node in nodes}
        )
        styles = {k: slug for k, slug in tables.styles.items() if slug in taxonomy or not slug}
        # The user's entries overrule the bundled names, but not the library's own.
        keys = {_key(node.name) for node in bundled.values()}
        users = {k: s for k, s in tables.users.items() if k in keys and (s in taxonomy or not s)}
        self._known = styles | self.names | users

    def meant(self, text: str) -> list[str]:
        text = _unnumbered(text)
        if _NO_GENRE.fullmatch(text):
            return []
        phrases = [
            phrase for part in self._split(text, _SEPARATORS) for phrase in self._split(part, _AND)
        ]
        return self._taxonomy.narrowest(filter(None, map(self._phrase, phrases)))

    def typo(self, key: str) -> Typo | None:
        if key in self._known or len(key) > _LONGEST_TYPO:
            return None
        near = {k for short in _deletions(key) for k in self._by_deletion.get(short, ())}
        near = {known for known in near if known[0] == key[0]}
        one_slip = {known for known in near if _is_one_slip(key, known)}
        near = one_slip or {known for known in near if len(known) >= _SHORTEST_PLAIN_TYPO}
        if len(slugs := {self._known[known] for known in near}) != 1 or "" in slugs:
            return None
        is_plain = any(len(k) >= _SHORTEST_PLAIN_TYPO and k in self.names for k in one_slip)
        return Typo(slugs.pop(), is_plain)

    @cached_property
    def _by_deletion(self) -> dict[str, list[str]]:
        """A symmetric-delete index: words a slip apart are equal once each has lost a letter."""
        index: dict[str, list[str]] = {}
        names = {_key(node.name) for node in self._taxonomy.nodes.values()}
        for key in self._known:
            # Among all spellings, most short words are a slip from one.
            shortest = _SHORTEST_TYPO if key in names else _SHORTEST_PLAIN_TYPO
            for short in _deletions(key) if shortest <= len(key) <= _LONGEST_TYPO else ():
                index.setdefault(short, []).append(key)
        return index

    def _split(self, text: str, separators: re.Pattern[str]) -> list[str]:
        return [text] if _key(text) in self._known else separators.split(text)

    def _phrase(self, text: str) -> str:
        """The last genre named is the head: "jazz rock" is rock, and "rock en español" too."""
        words = _words(text)
        if (whole := self._known.get("".join(words))) is not None:
            return whole
        for end in range(len(words), 0, -1):
            for start in range(max(end - _LONGEST_PHRASE, 0), end):
                key = "".join(words[start:end])
                if key in self._known and key not in self._whole:
                    return self._known[key]
            for ending in self._endings:
                if words[end - 1].endswith(ending):
                    return self._known.get(ending, "")
        return ""


def _deletions(key: str) -> set[str]:
    return {key[:place] + key[place + 1 :] for place in range(len(key) + 1)}


def _is_one_slip(one: str, other: str) -> bool:
    """Of words that share a deletion: a letter added, dropped or changed, or two swapped."""
    if len(one) != len(other):
        return True
    first, *others = (place for place, letter in enumerate(one) if letter != other[place])
    return not others or (others == [first + 1] and sorted(one) == sorted(other))


_tables = lru_cache(maxsize=1)(_Tables)
_meant = lru_cache(maxsize=4096)(_Spellings.meant)
_built = lru_cache(maxsize=8)(_Spellings)


def _spellings(taxonomy: Taxonomy) -> _Spellings:
    return _built(_tables(data_folder()), taxonomy)
