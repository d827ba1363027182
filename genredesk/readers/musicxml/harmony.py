"""MusicXML's <harmony>, turned into a chord by way of the suffix that a musician would type."""

from itertools import islice

from genredesk.piece import Chord
from genredesk.readers.notation.chord_symbols import (
    KIND_SUFFIXES,
    NO_CHORD,
    make_chord,
    parse_symbol,
)
from genredesk.readers.notation.pitches import STEPS
from genredesk.readers.notation.xml import Element

_LARGEST_HARMONY = 100  # elements, a fretboard diagram included
_DEGREES = (1, 2, 3, 4, 5, 6, 7, 9, 11, 13)


def read_harmony(element: Element) -> tuple[Chord | None, float]:
    """The chord at beat 0, and its offset in divisions."""
    fields: dict[object, str | None] = {
        child.tag: child.text for child in islice(element.iter(), _LARGEST_HARMONY)
    }
    return _chord(element, fields), float(fields.get("offset") or 0)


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


def _chord(element: Element, fields: dict[object, str | None]) -> Chord | None:
    kind = (fields.get("kind") or "major").strip().lower()
    if kind == "none":
        return NO_CHORD
    root = _pitch_class(fields.get("root-step"), fields.get("root-alter"))
    if root is None:
        return None
    suffix = KIND_SUFFIXES.get(kind)
    if suffix is None:  # "other", or a suffix in place of a kind, as some programs write
        shown = next(element.iter("kind")).get("text", "")
        if parse_symbol(shown) is NO_CHORD:
            return NO_CHORD
        suffix = shown if kind == "other" else (fields["kind"] or "")
    if "degree" in fields:
        suffix += degrees_of(element)
    return make_chord(root, suffix, _pitch_class(fields.get("bass-step"), fields.get("bass-alter")))


def _pitch_class(step: str | None, alter: str | None) -> int | None:
    natural = STEPS.get(step.strip()) if step else None
    return natural if natural is None or not alter else natural + int(float(alter))
