"""Fills a library with made-up pieces whose predictions are given, reading no file."""

import hashlib
import os
from pathlib import Path

from genredesk.audiotags.fingerprint import sound_hash
from genredesk.features.storage import pack
from genredesk.features.versions import VERSIONS, signature
from genredesk.library.catalogue.ingest import Writer
from genredesk.library.catalogue.scan_results import FileReading, PieceReading, encode
from genredesk.library.fields.registry import FIELDS
from genredesk.library.predictions import suggestions
from genredesk.library.search import browse
from genredesk.models.prediction import Prediction
from genredesk.stored_paths import absolute
from genredesk.taxonomy.tree import bundled_taxonomy


def heard_as(**given):
    """A prediction with these probabilities, and the rest spread evenly."""
    taxonomy = bundled_taxonomy()
    others = [slug for slug in taxonomy.genres if slug not in given]
    rest = dict.fromkeys(others, (1 - sum(given.values())) / len(others))
    return Prediction.of(given | rest, taxonomy)


def piece(title="", heard=None, *, music=None, kind="recording", **fields):
    defaults = {
        "music_hash": hashlib.sha256((music or title).encode()).digest()[:16],
        "analysis": signature(VERSIONS),
        "packed": pack({}),
        "prediction": encode(heard_as(**heard) if heard else Prediction()),
        "model": "made-up",
    }
    if "artist" in fields:
        fields["performer"] = fields.pop("artist")
    declared = {name: fields.pop(name) for name in FIELDS if name in fields}
    return PieceReading(kind, title, declared, **defaults | fields)


def put(library, path, *pieces):
    """Stores one file, and gives the ids of its pieces."""
    if Path(path).is_file() and pieces[0].kind == "recording":  # a write checks this
        pieces[0].music_hash = bytes.fromhex(sound_hash(path))
    Writer(library).store([FileReading(absolute(path), "stamp", list(pieces))])
    suggestions.refresh(library)
    ids = browse.find(library, "^list:offline", folder=os.fspath(path), sort=browse.Sort.PATH)
    return ids.tolist()


def add(library, title, heard=None, **fields):
    """Stores a recording of this title beside the library, and gives its id."""
    return put(library, library.path.parent / f"{title}.mp3", piece(title, heard, **fields))[0]


def row(library, id):
    return browse.rows(library, [id])[0]


def titles(library, query="", **options):
    return [one.title for one in browse.rows(library, browse.find(library, query, **options))]


def album_of(library, id):
    """The piece and the others of its album, if it is in one."""
    album = row(library, id).album_id
    return browse.find(library, f"album_id:{album}" if album else f"group:piece-{id}")
