"""Libraries made from labelled collections, to fit the context's weights and to measure it.

The content of each piece is a prediction by a model that never saw its artist. A file of such
predictions has a JSON object a line: `corpus`, `path` as in its manifest, and `probabilities`.
"""

import csv
import hashlib
import json
import random
import zlib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from tempfile import TemporaryDirectory

from genredesk.features.versions import VERSIONS, signature
from genredesk.library.catalogue.ingest import Writer
from genredesk.library.catalogue.scan_results import FileReading, PieceReading, encode
from genredesk.library.db.connection import Library
from genredesk.library.predictions import suggestions
from genredesk.models.prediction import Prediction
from genredesk.names.lookup import artist_key, in_credit
from genredesk.names.table import Standing
from genredesk.stored_paths import absolute
from genredesk.taxonomy.spellings import genres_meant
from genredesk.taxonomy.tree import bundled_taxonomy

TAXONOMY = bundled_taxonomy()
RECORDINGS, SCORES = ("audio", "recordings"), ("midi", "sheets", "scores")
# Score collections whose `artist` is the performer. In the rest it is the writer.
ARRANGEMENTS = {"freemidi", "cjnolet", "adl", "karaoke", "melodyid", "guitarpro", "wjazzd"}
# The top tracks of listeners' tags, where any tag that a famous song ever got becomes its label.
LOOSE_LABELS = "npogeant/"

Predictions = dict[tuple[str, str], dict[str, float]]


@dataclass(frozen=True)
class Track:
    labels: tuple[str, ...]  # the truth: any one of them is right
    collection: str = ""
    group: str = ""
    origin: str = ""  # of the label
    is_score: bool = False
    title: str = ""
    performer: str = ""
    album_artist: str = ""
    composer: str = ""
    album: str = ""
    folder: str = ""
    tag: str = ""
    style: str = ""  # as the source's own label spells it, even if the manifest has no such class
    content: dict[str, float] = field(default_factory=dict)

    def is_right(self, slug: str | None) -> bool:
        """A label and an answer may differ in depth: Baroque is right for "Classical"."""
        return bool(slug) and any(TAXONOMY.are_compatible(slug or "", one) for one in self.labels)


def read_predictions(files: Iterable[Path]) -> Predictions:
    rows = (json.loads(line) for file in files for line in file.read_text("utf-8").splitlines())
    return {(row["corpus"], row["path"]): row["probabilities"] for row in rows}


def read_tracks(corpora: Path, corpus: str, predictions: Predictions) -> list[Track]:
    with (corpora / corpus / "manifest.csv").open(encoding="utf-8", newline="") as file:
        rows = [row for row in csv.DictReader(file) if row["domain"] in TAXONOMY]
    tracks = []
    for row in rows:
        is_written = corpus in SCORES and row["source"] not in ARRANGEMENTS
        labels = row.get("style"), row["subgenre"], row["domain"]
        spelled = row.get("style"), *genres_meant(row.get("raw_label", ""), TAXONOMY)
        tracks.append(
            Track(
                (next(label for label in labels if label and label in TAXONOMY),),
                row["source"],
                row["group"],
                row["label_origin"],
                corpus in SCORES,
                row["title"],
                performer="" if is_written else row["artist"],
                composer=row["artist"] if is_written else "",
                style=next((slug for slug in spelled if slug and slug in TAXONOMY.styles), ""),
                content=predictions.get((corpus, row["path"]), {}),
            )
        )
    return tracks


def read_songs(corpora: Path) -> list[Track]:
    """The lyrics' performers with their sources' labels, which measure names and nothing else."""
    lines = (corpora / "lyrics" / "songs.jsonl").read_text("utf-8").splitlines()
    return [
        Track(
            (row["subgenre"] or row["domain"],),
            row["source"],
            row["group"],
            row["label_origin"],
            performer=row["artist"],
        )
        for row in map(json.loads, lines)
        if row["label_origin"] == "source" and not row["source"].startswith(LOOSE_LABELS)
    ]


def anonymous(track: Track) -> Track:
    """With no title, and under a name that no table knows, so that its artist is still pooled."""
    name = track.performer or track.composer
    unknown = name and f"zz{zlib.crc32(artist_key(name).encode())}"
    return replace(track, performer=unknown, composer="", title="")


def with_far_names(tracks: Sequence[Track], famous: Sequence[Track]) -> list[Track]:
    """Each artist takes a well-known name of another domain, or of a genre far from their own."""
    genres = {}
    for name in sorted({one.performer for one in famous}):
        for entry, *_ in in_credit(name)[:1]:
            if entry.standing in (Standing.CONFIRMED, Standing.MASTER):
                genres[name] = entry.nodes[0][0]
    generator, names = random.Random(0), list(genres)
    generator.shuffle(names)
    chosen: dict[tuple[str, str], str] = {}
    for one in tracks:
        if (key := (one.group, one.labels[0])) not in chosen:
            name = next(name for name in names if are_far(genres[name], one.labels[0]))
            names.remove(name)
            names.append(name)  # no two artists share a name while there are enough
            chosen[key] = name
    return [replace(one, performer=chosen[one.group, one.labels[0]]) for one in tracks]


# Genres that people confuse. Two are far apart unless one of these sets holds both.
_AKIN = (
    {"rock", "metal", "pop"},
    {"rock", "blues", "country", "folk"},
    {"pop", "disco", "soul", "electronic", "hiphop"},
    {"pop", "country", "folk", "latin"},
    {"jazz", "blues", "soul", "latin"},
    {"reggae", "hiphop"},
)


def are_far(one: str, other: str) -> bool:
    pair = [{*TAXONOMY.lineage(slug)} for slug in (one, other)]
    if any(not TAXONOMY.nodes[slug].too_broad for slug in pair[0] & pair[1]):
        return False
    return not any(akin & pair[0] and akin & pair[1] for akin in _AKIN)


@contextmanager
def library_of(tracks: Sequence[Track]) -> Iterator[Library]:
    """A library in which the piece of id n is track n - 1. No file is read."""
    with TemporaryDirectory() as folder, Library(Path(folder) / "library.db") as library:
        root = Path(folder) / "a" / "b" / "c"
        for start in range(0, len(tracks), suggestions.CHUNK):
            chunk = enumerate(tracks[start : start + suggestions.CHUNK], start)
            Writer(library).store(_reading(root, number, track) for number, track in chunk)
        suggestions.refresh(library)
        yield library


def _reading(root: Path, number: int, track: Track) -> FileReading:
    names = "performer", "album_artist", "composer", "album"
    piece = PieceReading(
        "midi" if track.is_score else "recording",
        track.title,
        {name: getattr(track, name) for name in names},
        file_genres=[track.tag] if track.tag else [],
        music_hash=hashlib.md5(str(number).encode()).digest(),
    )
    if track.content:
        piece.analysis, piece.packed, piece.model = signature(VERSIONS), b"", "held out"
        piece.prediction = encode(Prediction.of(track.content, TAXONOMY))
    return FileReading(absolute(root / track.folder / f"{number}.x"), "stamp", [piece])
