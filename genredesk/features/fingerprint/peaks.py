"""Hashes of a recording's spectral peaks, after Wang's "An Industrial-Strength Audio Search
Algorithm" (2003). The loudest peaks outlast any codec, and a set of them needs no alignment."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from genredesk.features.fingerprint.sketch import ngram_hashes
from genredesk.piece import Sound

_RATE = 4000  # Hz
_FRAME, _HOP = 512, 128
_BANDS = ((12, 48), (48, 200))  # in bins of 7.8 Hz
_FRAMES, _STEP = 3, 10  # a hash joins the peaks of three frames, a third of a second apart
_FAINT = 0.02  # of the loudest peak; fainter frames are pauses, whose peaks are the codec's


def peak_hashes(sound: Sound) -> NDArray[np.uint32]:
    """One for each frame of 32 ms: the loudest bin of each band, then and twice shortly after."""
    factor = sound.sample_rate // _RATE
    found = [np.zeros(0, np.uint32)]
    taper = np.hanning(_FRAME).astype(np.float32)
    for excerpt in sound.excerpts:
        if len(excerpt) < _FRAME * factor:
            continue
        slow = excerpt[: len(excerpt) // factor * factor].reshape(-1, factor) @ np.ones(factor, "f")
        frames = sliding_window_view(slow, _FRAME)[::_HOP] * taper
        spectra = np.abs(np.fft.rfft(frames, norm="ortho"))
        low, high = (spectra[:, start:end].argmax(axis=1) for start, end in _BANDS)
        hashes = ngram_hashes(low << 8 | high, _FRAMES, _STEP)
        loudest = spectra[:, _BANDS[0][0] : _BANDS[-1][1]].max(axis=1)
        # A held note gives the same peaks in any recording that has it.
        moves = (high[:-_STEP] != high[_STEP:])[: len(hashes)]
        found.append(hashes[moves & (loudest[: len(hashes)] > loudest.max() * _FAINT)])
    return np.concatenate(found)
