"""Manifests: CSV files that list labelled pieces, for training and evaluation."""

import csv
import io
import re
from pathlib import Path
from typing import NamedTuple

from genredesk.errors import GenreDeskError
from genredesk.paths import display_path
from genredesk.taxonomy.spellings import slug_named
from genredesk.taxonomy.tree import bundled_taxonomy
from genredesk.text import decode_text


class Entry(NamedTuple):
    path: Path
    piece: int
    label: str
    group: str
    source: str
    corpus: str
    tune: str


def read_manifest(manifest: Path) -> list[Entry]:
    name = display_path(manifest)
    try:
        rows = list(csv.DictReader(io.StringIO(decode_text(manifest.read_bytes())), restval=""))
    except (OSError, csv.Error, GenreDeskError) as error:
        raise GenreDeskError(f"{name}: {error}") from error
    if not rows or "path" not in rows[0] or rows[0].keys().isdisjoint({"subgenre", "domain"}):
        raise GenreDeskError(f"{name}: needs rows under the columns path, domain and subgenre")
    entries = []
    for line, row in enumerate(rows, 2):
        if not row["path"]:
            continue
        written = row.get("subgenre") or row.get("domain", "")
        label = slug_named(written, bundled_taxonomy())
        if label is None:
            raise GenreDeskError(f"{name}, row {line}: {written!r} is not a genre or a domain")
        piece = row.get("piece") or "0"
        if not piece.isdecimal():
            raise GenreDeskError(f"{name}, row {line}: the piece must be a number, not {piece!r}")
        entries.append(
            Entry(
                manifest.parent / row["path"],
                int(piece),
                label,
                row.get("group") or row["path"],
                row.get("source", ""),
                name,
                re.sub(r"\b(the|and|an?)\b|\(.*?\)|[\W_]", "", row.get("title", "").casefold()),
            )
        )
    return entries
