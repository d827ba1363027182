"""From a worker's batch of files to their pieces and features. One bad file costs only itself."""

import time
from collections.abc import Callable, Iterator, Sequence
from itertools import zip_longest
from typing import TYPE_CHECKING, NamedTuple

from genredesk.errors import GenreDeskError, NotMusicError, UnreadableError
from genredesk.readers import read_pieces
from genredesk.stored_paths import to_path
from genredesk.workers.pool import Heartbeat, fault, in_time

if TYPE_CHECKING:
    from genredesk.features.storage import Features
    from genredesk.piece import Piece

RECORDING = "recording"

_READING_SECONDS = 0.025
# Of the pieces that are analysed together; their working arrays are all in memory at once.
_MOST_PIECES, _MOST_BEATS_AND_NOTES = 48, 200_000


class Source(NamedTuple):
    path: bytes
    named: bool = False  # by a person, rather than found in a folder
    stamp: str = ""


def extracted(
    sources: Sequence[Source], heartbeat: Heartbeat, *, sound: bool = True, baseline: bool = False
) -> Iterator[tuple[Source, "list[tuple[Piece, Features]] | UnreadableError"]]:
    """In order, for as many sources as there is time for. Without `sound`, only tags are read.

    `baseline` is as for `Extraction`.
    """
    waiting = in_time(sources)
    while files := _read_a_few(waiting, heartbeat, sound):
        pieces = [(i, piece) for i, found in files if isinstance(found, list) for piece in found]
        features = (
            one for group in _groups(pieces) for one in _features(group, heartbeat, sound, baseline)
        )
        for index, found in files:
            pairs = list(zip(found, features, strict=False)) if isinstance(found, list) else found
            heartbeat(index)
            yield sources[index], pairs


def _read_a_few(
    waiting: Iterator[tuple[int, Source]], heartbeat: Heartbeat, sound: bool
) -> "list[tuple[int, list[Piece] | UnreadableError]]":
    files, until = [], time.monotonic() + _READING_SECONDS
    for index, source in waiting:
        heartbeat(index)
        files.append((index, _pieces(source, sound)))
        if time.monotonic() > until:
            break
    return files


def _pieces(source: Source, sound: bool) -> "list[Piece] | UnreadableError":
    try:
        pieces = read_pieces(to_path(source.path), sound=sound, named=source.named)
    except UnreadableError as error:
        return error
    except GenreDeskError:
        raise
    except Exception as error:
        return UnreadableError(fault(error))
    return pieces or NotMusicError("it holds no piece")


def _groups(pieces: "list[tuple[int, Piece]]") -> Iterator["list[tuple[int, Piece]]"]:
    start, size = 0, 0.0
    for end, (_, piece) in enumerate(pieces, 1):
        size += piece.length + sum(map(len, piece.parts))
        if end == len(pieces) or end - start == _MOST_PIECES or size > _MOST_BEATS_AND_NOTES:
            yield pieces[start:end]
            start, size = end, 0


def _features(
    group: "list[tuple[int, Piece]]", heartbeat: Heartbeat, sound: bool, baseline: bool
) -> "list[Features]":
    """Where they cannot be had, there are none, and the piece has its `error` set.

    All the pieces go through a stage before any goes on. A piece takes some thousand small numpy
    calls, whose code does not fit in the processor's caches, so that order is a tenth quicker.
    """
    from genredesk.features.extract import Extraction

    works = {
        place: Extraction(piece, baseline=baseline)
        for place, (_, piece) in enumerate(group)
        if sound or piece.kind != RECORDING
    }
    for stages in zip_longest(*(work.stages for work in works.values())):
        for place, stage in zip(works, stages, strict=True):
            index, piece = group[place]
            if stage and not piece.error:
                heartbeat(index)
                piece.error = _error_of(stage)
    return [
        works[place].features if place in works and not piece.error else {}
        for place, (_, piece) in enumerate(group)
    ]


def _error_of(stage: Callable[[], None]) -> str | None:
    try:
        stage()
    except UnreadableError as error:
        return str(error)
    except GenreDeskError:
        raise
    except Exception as error:
        return fault(error)
    return None
