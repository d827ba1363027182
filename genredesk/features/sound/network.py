"""A small convolutional network, distilled from the encoder, that embeds three seconds of sound.

As in musicnn (Pons and Serra, 2019), its first filters slide along frequency and keep their
strongest answer. Dilated residual convolutions along time follow. `tools.train_sound` fits it.
"""

from functools import cache

import numpy as np

from genredesk.features.sound.spectra import USED_BANDS, Floats
from genredesk.paths import RESOURCES

WEIGHTS = RESOURCES / "analysis" / "sound.npz"

EMBEDDING_SIZE = 192
STEP_FRAMES = 4  # frames that the first layer takes together
PATCH_STEPS = 46
FILTER_BANDS, FILTER_STRIDE = 20, 5
POSITIONS = (USED_BANDS - FILTER_BANDS) // FILTER_STRIDE + 1
REGIONS = 3  # low, middle and high, each with its own maximum over positions
DILATIONS = (1, 2, 4)

Weights = dict[str, Floats]


@cache
def bundled_weights() -> Weights:
    with np.load(WEIGHTS) as arrays:
        return {name: arrays[name].astype(np.float32) for name in arrays}


def embed(patches: Floats, weights: Weights) -> Floats:
    """From levels in bels (patches, frames, USED_BANDS) to (patches, EMBEDDING_SIZE)."""
    count = len(patches)
    frames = patches[:, : PATCH_STEPS * STEP_FRAMES].reshape(-1, STEP_FRAMES, USED_BANDS)
    # With bands before frames, what a filter covers is a slice, and nothing need be copied.
    steps = frames.transpose(0, 2, 1).reshape(len(frames), -1)
    lows = np.arange(POSITIONS).reshape(REGIONS, -1) * FILTER_STRIDE * STEP_FRAMES
    filters = weights["filters"]
    strongest = [
        np.maximum.reduce([steps[:, low : low + len(filters)] @ filters for low in region])
        for region in lows
    ]
    front = np.hstack([steps @ weights["wide"], *strongest])
    maps = [np.maximum(front * weights["front_scale"] + weights["front_bias"], 0)]
    state = dense(maps[0], weights, "layer0")
    for number, gap in enumerate(DILATIONS, 1):
        now = state.reshape(count, PATCH_STEPS, -1)
        taps = np.zeros((count, PATCH_STEPS, 3, now.shape[2]), np.float32)
        taps[:, gap:, 0], taps[:, :, 1], taps[:, :-gap, 2] = now[:, :-gap], now, now[:, gap:]
        state = state + dense(taps.reshape(len(state), -1), weights, f"layer{number}")
        maps.append(state)
    kept = np.hstack([maps[0], maps[1], maps[-1]]).reshape(count, PATCH_STEPS, -1)
    pooled = np.hstack([kept.mean(axis=1), kept.max(axis=1)])
    hidden = dense(pooled * weights["pool_scale"] + weights["pool_bias"], weights, "hidden")
    return hidden @ weights["output"] + weights["output_bias"]


def dense(inputs: Floats, weights: Weights, name: str) -> Floats:
    """A layer of rectified units."""
    sums = inputs @ weights[name]
    sums += weights[f"{name}_bias"]
    return np.maximum(sums, 0, out=sums)
