"""Harmonic change detection. Bar lines are not trusted, only periodicity."""

import math
from collections.abc import Sequence

import numpy as np

from genredesk.analysis.arrays import mean
from genredesk.analysis.chords.chroma import Chroma
from genredesk.analysis.networks import network
from genredesk.array_types import Floats
from genredesk.piece import QUALITIES

_NEAR, _FAR = 2, 8  # pulses on each side that the first and the second network see
_PERIODS = (2, 3, 4)
_TINY = np.float32(1e-3)
_TEMPLATES = np.array(
    [
        [((pitch - root) % 12 in tones) / len(tones) ** 0.5 for pitch in range(12)]
        for tones in (QUALITIES[name].intervals for name in ("maj", "min", "7", "min7"))
        for root in range(12)
    ],
    dtype=np.float32,
)


def change_probabilities(chroma: Chroma) -> Floats:
    """The probability that a new chord begins on each pulse, of shape (pulses,)."""
    return _probabilities("change_in_context", change_context(local_probabilities(chroma)))


def local_probabilities(chroma: Chroma) -> Floats:
    """As `change_probabilities`, from the nearest pulses alone."""
    return _probabilities("change", novelty(chroma))


def _probabilities(name: str, inputs: Floats) -> Floats:
    scores = network(name)(inputs)
    return 0.5 + 0.5 * np.tanh((scores[:, 1] - scores[:, 0]) / 2)


def novelty(chroma: Chroma) -> Floats:
    """How much the chroma changes on each pulse and its neighbours, of shape (pulses, features).

    It compares the windows before and after a pulse, as Foote's novelty measure (2000) does, and
    asks whether chord templates fit them better apart or together.
    """
    pulses = chroma.bass.shape[1]
    # Sums over windows of 1, 2 and 4 pulses; column t + 4 is the window that begins on pulse t.
    windows = np.zeros((3, 12, pulses + 8), dtype=np.float32)
    sounding = chroma.sounding
    loudness = np.sqrt(_dot(sounding, sounding))
    windows[0, :, 4:-4] = sounding / (loudness + np.float32(0.3))
    np.add(windows[0, :, :-1], windows[0, :, 1:], out=windows[1, :, :-1])
    np.add(windows[1, :, :-2], windows[1, :, 2:], out=windows[2, :, :-2])
    sizes = np.sqrt(np.einsum("wpt,wpt->wt", windows, windows)) + _TINY
    fits = (_TEMPLATES @ windows).max(axis=1)

    def at(shift: int) -> slice:
        return slice(4 + shift, 4 + shift + pulses)

    def cosine(before: int, after: int) -> Floats:
        left, right = at(-(1 << before)), at(0)
        product = _dot(windows[before, :, left], windows[after, :, right])
        return product / (sizes[before, left] * sizes[after, right])

    bass_before = np.zeros((12, pulses), np.float32)
    bass_before[:, 1:] = chroma.bass[:, :-1]
    struck = chroma.struck.sum(axis=0)
    rows = [
        cosine(0, 0),
        cosine(1, 0),
        cosine(1, 1),
        cosine(2, 2),
        fits[0, at(-1)] + fits[0, at(0)] - fits[1, at(-1)],
        fits[1, at(-2)] + fits[1, at(0)] - fits[2, at(-2)],
        fits[0, at(0)],
        fits[1, at(0)] / sizes[1, at(0)],
        _dot(chroma.bass, bass_before),
        _dot(chroma.struck_bass, bass_before),
        _dot(chroma.struck_bass, windows[1, :, at(0)]),
        _dot(chroma.struck_bass, windows[1, :, at(-2)]),
        _dot(chroma.struck, windows[1, :, at(-2)]) / (struck + _TINY),
        chroma.struck_bass.sum(axis=0),
        struck / (mean(struck) + _TINY),
        loudness / (mean(loudness) + _TINY),
    ]
    return _with_neighbours(np.array(rows), _NEAR).T


def change_context(probabilities: Floats) -> Floats:
    """The probabilities around each pulse, and at its place in bars of each length.

    Of shape (pulses, features).
    """
    rows = np.empty((len(_PERIODS) + 2, len(probabilities)), np.float32)
    for row, means in enumerate(phase_means(probabilities, _PERIODS)):
        for phase, value in enumerate(means):
            rows[row, phase :: len(means)] = value
    rows[-2] = mean(probabilities)
    rows[-1] = np.log((probabilities + _TINY) / (1 + _TINY - probabilities))
    return np.concatenate([_with_neighbours(probabilities[None], _FAR), rows]).T


def phase_means(values: Floats, periods: Sequence[int]) -> list[list[float]]:
    """For each period, the mean of the values at each place in it."""
    cycle = math.lcm(*periods)
    places = np.arange(len(values)) % cycle
    sums = (np.bincount(places, values, cycle) / len(values)).tolist()
    return [[sum(sums[phase::period]) * period for phase in range(period)] for period in periods]


def _dot(left: Floats, right: Floats) -> Floats:
    products: Floats = np.einsum("pt,pt->t", left, right)
    return products


def _with_neighbours(rows: Floats, reach: int) -> Floats:
    pulses = rows.shape[1]
    padded = np.zeros((len(rows), pulses + 2 * reach), dtype=np.float32)
    padded[:, reach:-reach] = rows
    return np.concatenate([padded[:, shift : shift + pulses] for shift in range(2 * reach + 1)])
