"""Note names and key signatures."""

import re

from genredesk.piece import Key

STEPS = {"C": 0, "D": 2, "E": 4, "F": 5, "G": 7, "A": 9, "B": 11}
STEPS |= {letter.lower(): step for letter, step in STEPS.items()}
SCALES = {
    "major": (0, 2, 4, 5, 7, 9, 11),
    "minor": (0, 2, 3, 5, 7, 8, 10),
    "harmonic minor": (0, 2, 3, 5, 7, 8, 11),
    "melodic minor": (0, 2, 3, 5, 7, 9, 11),
}
_ORDER_OF_SHARPS = "FCGDAEB"

# By the first three letters of a mode: how many fifths its tonic lies above the major key's.
MODES = {"lyd": -1, "maj": 0, "ion": 0, "mix": 1, "dor": 2, "min": 3, "aeo": 3, "phr": 4, "loc": 5}
_KEY_NAME = re.compile(
    r"(?i:([a-g])[ -]?(#|♯|sharp|b|♭|flat)?[ -]?)(M|m|(?i:maj|major|min|minor))?"
)
_WHEEL = re.compile(r"0?([1-9]|1[0-2]) ?([abdm])")


def key_named(text: str) -> Key | None:
    """Reads "Gm", "g minor", "Bb" and "E-flat major", and DJs' Camelot ("8A") and Open Key."""
    text = text.strip()
    if place := _WHEEL.fullmatch(text.lower()):
        fifths = int(place[1]) - (8 if place[2] in "ab" else 1)
        return key_of(fifths, "minor" if place[2] in "am" else "major")
    if not (found := _KEY_NAME.fullmatch(text)):
        return None
    sign, mode = (found[2] or "").lower(), found[3] or ""
    step = (1 if sign in ("#", "♯", "sharp") else -1) if sign else 0
    return Key((STEPS[found[1]] + step) % 12, mode == "m" or mode.lower().startswith("min"))


def alteration(accidentals: str) -> int:
    """Semitones by which signs such as "#", "bb" or kern's "-" move a note."""
    return accidentals.count("#") - accidentals.count("b") - accidentals.count("-")


def pitch_class(name: str) -> int:
    """Of a letter with its accidentals, such as "Bb"."""
    return (STEPS[name[0]] + alteration(name[1:])) % 12


def fifths_of(tonic: str, mode: str) -> int:
    """The sharps (or, below zero, flats) in the signature of a key such as "F#", "dorian"."""
    natural = _ORDER_OF_SHARPS.index(tonic[0].upper()) - 1
    return natural + 7 * alteration(tonic[1:]) - _mode_fifths(mode)


def key_of(fifths: int, mode: str = "") -> Key:
    """A church mode counts as major or minor by its third."""
    above = _mode_fifths(mode)
    return Key(7 * (fifths + above) % 12, minor=above >= MODES["dor"])


def signature(fifths: int) -> dict[str, int]:
    """How a key signature alters each letter."""
    return {letter: (fifths + 6 - place) // 7 for place, letter in enumerate(_ORDER_OF_SHARPS)}


def _mode_fifths(mode: str) -> int:
    return MODES.get(mode.strip()[:3].lower(), 0)
