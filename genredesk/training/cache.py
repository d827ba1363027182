"""Features kept between runs of training, so that only new and changed files are read."""

import hashlib
import json
import zlib
from contextlib import suppress
from dataclasses import dataclass
from itertools import accumulate, pairwise
from pathlib import Path

from genredesk.features.sound.encoder_install import encoder_installed
from genredesk.features.storage import Features, pack, unpack
from genredesk.features.versions import signature
from genredesk.training.manifests import Entry

# Raise this when the derived examples change though their features do not.
AUGMENTATION_VERSION = 2


@dataclass(frozen=True)
class FeatureCache:
    """A file for each piece. One that is stale, damaged or unwritable is only a miss."""

    folder: Path
    for_training: bool

    def get(self, entry: Entry) -> list[Features] | None:
        with suppress(OSError, ValueError, TypeError, zlib.error):
            header, _, body = self._file(entry).read_bytes().partition(b"\n")
            is_recording, stamp, sizes = json.loads(header)
            if stamp == _stamp(entry, is_recording):
                return [unpack(body[a:b]) for a, b in pairwise(accumulate(sizes, initial=0))]
        return None

    def put(self, entry: Entry, variants: list[Features], *, is_recording: bool) -> None:
        packed = list(map(pack, variants))
        with suppress(OSError):
            header = json.dumps([is_recording, _stamp(entry, is_recording), [*map(len, packed)]])
            self.folder.mkdir(parents=True, exist_ok=True)
            self._file(entry).write_bytes(b"".join([header.encode(), b"\n", *packed]))

    def _file(self, entry: Entry) -> Path:
        key = ascii((str(entry.path.resolve()), entry.piece, entry.group, self.for_training))
        return self.folder / hashlib.sha256(key.encode()).hexdigest()[:32]


def _stamp(entry: Entry, is_recording: bool) -> str:
    """All that the features depend on."""
    groups = ["lyrics", "sound" if is_recording else "score"]
    if is_recording and encoder_installed():
        groups.append("encoder")
    status = entry.path.stat()
    return f"{status.st_size} {status.st_mtime_ns} {signature(groups)} {AUGMENTATION_VERSION}"
