"""How a command opens the library."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

import click

from genredesk.cli.support import output

if TYPE_CHECKING:
    from genredesk.library.db.connection import Library

QUIETLY_REFRESHED = 2000  # pieces, about half a second


@contextmanager
def opened(path: Path, *, create: bool = True) -> Iterator["Library"]:
    """Shows the progress of an upgrade, and backs up afterwards what the command has changed.

    With `create=False` a library that does not exist reads as empty, and is not made.
    """
    from genredesk.library.opening import open_library
    from genredesk.workers.progress import ProgressReporter

    with ExitStack() as upgrade:
        bars: list[ProgressReporter] = []

        def upgrading(done: int, total: int) -> None:
            if not bars:
                output.tell("Upgrading the library. The old one is kept beside it.")
                bars.append(ProgressReporter(upgrade.enter_context(output.progress_bar())))
            bars[0].report("Upgrading", done, total)

        checked = click.get_current_context().meta.setdefault("checked libraries", set())
        library = open_library(path, create=create, check=path not in checked, upgrading=upgrading)
        checked.add(path)
    with library:
        try:
            yield library
        except SystemExit:
            _back_up(library)
            raise
        _back_up(library)


def refresh_suggestions(library: "Library") -> None:
    """Brings the suggestions up to date, and says so if that takes more than a moment."""
    from genredesk.library.active_model import SWITCHING_SETTING
    from genredesk.library.predictions import suggestions
    from genredesk.workers.progress import ProgressReporter

    if library.setting(SWITCHING_SETTING):
        from genredesk.jobs.rescore import finish_switch

        output.tell("Finishing a switch of models…")
        finish_switch(library)
    with ExitStack() as shown:
        bars: list[ProgressReporter] = []

        def report(done: int, total: int) -> None:
            if not bars and total > QUIETLY_REFRESHED:
                output.tell(f"Bringing {total:,} suggestions up to date…")
                bars.append(ProgressReporter(shown.enter_context(output.progress_bar())))
            for bar in bars:
                bar.report("Weighing", done, total)

        suggestions.refresh(library, report=report)


def _back_up(library: "Library") -> None:
    from genredesk.library.db import backups
    from genredesk.library.db.database import LibraryError

    try:
        if library.has_written and backups.is_due(library):
            if library.path.stat().st_size > 16 * backups.SMALL_BYTES:
                output.tell("Backing up the library…")
            backups.back_up(library)
    except LibraryError as error:
        output.tell(f"{error}.")
