"""Bytes into text, for every format that does not state its own encoding."""

import re
import unicodedata

# Short texts fit many code pages equally well, and the detector then takes the first by name. So
# that cp1252 wins such ties, cp1250 and cp1251 are stood in for by near twins that sort after it.
_ENCODINGS = ["ascii", "utf_8", "utf_16", "utf_32", "cp1252", "iso8859_2", "kz1048", "koi8_r"]
_ENCODINGS += ["cp932", "gb18030", "big5", "cp949"]
_MOST_MESS = 1.0  # notation is full of signs that would be a mess in prose
_UNSEEN = re.compile(r"\x1b\[[\d;]{0,20}m|[\0-\x08\x0e-\x1f\x7f\ufeff]")


def decode_text(data: bytes) -> str:
    """Gives "" where the bytes are no text at all."""
    from charset_normalizer import from_bytes  # slow to import, and most files hold no text

    return str(from_bytes(data, cp_isolation=_ENCODINGS, threshold=_MOST_MESS).best() or "")


def plain_text(text: str) -> str:
    """With accents composed, and without control characters or a terminal's colour codes."""
    text = _UNSEEN.sub("", text)
    if text.isascii():
        return text
    # A stretch at a time, since composing takes quadratic time on a long run of accents.
    return re.sub(r".{1,200}", lambda found: unicodedata.normalize("NFC", found[0]), text)
