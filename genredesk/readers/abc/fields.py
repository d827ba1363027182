"""The values of ABC's fields: key, metre, unit length, tempo and text."""

import html
import re

from genredesk.piece import Key
from genredesk.readers.notation.pitches import fifths_of, key_of, signature
from genredesk.text import plain_text

ACCIDENTALS = {"^": 1, "^^": 2, "_": -1, "__": -2, "=": 0}

_KEY = re.compile(
    r"(?!(?i:bass|alto|bari|clef|exp))([A-Ga-g][#b]?) *"
    r"((?i:(?:maj|min|ion|aeo|dor|phr|lyd|mix|loc)[a-z]*|m(?![a-z=])))?"
)
_KEY_ACCIDENTAL = re.compile(r"(?<![a-zA-Z]{2})(\^\^?|__?|=)([A-Ga-g])(?![a-z])")
_FRACTION = re.compile(r"(\d{1,4}) */ *(\d{1,4})")
_METRE = re.compile(r"\(?(\d{1,3}(?:\+\d{1,3})*)\)?/(\d{1,3})")
_ACCENTS = {"`": 0x300, "'": 0x301, "^": 0x302, "~": 0x303, '"': 0x308, "c": 0x327, "v": 0x30C}
_LETTERS = {"ss": "ß", "ae": "æ", "AE": "Æ", "oe": "œ", "/o": "ø", "/O": "Ø", "aa": "å", "AA": "Å"}
_ESCAPE = re.compile(r"""\\(?:u(?![dD][89a-fA-F])([0-9a-fA-F]{4})|([`'^~"/a-zA-Z][a-zA-Z])|(.))""")


def read_key(value: str) -> tuple[Key | None, dict[str, int]] | None:
    """The key and how it alters each letter, or None where the field sets only a clef."""
    value = value.replace("♯", "#").replace("♭", "b")
    key: Key | None = None
    if value.startswith(("HP", "Hp")):  # Highland pipes
        key, fifths = key_of(2, "mixolydian"), 2
    elif found := _KEY.match(value):
        mode = found[2] or ""
        mode = "minor" if mode.lower() == "m" else mode
        fifths = fifths_of(found[1], mode)
        key, value = key_of(fifths, mode), value[found.end() :]
    elif not value or value.lower().startswith("none"):
        fifths = 0
    else:
        return None
    altered = signature(0 if "exp" in value.split() else fifths)
    for sign, letter in _KEY_ACCIDENTAL.findall(value):
        altered[letter.upper()] = ACCIDENTALS[sign]
    return key, altered


def read_shift(value: str) -> int | None:
    """Semitones from written to sounding pitch, where a key or voice field says so."""
    semitones = re.search(r"\b(?:transpose|t)=([+-]?\d{1,2})", value)
    octaves = re.search(r"\boctave=([+-]?\d)", value)
    clef = re.search(r"(?:treble|bass|alto|tenor|clef=[A-Z]| )\d?([+-])8", value)
    if not (semitones or octaves or clef):
        return None
    return (
        (int(semitones[1]) if semitones else 0)
        + (12 * int(octaves[1]) if octaves else 0)
        + (int(clef[1] + "12") if clef else 0)
    )


def read_metre(value: str) -> tuple[int, int] | None:
    value = value.replace(" ", "").upper()
    if found := _METRE.search(value[:40]):
        count, unit = sum(map(int, found[1].split("+"))), int(found[2])
        return (count, unit) if count and unit else None
    return (2, 2) if value.startswith("C|") else (4, 4) if value.startswith("C") else None


def read_length(value: str) -> float:
    """The beats in note lengths such as "1/8" or "1/4 3/8"; 0 where there are none."""
    if value == "1":
        return 4.0
    return sum(4 * int(top) / int(low) for top, low in _FRACTION.findall(value) if int(low))


def read_tempo(value: str, unit: float) -> float:
    """Quarter notes a minute; 0 where only words are given."""
    lengths, _, count = re.sub(r'"[^"]*"', "", value).rpartition("=")
    found = re.match(r" *(\d{1,4})", count)
    return int(found[1]) * (read_length(lengths) or unit) if found else 0.0


def read_text(value: str) -> str:
    """Resolves escapes such as \\'e and &eacute;."""
    if "\\" in value:
        value = plain_text(_ESCAPE.sub(_unescape, value))
    return re.sub(r"&#?\w{1,10};", lambda entity: html.unescape(entity[0]), value)


def _unescape(escape: re.Match[str]) -> str:
    code, pair, other = escape.groups()
    if code:
        return chr(int(code, 16))
    if pair and pair[0] in _ACCENTS:
        return pair[1] + chr(_ACCENTS[pair[0]])
    return _LETTERS.get(pair, pair) if pair else other
