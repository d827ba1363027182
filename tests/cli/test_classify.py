import json

from click.testing import CliRunner

from genredesk.cli.main import cli
from genredesk.paths import RESOURCES

RAG = RESOURCES / "samples" / "Card Catalogue Rag.mid"


def test_classify_follows_the_librarys_moves_and_merges(tmp_path):
    def run(*arguments):
        command = ["--library", str(tmp_path / "library.db"), *map(str, arguments)]
        result = CliRunner().invoke(cli, command, catch_exceptions=False)
        assert result.exit_code == 0, result.output
        return result.stdout

    def answer():
        return json.loads(run("classify", "--json", "--jobs", 1, RAG))

    first = answer()
    assert {"style", "style_confidence"} <= first.keys()
    run("genres", "move", first["genre"], "world")
    assert answer()["domain"] == "world"
    run("genres", "merge", first["genre"], "fado")
    assert answer()["genre"] == "fado"
    assert first["genre"] not in answer()["probabilities"]
