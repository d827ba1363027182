import json

import pytest
from click.testing import CliRunner

from genredesk.cli.main import cli
from genredesk.library.db.connection import Library
from tests.library import stock
from tests.tagged import genres_in, recording


@pytest.fixture
def genredesk(tmp_path):
    with Library(tmp_path / "library.db") as library:
        for name in "a.mp3", "b.flac":
            stock.put(library, recording(tmp_path / name), stock.piece(name))
    options = ["--library", tmp_path / "library.db"]
    return lambda *words: CliRunner().invoke(cli, list(map(str, [*options, *words])))


def test_import_preview_write_export_and_undo(genredesk, tmp_path):
    (tmp_path / "in.csv").write_text("path,genre\na.mp3,Classical period\nb.flac,Soul\nc.mp3,Pop")
    result = genredesk("import", tmp_path / "in.csv")
    assert result.exit_code == 1 and "line 4: c.mp3 is not in the library" in result.stderr

    assert "Classical period" in genredesk("write", "--dry-run").stdout
    assert genres_in(tmp_path / "a.mp3") == []

    (tmp_path / "b.flac").chmod(0o444)
    result = genredesk("write", "--json")
    first, second = map(json.loads, result.stdout.splitlines())
    assert (first["old"], first["new"], first["written"]) == ([], ["Classical period"], True)
    assert (second["written"], result.exit_code) == (False, 1)
    assert "b.flac: the file is read-only" in result.stderr

    assert genredesk("export", tmp_path / "left.m3u8", "list:unwritten").exit_code == 0
    assert (tmp_path / "left.m3u8").read_text().splitlines()[2:] == [str(tmp_path / "b.flac")]
    assert genredesk("export", tmp_path / "a.mp3").exit_code == 2

    assert genredesk("undo").exit_code == 0
    assert genres_in(tmp_path / "a.mp3") == []


def test_a_doubtful_encoding_is_shown_and_settled_by_an_option(genredesk, tmp_path):
    (tmp_path / "in.csv").write_bytes("path,genre,note\na.mp3,Pop,très bon".encode("cp1252"))
    result = genredesk("import", tmp_path / "in.csv")
    assert result.exit_code == 1 and '"très bon" in cp1252' in result.stderr
    assert genredesk("import", tmp_path / "in.csv", "--encoding", "cp1252").exit_code == 0
    assert json.loads(genredesk("list", "--json", "has:note").stdout)["note"] == "très bon"
