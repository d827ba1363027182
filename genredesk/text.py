"""Bytes into text, for every format that does not state its own encoding."""

import re
import unicodedata
from collections.abc import Collection
from typing import NamedTuple

_UNICODE = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-32")
CODE_PAGES = {
    "cp1252": "Western European",
    "cp1250": "Central European",
    "cp1251": "Cyrillic",
    "cp1253": "Greek",
    "cp1254": "Turkish",
    "cp1255": "Hebrew",
    "cp1256": "Arabic",
    "cp1257": "Baltic",
    "cp874": "Thai",
    "cp932": "Japanese",
    "gb18030": "Simplified Chinese",
    "big5hkscs": "Traditional Chinese",
    "cp949": "Korean",
    "koi8-r": "Cyrillic, Unix",
    "iso8859-2": "Central European, Unix",
    "mac-roman": "Western European, Mac",
}
_UNSEEN = re.compile(r"\x1b\[[\d;]{0,20}m|[\0-\x08\x0e-\x1f\x7f\ufeff]")


class EncodingGuess(NamedTuple):
    encoding: str  # a Python codec
    confidence: float  # comparable only with those of the other guesses at the same bytes

    @property
    def is_unicode(self) -> bool:
        return self.encoding in _UNICODE


def guess_encodings(data: bytes, code_pages: Collection[str] = CODE_PAGES) -> list[EncodingGuess]:
    """The likeliest first; none where the bytes are no text at all."""
    if data.isascii() and b"\0" not in data:  # nearly all MIDI text, for which no model is loaded
        return [EncodingGuess("ascii", 1)]
    import chardet

    guesses = chardet.detect_all(
        data,
        ignore_threshold=True,
        max_bytes=len(data) + 1,
        compat_names=False,
        include_encodings=[*_UNICODE, *code_pages],
    )
    return [EncodingGuess(one["encoding"], one["confidence"]) for one in guesses if one["encoding"]]


def decode_text(data: bytes) -> str:
    """Gives "" where the bytes are no text at all."""
    guesses = guess_encodings(data)
    return data.decode(guesses[0].encoding, "replace") if guesses else ""


def plain_text(text: str) -> str:
    """With accents composed, and without control characters or a terminal's colour codes."""
    text = _UNSEEN.sub("", text)
    if text.isascii():
        return text
    # A stretch at a time, since composing takes quadratic time on a long run of accents.
    return re.sub(r".{1,200}", lambda found: unicodedata.normalize("NFC", found[0]), text)
