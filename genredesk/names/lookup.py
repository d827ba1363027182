"""Finds the performers and composers that a credit, a folder or a file's name speaks of."""

import re
from functools import lru_cache
from typing import NamedTuple

from genredesk.names import table
from genredesk.names.spelling import LONGEST_NAME, name_words, sound_key, spelling_key
from genredesk.names.table import WELL_KNOWN, NameEntry, Standing

_CACHED = 1 << 16
_GUESTS = re.compile(r"(?i)\s(?:feat|ft|featuring|with|pres|presents)\b|\s?[(\[]")
_BAND = re.compile(
    r"(?i)\s(?:(?:&|and|y|et|und)\s(?:his|her|the|su|son|sein)\s.*"
    r"|(?:big\s)?band|orchestra|trio|quartet|quintet|sextet|septet|octet|group)$"
)
_ROLE = re.compile(
    r"(?i)^\W*(?:(?:(?:words|lyrics|music|musik|musique|composed|written|and|&)\s+)*(?:by|von|par)\s"
    r"|(?:music|musik|musique|composer)\s*:)"
)
_ARRANGER = re.compile(r"(?i)\W(?:arr|arranged|transcribed|trans|ed|edited|op|opus|bwv|kv)\b.*")
_BETWEEN_NAMES = re.compile(r"(?i)[;/,&+\n]|\s(?:and|x|-|vs\.?|versus|meets?)\s")
_BETWEEN_PARTS = re.compile(r"[\s_]+[-–—]+[\s_]+|:\s|--|__")
_NUMBER = re.compile(r"^\d{1,4}[\s._)-]+")
_FIRST_WORDS = re.compile(r"[^\W\d_]+")
_MOST_NAMES = 12
# Names of bands and composers that a folder or a file more often has for its plain meaning.
_PLAIN_WORDS = frozenset(
    """air all america art asia audio ballet band bass berlin best birthday book books box bridge
    bull cage can cd chicago choir christmas collection copy country covers dance data demo disc
    disk download downloads drums england europe extra family field files focus free fun future
    game games glass guitar heart home house import inbox intro japan kansas library live love
    low main march mass me media midi mix mixes misc mountain movie movies music new november old
    orchestra organ other others part party piano play prelude radio rain record records rush
    samples score scores session sheet single singles sleep song songs sound space spring summer
    sweet television temp test texas the time tmp tool tools track tracks train travel tunes user
    video violin visage voice war winter wolf work works world x yes""".split()  # noqa: SIM905
)


class Match(NamedTuple):
    entry: NameEntry
    spelled: str  # the part of the text that was found
    is_whole: bool = True  # false where it is one of several names, of which some are unknown


@lru_cache(maxsize=_CACHED)
def artist_key(text: str) -> str:
    """One key for all spellings of a name, and "" for a text that names nobody.

    "J.S. Bach", "Bach, Johann Sebastian (1685-1750)" and "Bach" share one.
    """
    entry = _entry(text)
    return entry.key if entry else spelling_key(text)


@lru_cache(maxsize=_CACHED)
def in_credit(text: str) -> tuple[Match, ...]:
    """Those whom a tag or a score's header names: the whole text first, as parts mislead more."""
    text = text[:LONGEST_NAME].strip()
    if entry := _entry(text) or _surname_first(text):
        return (Match(entry, text),)
    lead = _GUESTS.split(_ARRANGER.sub("", _ROLE.sub("", text)), maxsplit=1)[0].strip()
    for shorter in lead, _BAND.sub("", lead):
        if (entry := _entry(shorter)) and (shorter == lead or " " in shorter):
            return (Match(entry, shorter),)
    parts = [part.strip() for part in _BETWEEN_NAMES.split(lead)[:_MOST_NAMES] if part.strip()]
    found = [(entry, part) for part in parts if (entry := _entry(part))]
    is_whole = len(found) == len(parts)
    found = [(entry, part) for entry, part in found if entry.standing in WELL_KNOWN]
    return tuple(
        Match(entry, part, is_whole)
        for entry, part in found
        if is_whole or " " in part or entry.standing == Standing.MASTER
    )


@lru_cache(maxsize=_CACHED)
def in_label(text: str) -> tuple[Match, ...]:
    """Whom a folder's name stands for: "Beethoven", "Miles Davis - Kind of Blue"."""
    return _plainly(text) or in_heading(text)


def in_heading(text: str) -> tuple[Match, ...]:
    """Whom a title or a file's name credits: "03 Queen - Innuendo", "Chopin: Ballade", "bach_846".

    A name that is the whole text, or merely occurs in it, may be what the song is about.
    """
    text = text[:LONGEST_NAME]
    parts = [part for part in _BETWEEN_PARTS.split(text) if not part.strip().isdigit()]
    if len(parts) > 1:
        first = _plainly(parts[0]) or _plainly(_NUMBER.sub("", parts[0]))
        last = _plainly(parts[-1])
        # In "Chicago - Frank Sinatra" the longer name is the credit.
        if last and _is_distinct(last[0]) and not (first and _is_distinct(first[0])):
            return last
        if first:
            return first
    words = _FIRST_WORDS.findall(text)
    if words and (" " not in text.strip() or any(map(str.isdigit, _NUMBER.sub("", text)))):
        for count in range(min(len(words), 3), 0, -1):
            found = _plainly(" ".join(words[:count]))
            if found and found[0].entry.standing == Standing.MASTER:
                return found if text.strip() != found[0].spelled else ()
    return ()


def leading_name(text: str) -> str:
    """The first part of "Artist - Title", known or not, if it could be a name."""
    text = _NUMBER.sub("", text[:LONGEST_NAME])
    first, *rest = (part.replace("_", " ").strip() for part in _BETWEEN_PARTS.split(text))
    is_name = rest and not any(map(str.isdigit, first)) and spelling_key(first) not in _PLAIN_WORDS
    return first if is_name else ""


def _is_distinct(match: Match) -> bool:
    return len(name_words(match.spelled)) > 1 or match.entry.standing == Standing.MASTER


@lru_cache(maxsize=_CACHED)
def _plainly(text: str) -> tuple[Match, ...]:
    """As `in_credit`, for a text that need not be a name at all."""
    return tuple(
        match
        for match in in_credit(text.replace("_", " "))
        if match.is_whole
        and spelling_key(match.spelled) not in _PLAIN_WORDS
        and len(match.entry.key) > 1
        and (
            match.entry.standing in WELL_KNOWN
            or (match.entry.standing in (Standing.EARLIER, Standing.AGREED) and _is_distinct(match))
        )
    )


def _entry(text: str) -> NameEntry | None:
    key = spelling_key(text)
    return (table.find(key) or table.find("~" + sound_key(name_words(text)))) if key else None


def _surname_first(text: str) -> NameEntry | None:
    """As in "Presley Elvis", with no comma to say so."""
    words = name_words(text)
    entry = table.find(words[1] + words[0]) if len(words) == 2 else None
    return entry if entry and entry.standing in WELL_KNOWN else None
