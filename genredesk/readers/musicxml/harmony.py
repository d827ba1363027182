"""MusicXML's <harmony>, turned into a chord by way of the suffix that a musician would type."""

from itertools import islice

from genredesk.piece import QUALITIES, Chord, Key
from genredesk.readers.notation.chord_symbols import (
    KIND_SUFFIXES,
    NO_CHORD,
    inverted,
    make_chord,
    parse_symbol,
)
from genredesk.readers.notation.pitches import SCALES, STEPS, key_of
from genredesk.readers.notation.xml import Element

_LARGEST_HARMONY = 100  # elements, a fretboard diagram included
_DEGREES = (1, 2, 3, 4, 5, 6, 7, 9, 11, 13)

Fields = dict[object, str | None]


def read_harmony(element: Element, key: Key) -> tuple[Chord | None, float]:
    """The chord at beat 0, and its offset in divisions. Numerals count from the key.

    Of stacked chords the lowest is the chord, and the others' tones are its tensions.
    """
    stack: list[Fields] = [{}]
    for child in islice(element.iter(), _LARGEST_HARMONY):
        if child.tag in ("root", "numeral") and "kind" in stack[-1]:
            stack.append({})
        stack[-1][child.tag] = child.text
    *upper, chord = (_chord(element, fields, key) for fields in stack)
    for other in upper:
        chord = _under(chord, other) if chord and other else chord
    return chord, float(stack[-1].get("offset") or 0)


def degrees_of(harmony: Element) -> str:
    """Text to append to a suffix for the degrees that are added, altered or subtracted."""
    suffix = []
    for element in harmony.iterchildren("degree"):
        fields = {child.tag: (child.text or "").strip() for child in element}
        degree, alter = int(fields.get("degree-value") or 0), float(fields.get("degree-alter") or 0)
        sign = "#" if alter > 0 else "b" if alter < 0 else ""
        word = "no" if fields.get("degree-type") == "subtract" else "" if sign else "add"
        if degree in _DEGREES:
            suffix.append(f",{word}{sign}{degree}")
    return "".join(suffix)


def _chord(element: Element, fields: Fields, key: Key) -> Chord | None:
    kind = (fields.get("kind") or "major").strip().lower()
    if kind == "none":
        return NO_CHORD
    root = _pitch_class(fields.get("root-step"), fields.get("root-alter"))
    if root is None and (root := _numeral_root(fields, key)) is None:
        return None
    suffix = KIND_SUFFIXES.get(kind)
    if suffix is None:  # "other", or a suffix in place of a kind, as some programs write
        shown = next(element.iter("kind")).get("text", "")
        if parse_symbol(shown) is NO_CHORD:
            return NO_CHORD
        suffix = shown if kind == "other" else (fields["kind"] or "")
    if "degree" in fields:
        suffix += degrees_of(element)
    bass = _pitch_class(fields.get("bass-step"), fields.get("bass-alter"))
    chord = make_chord(root, suffix, bass)
    if (
        chord
        and bass is None
        and (inversion := (fields.get("inversion") or "").strip()).isdecimal()
    ):
        return inverted(chord, int(inversion))
    return chord


def _under(low: Chord, high: Chord) -> Chord:
    if low.root is None or high.root is None:
        return low
    added = {(high.root + tone - low.root) % 12 for tone in QUALITIES[high.quality].intervals}
    tensions = {*low.tensions, *added} - {*QUALITIES[low.quality].intervals}
    return low._replace(tensions=tuple(sorted(tensions)))


def _numeral_root(fields: Fields, key: Key) -> int | None:
    degree = (fields.get("numeral-root") or "").strip()
    if degree not in tuple("1234567"):
        return None
    mode = (fields.get("numeral-mode") or "").strip()
    if fifths := fields.get("numeral-fifths"):
        key = key_of(int(fifths), mode.rpartition(" ")[2])
    scale = SCALES.get(mode) or SCALES["minor" if key.minor else "major"]
    return key.tonic + scale[int(degree) - 1] + int(float(fields.get("numeral-alter") or 0))


def _pitch_class(step: str | None, alter: str | None) -> int | None:
    natural = STEPS.get(step.strip()) if step else None
    return natural if natural is None or not alter else natural + int(float(alter))
