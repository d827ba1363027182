"""The picture that stands for a recording's album."""

import base64
import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

import mutagen
from mutagen.flac import Picture

MOST_BYTES = 30 << 20
_FRONT = 3  # the picture type of a front cover, in ID3 and FLAC alike
_NAMES = ("cover", "folder", "front", "album", "albumart")
_SUFFIXES = (".jpg", ".jpeg", ".png")


def embedded_cover(path: Path) -> bytes | None:
    """The front cover, or else any picture. None also where the file cannot be read."""
    with suppress(Exception):  # mutagen lets struct, index and value errors out of damaged files
        pictures = sorted(_pictures(mutagen.File(path)), key=lambda found: found[0] != _FRONT)
        return pictures[0][1] if pictures else None
    return None


def folder_cover(folder: Path) -> bytes | None:
    """A picture with a name such as cover.jpg, in any letter case."""
    with suppress(OSError), os.scandir(folder) as entries:
        files = {entry.name.lower(): entry for entry in entries}
        for name in (stem + suffix for stem in _NAMES for suffix in _SUFFIXES):
            if (file := files.get(name)) and file.is_file() and file.stat().st_size <= MOST_BYTES:
                return Path(file).read_bytes()
    return None


def _pictures(audio: Any) -> Iterator[tuple[int, bytes]]:
    yield from ((picture.type, picture.data) for picture in getattr(audio, "pictures", ()))
    for key, value in audio.tags.items() if audio.tags else ():
        if key.startswith("APIC"):
            yield value.type, value.data
        elif key == "covr":
            yield _FRONT, bytes(value[0])
        elif key == "metadata_block_picture":
            for picture in (Picture(base64.b64decode(text)) for text in value):
                yield picture.type, picture.data
        elif key.lower() == "cover art (front)":
            yield _FRONT, value.value.partition(b"\0")[2]
