"""A recording as training examples: itself, and parts of it as other codecs would store them."""

import io
from pathlib import Path

import av
import numpy as np

from genredesk.features.sound.extract import sound_features, sound_windows
from genredesk.features.sound.spectra import RATE, WINDOW, Floats
from genredesk.features.storage import Features
from genredesk.piece import Sound
from genredesk.readers.audio.decode import read_sound

# Container, codec and bits a second. The rates are low so that the damage is plain to learn.
_CODECS = (("mp3", "libmp3lame", 32_000), ("ogg", "libopus", 20_000), ("adts", "aac", 32_000))
_HEADROOM = 0.5
_FAST = {"libopus": {"compression_level": "2"}, "aac": {"aac_coder": "fast"}}


def recording_variants(path: Path, derive: bool) -> list[Features]:
    """The first is the recording's own features, which are empty if it is not music."""
    sound = read_sound(path)
    variants = [sound_features(sound)]
    if derive and variants[0]:
        windows = sound_windows(sound)
        places = np.linspace(0, len(windows) - 1, len(_CODECS)).round().astype(int)
        for place, codec in zip(places, _CODECS, strict=True):
            copy = _through_codec(windows[place] * _HEADROOM, *codec)
            if features := sound_features(Sound([copy], RATE)):
                variants.append(features)
    return variants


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
    return np.concatenate(blocks, dtype=np.float32)[-WINDOW:]  # a codec's delay is at the start
