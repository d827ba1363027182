"""A personal model of the first release, under whatever the bundled models now are."""

import json

import pytest
from click.testing import CliRunner

from genredesk.cli.main import cli
from genredesk.models.personal.storage import read_examples
from tests import released


def lines(library, *arguments):
    result = CliRunner().invoke(cli, ["--library", str(library), *map(str, arguments)])
    assert result.exit_code == 0, result.output
    return [json.loads(line) for line in result.stdout.splitlines() if line.startswith("{")]


def found(library, folder):
    answers = lines(library, "classify", folder, "--json", "--jobs", 1)
    return [answer["genre"] for answer in answers]


@pytest.fixture
def old_library(tmp_path):
    return released.unpack(tmp_path)


def test_its_labels_are_recovered():
    labels = {one.medium: set(one.labels) for one in read_examples(released.EXPORTED_MODEL)}
    assert labels["score"] >= {("fado",), ("punk",), ("ceilidh",), ("academic",)}
    assert labels["sound"] >= {("fado",), ("disco", "soul")}


def test_an_exported_model_imports_and_finds_its_genres(old_library, tmp_path):
    new = tmp_path / "new" / "library.db"
    lines(new, "models", "import", released.EXPORTED_MODEL)
    assert {"Fado", "Punk", "Céilí"} <= set(lines(new, "models", "--json")[1]["own_genres"])
    assert found(new, tmp_path / "collection" / "Lisboa") == ["fado"] * 6
    assert found(new, tmp_path / "collection" / "Garage").count("rock") >= 4  # as Punk is
    [recording] = lines(
        new, "classify", tmp_path / "collection" / "Recordings" / "Alfama.mp3", "--json"
    )
    assert "fado" in recording["probabilities"]


def test_a_librarys_model_answers_at_once_and_after_a_scan(old_library, tmp_path):
    [_, model] = lines(old_library, "models", "--json")
    assert (model["active"], model["error"]) == (True, None)
    assert found(old_library, tmp_path / "collection" / "Lisboa") == ["fado"] * 6
    lines(old_library, "scan", "--jobs", 1)
    lines(old_library, "models", "use", 1)
    assert [row["genre"] for row in lines(old_library, "list", "Lisboa", "--json")] == ["fado"] * 6
