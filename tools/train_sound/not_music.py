"""Windows of sound for the music detector: speech, noises and test signals, and music as damaged.

There are only minutes of real speech, so each is replayed at other speeds, in other rooms and
through other codecs. Music gets the same treatment, or else the treatment would be the cue.
"""

import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike

from genredesk.array_types import Floats
from genredesk.features.sound.spectra import RATE, WINDOW
from genredesk.training.sound_augment import degraded

_TIME = np.arange(WINDOW) / RATE
_HERTZ = np.fft.rfftfreq(WINDOW, 1 / RATE)


def replayed(clips: list[Floats], random: Generator, fastest: float) -> Floats:
    """One window cut from the clips, joined as needed, at up to `fastest` times their speed."""
    length = round(WINDOW * np.exp(random.uniform(-0.5, 1) * np.log(fastest)) / 2000) * 2000
    joined = clips[random.integers(len(clips))]
    while len(joined) <= length:
        pause = np.zeros(int(random.exponential(0.15) * RATE), np.float32)
        joined = np.concatenate([joined, pause, clips[random.integers(len(clips))]])
    start = random.integers(len(joined) - length)
    samples = _unit(np.fft.irfft(np.fft.rfft(joined[start : start + length]), WINDOW))
    if random.random() < 0.4:
        samples = _with_treble(samples, random)
    if random.random() < 0.35:
        samples = _in_a_room(samples, random)
    samples = _unit(_filtered(samples, _tone_control(random)))
    if random.random() < 0.2:
        samples = _unit(np.tanh(samples * random.uniform(0.3, 2)))
    if random.random() < 0.5:
        samples += _noise(random) * 10 ** random.uniform(-2.2, -0.6)
    window = (samples / np.abs(samples).max()).astype(np.float32)
    return degraded(window, random) if random.random() < 0.3 else window


def generated_signal(random: Generator) -> Floats:
    """One window of noise, or of a tone that is steady, swept or pulsed."""
    if random.random() < 0.3:
        swell = 1 + random.random() * np.sin(_TIME * random.uniform(0.3, 3) + random.uniform(0, 6))
        return (_noise(random) * swell / 10).astype(np.float32)
    hertz = np.exp(random.uniform(np.log(50), np.log(5000), 2))
    if random.random() < 0.7:
        hertz[1] = hertz[0]
    turns = np.geomspace(hertz[0], hertz[1], WINDOW).cumsum() / RATE
    sine = np.sin(2 * np.pi * turns)
    chord = sine + np.sin(2 * np.pi * turns * random.uniform(1.02, 2))
    samples = _unit((sine, sine, np.sign(sine), turns % 1 - 0.5, chord)[random.integers(5)])
    if random.random() < 0.3:
        samples *= (_TIME / random.uniform(0.3, 2.5) + random.random()) % 1 < random.uniform(
            0.1, 0.7
        )
    if random.random() < 0.5:
        samples += _noise(random) * 10 ** random.uniform(-3, 0)
    return (samples / 10).astype(np.float32)


def _with_treble(samples: Floats, random: Generator) -> Floats:
    """Mirrors the spectrum about 4 kHz, a crude bandwidth extension for telephone speech."""
    spectrum = np.fft.rfft(samples)
    mirrored = spectrum[::-1].conj() * ((_HERTZ > 3800) & (_HERTZ < 6200))
    hiss = _filtered(np.abs(np.diff(samples, 2, prepend=[0, 0])) * _white(random), _HERTZ > 3800)
    return np.fft.irfft(spectrum + mirrored * random.uniform(0, 0.7)) + hiss * random.random()


def _in_a_room(samples: Floats, random: Generator) -> Floats:
    response = _unit(_white(random) * 10 ** (-3 * _TIME / random.uniform(0.15, 0.9)))
    return samples + _filtered(samples, np.fft.rfft(response)) * random.random() / WINDOW**0.5


def _tone_control(random: Generator) -> Floats:
    return np.exp(np.interp(np.log(_HERTZ + 50), np.linspace(4, 9, 6), random.normal(0, 0.5, 6)))


def _noise(random: Generator) -> Floats:
    """From white to brown."""
    return _unit(_filtered(_white(random), (_HERTZ + 20) ** -random.uniform(-0.1, 1)))


def _white(random: Generator) -> Floats:
    return random.standard_normal(WINDOW, np.float32)


def _filtered(samples: Floats, gains: ArrayLike) -> Floats:
    return np.fft.irfft(np.multiply(np.fft.rfft(samples), gains))


def _unit(samples: Floats) -> Floats:
    return samples / (samples.std() + 1e-9)
