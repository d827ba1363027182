"""Text as it is compared: without case, accents or punctuation."""

import re
import unicodedata

_ACCENTS = re.compile("[\u0300-\u036f]")  # other scripts' marks are part of a letter
_ASCII_WORD = re.compile("[a-z0-9]+")


def storable(text: str) -> str:
    """Text without the lone surrogates that a legacy name leaves, and SQLite refuses."""
    return text.encode("utf-8", "replace").decode().replace("\0", " ")


def without_accents(text: str) -> str:
    """The letters stay decomposed, as NFKD leaves them."""
    return _ACCENTS.sub("", unicodedata.normalize("NFKD", storable(text)))


def fold(text: str) -> str:
    """Text as it is searched and sorted: composed, without case or accents."""
    if text.isascii():
        return text.lower().replace("\0", " ")
    return unicodedata.normalize("NFC", without_accents(text).casefold())


def folded_words(text: str) -> list[str]:
    """The runs of letters and digits in the folded text."""
    text = fold(text)
    if text.isascii():
        return _ASCII_WORD.findall(text)
    return "".join(c if unicodedata.category(c)[0] in "LMN" else " " for c in text).split()


def name_key(name: str) -> str:
    """The same for names that differ only in case, accents, spaces or punctuation."""
    return "".join(folded_words(name))
