import os
import zipfile
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner
from numpy.lib.stride_tricks import sliding_window_view

from genredesk.cli.main import cli
from genredesk.errors import GenreDeskError
from genredesk.features.sound.encoder import ENCODER_SIZES, Encoder, load_encoder
from genredesk.features.sound.encoder_install import (
    encoder_installed,
    encoder_path,
    install_encoder,
)
from genredesk.features.sound.extract import sound_features
from genredesk.piece import Sound
from tests.sounds import band

WHEEL = os.environ.get("GENREDESK_ENCODER_WHEEL")
PATCH = np.random.default_rng(0).uniform(0, 4, (1, 187, 96)).astype(np.float32)


def numbered(name, number):
    return f"{name}_{number}" if number else name


def small_weights():
    """The makers' architecture with five filters a layer, two of them dead."""
    random = np.random.default_rng(1)
    shapes = [(7, 38), (7, 67), (128, 1), (64, 1), (32, 1), (7, 25), (7, 5), (7, 5)]
    weights = {"dense/kernel": random.normal(size=(80, 6)) / 9, "dense/bias": random.normal(size=6)}
    for number, shape in enumerate(shapes):
        kernel = random.normal(size=(*shape, 1, 5)) / np.sqrt(np.prod(shape))
        weights[numbered("conv2d", number) + "/kernel"] = kernel * [1, 0, 1, 0, 1]
        weights[numbered("conv2d", number) + "/bias"] = random.normal(size=5)
    for number, size in enumerate([1, *[5] * 8, 80, 6]):
        name = numbered("batch_normalization", number)
        for part in ("gamma", "beta", "moving_mean"):
            weights[f"{name}/{part}"] = random.normal(size=size)
        weights[f"{name}/moving_variance"] = random.uniform(0.5, 2, size)
    weights |= {"dense_1/kernel": random.normal(size=(6, 50)), "dense_1/bias": np.zeros(50)}
    return {name: values.astype(np.float32) for name, values in weights.items()}


def plainly(weights, patch):
    def norm(values, number):
        gamma, beta, mean, variance = (
            weights[f"{numbered('batch_normalization', number)}/{part}"]
            for part in ("gamma", "beta", "moving_mean", "moving_variance")
        )
        return (values - mean) / np.sqrt(variance + 1e-3) * gamma + beta

    def layer(values, number):
        kernel = weights[numbered("conv2d", number) + "/kernel"][:, :, 0]
        padded = np.pad(values, [((len(kernel) - 1) // 2, len(kernel) // 2), (0, 0)])
        sums = np.tensordot(sliding_window_view(padded, kernel.shape[:2]), kernel)
        rectified = np.maximum(sums + weights[numbered("conv2d", number) + "/bias"], 0)
        return norm(rectified, number + 1).max(axis=1)

    maps = [np.hstack([layer(norm(patch, 0), number) for number in range(5)])]
    maps.append(layer(maps[0], 5))
    for number in (6, 7):
        maps.append(maps[-1] + layer(maps[-1], number))
    pooled = np.stack([np.hstack(maps).max(axis=0), np.hstack(maps).mean(axis=0)], axis=1).ravel()
    hidden = norm(pooled, 9) @ weights["dense/kernel"] + weights["dense/bias"]
    return norm(np.maximum(hidden, 0), 10)


def test_the_fast_forward_pass_equals_the_plain_one():
    weights, patches = small_weights(), np.concatenate([PATCH, PATCH[:, ::-1] / 2])
    expected = [plainly(weights, patch) for patch in patches]
    assert not np.allclose(*expected, atol=0.01)
    np.testing.assert_allclose(Encoder(weights)(patches)[1], expected, atol=1e-3)


def test_other_files_are_refused(tmp_path):
    (tmp_path / "notes.txt").write_text("no wheel")
    with zipfile.ZipFile(tmp_path / "altered.whl", "w") as wheel:
        wheel.writestr("musicnn/MSD_musicnn/.index", "other weights")
    for name, cause in (
        ("notes.txt", "not the encoder"),
        (".", "not the"),
        ("altered.whl", "differ"),
    ):
        result = CliRunner().invoke(cli, ["encoder", "add", str(tmp_path / name)])
        assert (result.exit_code, cause in result.output) == (1, True)
    assert not encoder_installed()


def test_a_damaged_installation_says_what_to_do():
    encoder_path().parent.mkdir()
    encoder_path().write_bytes(b"PK\3\4 cut short")
    with pytest.raises(GenreDeskError, match="add it again"):
        sound_features(Sound([band()], 16_000))


@pytest.mark.skipif(not WHEEL, reason="set GENREDESK_ENCODER_WHEEL to the musicnn 0.1.0 wheel")
@pytest.mark.parametrize("unpacked", [False, True])
def test_the_makers_weights_give_what_tensorflow_gives(tmp_path, unpacked):
    if unpacked:
        with zipfile.ZipFile(WHEEL) as wheel:
            wheel.extractall(tmp_path)
    install_encoder(tmp_path if unpacked else Path(WHEEL))
    from_tensorflow = [-0.0298477, 0.3511266, -0.2848264, 3.6982024, -0.3531506, 4.709593]
    assert load_encoder(encoder_path())(PATCH)[1][0, :6] == pytest.approx(from_tensorflow, abs=1e-3)
    features = sound_features(Sound([band()], 16_000))
    assert len(features["encoder"]) == sum(ENCODER_SIZES.values())
    assert np.corrcoef(features["tags"], features["encoder_tags"])[0, 1] > 0.7
