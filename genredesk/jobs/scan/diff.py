"""Compares the disk with the library, to find the files that a scan must read."""

import os
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from genredesk.features.sound import encoder_install
from genredesk.features.versions import current_signatures
from genredesk.jobs.scan.passed_over import SYSTEM_FOLDER, kind_of
from genredesk.jobs.scan.walk import (
    LYRICS_ENDINGS,
    Folder,
    Walk,
    cause_of,
    cue_sheet_of,
    format_by_name,
    is_changed,
    meant_by,
    stamp,
)
from genredesk.library.catalogue import availability
from genredesk.library.catalogue.availability import KnownFile, own_stamp
from genredesk.library.catalogue.folders import add_root, roots
from genredesk.library.db.connection import Library
from genredesk.readers import registry
from genredesk.readers.audio.cue import forget_sheets, is_sheet
from genredesk.stored_paths import absolute, as_folder, split_path, to_path
from genredesk.workers.extraction import RECORDING, Source
from genredesk.workers.progress import Failure

STEP = 1000  # files of one folder between two looks at the scan's other business


@dataclass
class Found:
    scores: list[Source] = field(default_factory=list)
    to_list: list[Source] = field(default_factory=list)  # recordings, for their tags
    to_hear: list[Source] = field(default_factory=list)  # recordings whose tags are known
    unchanged: int = 0
    offline: int = 0
    failures: list[Failure] = field(default_factory=list)
    skipped: list[Failure] = field(default_factory=list)
    passed_over: Counter[str] = field(default_factory=Counter)  # by kind


class Changes:
    """Marks files as offline or back as it goes. It never deletes anything."""

    def __init__(self, library: Library, *, full: bool = False) -> None:
        self._library = library
        self._full = full
        self._current = current_signatures()
        # Features made with the encoder serve without it too.
        self._current_for_recordings = current_signatures(
            including="encoder" if encoder_install.encoder_installed() else None
        )
        forget_sheets()
        self._walk = Walk()
        self._seen: set[bytes] = set()

    def among(self, paths: Sequence[Path]) -> Iterator[Found]:
        stored = dict.fromkeys(one for path in paths for one in meant_by(absolute(path)))
        folders = [as_folder(path) for path in stored if os.path.isdir(to_path(path))]  # noqa: PTH112
        for folder in folders:  # first, so that a rescan can finish what is interrupted
            add_root(self._library, folder)
        stems = {path.rpartition(b".")[0] for path in stored if not path.endswith(LYRICS_ENDINGS)}
        for path in stored:
            is_sidecar = path.endswith(LYRICS_ENDINGS) and path.rpartition(b".")[0] in stems
            if as_folder(path) in folders:
                yield from self._tree(as_folder(path))
            elif not is_sidecar and not path.startswith(tuple(folders)):
                yield from self._file(path)

    def everywhere(self) -> Iterator[Found]:
        for root in roots(self._library):
            folder = as_folder(os.fsencode(root))
            if os.path.isdir(root):  # noqa: PTH112
                yield from self._tree(folder)
        yield from self._unwalked(None)

    def _tree(self, root: bytes) -> Iterator[Found]:
        for folder in self._walk.folders(root):
            if folder.is_link:
                add_root(self._library, folder.real)
            if folder.error:
                yield Found(failures=[Failure(to_path(folder.path), folder.error)])
            yield from self._folder(folder)
        yield from self._unwalked(root)
        walk = self._walk
        yield Found(
            skipped=[Failure(to_path(path), why) for path, why in walk.skipped],
            passed_over=Counter({SYSTEM_FOLDER: walk.system_folders}),
        )
        walk.skipped, walk.system_folders = [], 0

    def _unwalked(self, within: bytes | None) -> Iterator[Found]:
        """Folders that vanished, and those from which only single files were added."""
        for folder in availability.folders_with_pieces(self._library, within):
            if folder not in self._seen:
                known = availability.known_files(self._library, folder)
                yield from self._compare(folder, known, known, None)

    def _folder(self, folder: Folder) -> Iterator[Found]:
        self._seen.add(folder.real)
        known = availability.known_files(self._library, folder.real)
        ignored = {} if self._full else availability.passed_over(self._library, folder.real)
        names = [
            name
            for name in folder.candidates
            if name not in ignored
            or is_changed(ignored[name], stamp(folder.real, name, folder.names))
        ]
        wanted = dict.fromkeys([*names, *known])
        if others := folder.names - wanted.keys():
            yield Found(passed_over=Counter(map(kind_of, _unused(folder.real, others, wanted))))
        yield from self._compare(folder.real, wanted, known, folder.names)

    def _file(self, path: bytes) -> Iterator[Found]:
        folder, name = split_path(path)
        known = availability.known_files(self._library, folder, name)
        if stamp(folder, name) is None:
            yield from self._compare(folder, known, known, None)
            yield from self._unwalked(path)  # it may have been a folder
            yield Found(failures=[Failure(to_path(path), _why_not_a_file(path))])
            return
        if name in known and known[name].removed:
            availability.bring_back(self._library, folder, name)
            known = availability.known_files(self._library, folder, name)
        if name in known and known[name].unreadable:
            known = {}
        yield from self._compare(folder, [name], known, None, named=True)

    def _compare(
        self,
        folder: bytes,
        names: Iterable[bytes],
        known: dict[bytes, KnownFile],
        present: set[bytes] | None,
        *,
        named: bool = False,
    ) -> Iterator[Found]:
        names = list(names)
        neighbours = {file.stamp for file in known.values()}
        has_sheets = present is None or any(name[-4:].lower() == b".cue" for name in present)
        for start in range(0, len(names), STEP):
            found = Found()
            missing: list[bytes] = []
            back: list[bytes] = []
            for name in names[start : start + STEP]:
                before = known.get(name)
                is_there = present is None or name in present
                now = stamp(folder, name, present, has_sheets=has_sheets) if is_there else None
                if before and before.removed:
                    # Other music may have taken the name.
                    if now and present and own_stamp(now) != own_stamp(before.stamp):
                        self._sort(Source(folder + name, False, now), None, True, found)
                    continue
                if before and before.offline != (now is None):
                    (back if now else missing).append(name)
                if now:
                    is_lyrics = before is not None and before.kind == "lyrics"
                    is_new = not before or self._full or is_changed(before.stamp, now, neighbours)
                    self._sort(
                        Source(folder + name, named or is_lyrics, now), before, is_new, found
                    )
                elif not before:
                    path = folder + name
                    found.failures.append(Failure(to_path(path), _why_not_a_file(path)))
            availability.set_offline(self._library, folder, missing, True)
            availability.set_offline(self._library, folder, back, False)
            found.offline = len(missing)
            yield found

    def _sort(self, source: Source, before: KnownFile | None, is_new: bool, found: Found) -> None:
        if before is None or is_new:
            is_recording = format_by_name(source.path) is registry.RECORDING
            (found.to_list if is_recording else found.scores).append(source)
            if before and before.analysis and is_recording and self._is_outdated(before):
                found.to_hear.append(source)
        elif self._is_outdated(before):
            (found.to_hear if before.kind == RECORDING else found.scores).append(source)
        else:
            found.unchanged += 1

    def _is_outdated(self, before: KnownFile) -> bool:
        current = self._current_for_recordings if before.kind == RECORDING else self._current
        return before.lacks_fingerprint or before.analysis not in current


def _unused(folder: bytes, others: set[bytes], music: Collection[bytes]) -> set[bytes]:
    """Lyrics and cue sheets are read with their music, and so are not passed over."""
    used = {name.rpartition(b".")[0] + ending for name in music for ending in LYRICS_ENDINGS}
    if any(is_sheet(os.fsdecode(name)) for name in others):
        sheets = filter(None, (cue_sheet_of(folder, name) for name in music))
        used.update(os.fsencode(sheet.name) for sheet in sheets)
    return others - used


def _why_not_a_file(path: bytes) -> str:
    try:
        to_path(path).stat()
    except OSError as error:
        return cause_of(error)
    return "not an ordinary file"
