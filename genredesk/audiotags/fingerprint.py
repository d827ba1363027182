"""A hash of a recording that retagging does not change."""

import hashlib
import os
from itertools import dropwhile, islice

from genredesk.audiotags import layout
from genredesk.audiotags.layout import ByteSource, Container

_SAMPLE = 8192
_OGG_PAGES = 6


def sound_hash(path: str | os.PathLike[str]) -> str:
    """32 hex digits, from the sound's length and samples of its bytes: cheap at any size."""
    with open(path, "rb") as file:  # noqa: PTH123 (a new Path for every file is slow)
        return hash_sound(ByteSource(file))


@layout.once
def hash_sound(source: ByteSource) -> str:
    container = layout.container_of(source)
    if container is Container.OGG:
        # A longer comment renumbers every page, so only what the pages carry counts.
        pages = dropwhile(
            lambda page: page.name in (bytes(8), b"\xff" * 8), layout.ogg_pages(source)
        )
        first = list(islice(pages, _OGG_PAGES))
        length = layout.trailer_of(source).start - first[0].start if first else 0
        samples = [(page.body, page.end) for page in first]
    else:
        start, end = _sound_span(source, container)
        length = max(min(end, source.size) - start, 0)
        width = min(-(-length // 4), _SAMPLE)
        starts = [start + (length - width) * third // 3 for third in range(4)]
        samples = [(at, at + width) for at in starts]
    digest = hashlib.blake2b(b"%d" % length, digest_size=16)
    for sample in samples:
        digest.update(source.read(*sample))
    return digest.hexdigest()


def _sound_span(source: ByteSource, container: Container) -> tuple[int, int]:
    start, end = layout.after_id3(source), layout.trailer_of(source).start
    parts = []
    if container in layout.CHUNK_STYLES:
        parts = layout.form_chunks(source, container)
    elif container is Container.MP4:
        parts = layout.atoms(source, start, end)
    elif container is Container.FLAC:
        start = layout.flac_blocks(source)[-1].end
    elif container is Container.ASF:
        start += source.number(start + 16, 8, "little")
    elif container is Container.DSF:
        start, end = start + 28, source.number(start + 20, 8, "little") or end
    spans = [(part.body, part.end) for part in parts if part.name in layout.SOUND_PARTS]
    return max(spans, key=lambda span: span[1] - span[0], default=(start, end))
