"""Scans in this process with a stand-in model, so that a test can see every file that is read."""

import os
import zlib
from dataclasses import dataclass

from genredesk.jobs import rescore
from genredesk.jobs.scan import job as scan
from genredesk.library.db.connection import Library
from genredesk.library.search import browse
from genredesk.workers import extraction
from genredesk.workers.pool import Done
from tests.library.stock import heard_as


@dataclass(frozen=True)
class Parrot:
    """A model, and the choice of it, that hears everything as one genre."""

    version: str = "bop"
    base_version = "parrot"

    def load(self):
        return self

    def predict(self, pieces):
        return [heard_as(**{self.version: 0.95}) for _ in pieces]


class InlinePool:
    def __init__(self, *_, **__):
        self._items = []

    def __enter__(self):
        return self

    def __exit__(self, *_):
        pass

    @property
    def unfinished(self):
        return len(self._items)

    def submit(self, work, items, priority=0):
        self._items += [(work, priority, item) for item in items]
        self._items.sort(key=lambda entry: -entry[1])

    def promote(self, work, is_wanted, priority):
        wanted = [entry for entry in self._items if entry[0] == work and is_wanted(entry[2])]
        self._items = [entry for entry in self._items if entry not in wanted]
        self.submit(work, [item for _, _, item in wanted], priority)

    def is_working_on(self, priority):
        return any(entry[1] >= priority for entry in self._items)

    def collect(self, timeout):
        if not self._items:
            return []
        work, priority, item = self._items.pop(0)
        return [Done(work, priority, item, work([item], lambda _: None)[0])]


def no_stages(extraction, piece, **_):
    extraction.features, extraction.stages, extraction._score = {}, [], None


class Scanner:
    def __init__(self, library, monkeypatch, *, decodes=False):
        self.library = library
        self.model = Parrot()
        self.read = []  # the name of each file read in the last scan, and whether for its sound
        self.on_read = lambda: None
        read_pieces = extraction.read_pieces

        def spy(path, *, sound, named):
            self.read.append((path.name, sound))
            self.on_read()
            return read_pieces(path, sound=sound and decodes, named=named)

        monkeypatch.setattr(extraction, "read_pieces", spy)
        monkeypatch.setattr("genredesk.features.extract.Extraction.__init__", no_stages)
        for module in scan, rescore:
            monkeypatch.setattr(module, "Pool", InlinePool)
            monkeypatch.setattr(module, "active_model", lambda _: self.model)

    def __call__(self, *paths, **options):
        self.read = []
        self.job = scan.Scan(self.library, **options)
        if paths:
            self.job.add(paths)
        else:
            self.job.rescan()
        return self.job.run()

    def rows(self, query=""):
        with Library(self.library) as library:
            return browse.rows(library, browse.find(library, query, sort=browse.Sort.PATH))

    def names(self, query=""):
        return [row.path.name for row in self.rows(query)]


def abc(*titles):
    """A book of tunes, each with notes of its own."""
    tunes = []
    for number, title in enumerate(titles, 1):
        notes = "".join(
            "CDEFGABc"[int(digit)] for digit in f"{zlib.crc32(os.fsencode(title)):011o}"
        )
        tunes.append(
            f"X:{number}\nT:{title}\nM:4/4\nL:1/8\nK:G\n" + f'"G"{notes[:8]}|"D"{notes[3:]}|' * 8
        )
    return "\n\n".join(tunes) + "\n"


def tune(path, *titles):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(abc(*titles or [ascii(path.stem)]), encoding="utf-8")
    return path
