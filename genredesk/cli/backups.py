"""`genredesk backups`."""

from pathlib import Path

import click

from genredesk.cli.support import output
from genredesk.cli.support.opening import opened
from genredesk.errors import GenreDeskError
from genredesk.paths import display_path
from genredesk.wording import counted


@click.group("backups", invoke_without_command=True)
@output.json_option
@click.pass_context
def backups_command(context: click.Context, as_json: bool) -> None:
    """List the library's dated backups, the newest first."""
    from genredesk.library.db.backups import backups

    if context.invoked_subcommand:
        return
    found = backups(context.obj)
    if not found:
        output.tell("No backups yet: one is made once you decide something.")
    elif as_json:
        for backup in found:
            when = backup.time.astimezone().isoformat()
            fields = {"name": backup.name, "time": when, "decided": backup.decided}
            output.say_json(fields | {"path": display_path(backup.file)})
    else:
        output.say_table(("Backup", "Decided pieces"), [(b.name, b.decided) for b in found])
        output.tell("`genredesk backups restore [BACKUP]` puts one back.")


@backups_command.command("make")
@click.pass_obj
def make_command(path: Path) -> None:
    """Make a backup now."""
    from genredesk.library.db.backups import back_up

    if not path.exists():
        raise GenreDeskError(f"There is no library at {display_path(path)}")
    with opened(path) as library:
        output.say(f"Made {display_path(back_up(library))}")


@backups_command.command("restore")
@click.argument("name", metavar="[BACKUP]", required=False)
@output.yes_option
@click.pass_obj
def restore_command(path: Path, name: str | None, yes: bool) -> None:
    """Put back BACKUP, or the newest. What the library holds now is kept beside it."""
    from genredesk.library.db.backups import backups, restore

    found = [b for b in backups(path) if name is None or Path(name).name in (b.name, b.file.name)]
    if not found:
        raise GenreDeskError(f"The library has no backup {name or 'yet'}")
    chosen = found[0]
    what = f"the backup of {chosen.time:%Y-%m-%d %H:%M}, with {counted(chosen.decided, 'decision')}"
    if output.agreed(f"Restore {what}?", yes):
        if former := restore(path, chosen):
            output.tell(f"What the library held is now in {display_path(former)}")
        output.say(f"Restored {what}")
