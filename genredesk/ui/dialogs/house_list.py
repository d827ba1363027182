"""Choosing a house list: a ready one, or a file."""

from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QApplication, QWidget

from genredesk.library.db.connection import Library
from genredesk.library.labels.house_list import ListReport
from genredesk.paths import display_path
from genredesk.ui.dialogs.base import SPREADSHEETS, ask, pick_file, tell
from genredesk.ui.session import LibrarySession


def choose_ready_list(window: QWidget, session: LibrarySession, stem: str, title: str) -> None:
    from genredesk.library.exchange.house_list_file import use_ready_list

    ask(
        QApplication.activeModalWidget() or window,
        f"Use {title} genres?",
        "Suggestions and decisions are put into their terms. No file changes until you write"
        " tags, and this can be undone.",
        "Use them",
        lambda: session.edit(
            partial(use_ready_list, stem=stem), partial(_tell, window, f"Now using {title} genres")
        ),
    )


def choose_list_file(window: QWidget, session: LibrarySession) -> None:
    if file := pick_file(
        QApplication.activeModalWidget() or window, "Import a house list", SPREADSHEETS
    ):
        _import(window, session, file, None)


def _import(window: QWidget, session: LibrarySession, file: Path, encoding: str | None) -> None:
    from genredesk.library.exchange.encodings import EncodingDoubtError
    from genredesk.library.exchange.house_list_file import import_list
    from genredesk.ui.dialogs.encoding import EncodingDialog

    def work(library: Library) -> ListReport | EncodingDoubtError:
        try:
            return import_list(library, file, encoding)
        except EncodingDoubtError as doubt:
            return doubt

    def done(outcome: ListReport | EncodingDoubtError) -> None:
        if isinstance(outcome, EncodingDoubtError):
            parent = QApplication.activeModalWidget() or window
            EncodingDialog(parent, file, outcome, partial(_import, window, session, file)).open()
        else:
            _tell(window, f"Imported {display_path(file.name)}", outcome)

    session.edit(work, done)


def _tell(window: QWidget, title: str, report: ListReport) -> None:
    tell(window, title, "\n\n".join(report.sentences()), report.notes)
