"""Gathers each piece's evidence: its own texts and tag, and those of its album and artist."""

import json
import os
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from functools import cache, lru_cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from genredesk.context.evidence import Counts, Evidence, Labels, Related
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
        return [
            _others(albums.get(like.album_id), like),
            _others(artists.get(like.artist_id), like),
        ]

    for one, row in zip(members, rows, strict=True):
        *texts, name, folder, error = row[size:]
        if error:
            found[one.id] = Evidence()
            continue
        album, artist = pools.of(one)
        album_counts, artist_counts = counts(
            one._replace(id=0)
        )  # most tracks of an album are alike
        found[one.id] = Evidence(
            Labels._make([*texts, _file_name(name), _folder_names(folder)]),
            one.kind not in _NOT_SCORES,
            split_slugs(one.tags),
            Related(*album_counts, *album),
            Related(*artist_counts, *artist),
            split_slugs(one.inherited),
        )
    return found


def _file_name(name: bytes) -> str:
    return display_path(os.fsdecode(name.rpartition(b".")[0] or name))


@lru_cache(maxsize=1024)
def _folder_names(folder: bytes) -> tuple[str, ...]:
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
    return tags, less(tally[1], by_person), less(tally[2], accepted)


_Pool = tuple[int, tuple[tuple[str, float], ...]]


class _Pools:
    """The content of the analysed pieces of some albums and artists."""

    def __init__(
        self, library: Library, members: Sequence[_Member], known: Mapping[int, Prediction]
    ) -> None:
        self._albums = _sample(library, "album_id", {one.album_id for one in members})
        self._artists = _sample(library, "artist_id", {one.artist_id for one in members})
        ids = {id for ids in (*self._albums.values(), *self._artists.values()) for id in ids}
        state = library.genre_state
        self._pieces: dict[int, tuple[int | None, bool, tuple[str, ...], NDArray[np.float64]]] = {}
        answers: dict[tuple[str, ...], tuple[str, ...]] = {}  # one object for each, to compare fast
        for id, artist, kind, text in library.rows(
            "SELECT id, artist_id, kind, own FROM pieces JOIN predictions USING (id)"
            f" WHERE id {IN_IDS}",
            [id_list(ids)],
        ):
            if shares := known[id].by_node if id in known else content_by_node(text, state):
                slugs = answers.setdefault(tuple(shares), tuple(shares))
                values = np.fromiter(shares.values(), float)
                self._pieces[id] = artist, kind in _NOT_SCORES, slugs, values

    def of(self, one: _Member) -> tuple[_Pool, _Pool]:
        """The album's other artists, and the artist's other pieces."""
        if not self._pieces:
            return (0, ()), (0, ())
        tracks = self._alike(self._albums.get(one.album_id, ()), one)
        own = [id for id in tracks if self._pieces[id][0] == one.artist_id]
        others = [id for id in tracks if id not in own]
        if len(own) < LEAST_ON_ALBUM and one.artist_id:
            own = self._alike(self._artists[one.artist_id], one)
        return self._mean(others), self._mean(own)

    def _alike(self, ids: Sequence[int], one: _Member) -> list[int]:
        """Scores and recordings are judged by different models, and are not pooled together."""
        pieces, medium = self._pieces, one.kind in _NOT_SCORES
        return [id for id in ids if id != one.id and id in pieces and pieces[id][1] == medium]

    def _mean(self, ids: Sequence[int]) -> _Pool:
        if not ids:
            return 0, ()
        # While a new model rescores the library, only the pieces of one model are comparable.
        slugs = self._pieces[ids[0]][2]
        rows = [values for _, _, own, values in map(self._pieces.__getitem__, ids) if own is slugs]
        mean = (np.array(rows).sum(axis=0) / len(rows)).round(4)
        return len(rows), tuple(zip(slugs, mean.tolist(), strict=True))


def _sample(library: Library, column: str, groups: set[int | None]) -> dict[int | None, list[int]]:
    rows = library.rows(
        "SELECT value, (SELECT json_group_array(id) FROM (SELECT id FROM pieces"
        f" CROSS JOIN suggestions USING (id) WHERE {column} = value AND NOT removed"
        f" AND own_genre > '' ORDER BY id LIMIT {MOST_POOLED})) FROM json_each(?)",
        [id_list(filter(None, groups))],
    )
    return {group: json.loads(ids) for group, ids in rows}
