"""The steps from each format of the library to the next. A new library takes them all."""

import importlib
import pkgutil
from collections.abc import Callable
from typing import TYPE_CHECKING

from genredesk.library.db.migrations import format1

if TYPE_CHECKING:
    from sqlite_utils import Database

FORMAT = 2

StepReport = Callable[[int, int], object]  # told how many steps are done, and of how many
Step = Callable[["Database"], None]


def steps() -> dict[str, Step]:
    """The `upgrade` function of each module in the later formats' packages, in order of name."""
    found = {}
    for number in range(2, FORMAT + 1):
        package = importlib.import_module(f"{__name__}.format{number}")
        for name in sorted(module.name for module in pkgutil.iter_modules(package.__path__)):
            module = importlib.import_module(f"{package.__name__}.{name}")
            found[f"format{number}.{name}"] = module.upgrade
    return found


def migrate(db: "Database", version: int, report: StepReport) -> None:
    """Brings a library of the given format, 0 if empty, up to date in the caller's transaction."""
    from sqlite_utils import Migrations

    if not version:
        db.executescript(format1.SCRIPT)
    migrations = Migrations("genredesk")
    for name, step in steps().items():
        migrations(name=name)(step)
    pending = [migration.name for migration in migrations.pending(db)]
    for done, following in enumerate([*pending[1:], None], 1):
        migrations.apply(db, stop_before=following)
        if version:
            report(done, len(pending))
