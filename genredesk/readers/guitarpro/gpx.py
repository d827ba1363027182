"""The container of a Guitar Pro 6 file: a small file system, usually compressed."""

import struct
from itertools import takewhile

from genredesk.errors import UnreadableError
from genredesk.readers import limits

_SECTOR = 4096
_FILE_ENTRY = struct.Struct("<I127s9xI4x")  # kind, name, size; then the file's sectors
_IS_FILE = 2
_REVERSED = bytes(int(f"{byte:08b}"[::-1], 2) for byte in range(256))


def score_file(data: bytes) -> bytes:
    limits.GUITAR_PRO_BYTES.check(len(data))
    disk = (_decompressed(data) if data.startswith(b"BCFZ") else data)[4:]
    for start in range(_SECTOR, len(disk) - _SECTOR + 1, _SECTOR):
        kind, name, size = _FILE_ENTRY.unpack_from(disk, start)
        if kind == _IS_FILE and name.startswith(b"score.gpif\0"):
            limits.UNPACKED_BYTES.check(size)
            listed = disk[start + _FILE_ENTRY.size :][: 4 * (size // _SECTOR + 1)]
            sectors = takewhile(bool, struct.unpack_from(f"<{len(listed) // 4}I", listed))
            return b"".join(disk[n * _SECTOR : (n + 1) * _SECTOR] for n in sectors)[:size]
    raise UnreadableError("the Guitar Pro 6 file is damaged or locked: it holds no score")


def _decompressed(data: bytes) -> bytes:
    """An LZ77 bit stream, in which each chunk is up to three bytes or a copy of earlier ones."""
    size = int.from_bytes(data[4:8], "little")
    limits.UNPACKED_BYTES.check(size)
    stream = data[8:].translate(_REVERSED)  # so that the first bit of a window is its lowest
    unpacked = bytearray()
    bit = 0
    while len(unpacked) < size and bit < 8 * len(stream):
        window = int.from_bytes(stream[bit >> 3 : (bit >> 3) + 6], "little") >> (bit & 7)
        if window & 1:
            width = _REVERSED[window >> 1 & 15] >> 4
            back, length = (window >> at & (1 << width) - 1 for at in (5, 5 + width))
            chunk = bytes(unpacked[-back : len(unpacked) - back + length]) if back else b""
            bit += 5 + 2 * width
        else:
            length = window >> 1 & 3
            chunk = (window >> 3 & 0xFFFFFF).to_bytes(3, "little")[:length].translate(_REVERSED)
            bit += 3 + 8 * length
        if not chunk:
            break
        unpacked += chunk
    return bytes(unpacked)
