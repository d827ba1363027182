"""Processor time a file: reading, features and the answer, beside librosa's features alone.

    python tests/benchmarks/recording_speed.py CORPORA

Needs the ffmpeg program. The encoder is timed if it is installed.
"""

import multiprocessing
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from unittest.mock import patch

os.environ["OPENBLAS_NUM_THREADS"] = "1"

import librosa

import genredesk.jobs.pool  # noqa: F401
from genredesk.features.encoder_files import encoder_installed
from genredesk.features.extract import extract
from genredesk.models.active import ModelChoice
from genredesk.readers import read_pieces


def ours(path):
    ModelChoice().load().predict([extract(read_pieces(path)[0])])


def peer(path):
    samples, rate = librosa.load(path)
    spectra = abs(librosa.stft(samples))
    librosa.feature.spectral_centroid(S=spectra, sr=rate)
    librosa.feature.spectral_rolloff(S=spectra, sr=rate)
    librosa.feature.spectral_flatness(S=spectra)
    librosa.feature.zero_crossing_rate(samples)
    mel = librosa.power_to_db(librosa.feature.melspectrogram(S=spectra**2, sr=rate))
    librosa.onset.onset_strength(S=mel, sr=rate)
    librosa.feature.mfcc(S=mel, n_mfcc=13)


def milliseconds(work, path, times):
    work(path)
    start = time.process_time()
    for _ in range(times):
        work(path)
    return (time.process_time() - start) / times * 1000


def ffmpeg(*arguments):
    subprocess.run(["ffmpeg", "-v", "error", *map(str, arguments)], check=True)


def main(corpora, folder):
    clip = min((corpora / "audio/rock/gtzan").iterdir())
    ffmpeg("-i", clip, "-ar", 44100, "-ac", 2, "-b:a", "128k", folder / "30s.mp3")
    ffmpeg("-stream_loop", 7, "-i", folder / "30s.mp3", "-c", "copy", folder / "4min.mp3")
    ffmpeg("-i", folder / "4min.mp3", "-sample_fmt", "s16", folder / "4min.flac")
    ffmpeg("-stream_loop", 119, "-i", folder / "30s.mp3", "-c", "copy", folder / "1h.mp3")
    for name in ("30s.mp3", "4min.mp3", "4min.flac", "1h.mp3"):
        with patch.dict(os.environ, GENREDESK_DATA=str(folder)):
            times = {"bundled": milliseconds(ours, folder / name, 20)}
        if encoder_installed():
            times["encoder"] = milliseconds(ours, folder / name, 10)
        if name != "1h.mp3":
            times["librosa"] = milliseconds(peer, folder / name, 3)
        print(name, ", ".join(f"{who} {ms:.0f} ms" for who, ms in times.items()), flush=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        # Importing the pool has set the allocator's options, which only a new process reads.
        worker = multiprocessing.get_context("spawn").Process(
            target=main, args=(Path(sys.argv[1]), Path(scratch))
        )
        worker.start()
        worker.join()
