"""The title and names that a MusicXML score prints on its first page."""

import re
from itertools import islice

from genredesk.readers.notation.xml import Element, typed

_MOST_CREDITS = 50
_NO_NAME = re.compile(
    r"(?i)\W*\d+\W*$|©|\(c\)|copyright|arr(?:\.|ang)|transcr|op\.|page \d|http|.*\d:\d\d"
)


def printed_credits(root: Element) -> dict[str, str]:
    """By credit type. Older exports have none: the title is then the largest centred text, and
    the composer the first text on the right."""
    found: dict[str, str] = {}
    untyped: list[tuple[Element, str]] = []
    for credit in islice(root.iterfind("credit"), _MOST_CREDITS):
        words = credit.find("credit-words")
        if words is None or credit.get("page", "1") != "1" or not (text := typed(words)):
            continue
        if kind := credit.findtext("credit-type"):
            found.setdefault(kind.strip(), text)
        elif not _NO_NAME.match(text) and "©" not in text:
            untyped.append((words, text))
    centred = [(_size(words), text) for words, text in untyped if _side(words) in ("center", "")]
    if centred:
        found.setdefault("untyped title", max(centred, key=lambda each: each[0])[1])
    for words, text in untyped:
        if _side(words) == "right":
            found.setdefault("composer", text)
    return found


def _side(words: Element) -> str:
    return words.get("justify") or words.get("halign") or ""


def _size(words: Element) -> float:
    size = re.match(r"\d{1,3}(?:\.\d{1,3})?", words.get("font-size", ""))
    return float(size[0]) if size else 0.0
