"""Roman numerals in Humdrum's **harm spelling, such as V7b, iio, -VI and V/V."""

import re

from genredesk.piece import QUALITIES, Chord, Key
from genredesk.readers.notation.chord_symbols import inverted, make_chord
from genredesk.readers.notation.pitches import SCALES, alteration

_NUMERALS = ("I", "II", "III", "IV", "V", "VI", "VII")
_NUMERAL = re.compile(
    r"[~(]?([-#]{0,2})(?:(VI{0,2}|IV|I{1,3}|vi{0,2}|iv|i{1,3})|(N|Lt|Fr|Gn|Tr))"
    r"([o+]?)(?:([DmMA]?)(7|9|11|13))?(?:[DmMA]?(?:9|11|13)){0,3}([a-d]?)"
)
# Semitones above the tonic, and the suffix.
_NAMED = {"N": (1, ""), "Lt": (8, "7"), "Fr": (8, "7b5"), "Gn": (8, "7"), "Tr": (8, "m7b5")}
_SEVENTHS = {"D": 9, "m": 10, "M": 11, "A": 11}


def parse_numeral(text: str, key: Key) -> Chord | None:
    """The chord, at beat 0, or None where the text is not a numeral."""
    numeral, *applied_to = text.partition("[")[0].split("/")[:4]
    for target in reversed(applied_to):
        chord = parse_numeral(target, key)
        if chord is None or chord.root is None:
            return None
        key = Key(chord.root, minor=3 in QUALITIES[chord.quality].intervals)
    found = _NUMERAL.match(numeral)
    if not found:
        return None
    accidentals, degree, name, fifth, size, height, inversion = found.groups()
    above, suffix = _NAMED[name] if name else _diatonic(key, degree, fifth, size, height)
    root = key.tonic + above + alteration(accidentals)
    chord = make_chord(root % 12, suffix)
    return inverted(chord, "abcd".index(inversion)) if chord and inversion else chord


def _diatonic(key: Key, degree: str, fifth: str, size: str, height: str) -> tuple[int, str]:
    scale = SCALES["harmonic minor" if key.minor else "major"]
    place = _NUMERALS.index(degree.upper())
    suffix = {"o": "dim", "+": "aug"}.get(fifth, "m" if degree.islower() else "")
    if height:
        in_key = (scale[place - 1] - scale[place]) % 12
        seventh = _SEVENTHS.get(size if height == "7" else "", in_key)
        if fifth == "o":
            suffix = "dim7" if seventh == 9 else "m7b5"
        else:
            suffix += "maj" * (seventh == 11) + height
    return scale[place], suffix
