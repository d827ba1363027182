"""The values of ABC's fields: key, metre, unit length, tempo and text."""

import html
import re

from genredesk.piece import Key
from genredesk.readers.notation.pitches import fifths_of, key_of, signature
from genredesk.readers.notation.staves import PERCUSSION_CLEF
from genredesk.text import plain_text

ACCIDENTALS = {"^": 1, "^^": 2, "_": -1, "__": -2, "=": 0}

_KEY = re.compile(
    r"(?!(?i:bass|alto|bari|clef|exp|drum))([A-Ga-g][#b]?) *"
    r"((?i:(?:maj|min|ion|aeo|dor|phr|lyd|mix|loc)[a-z]*|m(?![a-z=])))?"
)
_KEY_ACCIDENTAL = re.compile(r"(?<![a-zA-Z]{2})(\^\^?|__?|=)([A-Ga-g])(?![a-z])")
_FRACTION = re.compile(r"(\d{1,4}) */ *(\d{1,4})")
_METRE = re.compile(r"\(?(\d{1,3}(?:\+\d{1,3})*)\)?/(\d{1,3})")
_CLEF = re.compile(r"(?i)(?:^|clef=| )(treble|bass|alto|tenor|perc|drum)(?![a-z])|clef=([gfcp])\b")
_CLEFS = {"treble": "G", "g": "G", "bass": "F", "f": "F", "alto": "C", "tenor": "C", "c": "C"}
_CLEFS |= dict.fromkeys(("perc", "drum", "p"), PERCUSSION_CLEF)
_ACCENTS = {"`": 0x300, "'": 0x301, "^": 0x302, "~": 0x303, "=": 0x304, "u": 0x306, ".": 0x307}
_ACCENTS |= {'"': 0x308, "H": 0x30B, "v": 0x30C, "c": 0x327, ";": 0x328}
_LETTERS = {"ss": "ß", "ae": "æ", "AE": "Æ", "oe": "œ", "OE": "Œ", "aa": "å", "AA": "Å"}
_LETTERS |= {"/o": "ø", "/O": "Ø", "/l": "ł", "/L": "Ł", "/d": "đ", "/D": "Đ"}
_LETTERS |= {"dh": "ð", "DH": "Ð", "th": "þ", "TH": "Þ"}
_ESCAPE = re.compile(
    r"""\\(?:u(?![dD][89a-fA-F])([0-9a-fA-F]{4})|([`'^~"/=.;a-zA-Z][a-zA-Z])|(.))"""
)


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


def read_clef(value: str) -> str:
    """The clef that a key or voice field names, or ""."""
    found = _CLEF.search(value)
    return _CLEFS[(found[1] or found[2]).lower()] if found else ""


def read_shifts(value: str) -> dict[str, int]:
    """Semitones from written to sounding pitch, by each setting in a key or voice field.

    The settings add up, and each holds until it is given again (ABC 2.1, 4.6).
    """
    shifts = {}
    if semitones := re.search(r"\b(?:transpose|t)=([+-]?\d{1,2})", value):
        shifts["transpose"] = int(semitones[1])
    if octaves := re.search(r"\boctave=([+-]?\d)", value):
        shifts["octave"] = 12 * int(octaves[1])
    if clef := re.search(r"(?:treble|bass|alto|tenor|clef=[A-Z]| )\d?([+-])8", value):
        shifts["clef"] = int(clef[1] + "12")
    elif read_clef(value):
        shifts["clef"] = 0
    return shifts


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
