"""The sources of context. Each is declared once, with its claims and its sentences.

Sources count as independent witnesses, so their likelihood ratios multiply. The claims of one
source add up instead: an album is tagged in one go, and a file is put in the folder of its tag.
"""

from collections.abc import Callable, Iterator
from functools import lru_cache
from typing import NamedTuple

from genredesk.context import words
from genredesk.context.credits import Credited, credited
from genredesk.context.evidence import Claim, Counts, Evidence
from genredesk.context.nodes import Genres, family_of
from genredesk.names.table import WELL_KNOWN, Standing
from genredesk.taxonomy.tree import bundled_taxonomy

MOST_LISTED = 3  # genres in a sentence
WELL_KNOWN_NAME = "name well known"
WRITERS_NAME = "name of a writer"
_TABLE_SOURCES = ("name", "listed name", "composer")


class EvidenceSource(NamedTuple):
    claims: Callable[[Evidence, Genres], Iterator[Claim]]
    sentences: Callable[[Evidence, Genres], Iterator[str]]


@lru_cache(maxsize=8192)
def _chain(
    slug: str, share: float, features: tuple[str, ...], source: str, genres: Genres
) -> tuple[Claim, ...]:
    """A source that says "Punk" is surer of Rock, and when wrong is often wrong nearby."""
    taxonomy, node = genres.taxonomy, genres.current(slug)
    if node not in taxonomy:
        return ()
    family, genre = family_of(node, taxonomy), taxonomy.genre_of(node)
    near = Claim(node, share, (*features, f"{source} near"), is_near=True)
    if source in _TABLE_SOURCES:
        features = (*features, f"name in {family_of(slug, bundled_taxonomy())}")
    claims = [near, Claim(family, share, features)]
    if genre != family:
        claims.append(Claim(genre, share, (*features, f"{source} genre")))
    if node != genre and source in _TABLE_SOURCES:
        # A name with a style is no surer of the genre, so the two share one claim's odds.
        whole = claims.pop()
        bundled = bundled_taxonomy().genre_of(slug)
        claims.append(whole._replace(features=(*whole.features, f"any style of {bundled}")))
        claims.append(Claim(node, share, (*whole.features, f"named style of {bundled}")))
    elif node != genre:
        claims.append(Claim(node, share, (*features, f"{source} style")))
    return tuple(claims)


def _name_claims(evidence: Evidence, genres: Genres) -> Iterator[Claim]:
    names = credited(evidence.labels)
    for name in names:
        # Several names are one witness.
        yield from _claims_of(name, 1 / len(names), evidence.answers, genres)


@lru_cache(maxsize=8192)
def _claims_of(
    name: Credited, part: float, answers: tuple[str, ...], genres: Genres
) -> tuple[Claim, ...]:
    entry, claims = name.match.entry, list[Claim]()
    features = [f"name {entry.standing}"]
    if entry.standing == Standing.AGREED:
        features.append(f"name {Standing.LISTED}")
    if entry.standing in (Standing.CONFIRMED, Standing.KNOWN, Standing.MIXED):
        features.append("name of one genre")
    if not answers:
        features.append("name without content")
    if entry.standing in WELL_KNOWN:
        features.append(WELL_KNOWN_NAME)
    if answers and entry.standing in WELL_KNOWN:
        taught = {family_of(slug, genres.taxonomy) for slug in answers}
        node = genres.current(name.nodes[0][0])
        is_checked = node in genres.taxonomy and family_of(node, genres.taxonomy) in taught
        features += ["name that content cannot check"] * (not is_checked)
    features += [WRITERS_NAME] * name.is_writer
    features += ["name among unknown ones"] * (not name.match.is_whole)
    source = "composer" if name.gives_period else "name"
    if entry.standing not in WELL_KNOWN and not name.gives_period:
        source = "listed name"
    for slug, share in name.nodes:
        claims += _chain(slug, part * share, tuple(features), source, genres)
    for slug, share in entry.also:
        if (node := genres.current(slug)) in genres.taxonomy:
            claims.append(Claim(node, part * share, (*features, f"name {entry.standing} also")))
    return tuple(claims)


def _name_sentences(evidence: Evidence, genres: Genres) -> Iterator[str]:
    for name in credited(evidence.labels)[:MOST_LISTED]:
        entry = name.match.entry
        who = entry.name or name.match.spelled
        if name.gives_period and entry.born:
            who += f", {entry.born} to {entry.died}" if entry.died else f", born {entry.born}"
        slugs = [slug for slug, _ in name.nodes]
        if entry.standing == Standing.TWO:
            families = {family_of(slug, bundled_taxonomy()) for slug in slugs}
            slugs += [s for s, _ in entry.also if family_of(s, bundled_taxonomy()) not in families]
            del slugs[2:]
        doubt = "" if entry.standing in WELL_KNOWN or name.gives_period else ", or a namesake"
        # A style says its genre too.
        wider = {above for slug in slugs for above in bundled_taxonomy().lineage(slug)[1:]}
        if said := genres.names(slug for slug in slugs if slug not in wider)[:MOST_LISTED]:
            yield f"{who}{doubt}: {' or '.join(filter(None, [', '.join(said[:-1]), said[-1]]))}."


def _tag_claims(evidence: Evidence, genres: Genres) -> Iterator[Claim]:
    related = dict(evidence.album.tags or evidence.artist.tags)
    for slug in evidence.tags:
        is_odd = max(related.values(), default=0) > 1 and slug not in related
        features = ("tag", "tag unlike the related ones") if is_odd else ("tag",)
        yield from _chain(slug, 1 / len(evidence.tags), features, "tag", genres)
    own = ("related tags beside its own",) if evidence.tags else ()
    for slug, share in _shares(evidence.album.tags):
        yield from _chain(slug, share, ("album tags", *own), "album tag", genres)
    if not evidence.album.tags:
        for slug, share in _shares(evidence.artist.tags):
            yield from _chain(slug, share, ("artist tags", *own), "artist tag", genres)
    if not evidence.tags and (stated := words.in_folders(evidence.labels, genres.state)):
        yield from _chain(stated.slug, 1.0, ("folder",), "tag", genres)


def _tag_sentences(evidence: Evidence, genres: Genres) -> Iterator[str]:
    if said := genres.names(evidence.tags):
        yield f"Its own tag means {', '.join(said)}."
    counts = evidence.album.tags or evidence.artist.tags
    noun, whose = ("track", "album") if evidence.album.tags else ("piece", "artist")
    if len(counts) == 1 and (said := genres.names([counts[0][0]])):
        if (count := counts[0][1]) == 1:
            yield f"Another {noun} of its {whose} is tagged {said[0]}."
        else:
            yield f"{count:,} other {noun}s of its {whose} are tagged {said[0]}."
    elif tagged := _listed(counts, genres):
        yield f"Other {noun}s of its {whose} are tagged {tagged}."
    if not evidence.tags and (stated := words.in_folders(evidence.labels, genres.state)):
        yield f"Its folder “{stated.text}” says {genres.taxonomy.name(stated.slug)}."


def _title_claims(evidence: Evidence, genres: Genres) -> Iterator[Claim]:
    if stated := words.in_titles(evidence.labels):
        yield from _chain(stated.slug, 1.0, ("title", f"title in {stated.slug}"), "title", genres)
    elif stated := words.in_performer(evidence.labels):
        yield from _chain(stated.slug, 1.0, ("performer's word",), "title", genres)


def _title_sentences(evidence: Evidence, genres: Genres) -> Iterator[str]:
    stated = words.in_titles(evidence.labels) or words.in_performer(evidence.labels)
    if stated and (said := genres.names([stated.slug])):
        text = "Its title" if stated.text == evidence.labels.title else f"“{stated.text}”"
        yield f"{text} reads like {said[0]}."


def _decision_claims(evidence: Evidence, genres: Genres) -> Iterator[Claim]:
    for scope, related in ("album", evidence.album), ("artist", evidence.artist):
        for slug, share in _shares(related.decided, related.accepted):
            lone = ("lone decision",) if (slug, 1) in related.decided else ()
            yield from _chain(slug, share, (f"{scope} decisions", *lone), "decision", genres)
    for slug in evidence.inherited[:1]:
        yield from _chain(slug, 1.0, ("artist decisions",), "decision", genres)


def _decision_sentences(evidence: Evidence, genres: Genres) -> Iterator[str]:
    if said := genres.names(evidence.inherited):
        yield f"You decided {', '.join(said)} for its whole album or artist."
    elif decided := _listed(evidence.album.decided, genres):
        yield f"You filed other tracks of its album under {decided}."
    elif decided := _listed(evidence.artist.decided, genres):
        yield f"You filed this artist under {decided}."


def _shares(counts: Counts, others: Counts = ()) -> list[tuple[str, float]]:
    """Each slug's share, as if one more piece had said something else."""
    if not counts:
        return []
    total = sum(count for _, count in counts + others) + 1
    return [(slug, count / total) for slug, count in counts]


def _listed(counts: Counts, genres: Genres) -> str:
    known = [pair for pair in counts if pair[0] in genres.taxonomy]
    ranked = sorted(known, key=lambda pair: -pair[1])[:MOST_LISTED]
    return ", ".join(f"{genres.taxonomy.name(slug)} ({count})" for slug, count in ranked)


NAMES = EvidenceSource(_name_claims, _name_sentences)
TAGS = EvidenceSource(_tag_claims, _tag_sentences)
TITLE = EvidenceSource(_title_claims, _title_sentences)
DECISIONS = EvidenceSource(_decision_claims, _decision_sentences)
SOURCES = (NAMES, TAGS, TITLE, DECISIONS)
