"""Manifests: CSV files that list labelled pieces, for training and evaluation."""

import re
from pathlib import Path
from typing import NamedTuple

from genredesk.errors import GenreDeskError
from genredesk.library.exchange.table import TableLayout, read_table
from genredesk.paths import display_path
from genredesk.taxonomy.spellings import slug_named
from genredesk.taxonomy.tree import Taxonomy, bundled_taxonomy
from genredesk.text import decode_text

_LABEL_COLUMNS = ("style", "subgenre", "domain")  # the first that is filled gives the label
_LAYOUT = TableLayout(
    {
        name: (name,)
        for name in ("path", "piece", "group", "source", "title", "weight", *_LABEL_COLUMNS)
    },
    [{"path"}, set(_LABEL_COLUMNS)],
    (),
    "the columns path, domain and subgenre",
)


class Entry(NamedTuple):
    path: Path
    piece: int
    label: str
    group: str
    source: str
    corpus: str
    tune: str
    weight: float


def read_manifest(manifest: Path, taxonomy: Taxonomy | None = None) -> list[Entry]:
    """The rows that have a path and a label. The taxonomy is the bundled one unless given."""
    taxonomy = taxonomy or bundled_taxonomy()
    name = display_path(manifest)
    try:
        rows = list(read_table(decode_text(manifest.read_bytes()), _LAYOUT))
    except (OSError, GenreDeskError) as error:
        raise GenreDeskError(f"{name}: {error}") from error
    entries = []
    for line, row, fault in rows:
        if fault:
            raise GenreDeskError(f"{name}, row {line}: {fault}")
        written = next(filter(None, map(row.get, _LABEL_COLUMNS)), None)
        if not (row.get("path") and written):
            continue
        label = slug_named(written, taxonomy)
        if label is None:
            raise GenreDeskError(f"{name}, row {line}: {written!r} is not a genre or a domain")
        piece = row.get("piece") or "0"
        if not piece.isdecimal():
            raise GenreDeskError(f"{name}, row {line}: the piece must be a number, not {piece!r}")
        weight = row.get("weight") or "1"
        if not (re.fullmatch(r"\d*\.?\d+", weight) and float(weight)):
            raise GenreDeskError(
                f"{name}, row {line}: the weight must be a number above 0, not {weight!r}"
            )
        entries.append(
            Entry(
                manifest.parent / row["path"],
                int(piece),
                label,
                row.get("group") or row["path"],
                row.get("source", ""),
                name,
                re.sub(r"\b(the|and|an?)\b|\(.*?\)|[\W_]", "", row.get("title", "").casefold()),
                float(weight),
            )
        )
    if not entries:
        raise GenreDeskError(f"{name}: no row has a path and a label")
    return entries
