"""A recording as training examples: itself, and at times a part of it as it could be damaged."""

import zlib
from pathlib import Path

import numpy as np

from genredesk.features.sound.descriptors import sound_descriptors
from genredesk.features.sound.extract import sound_features, sound_windows
from genredesk.features.sound.spectra import RATE
from genredesk.features.storage import Features
from genredesk.piece import Sound
from genredesk.readers.audio.decode import read_sound
from genredesk.training.sound_augment import degraded

_COPIED = 1 / 3  # of the recordings: enough to find the directions that damage moves them in


def recording_variants(path: Path) -> list[Features]:
    """The first is the recording's own features, which are empty if it is not music."""
    sound = read_sound(path)
    if not (features := sound_features(sound)):
        return [features]
    variants = [features | {"descriptors": sound_descriptors(sound)}]
    random = np.random.default_rng(zlib.crc32(path.name.encode(errors="replace")))
    if random.random() < _COPIED:
        copy = degraded(random.choice(sound_windows(sound)), random)
        variants += filter(None, [sound_features(Sound([copy], RATE))])
    return variants
