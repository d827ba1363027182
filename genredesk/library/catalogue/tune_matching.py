"""Which of a file's tunes is which, after the file has been edited."""

from collections import defaultdict
from collections.abc import Callable, Hashable
from typing import Any, NamedTuple

from genredesk.library.catalogue.offline import LEFT_ITS_FILE
from genredesk.library.catalogue.scan_results import PieceReading


class KnownPiece(NamedTuple):
    """Columns of `pieces`."""

    id: int
    number: int
    offline: int
    kind: str
    title: str
    music_hash: bytes | None
    lyrics_hash: int
    analysis: str
    suggested_genres: str
    error: str | None
    warnings: str


def match_tunes(known: list[KnownPiece], pieces: list[PieceReading]) -> dict[int, KnownPiece]:
    """Pairs a file's tunes, by number, with the rows it had: by content first, then by title."""
    if not known:
        return {}
    only_one = len(pieces) == 1 and sum(row.offline != LEFT_ITS_FILE for row in known) == 1
    keys: list[Callable[[Any], Hashable]] = [
        lambda tune: tune.music_hash and (tune.music_hash, tune.title),
        lambda tune: tune.music_hash,
        lambda tune: tune.title,
    ]
    matched: dict[int, KnownPiece] = {}
    left = list(known)
    for key in keys:
        by_key: dict[Hashable, list[KnownPiece]] = defaultdict(list)
        for row in reversed(left):
            by_key[key(row)].append(row)
        for number, piece in enumerate(pieces):
            if number not in matched and key(piece) and by_key[key(piece)]:
                matched[number] = by_key[key(piece)].pop()
        taken = {row.id for row in matched.values()}
        left = [row for row in left if row.id not in taken]
    # Place alone decides for a file of one piece, for the row that stood for an unreadable
    # file, and for an edited tune that has no title in a book of unchanged length.
    present = [row for row in known if row.offline != LEFT_ITS_FILE]
    for row in left:
        if row.offline != LEFT_ITS_FILE and row.number < len(pieces) and row.number not in matched:
            untitled = len(present) == len(pieces) and not pieces[row.number].title
            if only_one or untitled or not row.kind:
                matched[row.number] = row
    return matched
