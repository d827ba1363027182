"""The terms of a facet, and the words for them in several languages. They are data files."""

import re
import tomllib
from collections.abc import Iterator, Mapping
from functools import cache
from typing import Any, NamedTuple

from genredesk.folding import fold
from genredesk.paths import RESOURCES

_WORD = re.compile(r"[^\W\d_]+")
_LONGEST_PHRASE = 4  # words
_LONGEST_TEXT = 300  # characters; the rest is not read


class Mention(NamedTuple):
    term: str
    is_everyday: bool  # the word has another meaning too
    word: str  # as the folded text has it
    before: str  # the folded text on either side
    after: str


class Thesaurus:
    """`entries` is a file of resources/facets, whose opening comment explains it."""

    def __init__(self, entries: Mapping[str, Mapping[str, Any]]) -> None:
        self.entries = entries
        self._meanings: dict[str, tuple[str, bool]] = {}
        for term, entry in entries.items():
            everyday = _listed(entry.get("everyday", ""))
            own = " ".join(_WORD.findall(fold(term)))
            for word in own, f"{own}s", *_listed(entry.get("words", "")):
                self._meanings.setdefault(word, (term, False))
            self._meanings |= dict.fromkeys(everyday, (term, True))

    def mentions(self, text: str) -> Iterator[Mention]:
        """In order. Of phrases that start at one word, the longest counts."""
        text = fold(text[:_LONGEST_TEXT])
        words = list(_WORD.finditer(text))
        start = 0
        while start < len(words):
            for end in range(min(start + _LONGEST_PHRASE, len(words)), start, -1):
                if meaning := self._meaning([word[0] for word in words[start:end]]):
                    low, high = words[start].start(), words[end - 1].end()
                    yield Mention(*meaning, text[low:high], text[:low], text[high:])
                    break
            start = end

    def terms_in(self, text: str) -> list[str]:
        return list(dict.fromkeys(mention.term for mention in self.mentions(text)))

    def term_named(self, text: str) -> str | None:
        """The term that the whole text stands for."""
        meaning = self._meaning(_WORD.findall(fold(text[:_LONGEST_TEXT])))
        return meaning[0] if meaning else None

    def broader(self, term: str) -> list[str]:
        return list(self.entries.get(term, {}).get("within", ()))

    def _meaning(self, words: list[str]) -> tuple[str, bool] | None:
        if (found := self._meanings.get(" ".join(words))) or len(words) != 1:
            return found
        word = words[0][:40]
        for size in range(len(word), 1, -1):
            if found := self._meanings.get(f"{word[:size]}*") or self._meanings.get(
                f"*{word[-size:]}"
            ):
                return found
        return None


@cache
def thesaurus(facet: str) -> Thesaurus:
    """That of "medium" or "form"."""
    return Thesaurus(tomllib.loads((RESOURCES / "facets" / f"{facet}.toml").read_text("utf-8")))


def _listed(words: str) -> list[str]:
    return [word for word in fold(words).split(", ") if word]
