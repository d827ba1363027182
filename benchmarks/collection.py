"""A library of any size whose files exist, so that every command can be run on it.

Each file is one short MP3, numbered at its end. Its row has what was heard in a real recording.
"""

import os
import random
import shutil
from dataclasses import replace
from pathlib import Path

from genredesk.audiotags.fingerprint import sound_hash
from genredesk.jobs.scan.walk import stamp
from genredesk.library.catalogue import folders
from genredesk.library.catalogue.ingest import Writer
from genredesk.library.catalogue.scan_results import FileReading
from genredesk.library.db.connection import Library
from genredesk.library.labels import decisions
from genredesk.library.labels.decisions import Decision, Origin
from genredesk.library.predictions import suggestions
from genredesk.models.active import ModelChoice
from genredesk.stored_paths import absolute, split_path
from genredesk.training.manifests import read_manifest
from tests.styled_tunes import read_all

RECORDINGS = 500
TRACKS, ALBUMS = 10, 5  # of an album, and of an artist
MOST_DECISIONS = 1000
SAVED = 1_700_000_000


def collection(corpora: Path, folder: Path, count: int) -> Path:
    """Gives a fresh copy of the library. The music is in `folder / "music"`."""
    built, path = folder / "built.db", folder / "library.db"
    if not built.exists():
        with Library(built) as library:
            _stock(library, corpora, folder / "music", count)
    for file in folder.glob("music/*/*/*.mp3"):  # a write and its undo change only the time
        os.utime(file, (SAVED, SAVED))
    for stale in folder.glob("library.db*"):
        shutil.rmtree(stale) if stale.is_dir() else stale.unlink()
    return shutil.copyfile(built, path)


def _stock(library: Library, corpora: Path, music: Path, count: int) -> None:
    entries = read_manifest(corpora / "audio" / "manifest.csv")
    entries = random.Random(0).sample(entries, min(RECORDINGS, count))
    entries.sort(key=lambda entry: entry.label)  # so that an album keeps to a genre
    heard = read_all(ModelChoice(), [entry.path for entry in entries])
    sound = (corpora / "formats" / "audio" / "mediafile" / "empty.mp3").read_bytes()

    def reading(number: int) -> FileReading:
        artist, album = f"Artist {number // TRACKS // ALBUMS}", f"Album {number // TRACKS}"
        path = music / artist / album / f"Song {number}.mp3"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(sound + b"%08d" % number)
        os.utime(path, (SAVED, SAVED))
        piece = replace(
            heard[number % len(heard)].pieces[0],
            title=path.stem,
            fields={"performer": artist, "album": album},
            file_genres=[],
            music_hash=bytes.fromhex(sound_hash(path)),
            fingerprint=b"",
        )
        return FileReading(absolute(path), stamp(*split_path(absolute(path))), [piece])

    for start in range(0, count, 1000):
        Writer(library).store(map(reading, range(start, min(start + 1000, count))))
    folders.add_root(library, absolute(music))
    chosen = random.Random(0).sample(range(count), min(MOST_DECISIONS, count // 2))
    labels = {number + 1: Decision([entries[number % len(entries)].label]) for number in chosen}
    decisions.assign(library, labels, Origin.SET, "Decide")
    suggestions.refresh(library)
