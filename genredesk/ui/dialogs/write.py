"""Writing genres to files, after a preview of each file's old and new value."""

from collections import Counter

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QButtonGroup, QCheckBox, QComboBox, QGridLayout, QRadioButton

from genredesk.jobs.write import job as write
from genredesk.jobs.write.job import Plan, PlannedWrite, Result
from genredesk.jobs.write.modes import Options, Status, WriteMode
from genredesk.paths import display_path
from genredesk.ui.dialogs.base import Dialog, tell
from genredesk.ui.dialogs.history import FileJob
from genredesk.ui.session import Job
from genredesk.ui.table.scope import IdArray
from genredesk.ui.widgets.grid import Grid
from genredesk.ui.widgets.names_edit import join_names
from genredesk.ui.widgets.plain import STRETCH, Label, row
from genredesk.ui.window import MainWindow
from genredesk.wording import counted, joined

MODES = {
    WriteMode.FILL: "&Fill empty tags only",
    WriteMode.ADD: "&Add to the file’s genres",
    WriteMode.REPLACE: "&Replace the file’s genres",
}
# In the order listed.
OUTCOMES = {
    Status.BLOCKED: "Cannot be written",
    Status.WRITE: "Will be written",
    Status.KEPT: "Keeps its own genre",
    Status.SAME: "Already right",
}
SEPARATORS = (Options().separator, ",", "/", "|")
GLIMPSE_EVERY = 100  # milliseconds
GLIMPSED_ROWS = 2000


class WriteDialog(Dialog):
    def __init__(self, window: MainWindow, ids: IdArray, which: str) -> None:
        super().__init__(window, "Write genres to files", "Write")
        self._window, self._ids = window, ids
        self._planning: Job | None = None
        self._plan: Plan | None = None
        self._seen: dict[int, write.Seen] = {}
        self._found: list[PlannedWrite] = []  # so far; the planning thread adds to it
        self._glimpse = QTimer(self, interval=GLIMPSE_EVERY)
        self._glimpse.timeout.connect(self._show_first)
        self.modes = {mode: QRadioButton(text) for mode, text in MODES.items()}
        self.modes[WriteMode.FILL].setChecked(True)
        group = QButtonGroup(self)
        for choice in self.modes.values():
            group.addButton(choice)
        self.keep_dates = QCheckBox("&Keep the files’ dates")
        self.split_links = QCheckBox("Write &hard-linked files too")
        self.split_links.setToolTip("This parts each from its twin, which keeps the old tag")
        self.with_domain = QCheckBox("Put the &domain first")
        self.with_domain.setToolTip("Jazz, then Bop")
        self.joined = QCheckBox("&Join several genres into one value, with")
        self.joined.setToolTip("For older players. Formats that have no lists are always joined")
        self.separator = QComboBox()
        self.separator.addItems(SEPARATORS)
        self.separator.setAccessibleName("Separator")
        widths = {"File": 0, "Now": 15, "After": 15, "Outcome": 22, "Tag blocks": 13}
        self.files: Grid[PlannedWrite] = Grid("Preview", widths, _cells)
        self.outcome, self._others = Label(role="verdict"), Label(role="muted")
        words = f"For {which}. Only the genre tag changes, and it can be undone."
        options = QGridLayout()
        options.setHorizontalSpacing(24)
        options.setVerticalSpacing(0)
        options.addWidget(self.with_domain, 0, 0)
        options.addWidget(self.keep_dates, 1, 0)
        options.addLayout(row(self.joined, self.separator, STRETCH, spacing=4), 0, 1)
        options.addWidget(self.split_links, 1, 1)
        options.setColumnStretch(1, 1)
        self.set_body(
            Label(words, "muted"),
            row(*self.modes.values(), STRETCH, spacing=20),
            self.files,
            options,
            self.outcome,
            self._others,
        )
        self.resize(1000, 600)
        group.buttonToggled.connect(lambda _, is_checked: self._preview() if is_checked else None)
        for option in self.findChildren(QCheckBox):
            option.toggled.connect(self._preview)
        self.separator.currentIndexChanged.connect(self._preview)
        self.accepted.connect(self._write)
        self.finished.connect(self._stop_planning)
        self.modes[WriteMode.FILL].setFocus()
        self._preview()

    def _stop_planning(self) -> None:
        if self._planning:
            self._planning.control.cancel()
        self._planning = None
        self._glimpse.stop()

    def _preview(self) -> None:
        self._stop_planning()
        self._plan = None
        self.default.setEnabled(False)
        self.outcome.setText("Reading the files’ tags…")
        ids, seen, job = self._ids, self._seen, Job("Previewing", can_stop=False)
        options = Options(
            mode=next(mode for mode, choice in self.modes.items() if choice.isChecked()),
            keep_dates=self.keep_dates.isChecked(),
            separator=self.separator.currentText(),
            split_links=self.split_links.isChecked(),
            joined=self.joined.isChecked(),
            with_domain=self.with_domain.isChecked(),
        )
        found: list[PlannedWrite] = []
        self._planning, self._found = job, found
        self.files.show_records([])
        self._others.clear()
        self._glimpse.start()
        self._window.session.start(
            job,
            lambda library: write.plan(
                library, ids, options, job.control, job.report, seen=seen, on_entries=found.extend
            ),
            lambda plan: self._show(plan) if job is self._planning else None,
        )

    def _show_first(self) -> None:
        if self.files.model().rowCount() < min(len(self._found), GLIMPSED_ROWS):
            self.files.show_records(self._found[:GLIMPSED_ROWS])
        self.outcome.setText(f"Reading the files’ tags… {len(self._found):,} so far")

    def _show(self, plan: Plan) -> None:
        self._glimpse.stop()
        self._plan = plan
        self.files.show_records([entry for status in OUTCOMES for entry in plan.having(status)])
        counts = Counter(entry.status for entry in plan.entries)
        files = counted(counts[Status.WRITE], "file")
        self.outcome.setText(
            f"{files} will change" if counts[Status.WRITE] else "No file will change"
        )
        others = {
            "Cannot be written": counts[Status.BLOCKED],
            "Keep their own genre": counts[Status.KEPT],
            "Already right": counts[Status.SAME],
            "Scores, MIDI files and disc images, which are never changed": plan.scores,
        }
        words = joined(*(f"{label}: {count:,}" for label, count in others.items() if count))
        advice = "Only your own genres are written. Accept or review some suggestions first."
        if counts[Status.KEPT] and self.modes[WriteMode.FILL].isChecked():
            words += "\nTo change the files that have another genre, choose Add or Replace above."
        self._others.setText(words if plan.entries or plan.scores else advice)
        self.default.setText(f"Write {files}" if counts[Status.WRITE] else "Write")
        self.default.setEnabled(counts[Status.WRITE] > 0)

    def _write(self) -> None:
        window, plan, job = self._window, self._plan, FileJob("Writing")
        assert plan is not None
        window.pane.listening.stop()
        window.session.start(
            job,
            lambda library: write.write(library, plan, job.control, job.report),
            lambda result: _tell_result(window, result),
        )


def _cells(entry: PlannedWrite) -> tuple[str, ...]:
    outcome = f"Cannot: {entry.cause}" if entry.cause else OUTCOMES[entry.status]
    after = join_names(entry.new) if entry.status == Status.WRITE else ""
    name = display_path(entry.path.relative_to(entry.path.parent.parent))
    return name, join_names(entry.old) or "–", after, outcome, ", ".join(entry.blocks)


def _tell_result(window: MainWindow, result: Result) -> None:
    words = f"Wrote the genre of {counted(len(result.written), 'file')}"
    window.session.status_message.emit(f"Stopped. {words}" if result.cancelled else words)
    if result.failures:
        tell(
            window,
            f"{counted(len(result.failures), 'file')} could not be written",
            f"{words}. The others are unchanged, and wait in the list “Not yet written”.",
            map(str, result.failures),
        )
