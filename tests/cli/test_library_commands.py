"""The commands as scripts see them, with the bundled model and real workers."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner

from genredesk.cli.main import cli
from genredesk.paths import RESOURCES
from tests import sounds
from tests.jobs.music import playing
from tests.jobs.scanning import abc, tune
from tests.readers.one_tune import midi

CONTRACT = {
    *("path", "piece", "title", "domain", "domain_confidence", "genre", "confidence"),
    *("suggestion", "probabilities", "error"),
}


@pytest.fixture(autouse=True)
def in_scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def run(*arguments, status=0):
    result = CliRunner().invoke(
        cli, ["--library", "library.db", *arguments], catch_exceptions=False
    )
    assert result.exit_code == status, result.output
    return result


def lines(*arguments, status=0):
    return [
        json.loads(line) for line in run(*arguments, "--json", status=status).stdout.splitlines()
    ]


def test_classify_keeps_the_contract_and_the_order_and_stores_nothing():
    tune(Path("music/b.abc"), "One", "Two")
    Path("music/a.mid").write_bytes(midi())
    Path("music/c.mid").write_bytes(b"MThd")
    Path("music/d.abc").write_text("X:1\nT:Scrap\nK:C\nC")
    Path("music/readme.txt").write_text("not music")
    found = lines("classify", "music", "absent.mid", "--jobs", "2", status=1)
    assert [(Path(one["path"]).name, one["piece"]) for one in found] == [
        *(("a.mid", 0), ("b.abc", 0), ("b.abc", 1), ("c.mid", 0), ("d.abc", 0), ("absent.mid", 0))
    ]
    assert all(one.keys() >= CONTRACT for one in found)
    assert [bool(one["error"]) for one in found] == [False, False, False, True, False, True]
    assert found[4]["genre"] is None
    for one in found[:3]:
        assert sum(one["probabilities"].values()) == pytest.approx(1)
        assert one["confidence"] == pytest.approx(one["probabilities"][one["genre"]], abs=1e-6)
    assert list(Path().iterdir()) == [Path("music")]


def test_classify_explains_and_knows_the_papers_method():
    tune(Path("a.abc"))
    assert lines("classify", "a.abc", "--explain")[0]["reasons"]
    assert lines("classify", "a.abc", "--method", "paper") != lines("classify", "a.abc")
    assert "votes" in run("classify", str(RESOURCES / "samples"), "--explain").stdout


def test_neither_commands_nor_workers_import_qt_and_workers_open_no_library():
    tune(Path("a.abc"))
    script = """
import sys
from genredesk.workers.tasks import Read
from genredesk.workers.extraction import Source
from genredesk.models.active import ModelChoice
assert Read(ModelChoice())([Source(b"a.abc")], lambda _: None)[0].pieces[0].prediction
assert "sqlite3" not in sys.modules
from genredesk.cli.main import cli
for command in "classify a.abc", "list", "accept", "history":
    try: cli(command.split())
    except SystemExit as end: assert not end.code
assert "PySide6" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", script], check=True, capture_output=True)


def test_an_afternoon_from_a_script():
    tune(Path("music/book.abc"), "One", "Two", "Three")
    Path("music/cut.mid").write_bytes(b"MThd")
    scanned = run("scan", "music", status=1)
    assert "cut.mid" in scanned.stderr
    assert "cut.mid" not in scanned.stdout
    listed = lines("list", "kind:score")
    assert all(one.keys() >= CONTRACT | {"file_genres", "genres", "offline"} for one in listed)
    assert [one["genre"] for one in listed] == [
        one["genre"] for one in lines("classify", "music/book.abc")
    ]

    run("tag", "music/book.abc", "--piece", "1", "--genre", "bop", "--genre", "Zamba")
    run("tag", "music/book.abc", "--piece", "1", "--add", "--tag", "for lessons", "--note", "Slow")
    [tagged] = lines("list", "tag:for lessons", "genre:zamba")
    assert (tagged["title"], tagged["genres"], tagged["note"]) == ("Two", ["bop", "zamba"], "Slow")

    assert lines("accept", "--min-confidence", "0", "--dry-run")[0]["accepted"] == 0
    assert lines("accept", "--min-confidence", "0")[0]["accepted"] == 2
    assert [batch["kind"] for batch in lines("history")] == ["accept", "tag", "tag"]
    for command, decided in ("undo", "1"), ("undo", "1"), ("undo", "0"), ("redo", "1"):
        run(command)
        assert run("list", "list:confirmed", "--count").stdout.strip() == decided

    run("genres", "merge", "zamba", "latin")
    assert lines("list", "music/book.abc")[1]["genres"] == ["bop", "latin"]
    Path("music").rename("moved")
    run("relocate", "music", "moved")
    run("remove", "list:unreadable")
    assert lines("scan")[0]["unchanged"] == 1
    assert [Path(one["path"]).parent.name for one in lines("list")] == ["moved"] * 3


def test_tag_scans_what_is_new_and_goes_on_past_what_is_missing():
    tune(Path("a.abc"))
    assert "absent.abc" in run("tag", "absent.abc", "a.abc", "--genre", "Folk", status=1).stderr
    assert "no piece 3" in run("tag", "a.abc", "--piece", "3", "--genre", "bop", status=1).stderr
    [only] = lines("list")
    assert only["genres"] == ["folk"]
    assert only["genre"]


def test_titles_are_text_on_a_terminal():
    Path("a\x1b[2J.abc" if os.name == "posix" else "a.abc").write_text(abc("[bold]x[/] :smile:"))
    run("scan", ".")
    for shown in run("list").stdout, run("classify", ".").stdout:
        assert "[bold]x[/] :smile:" in shown
        assert "\x1b" not in shown


@pytest.mark.parametrize(
    "call",
    [
        "classify",
        "classify a.mid --jobs 0",
        "tag a.mid",
        "tag a.mid --clear --genre bop",
        "accept --min-confidence high",
        "accept --min-confidence 1.5",
        "accept confidence:high",
        "list --sort mood",
        "list list:nothing",
        "threshold 0.2",
        "remove",
    ],
)
def test_a_wrong_call_is_status_2(call):
    assert not run(*call.split(), status=2).stdout


@pytest.mark.parametrize("command", ["list", "history", "undo", "redo", "accept", "genres"])
def test_looking_makes_no_library(command):
    run(command)
    assert not list(Path().iterdir())


def test_a_damaged_library_is_one_line_and_does_not_stop_classify():
    Path("library.db").write_text("not a library" * 100)
    assert len(run("list", status=1).stderr.splitlines()) == 1
    assert lines("classify", os.fspath(tune(Path("a.abc"))))[0]["genre"]


def test_a_cue_sheet_stands_for_its_recording():
    sounds.save(Path("image.flac"), playing(1), playing(2))
    tracks = "TRACK 01 AUDIO\nINDEX 01 00:00:00\nTRACK 02 AUDIO\nINDEX 01 00:06:00\n"
    Path("disc.cue").write_text(f'FILE "image.wav" WAVE\n{tracks}')
    found = [(line["path"], line["piece"]) for line in lines("classify", "disc.cue")]
    assert found == [("image.flac", 0), ("image.flac", 1)]
    assert lines("tag", "disc.cue", "--genre", "bop", "--piece", "1")[0]["changed"] == 1
