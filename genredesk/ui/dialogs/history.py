"""The steps of history, any of which can be undone or done again."""

import time
from functools import partial

from genredesk.library import undo as undoing
from genredesk.library.db import history
from genredesk.library.db.connection import Library
from genredesk.library.db.history import WRITE, Batch
from genredesk.library.undo import Replayed
from genredesk.library.writes.replay import Watch
from genredesk.ui.dialogs.base import Dialog, ask, tell
from genredesk.ui.session import Job, LibrarySession
from genredesk.ui.widgets.grid import Grid
from genredesk.ui.widgets.plain import Label
from genredesk.ui.window import MainWindow
from genredesk.wording import batch_words, counted, joined
from genredesk.workers.progress import Cancelled, ProgressReporter


class FileJob(Job):
    """A job that changes files. Only one runs at a time."""


def is_writing(session: LibrarySession) -> bool:
    return any(isinstance(job, FileJob) for job in session.jobs)


def replay(
    window: MainWindow, *, undo: bool, batch: Batch | None = None, skip: bool = False
) -> None:
    """Undoes or redoes a step; by default, the last one once all pending edits are in."""
    session = window.session

    turn = partial(undoing.undo if undo else undoing.redo, skip=skip)

    def unless_files(library: Library) -> Replayed | Batch | None:
        chosen = batch or (history.next_undo if undo else history.next_redo)(library)
        return chosen if chosen is None or chosen.kind == WRITE else turn(library, chosen.id)

    def turn_files(library: Library, chosen: Batch, job: Job) -> Replayed | Cancelled | None:
        try:
            return turn(library, chosen.id, _watch(job))
        except Cancelled as stopped:
            return stopped

    def finish(outcome: Replayed | Batch | Cancelled | None) -> None:
        if isinstance(outcome, Cancelled):
            session.status_message.emit(
                f"Stopped. {'Undo' if undo else 'Redo'} it again for the other files"
            )
        elif outcome is None:
            session.status_message.emit(f"There is nothing to {'undo' if undo else 'redo'}")
        elif isinstance(outcome, Replayed) and not outcome.is_done:
            _offer_to_skip(window, outcome, undo)
        elif isinstance(outcome, Replayed):
            session.status_message.emit(
                joined("Undone" if undo else "Redone", batch_words(outcome.batch))
            )
            if outcome.problems and not skip:
                text = "The rest was " + ("undone." if undo else "done again.")
                tell(window, "Some things were left as they are", text, outcome.problems)
        elif not is_writing(session):
            window.pane.listening.stop()
            job = FileJob("Restoring tags" if undo else "Writing tags")
            session.start(job, lambda library: turn_files(library, outcome, job), finish)

    session.edit(unless_files, finish)


def undo_since(window: MainWindow, first: Batch) -> None:
    """Undoes a step and all later ones. Stopped halfway, it keeps what it has undone."""
    job = FileJob("Undoing")

    def work(library: Library) -> list[Replayed]:
        steps = []
        for step in undoing.undo_since(library, first.id, _watch(job)):
            steps.append(step)
            job.control.checkpoint()
        return steps

    def finish(steps: list[Replayed]) -> None:
        undone = counted(sum(step.is_done for step in steps), "step")
        window.session.status_message.emit(joined("Undone", undone))
        if steps and not steps[-1].is_done:
            _offer_to_skip(window, steps[-1], undo=True)
        elif problems := [problem for step in steps for problem in step.problems]:
            tell(window, "Some things were left as they are", "The rest was undone.", problems)

    window.pane.listening.stop()
    window.session.start(job, work, finish)


def _watch(job: Job) -> Watch:
    reporter = ProgressReporter(job.report)

    def watch(done: int, total: int) -> None:
        job.control.checkpoint()
        reporter.report(job.title, done, total)

    return watch


def _offer_to_skip(window: MainWindow, outcome: Replayed, undo: bool) -> None:
    verb = "undo" if undo else "redo"
    text = (
        f"These could not be restored, so the next {verb} tries them again."
        " Skip them to leave them as they are."
    )
    dialog = tell(window, f"The step is not {verb}ne yet", text, outcome.problems)

    def skip() -> None:
        dialog.close()
        replay(window, undo=undo, batch=outcome.batch, skip=True)

    dialog.add_button("&Skip them", skip)


class HistoryDialog(Dialog):
    def __init__(self, window: MainWindow) -> None:
        super().__init__(window, "History")
        self._window = window
        self.steps: Grid[Batch] = Grid("Steps", {"When": 18, "What": 0, "State": 10}, _cells)
        self.turn = self.add_button("&Undo this step", self._turn)
        self.back = self.add_button("Undo &back to here…", self._undo_since)
        words = "Any step can be undone, written tags too. What has changed again since stays."
        self.set_body(Label(words, "muted"), self.steps)
        self.resize(820, 480)
        self.steps.selectionModel().selectionChanged.connect(self._label_button)
        window.session.changed.connect(self._refresh)
        window.session.jobs_changed.connect(self._label_button)
        self._refresh()
        self.steps.setFocus()

    def _refresh(self) -> None:
        self._batches = history.batches(self._window.session.library, 2000)
        self.steps.show_records(self._batches)
        self._label_button()

    def _label_button(self) -> None:
        step = self.steps.current
        self.turn.setEnabled(step is not None and not is_writing(self._window.session))
        self.turn.setText("&Redo this step" if step and step.undone else "&Undo this step")
        self.back.setEnabled(self.turn.isEnabled() and len(self._since_current()) > 1)

    def _since_current(self) -> list[Batch]:
        first = self.steps.current
        return [one for one in self._batches if first and one.id >= first.id and not one.undone]

    def _undo_since(self) -> None:
        steps = self._since_current()
        files = sum(step.count for step in steps if step.kind == WRITE)
        text = f"“{batch_words(steps[-1])}” and every later step are undone. Each can be redone."
        text += f" The tags written to {counted(files, 'file')} are put back." * bool(files)
        title = f"Undo {counted(len(steps), 'step')}?"
        ask(self, title, text, "Undo them", lambda: undo_since(self._window, steps[-1]))

    def _turn(self) -> None:
        if step := self.steps.current:
            replay(self._window, undo=not step.undone, batch=step)


def _cells(batch: Batch) -> tuple[str, ...]:
    when = time.strftime("%Y-%m-%d %H:%M", time.localtime(batch.time))
    return when, batch_words(batch), "Undone" if batch.undone else ""
