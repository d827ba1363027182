"""Writes pieces to a file whose format follows its extension."""

import csv
import hashlib
import io
import json
import os
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import partial
from itertools import count
from pathlib import Path
from typing import BinaryIO

from genredesk.errors import GenreDeskError
from genredesk.library.catalogue import folders
from genredesk.library.db.connection import Library, LibraryError
from genredesk.library.db.values import Ids
from genredesk.library.exchange.cells import decision_cells, guard, join_list
from genredesk.library.exchange.records import piece_fields
from genredesk.library.fields.registry import FIELDS
from genredesk.library.labels.decisions import Origin
from genredesk.library.search import browse
from genredesk.library.search.browse import Row
from genredesk.library.search.styles import styles_of
from genredesk.paths import display_path, plain_path, replacing

Pages = Iterable[Ids]
Report = Callable[[int, int], object]  # the pieces done, and all of them

_PAGE = 2000
_COLUMNS = (
    *("kind", "path", "piece", "title", "artist", "album", "genre", "tags", "note"),
    *("file_genre", "suggestion", "confidence", "accepted", "offline"),
)
# After those come the declared fields that are not among them.
_FIELDS = [field for name, field in FIELDS.items() if name not in _COLUMNS]
_MARC_NAMESPACE = b"loc.gov/MARC21"


def export(library: Library, ids: Ids, file: Path, report: Report = lambda *_: None) -> Path | None:
    """Replaces the file whole or not at all.

    What it held is kept under another name, which is given back, unless it was this library's
    last export to that file and has not been edited since.
    """
    if not library.path.exists():
        raise GenreDeskError(f"There is no library at {display_path(library.path)} to export")
    if not (write := FORMATS.get(file.suffix.lower())):
        raise GenreDeskError(f"{display_path(file)}: the name must end in {', '.join(FORMATS)}")
    target = Path(os.path.realpath(file))
    memory, kept = f"exported to {display_path(target)}", None
    try:
        if target.exists() and (cause := _not_to_replace(library, file, target)):
            raise GenreDeskError(f"{display_path(file)} {cause}, and was left as it is")
        with replacing(target) as draft:
            with draft.open("wb") as out:
                write(library, _pages(ids, report), out)
            digest = _digest(draft)
            has_content = target.exists() and target.stat().st_size
            if has_content and _digest(target) not in (library.setting(memory), digest):
                kept = target.rename(_backup_name(target))
    except OSError as error:
        raise GenreDeskError(f"{display_path(file)}: {error.strerror or error}") from error
    with suppress(LibraryError):  # a read-only library can be exported all the same
        library.set_setting(memory, digest)
    return kept


def _digest(file: Path) -> str:
    with file.open("rb") as source:
        return hashlib.file_digest(source, "sha256").hexdigest()


def _backup_name(file: Path) -> Path:
    stem = f"{file.stem}.backup-{time.strftime('%Y-%m-%d')}"
    names = (file.with_stem(stem if n == 1 else f"{stem}-{n}") for n in count(1))
    return next(name for name in names if not os.path.lexists(name))


def _not_to_replace(library: Library, file: Path, target: Path) -> str | None:
    if library.path.exists() and target.samefile(library.path):
        return "is the library"
    if not target.is_file() or target.suffix.lower() not in FORMATS:
        return "is not an exported file"
    if len(folders.ids_at(library, file)) or len(folders.ids_at(library, target)):
        return "is music in the library"
    if not target.stat().st_mode & 0o222 or not os.access(target, os.W_OK):
        return "is read-only"
    with target.open("rb") as existing:
        head = existing.read(4096)
    if target.suffix.lower() == ".xml" and head and _MARC_NAMESPACE not in head:
        return "is not MARCXML and may be a score"
    if b"\0" in head and not head.startswith((b"\xff\xfe", b"\xfe\xff")):
        return "is not a text file"
    return None


def _pages(ids: Ids, report: Report) -> Pages:
    every = list(map(int, ids))
    for start in range(0, len(every), _PAGE):
        report(start, len(every))
        yield every[start : start + _PAGE]


def _rows(library: Library, pages: Pages) -> Iterator[Row]:
    for page in pages:
        yield from browse.rows(library, page)


def _write_csv(library: Library, pages: Pages, out: BinaryIO) -> None:
    name, taxonomy = library.genre_state.all.name, library.taxonomy
    # Excel needs the byte order mark. It clings to the first heading, so that is one no one needs.
    text = io.TextIOWrapper(out, "utf-8-sig", newline="")
    writer = csv.writer(text)
    writer.writerow([*_COLUMNS, *(field.name for field in _FIELDS), "style"])
    for row in _rows(library, pages):
        decided = decision_cells(map(name, row.genres), row.tags, row.note)
        suggestion, confidence = "", ""
        if row.suggestion:
            suggestion, confidence = name(row.suggestion), f"{row.suggestion_confidence:.3f}"
        cells = [row.kind, display_path(row.path), str(row.number), row.title, row.artist]
        cells += [row.album, *decided.values(), join_list(row.file_genres)]
        cells += [suggestion, confidence, decided["genre"] * (row.origin == Origin.ACCEPTED)]
        cells += [
            "yes" * row.offline,
            *(field.type.cell(row.fields[field.name]) for field in _FIELDS),
        ]
        cells += [join_list(map(name, styles_of(row.genres, row.style, taxonomy)))]
        writer.writerow(map(guard, cells))
    text.detach()


def _write_json_lines(library: Library, pages: Pages, out: BinaryIO) -> None:
    for page in pages:
        shown = browse.shown_predictions(library, page)
        for row in browse.rows(library, page):
            out.write(json.dumps(piece_fields(row, shown.get(row.id))).encode() + b"\n")


def _write_playlist(library: Library, pages: Pages, out: BinaryIO) -> None:
    out.write(b"#EXTM3U\n")
    listed = set()
    for row in _rows(library, pages):
        if row.path in listed or row.error:
            continue
        listed.add(row.path)
        label = " ".join(" - ".join(filter(None, [row.artist, row.title])).split())
        # A line break or a legacy byte in a name fits in a playlist only as part of a URL.
        path = plain_path(row.path)
        place = str(path) if str(path).isprintable() else path.as_uri()
        out.write(f"#EXTINF:{round(row.seconds or -1)},{label}\n{place}\n".encode())


def _write_marc(library: Library, pages: Pages, out: BinaryIO, *, as_xml: bool = False) -> None:
    from pymarc import MARCWriter, XMLWriter

    from genredesk.library.exchange.marc.record import to_record

    state, writer = library.genre_state, (XMLWriter if as_xml else MARCWriter)(out)
    for row in _rows(library, pages):
        if not row.error:
            writer.write(to_record(row, state))
    writer.close(close_fh=False)


FORMATS: dict[str, Callable[[Library, Pages, BinaryIO], None]] = {
    ".csv": _write_csv,
    ".jsonl": _write_json_lines,
    ".m3u8": _write_playlist,
    ".mrc": _write_marc,
    ".xml": partial(_write_marc, as_xml=True),
    ".marcxml": partial(_write_marc, as_xml=True),
}
