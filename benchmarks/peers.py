"""The peers, each run as its users run it: one process, one file after another.

python -m benchmarks.peers mido|music21|librosa FOLDER
"""

import sys
import warnings
from pathlib import Path


def with_mido(path: Path) -> None:
    import mido

    mido.MidiFile(path)


def with_music21(path: Path) -> None:
    import music21

    # Without this, a second run would time music21's cache of parsed files.
    music21.converter.parse(path, forceSource=True)


def with_librosa(path: Path) -> None:
    """The features of Gellner and others, from one spectrogram."""
    import librosa
    import numpy as np

    samples, rate = librosa.load(path)
    spectra = np.abs(librosa.stft(samples))
    librosa.feature.spectral_centroid(S=spectra, sr=rate)
    librosa.feature.spectral_rolloff(S=spectra, sr=rate)
    librosa.feature.spectral_flatness(S=spectra)
    librosa.feature.zero_crossing_rate(samples)
    np.square(np.diff(spectra)).sum(axis=0)
    mel = librosa.feature.melspectrogram(S=spectra**2, sr=rate)
    librosa.feature.mfcc(S=librosa.power_to_db(mel), n_mfcc=13)


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    peer = {"mido": with_mido, "music21": with_music21, "librosa": with_librosa}[sys.argv[1]]
    failed = 0
    for path in sorted(Path(sys.argv[2]).iterdir()):
        try:
            peer(path)
        except Exception:
            failed += 1
    print(f"{failed} files failed")
