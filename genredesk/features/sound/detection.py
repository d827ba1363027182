"""Whether sound is music, or else speech, noise or a test signal.

A small network reads what is measured anyway, and passes nearly all music. The rest it hears
again below 4 kHz: most of the speech that it learned from is narrowband, so treble can mislead it.
"""

import numpy as np

from genredesk.features.sound.measurements import window_measurements
from genredesk.features.sound.network import Weights, dense
from genredesk.features.sound.spectra import Floats, mel_edges

# In seconds heard. A loop must pass at the first hearing. Short clips and the rest each have
# their own limit for the second, since more windows leave less doubt.
LENGTH_EDGES = (6, 20)

_NARROW_BANDS = int(mel_edges()[2:].searchsorted(3800))


def is_music(mel: Floats, measured: Floats, seconds: float, weights: Weights) -> bool:
    """From the windows' mel power and `window_measurements`."""
    if music_log_odds(measured, weights) >= weights["limits"][0]:
        return True
    if not (length := np.digitize(seconds, LENGTH_EDGES)):
        return False
    narrow = window_measurements(narrowband(mel), weights)
    return bool(music_log_odds(narrow, weights) >= weights["limits"][length])


def narrowband(mel: Floats) -> Floats:
    return mel * (np.arange(mel.shape[2]) < _NARROW_BANDS)


def music_log_odds(measured: Floats, weights: Weights) -> float:
    """The median over the windows."""
    log_odds = dense(measured, weights, "detector") @ weights["music"] + weights["music_bias"]
    return float(np.median(log_odds))
