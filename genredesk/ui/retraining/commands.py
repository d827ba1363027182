"""Retraining, the models, trusted tags and More like this."""

from typing import TYPE_CHECKING

from genredesk.library.db.connection import Library
from genredesk.library.labels import training_labels
from genredesk.library.search import browse
from genredesk.ui.dialogs.base import ask
from genredesk.ui.retraining.jobs import ModelJob, is_free
from genredesk.ui.window import MainWindow
from genredesk.wording import counted

if TYPE_CHECKING:
    from genredesk.jobs.retrain.job import Retrained


def add_commands(window: MainWindow) -> None:
    menus, session = window.menus, window.session

    def can_retrain() -> bool:
        return window.has_pieces() and is_free(session)

    action = menus.add("Model", "&Retrain", lambda: _retrain(window), "Ctrl+T", when=can_retrain)
    menus.add_to_toolbar(action, "retrain", "Retrain", "Learn from your decisions")
    menus.add("Model", "&Models…", lambda: _show_models(window), "Ctrl+Shift+M")
    similar = menus.add(
        "Model",
        "More &like this",
        lambda: _more_like_this(window),
        "Ctrl+L",
        when=lambda: window.pane.piece and window.pane.piece.genre,
    )
    window.browser.table.addAction(similar)
    menus["Model"].addSeparator()
    trust = menus.add(
        "Model", "Learn from these ta&gs…", lambda: _trust(window), when=window.has_pieces
    )
    window.sidebar.addAction(trust)
    menus.add(
        "Model",
        "&Stop learning from these tags",
        lambda: _distrust(window),
        when=lambda: training_labels.has_trusted(session.library),
    )
    menus["Model"].addSeparator()


def _retrain(window: MainWindow) -> None:
    job = ModelJob("Retraining")

    def work(library: Library) -> "Retrained":
        from genredesk.jobs.retrain.job import retrain

        return retrain(library, job.control.checkpoint, job.report, nice=True)

    def show(retrained: "Retrained") -> None:
        from genredesk.ui.retraining.report import ReportDialog

        ReportDialog(window, retrained).open()

    window.session.start(job, work, show)


def _show_models(window: MainWindow) -> None:
    from genredesk.ui.retraining.models import ModelsDialog

    ModelsDialog(window).open()


def _more_like_this(window: MainWindow) -> None:
    ids = window.selection()
    title = browse.rows(window.session.library, ids[:1])[0].title if len(ids) == 1 else ""

    def work(library: Library) -> list[int]:
        from genredesk.jobs.similar import more_like

        return more_like(library, ids)

    def show(found: list[int]) -> None:
        window.show_only(f"More like {title or counted(len(ids), 'piece')}", found)

    window.session.read(work, show, latest=_more_like_this)


def _trust(window: MainWindow) -> None:
    ids, which = window.browser.target()

    def said(trusted: training_labels.Trusted) -> None:
        words = f"Retraining will learn from the tags of {counted(trusted.pieces, 'piece')}"
        if trusted.new_genres:
            words += f". New genres: {', '.join(trusted.new_genres[:8])}"
        window.session.status_message.emit(words)
        window.menus.refresh()

    ask(
        window,
        "Learn from these tags",
        f"Retraining will take the genre tags of {which} to be right, except where you have"
        f" decided otherwise. A tag on {training_labels.LEAST_FOR_A_GENRE} or more of them"
        " that names no genre becomes one.",
        "Trust the tags",
        lambda: window.session.edit(lambda library: training_labels.trust(library, ids), said),
    )


def _distrust(window: MainWindow) -> None:
    ids, _ = window.browser.target()

    def said(count: int) -> None:
        window.session.status_message.emit(
            f"No longer trusted: the tags of {counted(count, 'piece')}"
        )
        window.menus.refresh()

    window.session.edit(lambda library: training_labels.distrust(library, ids), said)
