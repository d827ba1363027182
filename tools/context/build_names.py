"""Builds the bundled table of performers and composers from the `names` corpus.

python -m tools.context.build_names CORPORA/names
"""

import argparse
import csv
import gzip
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from pathlib import Path

from genredesk.context.words import concert_music
from genredesk.names.spelling import name_words, sound_key, spelling_key
from genredesk.names.table import (
    TABLE,
    WELL_KNOWN,
    NameEntry,
    Shares,
    Standing,
    encode_entry,
)
from genredesk.taxonomy.spellings import genres_meant
from genredesk.taxonomy.tree import bundled_taxonomy
from tools.context.composers import FAMOUS, PERIODS, Composer, read_composers

CREDITS = """\
# GenreDesk's table of names. Licence: CC BY-SA 4.0. See CREDITS.md beside this file."""

TAXONOMY = bundled_taxonomy()
# The Discogs sample is mostly electronic, and files a singer under her remixes.
SOURCE_WEIGHTS = {"discogs": 0.25}
AGREEMENT = 0.6  # of the catalogues' votes
LONG_DEAD = 1950  # a performer's tag with such a composer's name means the composer
HOUSEHOLD_NAME = 35  # on the scale of FAMOUS: the surname outranks a little-known band's name

Votes = dict[str, dict[str, float]]  # by source, then by node


def build(corpus: Path) -> list[str]:
    known, catalogues, lengths = _read_known(corpus), *_read_catalogues(corpus)
    entries = {key: _catalogued(key, votes) for key, votes in catalogues.items()}
    entries |= {
        key: _well_known(key, labels, catalogues.get(key, {}))
        for key, (_, labels) in known.items()
        if labels
    }
    for key in [key for key, (_, labels) in known.items() if not labels]:
        entries.pop(key, None)  # comedians and other speakers
    others = Counter(
        sound_key(name_words(name)[-1:])
        for name, labels in known.values()
        if labels and TAXONOMY.domain_of(labels[0]) != concert_music()
    )
    composers: dict[str, Composer] = {}
    aliases: dict[str, str] = {}
    for person in read_composers(corpus / "composers.csv"):
        keys = [key for key in map(spelling_key, person.names) if key not in aliases]
        if not keys or not person.periods():
            continue
        spellings = [*keys, *filter(None, map(spelling_key, person.variants))]
        labelled = [entries[key] for key in spellings if key in known and key in entries]
        key = keys[0]
        entries[key] = _composer(key, person, labelled[0] if labelled else entries.get(key))
        composers[key] = person
        for spelling in spellings:
            if spelling not in aliases and (spelling in keys or _is_free(spelling, entries)):
                aliases[spelling] = key
    for key, person in composers.items():
        if entries[key].standing != Standing.RECENT and (entries[key].periods or person.fame):
            for short in person.short_keys() - entries.keys():
                aliases.setdefault(short, key)
    for alias, key in _surnames(composers, entries, others):
        aliases.setdefault(alias, key)
    # Most hits on a little-known name of one word, or of initials, are namesakes.
    lines = {
        key: encode_entry(entry)
        for key, entry in entries.items()
        if entry.standing not in (Standing.LISTED, Standing.AGREED)
        or (len(key) > 3 and (entry.standing == Standing.AGREED or lengths[key] > 1))
    }
    lines |= {alias: f"{alias}\t{key}" for alias, key in aliases.items() if alias != key}
    return sorted([CREDITS, *lines.values()], key=str.encode)


def _read_known(corpus: Path) -> dict[str, tuple[str, list[str]]]:
    return {
        key: (row["name"], [slug for slug in row["labels"].split("|") if slug in TAXONOMY])
        for row in _rows(corpus / "known.csv")
        if (key := spelling_key(row["name"]))
    }


def _read_catalogues(corpus: Path) -> tuple[dict[str, Votes], dict[str, int]]:
    """Each name's votes, and how many words it has."""
    votes: dict[str, Votes] = defaultdict(lambda: defaultdict(lambda: defaultdict(float)))
    lengths = {}
    for row in _rows(corpus / "artists.csv"):
        key = spelling_key(row["name"])
        for raw, count in zip(row["raw_genres"].split("|"), row["counts"].split("|"), strict=True):
            slugs = _meaning(raw) if key else []
            for slug in slugs:
                votes[key][row["source"]][slug] += int(count) / len(slugs)
                lengths[key] = len(name_words(row["name"]))
    return dict(votes), lengths


def _meaning(raw: str) -> list[str]:
    """Discogs gives "Rock: Hardcore", where the style alone would mean something else."""
    broad, _, style = raw.partition(": ")
    if raw == "classical":
        return [concert_music()]
    general, narrow = genres_meant(broad, TAXONOMY), genres_meant(style, TAXONOMY)
    elsewhere = style in ("Hardcore", "Instrumental", "Electro", "Ballad", "Vocal", "Experimental")
    within = [one for one in narrow if any(TAXONOMY.is_within(one, g) for g in general)]
    return within or (general if elsewhere else narrow) or general


def _rows(path: Path) -> list[dict[str, str]]:
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def _pooled(votes: Votes) -> dict[str, float]:
    """Shares that sum to 1, in which a source counts once however many genres it lists."""
    weights = {source: SOURCE_WEIGHTS.get(source, 1.0) for source in votes}
    pooled: dict[str, float] = defaultdict(float)
    for source, counts in votes.items():
        for slug, count in counts.items():
            pooled[slug] += count / sum(counts.values()) * weights[source] / sum(weights.values())
    return pooled


def _largest(shares: Mapping[str, float]) -> Shares:
    kept = Counter(shares).most_common(4)
    return tuple((slug, share / sum(share for _, share in kept)) for slug, share in kept)


def _agreeing(shares: Mapping[str, float], slug: str) -> float:
    genre = TAXONOMY.genre_of(slug)
    return sum(share for one, share in shares.items() if TAXONOMY.are_compatible(one, genre))


def _catalogued(key: str, votes: Votes) -> NameEntry:
    shares = _pooled(votes)
    standing = Standing.LISTED
    if len(votes) > 1 and max(_agreeing(shares, slug) for slug in shares) > 0.85:
        standing = Standing.AGREED
    return NameEntry(key, "", standing, _largest(shares), (), (), None, None)


def _well_known(key: str, labels: list[str], votes: Votes) -> NameEntry:
    first, shares = labels[0], _pooled(votes)
    rivals = [one for one in labels[1:] if not _agreeing({one: 1}, first)]
    if rivals:
        standing = Standing.TWO
        shares |= {one: shares.get(one, 0) + 1 for one in rivals}
    elif _agreeing(shares, first) >= AGREEMENT:
        standing = Standing.CONFIRMED
    elif votes.keys() - SOURCE_WEIGHTS.keys():
        standing = Standing.MIXED
    else:
        standing, shares = Standing.KNOWN, {}
    nodes = _largest(Counter(one for one in labels if one not in rivals))
    return NameEntry(key, "", standing, nodes, _largest(shares), (), None, None)


def _composer(key: str, person: Composer, other: NameEntry | None) -> NameEntry:
    """`other` is what the name means as a performer's: the same person, or a namesake."""
    periods, dates = person.periods(), (person.born, person.died)
    is_long_dead = (person.died or (person.born or 0) + 100) < LONG_DEAD
    is_known = bool(other and other.standing in WELL_KNOWN)
    name = person.short_name() if person.fame >= FAMOUS or (is_known and is_long_dead) else ""
    if other and TAXONOMY.domain_of(other.nodes[0][0]) != concert_music():
        if is_known or not (is_long_dead or person.fame >= FAMOUS):
            # Youmans, Joplin and Robert Johnson are not what their dates would make them.
            return other._replace(key=key, name=name if person.fame >= HOUSEHOLD_NAME else "")
    elif other and is_known:
        is_mostly_concert = _agreeing(dict(other.also), concert_music()) >= AGREEMENT
        if other.standing == Standing.TWO and not is_mostly_concert:  # Gershwin
            return NameEntry(key, name, Standing.TWO, periods, other.also, periods, *dates)
        if other.nodes[0][0] in PERIODS:
            periods = periods if other.standing == Standing.TWO else other.nodes
        elif not is_long_dead:  # as a performer, Bernstein conducts every period
            return other._replace(key=key, name=name, periods=periods, born=dates[0], died=dates[1])
    if is_known or person.fame >= FAMOUS:
        standing = Standing.MASTER
    elif is_long_dead and periods[0][0] != list(PERIODS)[-1] and not person.writes_songs:
        standing = Standing.EARLIER
    else:
        return NameEntry(key, "", Standing.RECENT, ((concert_music(), 1.0),), (), periods, *dates)
    return NameEntry(key, name, standing, periods, (), periods, *dates)


def _is_free(key: str, entries: Mapping[str, NameEntry]) -> bool:
    """Whether a spelling may stand for a composer: it is nobody else's name."""
    return key not in entries or TAXONOMY.domain_of(entries[key].nodes[0][0]) == concert_music()


def _surnames(
    composers: Mapping[str, Composer], entries: Mapping[str, NameEntry], others: Counter[str]
) -> Iterator[tuple[str, str]]:
    """Bare surnames and other transliterations, for the famous alone, the most famous first."""
    for key, person in composers.items():
        if not entries[key].name:
            continue
        words = name_words(entries[key].name)
        surname, sound = "".join(words), sound_key(words[-1:])
        is_household = person.fame >= HOUSEHOLD_NAME and others[sound] < 3
        rival = entries.get(surname)
        if rival and rival.standing in WELL_KNOWN and not _is_free(surname, entries):
            continue
        if is_household or (not rival and (len(words) > 1 or not others[sound])):
            yield surname, key
        if is_household:
            foreign = (one[-1] for one in person.full_spellings() if not one[-1].isascii())
            yield from ((one, key) for one in foreign if _is_free(one, entries))
        if person.fame >= FAMOUS and (not others[sound] or person.fame >= 2 * HOUSEHOLD_NAME):
            yield from ((f"~{one}", key) for one in sorted(person.sound_keys()))
            if len(sound) > 6 or (is_household and len(sound) > 5):
                yield f"~{sound}", key


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    table = build(parser.parse_args().corpus)
    TABLE.write_bytes(gzip.compress("\n".join(table).encode(), mtime=0))
    print(f"{len(table):,} keys in {TABLE.stat().st_size:,} bytes")
