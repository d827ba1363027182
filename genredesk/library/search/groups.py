"""What is left to review, gathered into the albums and artists that one answer can settle."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from genredesk.library.catalogue.inheritance import SPLIT_OFF, DecisionScope
from genredesk.library.db.connection import Library
from genredesk.library.db.values import IN_IDS, Ids, id_list
from genredesk.library.identity.doubts import IN_DOUBT
from genredesk.library.search import browse

# An album of several artists is one group if this share of its pieces has one best guess.
LEAST_AGREEMENT = 0.7


class Group(NamedTuple):
    scope: DecisionScope
    id: int  # of the album, the artist or the piece
    name: str
    ids: tuple[int, ...]  # its undecided pieces
    genre: str | None  # the best guess, pooled over them
    confidence: float  # the share of them that is expected to be of that genre, at least
    other_albums: tuple[int, ...] = ()  # the artist's albums that are groups of their own

    @property
    def query(self) -> str:
        """Selects the pieces, before and after the group is decided."""
        others = ",".join(map(str, self.other_albums))
        return f"group:{self.scope}-{self.id}" + f" ^album_id:{others}" * bool(others)


class _Part(NamedTuple):
    """The pieces of one artist on one album that have the same best guess."""

    album: int | None
    artist: int | None
    genre: str
    size: int
    confidence: float  # their sum
    priority: float
    ids: str
    title: str


def review_groups(library: Library, among: Ids | None = None) -> list[Group]:
    """Puts each piece to review, or each one `among`, in a group.

    An artist is one group, less the albums that seem to be of another genre. A piece with neither
    album nor artist stands alone, as does one that was split off or whose identity is in doubt.
    The largest group comes first, then the most instructive.
    """
    by_album: dict[int, list[_Part]] = defaultdict(list)
    loose: list[_Part] = []
    for part in _parts(library, among):
        (by_album[part.album] if part.album else loose).append(part)
    albums = {id: rest for id, *rest in library.rows("SELECT id, name, genres FROM albums")}
    artists = dict(library.rows("SELECT id, name FROM artists"))

    by_artist: dict[int | None, list[_Part]] = defaultdict(list)
    discographies: dict[int | None, list[int]] = defaultdict(list)
    apart: set[int] = set()  # the albums that are groups
    for album, parts in by_album.items():
        credited = {part.artist for part in parts}
        if None in credited or albums[album][1] or (len(credited) > 1 and _is_uniform(parts)):
            apart.add(album)
        elif len(credited) > 1:
            loose += parts
        else:
            discographies[parts[0].artist].append(album)
    for part in loose:
        by_artist[part.artist].append(part)
    for artist, own in discographies.items():
        parts = by_artist[artist]
        usual = _best_guess([*parts, *(part for album in own for part in by_album[album])])[0]
        alike = [album for album in own if _best_guess(by_album[album])[0] in (usual, None)]
        if len(alike) == 1 and not parts:
            alike = []
        apart.update(set(own).difference(alike))
        parts += (part for album in alike for part in by_album[album])

    others: dict[int | None, set[int]] = defaultdict(set)
    for album in apart:
        for part in by_album[album]:
            others[part.artist].add(album)
    ranked = [
        _ranked(DecisionScope.PIECE, int(one.ids), one.title, [one])
        for one in by_artist.pop(None, [])
    ]
    ranked += (_ranked(DecisionScope.ALBUM, id, albums[id][0], by_album[id]) for id in apart)
    ranked += (
        _ranked(DecisionScope.ARTIST, id, artists[id], parts, sorted(others[id]))
        for id, parts in by_artist.items()
        if id and parts
    )
    return [group for _, group in sorted(ranked)]


def _parts(library: Library, among: Ids | None) -> Iterable[_Part]:
    ids = browse.find(library, "is:undecided") if among is None else among
    belongs = f"d.scope != '{SPLIT_OFF}' AND NOT {IN_DOUBT}"
    rows = library.rows(
        f"SELECT iif({belongs}, album_id, NULL), iif({belongs}, artist_id, NULL), s.genre,"
        " count(*), total(s.confidence), max(priority), group_concat(p.id), min(title)"
        " FROM pieces p CROSS JOIN suggestions s ON s.id = p.id"
        f" CROSS JOIN decisions d ON d.id = p.id WHERE p.id {IN_IDS}"
        f" GROUP BY 1, 2, 3, iif({belongs} AND coalesce(album_id, artist_id), 0, p.id)",
        [id_list(ids)],
    )
    return map(_Part._make, rows)


def _best_guess(parts: Sequence[_Part]) -> tuple[str | None, float]:
    """The genre with the greatest sum of confidence, and that sum."""
    sums: dict[str, float] = {}
    for part in parts:
        sums[part.genre] = sums.get(part.genre, 0) + part.confidence
    genre = max(sums, key=sums.__getitem__)
    return genre or None, sums[genre]


def _is_uniform(parts: Sequence[_Part]) -> bool:
    counts: Counter[str] = Counter()
    for part in parts:
        counts[part.genre] += part.size
    return max(counts.values()) >= LEAST_AGREEMENT * counts.total()


def _ranked(
    scope: DecisionScope, id: int, name: str, parts: Sequence[_Part], others: Iterable[int] = ()
) -> tuple[tuple[float, ...], Group]:
    ids = tuple(sorted(map(int, ",".join(part.ids for part in parts).split(","))))
    genre, total = _best_guess(parts)
    group = Group(scope, id, name, ids, genre, total / len(ids), tuple(others))
    priority = max(part.priority for part in parts)
    return (-len(ids), genre is None, -priority, group.confidence, ids[0]), group
