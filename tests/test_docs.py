"""The manual is true: its commands run, its links lead somewhere, and the reference is whole."""

import re
import shlex
import shutil
from itertools import takewhile
from pathlib import Path
from urllib.parse import unquote

import click
import pytest
from click.testing import CliRunner

from benchmarks import results
from benchmarks.results import PAGES, ROOT
from genredesk.cli.main import COMMANDS, cli
from genredesk.paths import RESOURCES
from tests.readers.one_tune import ABC, SCORES, midi
from tests.tagged import FORMATS, encoded

BLOCK = re.compile(r"^```(\w*)\n(.*?)^```", re.MULTILINE | re.DOTALL)
CALL = re.compile(r"(?:\w+=\S+ +|uv run +)*genredesk(?: |$)(.*)")
# These need corpora or a download, or never end, so only their options are checked.
NOT_RUN = ({"window"}, {"train"}, {"evaluate"}, {"encoder", "add"}, {"--model", "classify"})


def shown_commands(page):
    for language, block in BLOCK.findall(page.read_text(encoding="utf-8")):
        prompt = {"sh": "", "console": "$ "}.get(language)
        for line in block.replace("\\\n", " ").splitlines() if prompt is not None else []:
            if line.startswith(prompt) and (call := CALL.match(line.removeprefix(prompt))):
                words = shlex.split(call[1], comments=True)
                yield list(takewhile(lambda word: word not in ("|", ">", "&&"), words))


def furnish(word):
    """Makes the music that a command's argument names, and gives the word as a shell would."""
    path = Path(word).expanduser()
    extension = path.suffix[1:]
    scores = {Path(name).suffix[1:]: data for name, data in SCORES.items()}
    scores |= {"mid": midi(), "abc": "\n".join([ABC] * 4).encode()}
    if word.startswith("~/") or extension in (*scores, *FORMATS):
        path.parent.mkdir(parents=True, exist_ok=True)
    if path.exists():
        pass
    elif extension in scores:
        path.write_bytes(scores[extension])
    elif extension in FORMATS:
        path.write_bytes(encoded(extension, seconds=6))
    elif word.startswith("~/") and not extension:
        shutil.copytree(RESOURCES / "samples", path)
        furnish(str(path / "take.mp3"))
    return str(path) if word.startswith("~/") else word


@pytest.mark.parametrize("page", [p for p in PAGES if any(shown_commands(p))], ids=lambda p: p.name)
def test_the_commands_of_a_page_run_in_order(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("USERPROFILE", str(tmp_path))
    (tmp_path / "resources").mkdir()
    shutil.copytree(RESOURCES / "samples", tmp_path / "resources" / "samples")
    for words in shown_commands(page):
        arguments = words if "export" in words else [furnish(word) for word in words]
        if COMMANDS.keys().isdisjoint(words) or any(each <= set(words) for each in NOT_RUN):
            arguments.append("--help")
        result = CliRunner().invoke(cli, arguments, catch_exceptions=False)
        assert result.exit_code == 0, f"genredesk {shlex.join(words)}\n{result.output}"


def every_command(group=cli, above=()):
    context = click.Context(group)
    for name in group.list_commands(context):
        command = group.get_command(context, name)
        yield " ".join([*above, name]), command
        if isinstance(command, click.Group):
            yield from every_command(command, (*above, name))


def test_the_reference_has_every_command_with_its_options():
    reference = (ROOT / "docs/reference/commands.md").read_text(encoding="utf-8")
    rows = re.findall(r"^\| `([a-z]+(?: [a-z]+)?)\b(.*?)` \|", reference, re.MULTILINE)
    commands = dict(every_command())
    documented = {
        name: set(re.findall(r"--[a-z-]+", usage)) for name, usage in rows if name in commands
    }
    assert documented == {
        name: {
            flag
            for option in command.params
            for flag in option.opts + option.secondary_opts
            if flag.startswith("--")
        }
        for name, command in commands.items()
    }


def anchors(page):
    prose = BLOCK.sub("", page.read_text(encoding="utf-8"))
    headings = re.findall(r"^#+ (.*)", prose, re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    prose = BLOCK.sub("", page.read_text(encoding="utf-8"))
    broken = []
    for link in re.findall(r"\]\((?!\w+:)([^)\s]+)\)", prose):
        name, _, anchor = link.partition("#")
        target = page.parent / unquote(name) if name else page
        if not target.exists() or (anchor and anchor not in anchors(target)):
            broken.append(link)
    assert broken == []


def test_the_tables_are_those_of_the_results_file():
    tables, shown = results.load(), set()
    for page in PAGES:
        text = page.read_text(encoding="utf-8")
        assert results.fill(text, tables) == text, f"run `python -m benchmarks.results`: {page}"
        shown |= set(results.TABLE.findall(text))
    assert shown == set(tables)
