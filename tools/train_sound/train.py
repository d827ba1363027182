"""Makes resources/analysis/sound.npz: the distilled network, its tags, and the music detector.

    python -m tools.train_sound.train CORPORA [--steps N]

It needs the encoder installed, and PyTorch (`uv sync --group distillation`). With `--steps 0` it
keeps the distilled network, fits only what lies over it, and needs no PyTorch.
"""

import argparse
import csv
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
from tools.train_sound.detector import MUSIC, NOISE, SPEECH, Clip, Samples

_STEPS = 6500
_UNSEEN = 12  # one group in this many is kept from the network, to measure what seeing them gains
_SAMPLED = 4  # one clip of music in this many teaches the tags, and is replayed for the detector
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


def distilled(corpora: Path, steps: int) -> network.Weights:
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
    return distil(patches, teaching_targets(np.concatenate(encoded)), steps).weights()


def _levels(windows: Floats) -> Floats:
    return levels(power_spectra(windows) @ mel_bank()).astype(np.float16)


def fitted_tags(sounds: Sequence[Samples], weights: network.Weights) -> network.Weights:
    """Ridge regression from the mean embedding of a clip to the encoder's mean tag logits."""
    encoder, embeddings, logits = load_encoder(encoder_path()), [], []
    for sound in sounds:
        if len(windows := sound_windows(Sound([sound.values], RATE))):
            bands = _levels(windows).astype(np.float32)
            patches = bands.reshape(-1, PATCH_FRAMES, USED_BANDS)
            embeddings.append([*network.embed(patches, weights).mean(axis=0), 1])
            logits.append(encoder.tag_logits(encode(bands, encoder).mean(axis=0)))
    inputs = np.array(embeddings)
    solved = np.linalg.solve(inputs.T @ inputs + np.eye(inputs.shape[1]), inputs.T @ logits)
    return {"tags": solved[:-1].astype(np.float32), "tags_bias": solved[-1].astype(np.float32)}


def record_errors(clips: dict[str, list[Clip]], taken: Mask) -> None:
    """`clips` is by how they were made, and `taken` is for all of them in turn."""
    every = [(how, clip) for how, made in clips.items() for clip in made]
    kinds = np.array([f"{how} {clip.kind}" for how, clip in every])
    lengths = np.digitize([clip.seconds for _, clip in every], LENGTH_EDGES)
    wrong = taken != [clip.kind == MUSIC for _, clip in every]
    titles = {f"real {MUSIC}": "music turned away"}
    for how, title in (("real", "{}"), ("joined", "{}, joined,"), ("made", "altered {}")):
        titles |= {f"{how} {kind}": f"{title.format(kind)} let in" for kind in (SPEECH, NOISE)}
    rows = []
    for kind, title in titles.items():
        parts = [wrong[(kinds == kind) & (lengths == length)] for length in range(3)]
        rows.append([title, *(f"{p.sum()} of {len(p):,}" if len(p) else "" for p in parts)])
    record("not-music", ["unseen groups", "under 6 s", "6 to 20 s", "longer"], rows)


def main(corpora: Path, steps: int) -> None:
    with np.load(network.WEIGHTS) as bundled:  # only the network's are in half precision
        kept = {name: array for name, array in bundled.items() if array.dtype == np.float16}
    stored = distilled(corpora, steps) if steps else kept
    weights = {name: array.astype(np.float32) for name, array in stored.items()}
    real, sounds = [], []
    for number, (kind, group, sound) in enumerate(listed(corpora)):
        if kind != _UNLABELLED and sound.excerpts:
            real += detector.measured(kind, group, sound.excerpts, weights)
            if kind != MUSIC or number % _SAMPLED == 0:
                sounds.append(Samples(kind, group, np.concatenate(sound.excerpts)))
    tags = fitted_tags([sound for sound in sounds if sound.kind == MUSIC], weights)
    joined = list(detector.joined_clips(sounds, weights))
    made = list(detector.made_windows(sounds, weights))
    fitted, taken = detector.fit_detector(real, joined + made)
    np.savez_compressed(network.WEIGHTS, allow_pickle=False, **stored, **tags, **fitted)
    record_errors({"real": real, "joined": joined, "made": made}, taken)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("--steps", type=int, default=_STEPS, help="of distillation")
    main(**vars(parser.parse_args()))
