"""Stored outputs of each group of features, which may change only with its version.

After raising a version, store its outputs: python -m tests.features.test_versions
"""

import json
import zlib
from pathlib import Path
from unittest import mock

import numpy as np
import pytest

from genredesk.analysis.networks import WEIGHTS
from genredesk.features.extract import extract
from genredesk.features.sound import extract as sound
from genredesk.features.sound.encoder import Encoder
from genredesk.features.versions import VERSIONS, current_signatures, signature
from genredesk.piece import Kind, Piece, Sound
from tests import sounds, verses
from tests.features import little_band
from tests.features.test_encoder import small_weights

STORED = Path(__file__).parent / "stored"
RECORDING = Piece(Kind.RECORDING, sound=Sound([sounds.band(6)], 16_000))


def weights_checksum(path):
    with np.load(path) as arrays:
        return np.array([zlib.crc32(b"".join(arrays[name].tobytes() for name in sorted(arrays)))])


def score_outputs():
    return extract(little_band.band(little_band.POP * 2)) | {"weights": weights_checksum(WEIGHTS)}


def sound_outputs():
    return {name: values for name, values in extract(RECORDING).items() if "encoder" not in name}


def encoder_outputs():
    with (
        mock.patch.object(sound, "encoder_installed", lambda: True),
        mock.patch.object(sound, "load_encoder", lambda _: Encoder(small_weights())),
    ):
        return {name: values for name, values in extract(RECORDING).items() if "encoder" in name}


def lyrics_outputs():
    return extract(Piece(Kind.LYRICS, lyrics=f"[Chorus]\n{verses.COUNTRY}"))


def outputs(group):
    return globals()[f"{group}_outputs"]()


def stored_file(group):
    return STORED / f"{group}-{VERSIONS[group]}.json"


@pytest.mark.parametrize("group", VERSIONS)
def test_features_change_only_with_their_version(group):
    stored, now = json.loads(stored_file(group).read_text()), outputs(group)
    advice = f"raise the version of {group!r} in features/versions.py"
    assert now.keys() == stored.keys(), advice
    for name, values in now.items():
        slack = 0.01 if values.dtype.kind == "f" else 0  # processors round differently
        np.testing.assert_allclose(
            values.astype(float), stored[name], slack, slack, err_msg=f"{name}: {advice}"
        )


def test_a_new_version_outdates_only_the_signatures_with_its_group(monkeypatch):
    recording, score = signature(["sound", "lyrics"]), signature(["lyrics", "score"])
    assert {recording, score} <= current_signatures()
    assert recording not in current_signatures(including="encoder")
    monkeypatch.setitem(VERSIONS, "score", VERSIONS["score"] + 1)
    assert {recording, score, ""} & current_signatures() == {recording}


if __name__ == "__main__":
    for group in VERSIONS:
        if not stored_file(group).exists():
            for earlier in STORED.glob(f"{group}-*.json"):
                earlier.unlink()
            rounded = {n: v.astype(float).round(3).tolist() for n, v in outputs(group).items()}
            stored_file(group).write_text(json.dumps(rounded, separators=(",", ":")) + "\n")
