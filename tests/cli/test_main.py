import sys

import pytest
from click.testing import CliRunner

from genredesk.cli.main import cli


def test_help_cuts_no_summary_short():
    result = CliRunner().invoke(cli, ["-h"])
    commands = result.output.partition("Commands:")[2]
    assert "classify" in commands
    assert "..." not in commands


@pytest.mark.parametrize(
    ("word", "cause"), [("gone.mid", "does not exist"), ("clasify", "No such command")]
)
def test_a_missing_file_is_not_taken_for_a_command(word, cause):
    result = CliRunner().invoke(cli, [word])
    assert result.exit_code == 2
    assert cause in result.stderr


@pytest.mark.skipif(sys.platform != "linux", reason="other systems always have a display")
def test_the_window_says_when_there_is_no_display():
    nothing = dict.fromkeys(["DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"])
    result = CliRunner().invoke(cli, [], env=nothing)
    assert result.exit_code == 1
    assert "no display" in result.stderr


def test_the_window_names_what_cannot_be_loaded(monkeypatch):
    monkeypatch.setitem(sys.modules, "genredesk.ui.app", None)
    result = CliRunner().invoke(cli, [])
    assert result.exit_code == 1
    assert "genredesk.ui.app" in result.stderr
