"""The persons and groups in a credit, as a catalogue files them: "Bach, Johann Sebastian"."""

import gzip
import re
from enum import Enum, auto
from functools import cache, lru_cache
from typing import NamedTuple

from genredesk.folding import fold, folded_words
from genredesk.names.spelling import LONGEST_NAME, spelling_key
from genredesk.paths import RESOURCES

NAME_TYPES = RESOURCES / "facets" / "name-types.txt.gz"

_MOST_NAMES = 8
_GROUP = re.compile(
    r"^(?:the|los|las|les|die|os|gli) |\d|\b(?:\w*orchest\w+|orquest\w+|orkiestra|banda?|\w*choir"
    r"|chor|chorus|choeur|coro|ensemble|\w*quartet\w*|quatuor|quintet\w*|sextet\w*|octet|trio|duo"
    r"|\w*philharmoni\w+|symphon\w+|sinfoni\w+|consort|singers|players|brothers|sisters|boys|girls"
    r"|family|group|project|collective|experience|academy|collegium|camerata|cappella|musici|cast"
    r"|scholars|society|all ?stars|his|her|the)\b"
)
# What scores have in the composer's place that names nobody, or names a book.
_NO_NAME = re.compile(
    r"\b(?:unknown|unbekannt|inconnu|anon\w*|trad|tradi[ct]\w+|various|public domain|volkslied"
    r"|folk ?(?:song|tune)|tune|air|jig|reel|melody|collection|manuscript|hymnal|psalter|gesangbuch"
    r"|harmony|century|vol)\b|^(?:from|after|efter|via|arr|source)\b"
)
_DATES = re.compile(
    r"[\s,(\[]+(?:ca?\.? ?)?(1\d{3})\??\s*[-–—]\s*(?:ca?\.? ?)?([12]\d{3})?\??[)\]]?[\s.]*$"
)
_BETWEEN_CREDITS = re.compile(r"(?i);|\s/\s|\s(?:feat|ft|featuring|vs)\.?\s")
_BETWEEN_PERSONS = re.compile(r"\s*[,/&]\s*|\s(?:and|und|et|or)\s|\s[ey]\s(?=\S+\s)")
_HYPHEN_BETWEEN_PERSONS = re.compile(r"^(\S+ (?:\S+ )?\w+)- ?(?=\S+ \S)")
_SUFFIX = re.compile(r",?\s+((?:Jr|Sr)\.?|II|III)$")
_PARTICLES = {"van", "von", "de", "da", "di", "del", "della", "der", "den", "du", "des", "le", "la"}
_TWO_WORD_SURNAMES = re.compile(
    r"(?i)(?:vaughan williams|lloyd webber|maxwell davies|mendelssohn bartholdy|saint saens"
    r"|villa lobos|rimsky korsakov)$"
)


class NameType(Enum):
    SURNAME = auto()
    FORENAME = auto()
    GROUP = auto()
    UNKNOWN = auto()  # one word, which may be a person's or a group's


_PERSONS = NameType.SURNAME, NameType.FORENAME


class Heading(NamedTuple):
    name: str
    type: NameType
    suffix: str = ""  # "Jr."
    dates: str = ""  # "1685-1750"


@lru_cache(maxsize=4096)
def headings(credit: str, *, is_composer: bool) -> tuple[Heading, ...]:
    """None for "Trad." and its like. In doubt a composer is a person, and a performer is not."""
    found: list[Heading] = []
    for part in _BETWEEN_CREDITS.split(credit[:LONGEST_NAME]):
        dated = _DATES.search(part)
        name = re.sub(r"\s*[(\[][^()\[\]]*[)\]]", "", _DATES.sub("", part)).strip(" ,?")
        if not spelling_key(name) or _names_nobody(name, is_composer):
            continue
        names = _persons(name, is_composer) or [name]
        found += [_heading(one, is_composer) for one in names]
        if dated and len(names) == 1 and found[-1].type in _PERSONS:
            found[-1] = found[-1]._replace(dates=f"{dated[1]}-{dated[2] or ''}")
    return tuple(dict.fromkeys(found))[:_MOST_NAMES]


def has_group_word(name: str) -> bool:
    return bool(_GROUP.search(fold(name)))


def _names_nobody(name: str, is_composer: bool) -> bool:
    found = _NO_NAME.search(fold(name))
    return bool(found and (is_composer or fold(name).endswith(("unknown", "traditional"))))


class NameTypes(NamedTuple):
    """Folded words and names."""

    forenames: frozenset[str]
    first_words: frozenset[str]  # that begin the names of groups, and not of persons
    last_words: frozenset[str]
    groups: frozenset[str]  # whose words do not show that they are groups


@cache
def _name_types() -> NameTypes:
    _, *lists = gzip.decompress(NAME_TYPES.read_bytes()).decode().split("\n\n")
    return NameTypes(*(frozenset(text.splitlines()) for text in lists))


def _is_group(name: str) -> bool:
    return has_group_word(name) or " ".join(folded_words(name)) in _name_types().groups


def _starts_as_a_person(name: str) -> bool:
    words = folded_words(name)
    return bool(words) and (words[0] in _name_types().forenames or bool(re.match(r"\w\.", name)))


def _may_be_a_person(name: str) -> bool:
    words, types = folded_words(name), _name_types()
    is_like_a_group = not words or words[0] in types.first_words or words[-1] in types.last_words
    return _starts_as_a_person(name) or (len(name.split()) == 2 and not is_like_a_group)


def _is_inverted(name: str, is_composer: bool) -> bool:
    surname, comma, forenames = name.partition(",")
    if not comma or re.search("[,&/]", forenames) or not forenames.strip():
        return False
    if " " in surname.strip() and " " in forenames.strip():
        are_two = _may_be_a_person(surname) and not _starts_as_a_person(forenames.split()[-1])
        return not are_two or bool(_TWO_WORD_SURNAMES.match(surname))
    return is_composer or _starts_as_a_person(forenames.strip()) or name.count(" ") <= 1


def _persons(name: str, is_composer: bool) -> list[str]:
    """The names in "John Lennon & Paul McCartney"; none in "Earth, Wind & Fire"."""
    if _is_inverted(_SUFFIX.sub("", name), is_composer) or _is_group(name):
        return []
    listed = _HYPHEN_BETWEEN_PERSONS.sub(r"\1, ", _SUFFIX.sub(r" \1", name))
    parts = list(filter(None, _BETWEEN_PERSONS.split(listed)))
    are_persons = is_composer or all(" " in part and _may_be_a_person(part) for part in parts)
    return [part for part in parts if spelling_key(part)] if are_persons else []


def _heading(whole: str, is_composer: bool) -> Heading:
    name = _SUFFIX.sub("", whole)
    suffix, words = whole[len(name) :].strip(" ,"), name.split()
    if has_group_word(name) or (_is_group(name) and not (is_composer and len(words) == 1)):
        return Heading(re.sub(r"(?i)^the |, the$", "", whole), NameType.GROUP)
    if _is_inverted(name, is_composer):
        return Heading(name, NameType.SURNAME, suffix)
    if len(words) == 1 and not re.match(r"\w\.\w", name):
        if is_composer:
            return Heading(name, NameType.SURNAME, suffix)
        return Heading(name, NameType.FORENAME if _starts_as_a_person(name) else NameType.UNKNOWN)
    is_plain = len(words) <= 5 and not _BETWEEN_PERSONS.search(name)
    if not is_composer and not (is_plain and _may_be_a_person(name)):
        return Heading(whole, NameType.GROUP)
    if "of" in words or not any(letter.lower() != letter.upper() for letter in name):
        # "Jachet of Mantua", or a script that has its own order.
        return Heading(name, NameType.FORENAME, suffix)
    return Heading(_inverted(name), NameType.SURNAME, suffix)


def _inverted(name: str) -> str:
    words = re.sub(r"\.(?=[^\W\d])", ". ", name).split()
    # A particle belongs to the surname where it has a capital: "Van Heusen", but "Beethoven".
    has_particle = any(word.istitle() and word.lower() in _PARTICLES for word in words[1:-1][-1:])
    cut = -2 if has_particle or _TWO_WORD_SURNAMES.search(name) else -1
    surname = re.sub(r"(?<=\w\w\w)\.$", "", " ".join(words[cut:]))
    return ", ".join(filter(None, [surname, " ".join(words[:cut])]))
