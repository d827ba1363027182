"""Made-up tunes and recordings that differ from each other as real ones do."""

import random
from functools import cache

import numpy as np

from tests import sounds

_SCALE = "CDEFGABcdefg"
_CODECS = {
    ".flac": ("flac", sounds.RATE),
    ".wav": ("pcm_s16le", 22050),
    ".mp3": ("libmp3lame", 22050),
    ".opus": ("libopus", 48000),
}


def air(seed, title="Gan Ainm", *, mended=False):
    """Sixteen bars in ABC. One that is `mended` has one other note."""
    notes = random.Random(seed).choices(_SCALE, k=128)
    if mended:
        notes[40] = "a"
    bars = "|".join("".join(notes[start : start + 8]) for start in range(0, 128, 8))
    return f"X:1\nT:{title}\nM:4/4\nL:1/8\nK:C\n{bars}|]\n\n"


def book(path, *airs):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(airs), encoding="utf-8")
    return path


@cache
def playing(seed, seconds=6):
    """Two plucked voices, at four notes a second."""
    time = np.arange(sounds.RATE // 4) / sounds.RATE
    pitches = np.random.default_rng(seed).integers([45, 68], [64, 88], (seconds * 4, 2))
    hertz = 440 * 2 ** ((pitches - 69) / 12)
    notes = np.sin(2 * np.pi * hertz[..., None] * time).sum(axis=1) * np.exp(-4 * time)
    return (notes.ravel() / 4).astype(np.float32)


def take(path, seed, *, gain=1.0):
    """A recording, in the format that the name says."""
    path.parent.mkdir(parents=True, exist_ok=True)
    codec, rate = _CODECS[path.suffix]
    return sounds.save(path, playing(seed) * gain, codec=codec, rate=rate)
