"""Tags that are marked Latin-1, which older programs filled in their system's own code page."""

import re
from collections.abc import Collection
from functools import lru_cache

from genredesk.text import guess_encodings

WESTERN = "cp1252"

_LONGEST_SAMPLE = 2000  # bytes
_BY_CHANCE = 12  # bytes; longer text of another code page is never valid UTF-8
_ALPHABETS = ("cp1251", "koi8-r", "cp1253", "cp1255", "cp1256", "cp874")
_EAST_ASIAN = ("cp932", "gb18030", "big5hkscs", "cp949", "euc_jp")
_LETTER = "A-Za-zÀ-ÖØ-öø-ÿŒœŠšŽžŸ"
_ACCENTED = _LETTER.removeprefix("A-Za-z")
_SIGN = "\ufffdƒ„†‡ˆ‰‹›˜‚¢¤¥¦§¨¬¯±µ¶¸¼½¾×÷"
# What Western text does not have.
_FOREIGN = re.compile(
    # A word without one plain letter, but for the ends of the Nordic and German alphabets.
    rf"(?<![{_LETTER}])(?!(?i:æøå|åäö|äöü)\b)[{_ACCENTED}]{{3,}}(?![{_LETTER}])"
    rf"|[{_ACCENTED}]{{5}}"
    rf"|[{_ACCENTED}][{_SIGN}¡¿«£©]|[{_SIGN}°²³¹ºª®][{_ACCENTED}]|[{_SIGN}]\S?[{_SIGN}]"
    rf"|[^\0-\x7f\xa0]{{6}}"
)
_KANA = re.compile(rb"(?:\x83[@-\x96]){3}")  # chardet overlooks Shift JIS that is mostly katakana
_MIXED_WORD = re.compile(r"[A-Za-z][^\0-\x7f]|[^\0-\x7f][A-Za-z]")


def code_page_of(texts: Collection[bytes]) -> str:
    """The code page of one tag's texts together: Western, unless they cannot be."""
    if all(map(_is_utf8, texts)):
        return "utf-8"
    sample = b" ".join(text for text in texts if not text.isascii())[:_LONGEST_SAMPLE]
    return _guess(sample) if _FOREIGN.search(sample.decode(WESTERN, "replace")) else WESTERN


def decode_tag(text: bytes, code_page: str) -> str:
    """A last letter that ID3v1's 30 bytes cut in two is dropped."""
    if _is_utf8(text) and (code_page == WESTERN or len(text) > _BY_CHANCE):
        code_page = "utf-8"  # a field that a later program filled
    return text.decode(code_page, "replace").removesuffix("\ufffd")


def _is_utf8(text: bytes) -> bool:
    try:
        text.decode()
    except UnicodeDecodeError as error:
        return error.reason == "unexpected end of data" and not text[: error.start].isascii()
    return True


@lru_cache(maxsize=256)
def _guess(sample: bytes) -> str:
    if _KANA.search(sample):
        return "cp932"
    for guess in guess_encodings(sample + b" ", (WESTERN, *_ALPHABETS, *_EAST_ASIAN)):
        text = sample.decode(guess.encoding, "replace")
        is_mixed = guess.encoding in _ALPHABETS and len(_MIXED_WORD.findall(text)) > len(text) / 16
        if not guess.is_unicode and not is_mixed:
            return guess.encoding
    return WESTERN
