"""Damage that a recording could arrive with. Training on it teaches the music, not the source."""

import io

import av
import numpy as np

from genredesk.features.sound.spectra import RATE, Floats

# Container, codec and bits a second. The rates are low so that the damage is plain to learn.
_CODECS = (("mp3", "libmp3lame", 32_000), ("ogg", "libopus", 20_000), ("adts", "aac", 32_000))
_FAST = {"libopus": {"compression_level": "2"}, "aac": {"aac_coder": "fast"}}
_HEADROOM = 0.5
# In Hz: a telephone, and what sample rates of 8 and 11.025 kHz leave.
_PASSBANDS = ((300, 3400), (0, 3900), (0, 3900), (0, 5300))


def degraded(samples: Floats, random: np.random.Generator) -> Floats:
    """As many 16 kHz samples, after either a lossy codec or a band-pass filter."""
    if random.random() < 0.5:
        return band_passed(samples, *_PASSBANDS[random.integers(len(_PASSBANDS))])
    return _through_codec(samples * _HEADROOM, *_CODECS[random.integers(len(_CODECS))])


def band_passed(samples: Floats, low: float, high: float) -> Floats:
    """Falls gently below `low` Hz, as a small microphone does, and steeply above `high`."""
    hertz = np.fft.rfftfreq(len(samples), 1 / RATE) + 1e-3
    gains = 1 / np.sqrt((1 + (low / hertz) ** 6) * (1 + (hertz / high) ** 96))
    return np.fft.irfft(np.fft.rfft(samples) * gains, len(samples)).astype(np.float32)


def _through_codec(samples: Floats, container: str, codec: str, bit_rate: int) -> Floats:
    stored = io.BytesIO()
    with av.open(stored, "w", format=container) as output:
        stream = output.add_stream(codec, RATE, _FAST.get(codec), layout="mono", bit_rate=bit_rate)
        assert isinstance(stream, av.AudioStream)
        frame = av.AudioFrame.from_ndarray(samples[None], format="flt", layout="mono")
        frame.sample_rate = RATE
        output.mux([*stream.encode(frame), *stream.encode(None)])
    stored.seek(0)
    resampler = av.AudioResampler("flt", "mono", RATE, frame_size=RATE)
    with av.open(stored, "r") as source:
        frames = [*source.decode(audio=0), None]
        blocks = [block.to_ndarray()[0] for frame in frames for block in resampler.resample(frame)]
    return np.concatenate(blocks, dtype=np.float32)[-len(samples) :]  # a codec's delay comes first
