"""The training set of the context model: labelled collections, as people might keep them.

Names and titles are the collections' own. They have no albums, folders, tags or decisions, so
those are simulated from the labels, with the rates of error below.
"""

import random
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import count
from typing import NamedTuple

from genredesk.context.evidence import Evidence
from genredesk.context.nodes import family_of
from genredesk.context.words import concert_music
from genredesk.library.labels import decisions
from genredesk.library.labels.decisions import Decision, Origin
from genredesk.library.predictions import related
from genredesk.names.lookup import in_credit
from genredesk.names.table import WELL_KNOWN
from tools.context.librarians import TAXONOMY, Track, anonymous, library_of

WRONG_ALBUMS, WRONG_TRACKS = 0.03, 0.07  # one tag in ten: an album's all alike, and single ones
WRONG_FOLDERS = 0.15
NEAR_ERRORS = 0.3  # of wrong tags and folders; the rest name any genre of the collections
UNTAGGED, DECIDED = 0.3, 0.2
ODD_DECISIONS = 0.2  # people decide the odd track out by itself, and the rest together
ALBUM_TRACKS = 8
# A collection that kept only the files whose folder agreed with the artist's known genre.
FILTERED_BY_NAME = {"freemidi", "adl", "karaoke", "cjnolet", "melodyid"}
# Here a well-known name is mostly a namesake's. The weights are for published music, and it is
# for disputes to catch namesakes.
UNSIGNED = {"deam", "emotify", "fma", "homburg"}
# Nearly all electronic, as the catalogues' little-known names are, so any namesake looks right.
ONE_GENRE = {"ishkur"}
SATURATION = 6  # pieces: an artist with many more weighs no more than this


class Sample(NamedTuple):
    track: Track
    evidence: Evidence
    weight: float


def is_independent(track: Track) -> bool:
    """Whether the label was made without the name. A period is the composer's by definition."""
    if TAXONOMY.domain_of(track.labels[0]) == concert_music() and track.is_score:
        return True
    if track.is_score and (track.collection in FILTERED_BY_NAME or track.origin != "source"):
        return False
    return not track.origin.startswith("model")


def training_set(tracks: Sequence[Track], neighbours: dict[str, dict[str, float]]) -> list[Sample]:
    generator = random.Random(0)
    simulator = _Simulator(tracks, neighbours, generator)
    classes = {(one.collection, family_of(one.labels[0], TAXONOMY)) for one in tracks}
    # A label that came from the name can still measure content, if the name is hidden.
    heard = [
        one
        if _can_measure_name(one, classes) and one.collection not in ONE_GENRE
        else anonymous(one)
        for one in tracks
        if one.content
    ]
    unheard = [
        replace(one, content={})
        for one in tracks
        if _can_measure_name(one, classes) and one.collection not in UNSIGNED
    ]
    # Scores are plentiful, and half of their groups are enough.
    heard = [one for one in heard if not one.is_score or sum(one.group.encode()) % 2]
    albums = _in_albums(generator.sample(heard, len(heard) // 2), generator)
    return [
        *samples(heard),
        *_once_an_artist(samples(unheard)),
        *samples(list(simulator.tagged(albums)), weight=0.5),
        *samples(list(simulator.filed(albums)), weight=0.5, decide=simulator.decision),
    ]


def _once_an_artist(found: Sequence[Sample]) -> list[Sample]:
    """With no content, an artist's second piece in a collection tells nothing new."""
    sizes = Counter((one.track.collection, _artist(one.track)) for one in found)
    return [
        one._replace(weight=1 / sizes[one.track.collection, _artist(one.track)]) for one in found
    ]


def _can_measure_name(track: Track, classes: set[tuple[str, str]]) -> bool:
    """A collection with no class for soul must file a soul singer elsewhere, which is no error."""
    return is_independent(track) and all(
        (track.collection, family_of(entry.nodes[0][0], TAXONOMY)) in classes
        and track.collection not in UNSIGNED
        for entry, *_ in in_credit(track.performer)
        if entry.standing in WELL_KNOWN
    )


def samples(
    tracks: Sequence[Track], weight: float = 1, decide: Callable[[Track], str] | None = None
) -> list[Sample]:
    """With the evidence that a library gathers for them."""
    ids = range(1, len(tracks) + 1)
    with library_of(tracks) as library:
        if decide:
            chosen = {id: Decision([slug]) for id in ids if (slug := decide(tracks[id - 1]))}
            decisions.assign(library, chosen, Origin.SET, "Decide")
        found = related.gather(library, ids)
    return [
        Sample(one, found[id], weight * own)
        for id, one, own in zip(ids, tracks, weights_of(tracks), strict=True)
    ]


def weights_of(tracks: Sequence[Track]) -> list[float]:
    sizes = Counter(map(_artist, tracks))
    return [SATURATION / (sizes[_artist(one)] + SATURATION - 1) for one in tracks]


def _artist(track: Track) -> str:
    """Tunes without a name count as thirty artists in each collection."""
    return (
        track.performer or track.composer or f"{track.collection} {sum(track.title.encode()) % 30}"
    )


def _in_albums(tracks: Sequence[Track], generator: random.Random) -> list[Track]:
    """An artist's pieces make albums. Lone pieces make compilations, half of them of one genre."""
    sizes = Counter(map(_artist, tracks))
    pools: dict[object, list[Track]] = defaultdict(list)
    for one in tracks:
        if sizes[_artist(one)] > 1 and (one.performer or one.composer):
            pools[_artist(one)].append(one)
        else:
            genre = generator.random() < 0.5 and family_of(one.labels[0], TAXONOMY)
            pools[one.is_score, genre].append(one)
    numbers, filed = count(), []
    for pool in pools.values():
        for start in range(0, len(pool), ALBUM_TRACKS):
            album = f"Record {next(numbers)}" if generator.random() < 0.6 else ""
            filed += [replace(one, album=album) for one in pool[start : start + ALBUM_TRACKS]]
    return filed


class _Simulator:
    def __init__(
        self,
        tracks: Sequence[Track],
        neighbours: dict[str, dict[str, float]],
        generator: random.Random,
    ) -> None:
        self._neighbours, self._generator = neighbours, generator
        drawn = generator.choices(tracks, weights_of(tracks), k=len(tracks))
        self._labels = {s: [t.labels[0] for t in drawn if t.is_score == s] for s in (False, True)}

    def tagged(self, tracks: Sequence[Track]) -> Iterator[Track]:
        """A third of them have not been analysed yet."""
        chance, by_album = self._generator.random, dict[object, tuple[str, bool]]()
        for one in tracks:
            key = one.album or _artist(one), one.labels
            tag, is_heard = by_album.setdefault(
                key, (self._label(one, WRONG_ALBUMS), chance() < 0.7)
            )
            tag = self._label(one, 1) if chance() < WRONG_TRACKS else tag
            name = TAXONOMY.name(tag) if chance() > UNTAGGED else ""
            yield replace(one, tag=name, content=one.content if is_heard else {})

    def filed(self, tracks: Sequence[Track]) -> Iterator[Track]:
        folders: dict[object, str] = {}
        for one in tracks:
            name = TAXONOMY.name(self._label(one, WRONG_FOLDERS)).replace("/", " ")
            name = name if self._generator.random() < 0.5 else ""
            yield replace(one, folder=folders.setdefault(one.album or _artist(one), name))

    def decision(self, track: Track) -> str:
        return self._label(track, ODD_DECISIONS) if self._generator.random() < DECIDED else ""

    def _label(self, track: Track, error_rate: float) -> str:
        generator, label = self._generator, track.labels[0]
        if generator.random() >= error_rate:
            return label
        family = family_of(label, TAXONOMY)
        if generator.random() >= NEAR_ERRORS:
            return generator.choice(self._labels[track.is_score])
        if label != family and generator.random() < 0.5:
            return generator.choice(TAXONOMY.subtree(family)[1:])
        near = self._neighbours.get(family, {label: 1})
        return generator.choices(list(near), list(near.values()))[0]
