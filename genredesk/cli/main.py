"""The `genredesk` command: finds the subcommand, or opens the window."""

import os
import sys
from importlib import import_module
from pathlib import Path
from typing import Any

import click

from genredesk.errors import GenreDeskError

# Each command is the attribute `<name>_command` of its module in this package.
COMMANDS = {
    "window": "main",
    "classify": "classify",
    "words": "words",
    "scan": "scan",
    "list": "listing",
    "tag": "decisions",
    "correct": "correct",
    "accept": "decisions",
    "groups": "groups",
    "write": "write",
    "undo": "history",
    "redo": "history",
    "history": "history",
    "backups": "backups",
    "import": "exchange",
    "export": "exchange",
    "genres": "genres",
    "threshold": "decisions",
    "remove": "folders",
    "relocate": "folders",
    "encoder": "encoder",
    "retrain": "retrain",
    "models": "retrain",
    "train": "train",
    "evaluate": "train",
}


class GenreDeskGroup(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        module = import_module(f"genredesk.cli.{COMMANDS[cmd_name]}")
        command: click.Command = getattr(module, f"{cmd_name}_command")
        return command

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        first = Path(args[0])
        if args[0] not in COMMANDS and (first.suffix or len(first.parts) > 1 or first.exists()):
            args = ["window", *args]
        return super().resolve_command(ctx, args)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except GenreDeskError as error:
            raise click.ClickException(str(error)) from error


@click.group(
    cls=GenreDeskGroup,
    invoke_without_command=True,
    subcommand_metavar="[COMMAND | PATH...]",
    context_settings={"help_option_names": ["-h", "--help"]},
)
@click.option(
    "--library",
    type=click.Path(dir_okay=False, path_type=Path),
    envvar="GENREDESK_LIBRARY",
    help="The library file. Default: $GENREDESK_LIBRARY, else one in your data folder.",
)
@click.version_option(package_name="genredesk")
@click.pass_context
def cli(ctx: click.Context, library: Path | None) -> None:
    """Find the genre of scores, MIDI files and recordings, and keep their tags.

    Without a command it opens the window, and adds any PATH to the library.
    """
    from genredesk.paths import default_library

    ctx.obj = library or default_library()
    if ctx.invoked_subcommand is None:
        ctx.invoke(window_command, paths=())


@click.command("window")
@click.argument("paths", nargs=-1, type=click.Path(exists=True, path_type=Path))
@click.pass_obj
def window_command(library: Path, paths: tuple[Path, ...]) -> None:
    """Open the window, and add PATHS to the library."""
    # Qt would abort, and blame a missing library.
    screens = ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")
    if sys.platform == "linux" and not any(map(os.environ.get, screens)):
        raise GenreDeskError("There is no display for the window. `--help` lists the commands")
    try:
        from genredesk.ui.app import run
    except ImportError as error:
        raise GenreDeskError(f"The window needs a library that is missing: {error}") from error

    raise SystemExit(run(library, paths))
