"""Importing decisions and exporting pieces."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from genredesk.library.db.connection import Library
from genredesk.library.predictions import suggestions
from genredesk.paths import display_path
from genredesk.ui.dialogs.base import SPREADSHEETS, pick_file, pick_new_file, tell
from genredesk.ui.session import Job
from genredesk.ui.window import MainWindow
from genredesk.wording import counted, joined
from genredesk.workers.progress import ProgressReporter

if TYPE_CHECKING:
    from genredesk.library.exchange.importing import ImportReport

EXPORTS = (
    ("Spreadsheet", "csv"),
    ("JSON Lines", "jsonl"),
    ("Playlist", "m3u8"),
    ("MARC 21 for a catalogue", "mrc"),
    ("MARCXML for a catalogue", "xml"),
)


def add_commands(window: MainWindow) -> None:
    menus = window.menus
    menus.add(
        "File", "&Import decisions…", lambda: _import(window), "Ctrl+I", when=window.has_pieces
    )
    menus.add("File", "&Export…", lambda: export_pieces(window), "Ctrl+E", when=window.has_pieces)


def _import(window: MainWindow) -> None:
    if file := pick_file(window, "Import decisions", SPREADSHEETS):
        _start_import(window, file, None)


def _start_import(
    window: MainWindow, file: Path, encoding: str | None, adds_genres: bool = False
) -> None:
    from genredesk.library.exchange.encodings import EncodingDoubtError
    from genredesk.library.exchange.importing import NewGenresError, import_csv
    from genredesk.ui.dialogs.encoding import EncodingDialog

    def work(library: Library) -> "ImportReport | EncodingDoubtError | NewGenresError":
        try:
            return import_csv(library, file, encoding, adds_genres=adds_genres)
        except (EncodingDoubtError, NewGenresError) as doubt:
            return doubt

    def done(outcome: "ImportReport | EncodingDoubtError | NewGenresError") -> None:
        if isinstance(outcome, EncodingDoubtError):
            EncodingDialog(window, file, outcome, partial(_start_import, window, file)).open()
        elif isinstance(outcome, NewGenresError):
            _offer_genres(
                window, outcome.names, lambda: _start_import(window, file, encoding, True)
            )
        else:
            _tell_import(window, file, outcome)

    window.session.start(Job("Importing", can_stop=False), work, done)


def _offer_genres(window: MainWindow, names: list[str], agreed: Callable[[], object]) -> None:
    text = "Nothing has been imported yet. If any of these is a slip, mend the file first."
    dialog = tell(window, f"The file names {counted(len(names), 'new genre')}", text, names)
    dialog.add_button("&Add them and import", dialog.accept)
    dialog.accepted.connect(agreed)


def _tell_import(window: MainWindow, file: Path, report: "ImportReport") -> None:
    words = f"{counted(report.matched, 'piece')} matched, and {report.changed:,} changed."
    if report.new_genres:
        words += f" New genres: {', '.join(report.new_genres[:20])}."
    if report.problems:
        words += f" Left out: {counted(len(report.problems), 'row')}."
    problems = (f"Line {line}: {cause}" for line, cause in report.problems)
    tell(window, f"Imported {display_path(file.name)}", words, problems)


def export_pieces(window: MainWindow) -> None:
    from genredesk.library.exchange.exporting import export

    ids, which = window.browser.target()
    file = pick_new_file(window, f"Export {which}", "GenreDesk export", EXPORTS)
    if file is None:
        return

    job = Job("Exporting", can_stop=False)

    def work(library: Library) -> Path | None:
        suggestions.refresh(library)
        return export(library, ids, file, partial(ProgressReporter(job.report).report, job.title))

    def done(kept: Path | None) -> None:
        words = f"Exported {counted(len(ids), 'piece')} to {display_path(file)}"
        backup = f"What it held before is kept as {display_path(kept.name)}" if kept else ""
        window.session.status_message.emit(joined(words, backup))

    window.session.start(job, work, done)
