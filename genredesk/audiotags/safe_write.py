"""Makes a retagged copy beside a file, proves it sound, and swaps it in."""

import io
import os
import shutil
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

from genredesk.audiotags.attributes import copy_attributes
from genredesk.audiotags.blocks import Recording
from genredesk.audiotags.fingerprint import hash_sound
from genredesk.audiotags.formats.id3 import chapter_offsets
from genredesk.audiotags.genre_edits import Snapshot, TaggedFile
from genredesk.audiotags.layout import ByteSource
from genredesk.audiotags.read import GENRE_KEYS
from genredesk.audiotags.tag_block import Edit, UnwritableError
from genredesk.errors import UnreadableError
from genredesk.paths import replace_file, sync_file

_BLOCK = 1 << 20
_SENT_TOGETHER = 4 << 20
_SPARE_BYTES = 1 << 20  # left free, as the library may be on the same disk


class Change(NamedTuple):
    edits: list[Edit]
    is_done: Callable[[Snapshot], bool]  # whether the copy's genre is what was meant


class Staged(NamedTuple):
    """A finished copy. With nothing to change there is none."""

    target: Path
    copy: Path | None
    seen: os.stat_result
    before: Snapshot
    after: Snapshot
    made: os.stat_result | None = None  # the copy's


@contextmanager
def causes() -> Iterator[None]:
    """Turns whatever a file or the disk does wrong into an UnwritableError."""
    try:
        yield
    except OSError as error:
        raise UnwritableError(error.strerror or str(error)) from error
    except UnreadableError as error:
        raise UnwritableError(str(error)) from error
    except OverflowError as error:
        raise UnwritableError("its tags would outgrow what the format allows") from error


def check_writable(target: Path, split_links: bool) -> None:
    with causes():
        seen = target.stat()
    # Renaming over a file ignores its own permissions, and root ignores them all.
    if not seen.st_mode & 0o222 or not os.access(target, os.W_OK):
        raise UnwritableError("the file is read-only")
    if not os.access(target.parent, os.W_OK):
        raise UnwritableError("its folder is read-only")
    if seen.st_nlink > 1 and not split_links:
        raise UnwritableError("it has other hard links, which writing would part it from")


def snapshot_of(path: Path, music_hash: bytes | None = None) -> Snapshot:
    with causes(), _opened(path) as file:
        return _tagged(file, music_hash).snapshot


def stage(
    target: Path,
    copy: Path,
    change: Callable[[TaggedFile], Change | None],
    *,
    keep_dates: bool,
    split_links: bool,
    music_hash: bytes | None = None,
) -> Staged:
    """Reads the file as it is now, and writes `copy`. `target` must not be a symbolic link."""
    with causes(), _opened(target) as file:
        seen = os.fstat(file.fileno())
        old = _tagged(file, music_hash)
        wanted = change(old)
        if not wanted or not wanted.edits:
            return Staged(target, None, seen, old.snapshot, old.snapshot)
        check_writable(target, split_links)
        if shutil.disk_usage(target.parent).free < seen.st_size + _SPARE_BYTES:
            raise UnwritableError("the disk has no room for a safe copy")
        with _discarded_on_failure(copy), open(copy, "x+b", opener=_private) as out:
            _write(old.source, wanted.edits, out)
            new = TaggedFile(_source(out))
            _verify(old, new, wanted)
        with _discarded_on_failure(copy):
            copy_attributes(target, copy, seen, keep_dates)
            made = copy.stat()
        return Staged(target, copy, seen, old.snapshot, new.snapshot, made)


def secure(staged: Staged) -> None:
    """Waits until the copy is on the disk. Many copies together take little longer than one."""
    if staged.copy:
        with _discarded_on_failure(staged.copy):
            sync_file(staged.copy)


def swap(staged: Staged) -> None:
    """Atomic: at any moment the name holds the whole old file or the whole `secure` copy."""

    def check() -> None:
        if _identity(staged.target.stat()) != _identity(staged.seen):
            raise UnwritableError("another program changed it just now")

    if staged.copy:
        with _discarded_on_failure(staged.copy):
            replace_file(staged.copy, staged.target, check)


@contextmanager
def _discarded_on_failure(copy: Path) -> Iterator[None]:
    try:
        with causes():
            yield
    except BaseException:
        discard(copy)
        raise


def discard(copy: Path) -> None:
    with suppress(OSError):
        copy.unlink()


def _private(path: str | Path, flags: int) -> int:
    return os.open(path, flags, 0o600)


def _opened(path: Path) -> BinaryIO:
    if not path.is_file():  # a pipe would never answer
        raise UnwritableError("the file is missing")
    return path.open("rb")


def _tagged(file: BinaryIO, music_hash: bytes | None) -> TaggedFile:
    """Refuses a file whose sound is not the one meant: other music may have taken its name."""
    tagged = TaggedFile(_source(file))
    if music_hash and hash_sound(tagged.source) != music_hash.hex():
        raise UnwritableError("its sound is not that of the piece meant; scan again first")
    return tagged


def _source(file: BinaryIO) -> ByteSource:
    """A small file is read in one go: each system call is a turn lost to another thread."""
    source = ByteSource(file)
    return ByteSource(io.BytesIO(source.read(0, _BLOCK))) if source.size <= _BLOCK else source


def _identity(seen: os.stat_result) -> tuple[int, ...]:
    # Not the inode's change time: replacing one of two hard links moves the other's.
    return seen.st_ino, seen.st_size, seen.st_mtime_ns, seen.st_mode


def _write(source: ByteSource, edits: list[Edit], out: BinaryIO) -> None:
    """Reads back all that it writes."""
    sent = 0
    for block in _edited(source, edits):
        out.write(block)
        out.flush()
        out.seek(-len(block), os.SEEK_CUR)
        if out.read(len(block)) != block:
            raise UnwritableError("its copy did not read back as written")
        if (length := out.tell() - sent) >= _SENT_TOGETHER:
            _let_go(source.file, sent, length)  # the copy can have its memory
            _let_go(out, sent, length)
            sent += length
    _let_go(out, sent, 0)


def _let_go(file: BinaryIO, start: int, length: int) -> None:
    """Frees the cache of bytes that were read. Written ones start for the disk, for `secure`."""
    if sys.platform == "linux":
        os.posix_fadvise(file.fileno(), start, length, os.POSIX_FADV_DONTNEED)


def _edited(source: ByteSource, edits: list[Edit]) -> Iterator[bytes]:
    """The new file in blocks. Every byte outside the edits is carried over."""
    at, pending = 0, b""
    for edit in [*edits, Edit(source.size, source.size, b"")]:
        if edit.start < at:
            raise UnwritableError("its blocks of tags overlap")
        for start in range(at, edit.start, _BLOCK):
            end = min(start + _BLOCK, edit.start)
            if len(block := source.read(start, end)) != end - start:
                raise UnwritableError("another program changed it just now")
            pending += block
            if len(pending) >= _BLOCK:
                yield pending
                pending = b""
        pending += edit.data
        at = edit.end
    yield pending


def _verify(old: TaggedFile, new: TaggedFile, wanted: Change) -> None:
    """By mutagen's reading of both files, which shares no code with the edits."""
    before, after = _other_tags(old.recording), _other_tags(new.recording)
    # Only a block that is made or removed whole may differ: it repeats an older block's tags.
    had, has = old.snapshot.blocks, new.snapshot.blocks
    made = {name.partition("v2")[0] for name in had + has if had.count(name) != has.count(name)}
    for kind in before.keys() | after.keys():
        if kind not in made and before.get(kind, {}) != after.get(kind, {}):
            raise UnwritableError(f"its other {kind} tags would have changed")
    if _sound(old) != _sound(new):
        raise UnwritableError("its sound would have changed")
    if not wanted.is_done(new.snapshot):
        raise UnwritableError("the genre would not have read back as written")


def _other_tags(recording: Recording) -> dict[str, dict[str, Any]]:
    return {
        kind: {
            key: list(map(_without_offsets, values)) if key == "undecoded" else values
            for key, values in fields.items()
            if key not in GENRE_KEYS
        }
        for kind, fields in recording.blocks.items()
    }


def _without_offsets(frame: bytes) -> bytes:
    places = chapter_offsets(frame)
    return frame[: places[0]] + frame[places[0] + 8 :] if places else frame


def _sound(file: TaggedFile) -> tuple[object, ...]:
    info = file.recording.info
    shape = [getattr(info, name, None) for name in ("sample_rate", "channels")]
    return file.recording.container, hash_sound(file.source), *shape
