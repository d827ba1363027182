"""A fingerprint, and its compact form in the library."""

import numpy as np

from genredesk.features.fingerprint.sketch import Sketch

Fingerprint = dict[str, Sketch]

# Stored fingerprints count on these names, their order and their hashes. A changed sketch takes a
# new name at the end, so that it is never compared with an old one.
SIZES = {"lines": 64, "texture": 64, "peaks": 160, "chords": 32, "words": 32}

_HEADER = 8  # bytes: the length of each sketch


def pack(fingerprint: Fingerprint) -> bytes:
    present = [fingerprint[name].astype("<u4").tobytes() for name in SIZES if name in fingerprint]
    lengths = bytes(len(fingerprint.get(name, ())) for name in SIZES)
    return b"".join([lengths.ljust(_HEADER, b"\0"), *present])


def unpack(packed: bytes) -> Fingerprint:
    fingerprint, offset = {}, _HEADER
    for name, length in zip(SIZES, packed, strict=False):
        if length:
            fingerprint[name] = np.frombuffer(packed, "<u4", length, offset)
            offset += 4 * length
    return fingerprint
