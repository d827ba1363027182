"""All that the bundled model measures in a window of sound."""

import numpy as np

from genredesk.features.sound import network
from genredesk.features.sound.rhythm import rhythm_traits
from genredesk.features.sound.spectra import Floats, levels
from genredesk.features.sound.timbre import timbre_traits

TRAIT_SIZES = {
    **{"brightness": 24, "colours": 211, "movement": 161, "dynamics": 97, "attacks": 97},
    **{"unison": 57, "pulse": 76, "swing": 47, "pattern": 73},
}


def window_measurements(mel: Floats, weights: network.Weights) -> Floats:
    """From mel power (windows, frames, USED_BANDS) to a row a window: traits, then embedding."""
    traits = timbre_traits(mel) | rhythm_traits(mel)
    patches = levels(mel).reshape(2 * len(mel), -1, mel.shape[2])
    embeddings = network.embed(patches, weights).reshape(len(mel), 2, -1).mean(axis=1)
    return np.hstack([*(traits[name] for name in TRAIT_SIZES), embeddings])
