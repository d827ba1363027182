"""Joins the sources' rows on composers into people, with their periods and other spellings."""

import csv
import math
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from difflib import SequenceMatcher
from itertools import pairwise
from pathlib import Path

from genredesk.names.spelling import name_words, sound_key, spelling_key
from genredesk.names.table import Shares

# The year from which each period's composers were in their prime. Lists of periods disagree
# with each other far more than dates do.
PERIODS = {
    "medieval": -math.inf,
    "renaissance": 1420,
    "baroque": 1610,
    "classical": 1750,
    "romantic": 1826,
    "modern": 1903,
}
PRIME = 40  # years of age
BLUR = 4  # years: the scale of the logistic step from one period to the next
FAMOUS = 8  # on MusicBrainz's scale of 0 to 100
_PARTICLES = {"van", "von", "de", "da", "di", "des", "du", "der", "la", "le"}
_SUFFIXES = {"i", "ii", "iii", "jr", "sr"}


@dataclass
class Composer:
    names: list[str] = field(default_factory=list)  # as the sources' headings give them
    variants: list[str] = field(default_factory=list)
    births: Counter[int] = field(default_factory=Counter)
    deaths: Counter[int] = field(default_factory=Counter)
    fame: float = 0.0
    surname: str = ""  # as a catalogue files it: "Vaughan Williams"
    writes_songs: bool = False  # or film music, or jazz

    @property
    def born(self) -> int | None:
        return max(self.births, key=self.births.__getitem__, default=None)

    @property
    def died(self) -> int | None:
        return max(self.deaths, key=self.deaths.__getitem__, default=None)

    def short_name(self) -> str:
        words = [word for word in self.names[0].split() if spelling_key(word) not in _SUFFIXES]
        return self.surname or words[-1]

    def periods(self) -> Shares:
        """By the year of their prime; shared between two periods near the boundary."""
        prime = min(self.born + PRIME if self.born else math.inf, self.died or math.inf)
        if prime == math.inf:
            return ()
        begun = [(1 + math.tanh((prime - start) / BLUR / 2)) / 2 for start in PERIODS.values()]
        shares = zip(PERIODS, (a - b for a, b in pairwise([*begun, 0])), strict=True)
        kept = sorted(((slug, p) for slug, p in shares if p > 0.1), key=lambda one: -one[1])
        return tuple((slug, p / sum(p for _, p in kept)) for slug, p in kept)

    def full_spellings(self) -> list[list[str]]:
        spellings = map(name_words, self.names + self.variants)
        return [words for words in spellings if len(words) > 1 and words[-1] not in _SUFFIXES]

    def short_keys(self) -> set[str]:
        """Keys of "J. S. Bach", "Johann Bach", "Bach Johann Sebastian" and "Bach J. S."."""
        keys = set()
        for *given, surname in self.full_spellings():
            if not surname.isascii():
                continue
            proper = [word for word in given if word not in _PARTICLES] or given
            initials = {"".join(word[0] for word in words) for words in (given, proper)}
            initials.add("".join(word if word in _PARTICLES else word[0] for word in given))
            for front in {*initials, "".join(given), "".join(proper), proper[0]}:
                keys |= {front + surname, surname + front} if len(front) > 1 else set()
        return keys

    def sound_keys(self) -> set[str]:
        return {sound_key(words) for words in self.full_spellings() if words[-1].isascii()}


def read_composers(path: Path) -> list[Composer]:
    """The most famous first."""
    people: list[Composer] = []
    by_key: dict[str, list[Composer]] = defaultdict(list)
    by_dates: dict[tuple[int, int], list[Composer]] = defaultdict(list)
    with path.open(encoding="utf-8", newline="") as file:
        rows = sorted(csv.DictReader(file), key=lambda row: row["source"] != "musicbrainz")
    for row in rows:
        name, key = row["name"], spelling_key(row["name"])
        born, died = (int(row[c]) if row[c].isdecimal() else 0 for c in ("born", "died"))
        if not key:
            continue
        same = [one for one in by_key[key] if not (born and one.born) or abs(one.born - born) < 12]
        same += [one for one in by_dates[born, died] if died and _alike(one.names[0], name)]
        if not same:
            people.append(Composer())
        person = same[0] if same else people[-1]
        by_key[key].append(person)
        by_dates[born, died].append(person)
        person.names.append(name)
        person.births.update([born] if born else [])
        person.deaths.update([died] if died else [])
        person.writes_songs |= row["period"].startswith("not only")
        variants = row["variants"].split("|") if row["variants"] else []
        if row["source"] == "openopus":
            person.fame = max(person.fame, FAMOUS)
        elif row["source"] == "musicbrainz":
            person.fame = max(person.fame, float(row["weight"] or 0))
            person.surname = person.surname or "".join(variants[:1]).partition(",")[0]
        person.variants += [
            one for one in variants if len(name_words(one)) > 1 or not one.isascii()
        ]
    return sorted(people, key=lambda one: (-one.fame, -len(one.names)))


def _alike(one: str, other: str) -> bool:
    words = [[w for w in name_words(name) if w not in _SUFFIXES] or [""] for name in (one, other)]
    first, second = (sound_key(w[-1:]) for w in words)
    return SequenceMatcher(None, first, second).ratio() > 0.75
