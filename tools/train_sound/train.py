"""Makes resources/analysis/sound.npz: the distilled network, and the music detector over it.

    python -m tools.train_sound.train CORPORA

It needs the encoder installed, and PyTorch (`uv sync --group distillation`).
"""

import csv
import sys
import zlib
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from benchmarks.results import record
from genredesk.array_types import Floats, Mask
from genredesk.features.sound import network
from genredesk.features.sound.detection import LENGTH_EDGES
from genredesk.features.sound.encoder import PATCH_FRAMES, encode, load_encoder
from genredesk.features.sound.encoder_install import encoder_path
from genredesk.features.sound.extract import sound_windows
from genredesk.features.sound.spectra import RATE, USED_BANDS, levels, mel_bank, power_spectra
from genredesk.piece import Sound
from genredesk.readers.audio.decode import read_sound
from genredesk.training.sound_augment import degraded
from tools.train_sound import detector
from tools.train_sound.detector import MUSIC, NOISE, SPEECH, Clip

_STEPS = 6500
_UNSEEN = 12  # one group in this many is kept from the network, to measure what seeing them gains
_UNLABELLED = ""  # mostly music, but not surely enough to teach the detector


def listed(corpora: Path) -> Iterator[tuple[str, str, Sound]]:
    """Each clip's kind, group and sound."""
    for name in ("audio", "recordings"):
        with (corpora / name / "manifest.csv").open(encoding="utf-8") as file:
            for row in csv.DictReader(file):
                kind = MUSIC if row["domain"] else _UNLABELLED
                if row["label_origin"] == "not music":
                    kind = NOISE if row["source"] == "esc10" else SPEECH
                yield kind, row["group"], read_sound(corpora / name / row["path"])


def distilled(corpora: Path) -> network.Weights:
    """A third of the clips also give a damaged window, whose target is that of the clean one."""
    from tools.train_sound.distil import distil, teaching_targets

    encoder, random = load_encoder(encoder_path()), np.random.default_rng(0)
    bands, encoded = [], []
    for number, (_, group, sound) in enumerate(listed(corpora)):
        if zlib.crc32(group.encode()) % _UNSEEN and len(windows := sound_windows(sound)):
            bands.append(_levels(windows))
            encoded.append(targets := encode(bands[-1].astype(np.float32), encoder))
            place = random.integers(len(windows))
            if number % 3 == 0:
                copy = sound_windows(Sound([degraded(windows[place], random)], RATE))
                bands.append(_levels(copy))
                encoded.append(targets[2 * place :][: 2 * len(copy)])
    patches = np.concatenate(bands).reshape(-1, PATCH_FRAMES, USED_BANDS)
    return distil(patches, teaching_targets(np.concatenate(encoded)), _STEPS).weights()


def _levels(windows: Floats) -> Floats:
    return levels(power_spectra(windows) @ mel_bank()).astype(np.float16)


def record_errors(real: Sequence[Clip], made: Sequence[Clip], taken: Mask) -> None:
    kinds = np.array([clip.kind for clip in real] + [f"made {clip.kind}" for clip in made])
    lengths = np.digitize([clip.seconds for clip in (*real, *made)], LENGTH_EDGES)
    wrong = taken != (kinds == MUSIC)
    titles = {
        MUSIC: "music turned away",
        SPEECH: "speech let in",
        NOISE: "noise let in",
        f"made {SPEECH}": "one window of altered speech let in",
        f"made {NOISE}": "one window of altered noise let in",
    }
    rows = []
    for kind, title in titles.items():
        parts = [wrong[(kinds == kind) & (lengths == length)] for length in range(3)]
        rows.append([title, *(f"{p.sum()} of {len(p):,}" if len(p) else "" for p in parts)])
    record("not-music", ["unseen groups", "under 6 s", "6 to 20 s", "longer"], rows)


def main(corpora: Path) -> None:
    stored = distilled(corpora)
    weights = {name: array.astype(np.float32) for name, array in stored.items()}
    real, sounds = [], []
    for number, (kind, group, sound) in enumerate(listed(corpora)):
        if kind != _UNLABELLED and sound.excerpts:
            samples = np.concatenate(sound.excerpts)
            if kind != MUSIC or number % 7 == 0:
                sounds.append(Clip(kind, group, samples))
            if len(sound_windows(sound)):
                measured = detector.measured(sound.excerpts, weights)
                real.append(Clip(kind, group, measured, len(samples) / RATE))
    made = list(detector.made_windows(sounds, weights))
    fitted, taken = detector.fit_detector(real, made)
    np.savez_compressed(network.WEIGHTS, allow_pickle=False, **stored, **fitted)
    record_errors(real, made, taken)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
