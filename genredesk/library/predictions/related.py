"""Gathers each piece's evidence: its own texts and tag, and those of its album and artist."""

import json
import os
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import cache, lru_cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from genredesk.array_types import Floats
from genredesk.context.evidence import Content, Counts, Evidence, Labels, Related
from genredesk.library.catalogue.inheritance import INHERITED, SPLIT_OFF
from genredesk.library.db.connection import Library
from genredesk.library.db.values import IN_IDS, Ids, id_list, split_slugs
from genredesk.library.predictions.store import content_by_node
from genredesk.models.prediction import Prediction
from genredesk.paths import display_path
from genredesk.piece import Kind
from genredesk.stored_paths import to_path

FROM_PEOPLE = "d.origin IN ('set', 'confirmed', 'imported')"
FOLDERS_READ = 3  # as in Genre/Artist/Album
MOST_POOLED = 24  # pieces of one album or artist; more would not move their mean
LEAST_ON_ALBUM = 3  # with so many other tracks on the album, the artist's other albums are left out

_NOT_SCORES = (Kind.RECORDING, Kind.LYRICS)


class _Member(NamedTuple):
    id: int
    album_id: int | None
    artist_id: int | None
    kind: str
    is_counted: bool  # among its album's and artist's pieces
    tags: str
    decided: str
    is_by_person: bool
    inherited: str
    is_split_off: bool


def gather(
    library: Library, ids: Ids, contents: Mapping[int, Prediction] | None = None
) -> dict[int, Evidence]:
    """By id. An unreadable piece has none. `contents` stand in for stored predictions."""
    listed = id_list(ids)
    rows = library.rows(
        f"SELECT p.id, album_id, artist_id, kind, NOT removed, tag_slugs, d.genres, {FROM_PEOPLE},"
        f" {INHERITED}, d.scope = '{SPLIT_OFF}',"
        " performer, album_artist, composer, title, album, name,"
        " path, error"
        " FROM pieces p CROSS JOIN decisions d USING (id)"
        f" JOIN folders f ON f.id = folder_id WHERE p.id {IN_IDS}",
        [listed],
    )
    size = len(_Member._fields)
    members = [_Member(*row[:size]) for row in rows]
    albums = _tallies(library, "album_id", {one.album_id for one in members})
    artists = _tallies(library, "artist_id", {one.artist_id for one in members})
    pools = _Pools(library, members, contents or {})
    found = {}

    @cache
    def counts(like: _Member) -> list[tuple[Counts, Counts, Counts]]:
        album = _others(albums.get(like.album_id), like)
        tags, *decisions = _others(artists.get(like.artist_id), like)
        # What is not weighed is left out, so that its changes leave the piece alone.
        return [album, (() if album[0] else tags, decisions[0], decisions[1])]

    for one, row in zip(members, rows, strict=True):
        *texts, name, folder, error = row[size:]
        if error:
            found[one.id] = Evidence()
            continue
        album, artist = pools.of(one)
        # Most tracks of an album are alike but for their ids.
        album_counts, artist_counts = counts(_Member(0, *one[1:]))
        found[one.id] = Evidence(
            Labels._make([*texts, file_name(name), folder_names(folder)]),
            one.kind not in _NOT_SCORES,
            split_slugs(one.tags),
            Related(*album_counts, *album),
            Related(*artist_counts, *artist),
            split_slugs(one.inherited),
        )
    return found


def file_name(name: bytes) -> str:
    return display_path(os.fsdecode(name.rpartition(b".")[0] or name))


@lru_cache(maxsize=1024)
def folder_names(folder: bytes) -> tuple[str, ...]:
    """A person's home folder bears their own name, which is no composer's."""
    path, home = to_path(folder), Path.home()
    parts = path.relative_to(home).parts if path.is_relative_to(home) else path.parts[1:]
    return tuple(display_path(part) for part in reversed(parts[-FOLDERS_READ:]))


_Tally = tuple[Counter[str], Counter[str], Counter[str]]  # tags, decided, accepted


def _tallies(library: Library, column: str, groups: set[int | None]) -> dict[int | None, _Tally]:
    """Only for the groups in which some piece has a tag or a decision."""
    tallies: dict[int | None, _Tally] = defaultdict(lambda: (Counter(), Counter(), Counter()))
    for group, tags, decided, is_by_person, count in library.rows(
        f"SELECT {column}, tag_slugs, d.genres, {FROM_PEOPLE}, count(*)"
        f" FROM pieces CROSS JOIN decisions d USING (id) WHERE {column} {IN_IDS} AND NOT removed"
        " AND (tag_slugs > '' OR +d.genres > '') GROUP BY 1, 2, 3, 4",
        [id_list(filter(None, groups))],
    ):
        tally = tallies[group]
        tally[0].update(dict.fromkeys(split_slugs(tags), count))
        tally[1 if is_by_person else 2].update(dict.fromkeys(split_slugs(decided)[:1], count))
    return dict(tallies)


def _others(tally: _Tally | None, one: _Member) -> tuple[Counts, Counts, Counts]:
    if tally is None:
        return (), (), ()

    def less(counts: Counter[str], own: Sequence[str]) -> Counts:
        own = own if one.is_counted else ()
        return tuple(sorted((s, n - (s in own)) for s, n in counts.items() if n > (s in own)))

    tags, decided = less(tally[0], split_slugs(one.tags)), split_slugs(one.decided)[:1]
    if one.is_split_off:
        return tags, (), ()
    by_person, accepted = (decided, ()) if one.is_by_person else ((), decided)
    others = less(tally[1], by_person)
    return tags, others, others and less(tally[2], accepted)


_Pool = tuple[int, Content]
_Sum = tuple[tuple[str, ...], set[int], Floats]
_Tracks = tuple[tuple[int, ...], tuple[int, ...]]
_NO_POOL = 0, Content()


class _Analysed(NamedTuple):
    artist_id: int | None
    is_score: bool
    nodes: tuple[str, ...]
    probabilities: Floats


class _Pools:
    """The content of the analysed pieces of some albums and artists."""

    def __init__(
        self, library: Library, members: Sequence[_Member], known: Mapping[int, Prediction]
    ) -> None:
        self._library, self._known = library, known
        self._pieces: dict[int, _Analysed] = {}
        # Caching the bound methods would make a cycle, and collecting those stalls the window.
        self._sums: dict[tuple[int, ...], _Sum] = {}
        self._tracks: dict[tuple[int | None, int | None, bool], _Tracks] = {}
        self._albums = self._read("album_id", {one.album_id for one in members})
        wanting = (one.artist_id for one in members if not self._has_album(one))
        self._artists = self._read("artist_id", set(wanting))

    def of(self, one: _Member) -> tuple[_Pool, _Pool]:
        """The album's other artists, and the artist's other pieces."""
        if not self._pieces:
            return _NO_POOL, _NO_POOL
        is_score = one.kind not in _NOT_SCORES
        own, others = self._on_album(one.album_id, one.artist_id, is_score)
        if one.artist_id and not self._has_album(one):
            own = self._alike(self._artists[one.artist_id], is_score)
        return self._mean(others, one.id), self._mean(own, one.id)

    def _read(self, column: str, groups: set[int | None]) -> dict[int | None, list[int]]:
        samples = _sample(self._library, column, groups)
        state, known = self._library.genre_state, self._known
        for id, artist, kind, text in self._library.rows(
            "SELECT id, artist_id, kind, own FROM pieces JOIN predictions USING (id)"
            f" WHERE id {IN_IDS}",
            [id_list({id for ids in samples.values() for id in ids} - self._pieces.keys())],
        ):
            if shares := known[id].by_node if id in known else content_by_node(text, state):
                nodes, values = tuple(shares), np.fromiter(shares.values(), float)
                self._pieces[id] = _Analysed(artist, kind not in _NOT_SCORES, nodes, values)
        return samples

    def _has_album(self, one: _Member) -> bool:
        own, _ = self._on_album(one.album_id, one.artist_id, one.kind not in _NOT_SCORES)
        return len(own) - (one.id in own) >= LEAST_ON_ALBUM

    def _on_album(self, album: int | None, artist: int | None, is_score: bool) -> _Tracks:
        """The artist's tracks on the album, and the rest."""
        if (key := (album, artist, is_score)) not in self._tracks:
            tracks = self._alike(self._albums.get(album, ()), is_score)
            own = tuple(id for id in tracks if self._pieces[id].artist_id == artist)
            self._tracks[key] = own, tuple(id for id in tracks if id not in own)
        return self._tracks[key]

    def _alike(self, ids: Iterable[int], is_score: bool) -> tuple[int, ...]:
        """Scores and recordings are judged by different models, and are not pooled together."""
        pieces = self._pieces
        return tuple(id for id in ids if id in pieces and pieces[id].is_score == is_score)

    def _sum_of(self, ids: tuple[int, ...]) -> _Sum:
        """The nodes that most of the pieces have, those pieces, and their sum."""
        # While a new model rescores the library, only the pieces of one model are comparable.
        pieces = {id: self._pieces[id] for id in ids}
        nodes = Counter(one.nodes for one in pieces.values()).most_common(1)[0][0]
        pooled = {id: one.probabilities for id, one in pieces.items() if one.nodes == nodes}
        return nodes, set(pooled), np.sum([*pooled.values()], axis=0)

    def _mean(self, ids: tuple[int, ...], left_out: int) -> _Pool:
        if not ids:
            return _NO_POOL
        if ids not in self._sums:
            self._sums[ids] = self._sum_of(ids)
        nodes, pooled, total = self._sums[ids]
        if not (count := len(pooled) - (left_out in pooled)):
            return _NO_POOL
        if left_out in pooled:
            total = np.maximum(total - self._pieces[left_out].probabilities, 0)
        mean = np.rint(total * (1e4 / count)) / 1e4
        return count, Content(nodes, tuple(mean.tolist()))


def _sample(library: Library, column: str, groups: set[int | None]) -> dict[int | None, list[int]]:
    rows = library.rows(
        "SELECT value, (SELECT json_group_array(id) FROM (SELECT id FROM pieces"
        f" CROSS JOIN suggestions USING (id) WHERE {column} = value AND NOT removed"
        f" AND own_genre > '' ORDER BY id LIMIT {MOST_POOLED})) FROM json_each(?)",
        [id_list(filter(None, groups))],
    )
    return {group: json.loads(ids) for group, ids in rows}
