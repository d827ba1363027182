import shutil
import subprocess

import numpy as np
import pytest

from genredesk.features.sound.descriptors import DESCRIPTORS, sound_descriptors
from genredesk.features.sound.extract import sound_features
from genredesk.features.sound.marsyas import frame_features
from genredesk.features.sound.measurements import TRAIT_SIZES
from genredesk.features.sound.spectra import RATE, mel_bank, power_spectra
from genredesk.features.storage import pack
from genredesk.piece import Sound
from genredesk.readers.audio.decode import read_sound
from genredesk.training.sound_augment import band_passed
from tests.sounds import band, silence

TIME = np.arange(12 * RATE) / RATE
WHITE = np.random.default_rng(0).normal(size=len(TIME)) / 10
NOT_MUSIC = {
    "silence": silence(12),
    "a constant": silence(12) + 0.5,
    "white noise": WHITE,
    "pink noise": np.fft.irfft(np.fft.rfft(WHITE) * 30 / np.sqrt(np.arange(6 * RATE + 1) + 200)),
    "surf": WHITE * (1.1 + np.sin(TIME)),
    "a tone in noise": np.sin(2 * np.pi * 440 * TIME) / 3 + WHITE / 10,
    "a tone": np.sin(2 * np.pi * 440 * TIME) / 2,
    "a square wave": np.sign(np.sin(2 * np.pi * 220 * TIME)) / 4,
    "a sweep": np.sin(2 * np.pi * 400 * np.exp(TIME / 4)) / 2,
    "beeps": np.sin(2 * np.pi * 1000 * TIME) * (TIME % 1 < 0.3) / 2,
    "two seconds of music": band()[: 2 * RATE],
}


def features_of(samples):
    return sound_features(Sound([samples.astype(np.float32)], RATE))


def level(trait, samples):
    return sound_descriptors(Sound([samples], RATE))[DESCRIPTORS.index(trait)]


def test_music_gives_finite_compact_features():
    features = features_of(band())
    assert len(features["sound"]) == sum(TRAIT_SIZES.values())
    assert all(np.isfinite(values).all() for values in features.values())
    assert len(pack(features)) < 2600


@pytest.mark.parametrize("name", NOT_MUSIC)
def test_what_is_not_music_has_no_features(name):
    assert features_of(NOT_MUSIC[name]) == {}


@pytest.mark.skipif(not shutil.which("espeak-ng"), reason="needs espeak-ng")
@pytest.mark.parametrize("voice", ["en", "en-us+f3"])
def test_speech_has_no_features(tmp_path, voice):
    text = (
        "The library opens at nine, and closes at five. Please return your records to the desk "
        "by the door, where somebody will check them for scratches before they are shelved."
    )
    subprocess.run(["espeak-ng", "-v", voice, "-w", tmp_path / "a.wav", text], check=True)
    sound = read_sound(tmp_path / "a.wav")
    assert len(sound.excerpts[0]) > 6 * RATE
    assert sound_features(sound) == {}
    assert features_of(band_passed(sound.excerpts[0], 300, 3400)) == {}  # by telephone


@pytest.mark.parametrize(
    "music",
    [np.tanh(band() * 100), band_passed(band(), 300, 3400), band(drums=0.02), band(4)],
    ids=["loud and clipped", "by telephone", "without drums", "a four-second loop"],
)
def test_unusual_music_is_not_turned_away(music):
    assert features_of(music)


@pytest.mark.parametrize(
    "changed",
    [
        band() / 4,
        np.concatenate([band(), silence(8)]),
        band() + np.sin(15_600 * np.pi * TIME) / 200,
    ],
    ids=["quieter", "silence after", "a whistle above 7 kHz"],
)
def test_what_is_not_the_music_changes_nothing(changed):
    np.testing.assert_allclose(
        features_of(changed)["sound"], features_of(band())["sound"], atol=0.05
    )


def test_traits_mean_what_they_are_called():
    assert level("swing", band(swing=2 / 3)) > level("swing", band(swing=3 / 4))
    for trait in ("brightness", "attacks"):
        assert level(trait, band()) > level(trait, band(drums=0.02))
    for trait in ("tone", "sustain"):
        assert level(trait, band()) < level(trait, band(drums=0.02))


@pytest.mark.parametrize("tempo", [96, 128])
def test_a_steady_tempo_is_found(tempo):
    assert level("tempo", band(tempo=tempo)) == pytest.approx(tempo, abs=1)
    assert level("tempo", np.concatenate([band(6, tempo), band(6, 110)])) == 0


def test_the_papers_features_of_a_tone_and_of_noise():
    windows = np.array([np.sin(2 * np.pi * 1000 * TIME + 0.1), WHITE], np.float32)[:, : 6 * RATE]
    power = power_spectra(windows)
    tone, noise = frame_features(windows, power, power @ mel_bank()).mean(axis=1)
    assert tone[[0, 2, 3]] == pytest.approx([1, 0, 2000 / RATE], abs=0.04)
    assert tone[1] == pytest.approx(1, abs=0.25)  # the step that the rolloff is interpolated over
    assert noise[[0, 1, 3]] == pytest.approx([3.5, 0.85 * 7, 0.5], abs=0.1)
    assert noise[-1] == pytest.approx(np.exp(-np.euler_gamma), abs=0.03)
