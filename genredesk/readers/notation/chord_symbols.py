"""Chord symbols as musicians type them, for every format.

A suffix is first spelled out as tones (semitones above the root, a ninth being 14), and the tones
are then named. So `C-7(b5)`, `Cø` and MusicXML's "half-diminished" all come to the same chord.
"""

import re
from functools import lru_cache

from genredesk.piece import QUALITIES, Chord
from genredesk.readers.notation.pitches import pitch_class

NO_CHORD = Chord(0.0, None)
_LONGEST_SYMBOL = 40

_SIGNS = str.maketrans(
    {"♭": "b", "♯": "#", "𝄫": "bb", "𝄪": "##", "♮": "", "−": "-", "–": "-", "—": "-"}
    | dict.fromkeys("Δ∆△▵", "^")
    | dict.fromkeys("øØ∅", "h")
    | dict.fromkeys("°º˚", "o")
    | dict(zip("⁰¹²³⁴⁵⁶⁷⁸⁹", "0123456789", strict=True))
)
_SYMBOL = re.compile(r"([A-Ha-h](?:##?|bb?)?)(.*?)(?:/([A-Ha-h](?:##?|bb?)?))?")
_NO_CHORD = re.compile(r"n\.? ?c\.?|no chord|tacet", re.IGNORECASE)
_WORD = re.compile(
    r"""(?P<major>(?i:maj(?:or)?|ma(?!dd|ug|lt))|M(?![Ii][Nn]?)|\^|j(?=7))
    | (?P<minor>(?i:min(?:or)?|mi)|m)
    | (?P<half>(?i:hdim|half-?dim)|h)
    | (?P<change>(?i:add|no|omit|sus))?[ (]?(?P<sign>[b\#+-]?)(?P<degree>1[13]|[1-79])
      (?P<after>[+-](?!\d)|M(?![Aa]))?
    | (?P<sus>(?i:sus))
    | (?P<dim>(?i:dim)|[o0])
    | (?P<aug>(?i:aug)|\+)
    | (?P<alt>(?i:alt)\.?)
    | [ (),/.:*]|(?i:dom)""",
    re.VERBOSE,
)
_DEGREES = {1: 0, 2: 2, 3: 4, 4: 5, 5: 7, 6: 9, 7: 10, 9: 14, 11: 17, 13: 21}
_FORMS = {3: {3, 4}, 5: {6, 7, 8}, 7: {10, 11}}  # what "no 3" and its like take away
_SHIFTS = {"": 0, "b": -1, "-": -1, "#": 1, "+": 1}

# MusicXML's names for chords, which MuseScore and Humdrum's **mxhm use too.
KIND_SUFFIXES = {
    "major": "",
    "minor": "m",
    "augmented": "aug",
    "diminished": "dim",
    "dominant": "7",
    "dominant-seventh": "7",
    "major-seventh": "maj7",
    "minor-seventh": "m7",
    "diminished-seventh": "dim7",
    "augmented-seventh": "aug7",
    "augmented-ninth": "aug9",
    "half-diminished": "m7b5",
    "half-diminished-seventh": "m7b5",
    "major-minor": "m(maj7)",
    "minor-major": "m(maj7)",
    "major-sixth": "6",
    "minor-sixth": "m6",
    "dominant-ninth": "9",
    "major-ninth": "maj9",
    "minor-ninth": "m9",
    "dominant-11th": "11",
    "major-11th": "maj11",
    "minor-11th": "m11",
    "dominant-13th": "13",
    "major-13th": "maj13",
    "minor-13th": "m13",
    "suspended-second": "sus2",
    "suspended-fourth": "sus4",
    "suspended-fourth-seventh": "7sus4",
    "neapolitan": "",
    "italian": "7",
    "french": "7b5",
    "german": "7",
    "tristan": "m7b5",
    "pedal": "5",
    "power": "5",
}


@lru_cache(maxsize=4096)
def parse_symbol(text: str) -> Chord | None:
    """The chord, at beat 0, or None where the text is not a chord symbol."""
    if len(text) > _LONGEST_SYMBOL:
        return None
    text = text.translate(_SIGNS).strip()
    if text.startswith("(") and text.endswith(")"):
        text = text[1:-1]
    if _NO_CHORD.fullmatch(text):
        return NO_CHORD
    found = _SYMBOL.fullmatch(text)
    if not found:
        return None
    root, suffix, bass = found.groups()
    return make_chord(_note(root), suffix, _note(bass) if bass else None)


@lru_cache(maxsize=4096)
def make_chord(root: int, suffix: str, bass: int | None = None) -> Chord | None:
    """The chord, at beat 0, or None where the suffix means nothing."""
    tones = _spell(suffix.translate(_SIGNS)) if len(suffix) <= 2 * _LONGEST_SYMBOL else None
    if tones is None:
        return None
    quality = _name(tones)
    tensions = {tone % 12 for tone in tones} - {7, *QUALITIES[quality].intervals}
    tensions -= {"min11": {2}, "11": {4}, "13": {2}}.get(quality, set())  # implied by the name
    bass = None if bass is None or (bass - root) % 12 == 0 else bass % 12
    return Chord(0.0, root % 12, quality, bass, tuple(sorted(tensions)))


def placed(chord: Chord, beat: float, semitones: int = 0) -> Chord:
    """The chord at a beat, transposed."""
    _, root, quality, bass, tensions = chord
    if semitones and root is not None:
        root = (root + semitones) % 12
        bass = None if bass is None else (bass + semitones) % 12
    return Chord(beat, root, quality, bass, tensions)


def inverted(chord: Chord, inversion: int) -> Chord:
    """With its third in the bass for inversion 1, its fifth for 2, and so on."""
    tones = QUALITIES[chord.quality].intervals
    tone = tones[inversion % len(tones)]
    return chord._replace(
        bass=(chord.root + tone) % 12 if tone and chord.root is not None else None
    )


def _note(name: str) -> int:
    return pitch_class(name[0].upper().replace("H", "B") + name[1:])


class _Spelling:
    """A chord's tones, changed by each word of its suffix in turn."""

    def __init__(self) -> None:
        self.tones = {0, 4, 7}
        self.seventh = 10
        self.stacked = False  # whether the number that gives the chord's height has come
        self.plain = True  # whether nothing but the root has come

    def replace(self, degree: int, *tones: int) -> None:
        self.tones -= _FORMS.get(degree, {_DEGREES[degree]})
        self.tones.update(tones)

    def word(self, kind: str, text: str) -> None:
        if kind == "major":
            self.seventh, self.stacked = 11, False
            self.tones.update([11] if text == "^" else [])
        elif kind in ("minor", "dim", "half"):
            self.replace(3, 3)
            if kind != "minor":
                self.replace(5, 6)
            self.tones.update([10] if kind == "half" else [])
            self.seventh = 9 if kind == "dim" else self.seventh
        elif kind == "sus":
            self.replace(3, 5)
        elif kind == "aug":
            self.replace(5, 8)
        elif kind == "alt":
            self.tones.update([10, 13, 15, 20])

    def number(self, change: str, shift: int, degree: int) -> None:
        tone = _DEGREES[degree] + shift
        if change in ("no", "omit"):
            self.replace(degree)
        elif change == "sus" and degree in (2, 4):
            self.replace(3, tone)
        elif degree == 7 and (shift or change == "add"):
            self.replace(7, 11 if shift > 0 else 10)
        elif degree in (3, 5) and (shift or not self.plain):
            self.replace(degree, tone)
        elif shift or change == "add" or (self.stacked and degree != 7):
            self.tones.discard(_DEGREES[degree] if change != "add" else -1)
            self.tones.add(tone)
        else:
            self._stack(degree)
            if change == "sus":  # as in Csus7 and Csus9
                self.replace(3, 5)

    def _stack(self, degree: int) -> None:
        self.stacked = True
        if degree == 5:
            self.replace(3)
        elif degree == 4 and self.plain:
            self.replace(3, 5)
        elif degree < 7:
            self.tones.add(_DEGREES[degree])
        else:
            self.tones.update([self.seventh, _DEGREES[degree] if degree > 7 else 0])
            self.tones.add(14 if degree > 9 else 0)


def _spell(suffix: str) -> set[int] | None:
    suffix = re.sub(r"^-", "m", suffix.strip())
    suffix = re.sub(r"^\+(?=[79]|1[13])", "aug", suffix)
    suffix = re.sub(r"(?<=\d)/(?=[b#+-]?\d)", ",", suffix)
    spelling, position = _Spelling(), 0
    while position < len(suffix):
        word = _WORD.match(suffix, position)
        if not word:
            return None
        position = word.end()
        if word["degree"]:
            _read_number(spelling, word)
        elif word.lastgroup:
            spelling.word(word.lastgroup, word[0])
        spelling.plain = False
    return spelling.tones


def _read_number(spelling: _Spelling, word: re.Match[str]) -> None:
    degree, sign, after = int(word["degree"]), word["sign"], word["after"] or ""
    change = (word["change"] or "").lower()
    if after == "M":  # Brazilian: C7M
        spelling.seventh = 11
    elif after and degree != 7 and (spelling.stacked or degree == 5):  # C7/9-, C5+
        sign, after = after, ""
    if degree == 9 and word[0].startswith("(") and not (spelling.stacked or change):
        change = "add"  # C(9)
    spelling.number(change, _SHIFTS[sign], degree)
    if after == "+":
        spelling.word("aug", after)


def _name(tones: set[int]) -> str:
    if 4 in tones:
        return _name_major(tones)
    if 3 in tones:
        return _name_minor(tones)
    if tones & {5, 17}:
        return "sus4" if 10 not in tones else "7sus4" if 5 in tones else "11"
    if tones & {10, 11}:
        return _name_major(tones)
    return "sus2" if tones & {2, 14} else "5"


def _name_major(tones: set[int]) -> str:
    augmented = 8 in tones and 7 not in tones
    if 10 in tones:
        if augmented:
            return "aug7"
        if 17 in tones and 21 not in tones:
            return "11"
        return "13" if 21 in tones else "9" if 14 in tones else "7"
    if 11 in tones:
        return "maj9" if 14 in tones else "maj7"
    return "aug" if augmented else "maj6" if 9 in tones else "maj"


def _name_minor(tones: set[int]) -> str:
    if 6 in tones and 7 not in tones:
        return "hdim7" if 10 in tones else "dim7" if 9 in tones else "dim"
    if 10 in tones:
        return "min11" if 17 in tones else "min9" if 14 in tones else "min7"
    return "minmaj7" if 11 in tones else "min6" if 9 in tones else "min"
