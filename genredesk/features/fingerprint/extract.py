"""A piece's fingerprint: a sketch of each thing that it has, by name."""

import re
import zlib

import numpy as np

from genredesk.features.fingerprint.notes import (
    block_chord_hashes,
    chord_hashes,
    line_hashes,
    sounding_parts,
    texture_hashes,
)
from genredesk.features.fingerprint.peaks import peak_hashes
from genredesk.features.fingerprint.sketch import ngram_hashes, sketch
from genredesk.features.fingerprint.storage import SIZES, Fingerprint
from genredesk.piece import Piece

_WORDS = 3  # in an n-gram


def fingerprint(piece: Piece) -> Fingerprint:
    """Empty where there is too little music. Words and chords count only where notes do not."""
    if parts := sounding_parts(piece):
        hashes = {"lines": line_hashes(parts), "texture": texture_hashes(parts)}
        hashes["chords"] = block_chord_hashes(parts)
    elif piece.sound:
        hashes = {"peaks": peak_hashes(piece.sound)}
    else:
        words = re.findall(r"\w+", piece.lyrics.casefold())
        tokens = np.array([zlib.crc32(word.encode(errors="replace")) for word in words], np.int64)
        hashes = {"words": ngram_hashes(tokens, _WORDS), "chords": chord_hashes(piece.chords)}
    return {name: sketch(found, SIZES[name]) for name, found in hashes.items() if len(found)}
