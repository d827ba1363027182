"""The line above the table that leads from a scan to accepting, reviewing, writing and export."""

from collections.abc import Callable, Mapping
from enum import StrEnum

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QFrame, QSizePolicy

from genredesk.library.db.connection import Library
from genredesk.library.labels import accept
from genredesk.library.predictions import suggestions
from genredesk.library.search import browse
from genredesk.library.search.lists import SmartList
from genredesk.ui.session import LibraryExecutor, LibrarySession
from genredesk.ui.widgets.plain import Line, button, icon_button, row
from genredesk.wording import counted


class Step(StrEnum):
    ACCEPT = "Accept"
    REVIEW = "Review"
    WRITE = "Write tags"
    EXPORT = "Export"


_WORDS = {
    Step.ACCEPT: "GenreDesk is sure of {}.",
    Step.REVIEW: "Your ear is needed for {}.",
    Step.WRITE: "Your genre is missing from {}.",
    Step.EXPORT: "You have settled {}.",
}


class NextStep(QFrame):
    dismissed = Signal()

    def __init__(
        self, session: LibrarySession, commands: Mapping[Step, Callable[[], object]]
    ) -> None:
        super().__init__()
        self.setProperty("role", "steps")
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)
        self._session = session
        # Its own thread, since in a large library a search would have to wait for it.
        self.executor = LibraryExecutor("next step", session.library.path, session.failed, self)
        self.step: Step | None = None
        self._names = {step: button(step, commands[step]) for step in Step}
        for name in self._names.values():
            name.setProperty("role", "step")
        self.words = Line()
        self.words.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        self.go = button(Step.ACCEPT, lambda: self.step and commands[self.step](), primary=True)
        hide = icon_button("close", "Hide the next step", self.dismissed.emit)
        layout = row(*self._names.values(), self.words, 8, self.go, hide, spacing=2)
        layout.setContentsMargins(8, 5, 4, 5)
        self.setLayout(layout)
        self._show(None, 0)
        session.counted.connect(self._find_step)
        session.jobs_changed.connect(self._find_step)

    def showEvent(self, event: QShowEvent) -> None:
        self._find_step()

    def _find_step(self) -> None:
        counts = self._session.counts
        if counts is None or not self.isVisible():
            return
        lists = counts.lists
        if self._session.jobs:
            if self.step is None:
                self._show(None, 0)
                self.words.setText("Reading your music. Suggestions appear as it goes.")
        # The session refreshes stale suggestions, and then counts again.
        elif suggestions.is_fresh(self._session.library):
            self.executor.run(
                lambda: next_step(self.executor.library(), lists),
                lambda found: self._show(*found),
                latest=self,
            )

    def _show(self, step: Step | None, count: int) -> None:
        self.step, counts = step, self._session.counts
        steps = [one for one in Step if one != Step.WRITE or (counts and counts.has_recordings)]
        for one, name in self._names.items():
            name.setVisible(one in steps)
            name.setText(f"{steps.index(one) + 1}  {one}" if one in steps else one)
            name.setProperty("current", one == step)
            name.style().polish(name)
        things = counted(count, "file" if step == Step.WRITE else "piece")
        self.words.setText(_WORDS[step].format(things) if step else "")
        self.go.setEnabled(step is not None)
        self.go.setText(Step.REVIEW if step == Step.REVIEW else f"{step or Step.ACCEPT}…")


def next_step(library: Library, lists: Mapping[SmartList, int]) -> tuple[Step | None, int]:
    """With the number of pieces that it concerns."""
    to_review = browse.find(library, smart_list=SmartList.REVIEW)
    counts = {
        Step.ACCEPT: accept.preview(library, to_review).count if len(to_review) else 0,
        Step.REVIEW: len(to_review),
        Step.WRITE: lists[SmartList.UNWRITTEN],
        Step.EXPORT: lists[SmartList.DECIDED],
    }
    return next(((step, count) for step, count in counts.items() if count), (None, 0))
