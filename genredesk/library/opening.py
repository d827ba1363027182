"""How a command or the window takes up a library: upgraded, and cleared of any cut-off write."""

from pathlib import Path

from genredesk.library.db.connection import Library
from genredesk.library.db.migrations import StepReport


def open_library(
    path: Path, *, create: bool = True, check: bool = True, upgrading: StepReport = lambda *_: None
) -> Library:
    """For a program's first connection; the arguments are `Library`'s."""
    library = Library(path, create=create, check=check, upgrading=upgrading)
    try:
        if library.value(
            "SELECT EXISTS (SELECT 1 FROM copies)"
            " OR EXISTS (SELECT 1 FROM batches WHERE kind = 'write' AND count = 0)"
        ):
            from genredesk.library.writes.journal import recover  # slow to import

            recover(library)
    except BaseException:
        library.close()
        raise
    return library
