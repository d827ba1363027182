"""Whether sound is music, or else speech, noise or a test signal.

A small network reads what is measured anyway, and passes what is plainly music. For the rest a
second network reads how the pitches move, which takes longer to measure, and the two are added.
"""

import numpy as np

from genredesk.features.sound.network import Weights, dense
from genredesk.features.sound.spectra import Floats
from genredesk.features.sound.voice import voice_traits

# In seconds heard. Loops, short clips and the rest each have their own limit, since more windows
# leave less doubt.
LENGTH_EDGES = (6, 20)
PLAINLY_MUSIC = 7.0  # log odds, by the first network
FIRST_WEIGHT = 0.5  # it has ten times the inputs, and is too sure of sounds that it has not met


def is_music(windows: Floats, measured: Floats, seconds: float, weights: Weights) -> bool:
    """From the windows' samples and their `window_measurements`."""
    first = music_log_odds(measured, weights, "detector")
    if first >= PLAINLY_MUSIC:
        return True
    both = FIRST_WEIGHT * first + music_log_odds(voice_traits(windows), weights, "voice")
    return bool(both >= weights["limits"][np.digitize(seconds, LENGTH_EDGES)])


def music_log_odds(inputs: Floats, weights: Weights, name: str) -> float:
    """The median over the windows, by the network of this name."""
    log_odds = dense(inputs, weights, name) @ weights[f"{name}_output"]
    return float(np.median(log_odds + weights[f"{name}_output_bias"]))
