"""Takes the padding out of Linux libraries.

Repairing a wheel appends segments to the libraries it vendors, each at a multiple of 2 MB, so that
15 kB of libxcb takes 6 MB. Only places in the file change here, never addresses in memory.
"""

import struct
from pathlib import Path

PAGE = 1 << 16  # the largest that Linux uses
# Of a 64-bit ELF file: where its two tables are, then the fields that matter in each one's entries.
TABLES = struct.Struct("<32xQQ6xHHHH")
SEGMENT = struct.Struct("<8xQ16xQ8xQ")  # offset, size, alignment
SECTION = struct.Struct("<4xI16xQQ")  # type, offset, size
NO_BITS = 8


def remove_padding(library: Path) -> None:
    data = bytearray(library.read_bytes())
    segments_at, sections_at, *sizes = TABLES.unpack_from(data)
    segments = range(segments_at, segments_at + sizes[0] * sizes[1], sizes[0])
    sections = range(sections_at, sections_at + sizes[2] * sizes[3], sizes[2])

    used = [(0, 64), (segments.start, segments.stop), (sections.start, sections.stop)]
    for entry in segments:
        offset, size, alignment = SEGMENT.unpack_from(data, entry)
        used.append((offset, offset + size))
        struct.pack_into("<Q", data, entry + 48, min(alignment, PAGE))
    for entry in sections:
        kind, offset, size = SECTION.unpack_from(data, entry)
        used.append((offset, offset + size * (kind != NO_BITS)))
    if not (gaps := _gaps(used)):
        return

    for field in (32, 40, *(entry + 8 for entry in segments), *(entry + 24 for entry in sections)):
        [offset] = struct.unpack_from("<Q", data, field)
        moved = offset - sum(len(gap) for gap in gaps if gap.stop <= offset)
        struct.pack_into("<Q", data, field, moved)
    for gap in reversed(gaps):
        del data[gap.start : gap.stop]
    library.write_bytes(data)


def _gaps(used: list[tuple[int, int]]) -> list[range]:
    """Whole pages that nothing uses, in order."""
    gaps, reached = [], 0
    for start, end in sorted(used):
        if start - reached >= PAGE:
            gaps.append(range(reached + (start - reached) % PAGE, start))
        reached = max(reached, end)
    return gaps
