"""Beat tracking for a performance whose notes miss the file's grid. Times are seconds.

A network picks the main tempo from a tempogram (Müller, "Fundamentals of Music Processing",
2015, chapter 6). Two Viterbi passes then follow its drift and its phase.
"""

from typing import NamedTuple

import numpy as np

from genredesk.analysis.arrays import viterbi
from genredesk.analysis.networks import network
from genredesk.array_types import Floats

_RATE = 50  # frames a second
_WINDOW, _HOP = 384, 128
_SHORTEST, _LONGEST = 8.0, 4 * 3600.0
_FEWEST_NOTES_A_SECOND = 0.25
_STEPS = 48  # to the octave, on the scale of periods
_PERIODS = 0.055 * 2 ** (np.arange(int(6.7 * _STEPS)) / _STEPS)
_CANDIDATES = np.flatnonzero((_PERIODS > 60 / 220) & (_PERIODS < 60 / 50))
BEAT_PERIODS = _PERIODS[_CANDIDATES]
_MULTIPLES = np.array([1 / 4, 1 / 3, 1 / 2, 2 / 3, 3 / 4, 1, 3 / 2, 2, 3, 4])
_MULTIPLE_STEPS = np.rint(np.log2(_MULTIPLES) * _STEPS).astype(np.intp)
_COMB = np.array([0.3, 0.2, 0.7, 0, 0, 1, 0, 1, 0.6, 0.8])
_DRIFT = np.arange(-18, 19)  # steps by which the local period may leave the main one
_DRIFT_MOVES = -0.06 * np.minimum(abs(_DRIFT[:, None] - _DRIFT), 12)
_PHASES = 24
_BLOCK = 2  # beats that share a phase
_APART = abs((np.arange(_PHASES)[:, None] - np.arange(_PHASES) + 12) % _PHASES - 12)
_PHASE_MOVES = -0.03 * _APART - 0.03 * _APART**2
# How much an onset so many 24ths from a beat speaks for that beat.
_BEAT_SHAPE = np.array([1, 0.65, 0.15, 0, 0, 0.05, 0.15, 0.1, 0.15, 0.05, 0.05, 0.25, 0.4])[_APART]


class Accents(NamedTuple):
    """Onsets, and how strongly each marks a beat. Both are of shape (notes,)."""

    times: Floats
    weights: Floats


class Tempogram(NamedTuple):
    """Each is of shape (windows, periods), with periods on a logarithmic scale."""

    autocorrelation: Floats
    fourier: Floats  # magnitudes


def track_beats(accents: Accents, seconds: float) -> tuple[Floats, Floats] | None:
    """Rising times from 0 to `seconds`, and the beat at each. None with too little to go on."""
    if not _SHORTEST < seconds < min(_LONGEST, len(accents.times) / _FEWEST_NOTES_A_SECOND):
        return None
    tempogram = find_tempogram(accents, seconds)
    main = _CANDIDATES[network("tempo")(tempo_features(tempogram, accents)).argmax()]
    periods = _local_periods(tempogram, main)
    times = np.arange(len(periods) + 1) * (_HOP / _RATE)
    counted = np.append(0, (_HOP / _RATE / periods).cumsum())
    places, lags = _lags(np.interp(accents.times, times, counted), accents.weights)
    inner = np.interp(places, counted, times)
    knots = np.concatenate([[0], inner[(inner > 0.01) & (inner < seconds - 0.01)], [seconds]])
    beats = np.interp(knots, times, counted)
    beats -= np.interp(beats, places, lags)
    return knots, beats - np.floor(beats[0])


def find_tempogram(accents: Accents, seconds: float) -> Tempogram:
    """The tempograms of the onset envelope. Window n is centred on the nth hop of 2.56 s."""
    windows = int(seconds * _RATE / _HOP) + 1
    margin = (_WINDOW - _HOP) // 2
    frames = (accents.times * _RATE + margin + 0.5).astype(np.intp)
    envelope = np.bincount(frames, accents.weights, windows * _HOP + 2 * margin)
    envelope = np.sqrt(np.convolve(envelope, [0.5, 1, 0.5], "same"), dtype=np.float32)
    pieces = np.lib.stride_tricks.sliding_window_view(envelope, _WINDOW)[::_HOP][:windows]
    spectra = abs(np.fft.rfft(pieces - pieces.mean(axis=1, keepdims=True), 2 * _WINDOW))
    autocorrelation = np.fft.irfft(spectra**2)
    energy = autocorrelation[:, :1] + 0.1 * autocorrelation[:, 0].mean() + 1e-6
    return Tempogram(
        _columns_at(autocorrelation, _PERIODS * _RATE) / energy,
        _columns_at(spectra, 2 * _WINDOW / (_PERIODS * _RATE)) / np.sqrt(energy),
    )


def _columns_at(table: Floats, places: Floats) -> Floats:
    left = places.astype(np.intp)
    beyond = (places - left).astype(np.float32)
    return table[:, left] * (1 - beyond) + table[:, left + 1] * beyond


def tempo_features(tempogram: Tempogram, accents: Accents) -> Floats:
    """The tempo network's inputs: how the music repeats at a period's multiples and fractions.

    Of shape (len(BEAT_PERIODS), features).
    """
    related = _CANDIDATES[:, None] + _MULTIPLE_STEPS
    autocorrelation, fourier = (table.mean(axis=0) for table in tempogram)
    gaps = np.diff(np.sort(accents.times))
    usual_gaps = np.quantile(np.append(gaps[gaps > 0.05], 0.25), [0.2, 0.5, 0.8])
    return np.column_stack(
        [
            autocorrelation[related] / (abs(autocorrelation).max() + 1e-6),
            fourier[related] / (fourier.max() + 1e-6),
            np.log(BEAT_PERIODS[:, None] / [0.5, *usual_gaps]),
            np.full(len(related), autocorrelation.max()),
        ]
    )


def _local_periods(tempogram: Tempogram, main: int) -> Floats:
    related = np.minimum(main + _DRIFT[:, None] + _MULTIPLE_STEPS, len(_PERIODS) - 1).clip(0)
    support = tempogram.autocorrelation[:, related] @ _COMB
    support /= support.std() * 3 + 1e-6
    path = viterbi(support - 0.1 * (_DRIFT / _DRIFT[-1]) ** 2, _DRIFT_MOVES)
    periods: Floats = _PERIODS[main + _DRIFT[path]]
    return periods


def _lags(beats: Floats, weights: Floats) -> tuple[Floats, Floats]:
    """The middle of each block of counted beats, and how far the true beat lags the count there."""
    steps = (beats * _PHASES + 0.5).astype(np.intp)
    blocks = (steps + _PHASES // 2) // (_PHASES * _BLOCK)
    count = int(blocks.max()) + 1
    found = np.bincount(blocks * _PHASES + steps % _PHASES, weights, count * _PHASES)
    support = found.reshape(count, _PHASES) ** 0.7 @ _BEAT_SHAPE
    path = viterbi(support / (support.max(axis=1).mean() + 1e-6), _PHASE_MOVES)
    lags = np.unwrap(path / _PHASES, period=1)
    smooth = np.convolve(np.pad(lags, 1, mode="edge"), [0.2, 0.6, 0.2], "valid")
    return (np.arange(count) + 0.5) * _BLOCK - 0.5, smooth
