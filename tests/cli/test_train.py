import json
from random import Random

import pytest
from click.testing import CliRunner

from genredesk.cli.main import cli
from genredesk.features.storage import pack
from genredesk.features.versions import VERSIONS
from genredesk.training.cache import FeatureCache
from genredesk.training.corpora import read_corpora
from genredesk.training.manifests import read_manifest
from tests.features.little_band import band
from tests.midi_export import as_midi

CHORDS = {
    "blues": [(0, "7"), (5, "7"), (7, "7")],
    "pop": [(0, "maj"), (9, "min"), (5, "maj"), (7, "maj")],
    "bop": [(2, "min7"), (7, "7"), (0, "maj7"), (11, "hdim7")],
}


def run(*arguments):
    return CliRunner().invoke(cli, list(map(str, arguments)), catch_exceptions=False)


@pytest.fixture(scope="module")
def manifest(tmp_path_factory):
    folder, random = tmp_path_factory.mktemp("corpus"), Random(0)
    rows = ["path,source,domain,subgenre,group"]
    for genre, chords in CHORDS.items():
        for number in range(10):
            name = f"{genre}{number}.mid"
            (folder / name).write_bytes(as_midi(band(random.choices(chords, k=16))))
            rows.append(f"{name},made up,,{genre},{name}")
    (folder / "manifest.csv").write_text("\n".join(rows))
    return folder / "manifest.csv"


def test_training_twice_gives_the_same_model_and_it_classifies(manifest, tmp_path):
    for name in ("one", "two"):
        assert run("train", manifest, "--out", tmp_path / name).exit_code == 0
    for name in ("best-score.npz", "paper-score.npz"):
        assert (tmp_path / "one" / name).read_bytes() == (tmp_path / "two" / name).read_bytes()
    result = run("classify", "--json", "--model", tmp_path / "one", manifest.parent / "bop3.mid")
    answer = json.loads(result.stdout)
    assert (answer["genre"], answer["probabilities"].keys()) == ("bop", CHORDS.keys())
    result = run("evaluate", manifest, "--model", tmp_path / "one")
    assert "balanced accuracy" in result.stdout
    assert "Confusion matrix" in result.stdout


def test_cross_validation_scores_every_piece_once(manifest):
    found = json.loads(run("evaluate", manifest, "--folds", 3, "--json").stdout)
    assert found["pieces"] == found["per_source"]["made up"][0] == 30
    assert found["figures"]["balanced_accuracy"] > 0.8


def test_a_bad_file_is_named_and_the_rest_are_used(manifest, tmp_path):
    longer = manifest.with_name("longer.csv")
    longer.write_text(manifest.read_text() + "\ngone.mid,,,pop,gone")
    result = run("train", longer, "--out", tmp_path, "--method", "paper")
    assert result.exit_code == 1
    assert "gone.mid" in result.stderr
    assert "30 pieces" in result.stdout


def test_an_unknown_label_is_named_with_its_row(tmp_path):
    (tmp_path / "m.csv").write_text("path,subgenre\na.mid,pop\nb.mid,xyzzy\n")
    result = run("evaluate", tmp_path / "m.csv")
    assert result.exit_code == 1
    assert "row 3: 'xyzzy'" in result.stderr


def test_a_model_of_another_taxonomy_carries_it(manifest, tmp_path):
    (tmp_path / "tree.toml").write_text('[song]\nfado = ["coimbra"]\n[dance]\nvira = "O vira"')
    own = manifest.with_name("own.csv")
    text = manifest.read_text().replace(",pop,", ",fado,").replace(",bop,", ",vira,")
    own.write_text(text.replace(",blues,", ",coimbra,"))
    assert run("train", own, "--out", tmp_path, "--taxonomy", tmp_path / "tree.toml").exit_code == 0
    (tmp_path / "tree.toml").unlink()
    for method in ("best", "paper"):
        options = "--model", tmp_path, "--method", method
        assert "O vira" in run("classify", *options, manifest.parent / "bop3.mid").stdout
        found = json.loads(run("evaluate", own, "--json", *options).stdout)
        assert found["per_genre"] == {"fado": [20, 1], "vira": [10, 1]}


def test_features_are_cached_until_the_file_or_their_version_changes(tmp_path, monkeypatch):
    (tmp_path / "a.mid").write_bytes(as_midi(band(CHORDS["pop"] * 4)))
    (tmp_path / "m.csv").write_text("path,subgenre\na.mid,pop\nunlabelled.mid,")
    [entry], cache = read_manifest(tmp_path / "m.csv"), FeatureCache(tmp_path / "cache", True)
    read = read_corpora([tmp_path / "m.csv"], for_training=True, cache=cache.folder).examples
    assert list(map(pack, cache.get(entry))) == [pack(example.features) for example in read]
    monkeypatch.setitem(VERSIONS, "sound", 99)
    assert cache.get(entry)
    with monkeypatch.context() as patch:
        patch.setitem(VERSIONS, "score", 99)
        assert cache.get(entry) is None
    (tmp_path / "a.mid").write_bytes(as_midi(band(CHORDS["bop"] * 5)))
    assert cache.get(entry) is None


def test_a_manifest_may_be_saved_as_a_spreadsheet_saves_it(tmp_path):
    (tmp_path / "m.csv").write_text("My corpus\n\nPath;Subgenre;Style;Weight\na.mid;Rock;Punk;.5\n")
    [entry] = read_manifest(tmp_path / "m.csv")
    assert (entry.path.name, entry.label, entry.weight) == ("a.mid", "punk", 0.5)
