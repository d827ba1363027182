"""A piece's features, and their compact form in the library."""

import json
import zlib
from typing import Any

import numpy as np
from numpy.typing import NDArray

# One-dimensional arrays by name. A piece lacks the names of the evidence it does not offer,
# and one with too little music to judge has none at all.
Features = dict[str, NDArray[Any]]


def pack(features: Features) -> bytes:
    layout = [(name, array.dtype.str, len(array)) for name, array in features.items()]
    header = json.dumps(layout, separators=(",", ":")).encode() + b"\n"
    return zlib.compress(b"".join([header, *(array.tobytes() for array in features.values())]), 1)


def unpack(packed: bytes) -> Features:
    header, _, body = zlib.decompress(packed).partition(b"\n")
    features: Features = {}
    offset = 0
    for name, dtype, count in json.loads(header):
        features[name] = np.frombuffer(body, dtype, count, offset)
        offset += features[name].nbytes
    return features
