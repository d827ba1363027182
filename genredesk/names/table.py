"""The bundled table of performers and composers, which tools/context/build_names.py makes.

It is gzipped text, a line for each key, sorted, with fields between tabs. A key is a
`spelling_key`, or "~" and a `sound_key`. Its line holds either the fields of a `NameEntry`, or the
key of the entry that it is another spelling of. Lines that begin with "#" give the credits.
"""

import gzip
from bisect import bisect_left
from collections.abc import Iterator
from enum import StrEnum
from functools import cache
from typing import NamedTuple

from genredesk.paths import RESOURCES

TABLE = RESOURCES / "context" / "names.tsv.gz"

Shares = tuple[tuple[str, float], ...]  # slugs of the bundled taxonomy, the likeliest first


class Standing(StrEnum):
    """How the table's sources know a name. Each has its own fitted reliability."""

    CONFIRMED = "confirmed"  # well known for one genre, and the catalogues agree
    KNOWN = "known"  # well known for one genre, and in no catalogue
    MIXED = "mixed"  # well known for one genre, but the catalogues give others too
    TWO = "two"  # well known for two genres
    AGREED = "agreed"  # in several catalogues, which agree
    LISTED = "listed"  # in the catalogues only
    MASTER = "master"  # a well-known composer of a period
    EARLIER = "earlier"  # another composer, long dead
    RECENT = "recent"  # another composer


WELL_KNOWN = {Standing.CONFIRMED, Standing.KNOWN, Standing.MIXED, Standing.TWO, Standing.MASTER}


class NameEntry(NamedTuple):
    key: str
    name: str  # as shown: a famous composer's surname; else empty, for the spelling at hand
    standing: Standing
    nodes: Shares  # what the name is known for
    also: Shares  # what else its sources say
    periods: Shares  # what it means as a composer's name; empty if it is none
    born: int | None
    died: int | None


def encode_entry(entry: NameEntry) -> str:
    lists = entry.nodes, entry.also, entry.periods
    shares = (" ".join(f"{slug}:{share:.2g}" for slug, share in one) for one in lists)
    dates = (str(year or "") for year in (entry.born, entry.died))
    return "\t".join([entry.key, entry.name, entry.standing, *shares, *dates])


def find(key: str) -> NameEntry | None:
    """The entry that has this key, or of which it is another spelling."""
    fields = _fields(key)
    if len(fields) == 2:
        fields = _fields(fields[1])
    if not fields:
        return None
    key, name, standing, *shares, born, died = fields
    nodes, also, periods = map(_shares, shares)
    dates = (int(year) if year else None for year in (born, died))
    return NameEntry(key, name, Standing(standing), nodes, also, periods, *dates)


def entries() -> Iterator[NameEntry]:
    keys = (line.partition(b"\t")[0].decode() for line in _lines() if line.count(b"\t") > 1)
    return filter(None, map(find, keys))


def _fields(key: str) -> list[str]:
    lines, start = _lines(), f"{key}\t".encode()
    place = bisect_left(lines, start)
    found = place < len(lines) and lines[place].startswith(start)
    return lines[place].decode().split("\t") if found else []


def _shares(text: str) -> Shares:
    pairs = (pair.split(":") for pair in text.split())
    return tuple((slug, float(share)) for slug, share in pairs)


@cache
def _lines() -> list[bytes]:
    return gzip.decompress(TABLE.read_bytes()).splitlines()
