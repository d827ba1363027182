"""Made-up music at 16 kHz, and files that hold it."""

from functools import cache

import av
import numpy as np

from genredesk.features.sound.spectra import RATE


@cache
def band(seconds=12, tempo=120, drums=1.0, swing=0.5, seed=0):
    """Plucked chords, a bass, and a drum on each half beat; `swing` places the second half."""
    random = np.random.default_rng(seed)
    beat = int(RATE * 60 / tempo)
    time = np.arange(beat) / RATE
    beats = []
    for count in range(int(seconds * tempo / 60) + 1):
        root = 48 + (0, 5, 7, 2)[count // 4 % 4] + seed % 5
        notes = [root - 12, root, root + 4, root + 7, root + random.choice([12, 16, 19, 21])]
        hertz = np.outer(440 * 2 ** ((np.array(notes) - 69) / 12), [1, 2, 3, 5])
        tones = np.sin(2 * np.pi * hertz[..., None] * time).sum(axis=0).T @ [1, 0.5, 0.3, 0.1]
        since = np.where(time < swing * time[-1], time, time - swing * time[-1])
        hits = (drums * 2 * np.exp(-since * 40) + 0.02) * random.normal(size=beat)
        beats.append(tones * np.exp(-time * 3) + hits)
    return (np.concatenate(beats)[: int(seconds * RATE)] * 0.05).astype(np.float32)


def silence(seconds):
    return np.zeros(int(seconds * RATE), np.float32)


def save(path, *stretches, codec="flac", rate=RATE, layout="mono"):
    with av.open(str(path), "w") as container:
        stream = container.add_stream(codec, rate, layout=layout)
        frame = av.AudioFrame.from_ndarray(np.concatenate(stretches)[None], "flt", "mono")
        frame.sample_rate, frame.pts = RATE, 0
        container.mux([*stream.encode(frame), *stream.encode(None)])
    return path
