"""The bottom of the window: what was last done, and each running job."""

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QProgressBar, QStatusBar, QWidget

from genredesk.ui.session import Job, LibrarySession
from genredesk.ui.widgets.plain import Label, Line, icon_button, relabel, row
from genredesk.wording import joined, time_left

MESSAGE_SECONDS = 15


class JobProgress(QWidget):
    def __init__(self, job: Job) -> None:
        super().__init__()
        self._job = job
        self.words = Label(job.title, "muted", wrap=False)
        self._bar = QProgressBar(textVisible=False, maximum=0)
        self._bar.setFixedWidth(150)
        self._bar.setAccessibleName(job.title)
        self.pause = icon_button("pause", "Pause", self.pause_or_resume)
        self.cancel = icon_button("close", "Cancel", job.control.cancel)
        self.setLayout(row(self.words, 8, self._bar, 4, self.pause, self.cancel, spacing=2))
        for control in (self.pause, self.cancel):
            control.setVisible(job.can_stop)
        timer = QTimer(self, interval=200)
        timer.timeout.connect(self._show_progress)
        timer.start()

    def pause_or_resume(self) -> None:
        control = self._job.control
        control.resume() if control.paused else control.pause()
        self._show_progress()

    def _show_progress(self) -> None:
        control, progress = self._job.control, self._job.progress
        relabel(self.pause, *(("play", "Resume") if control.paused else ("pause", "Pause")))
        stage = progress.stage if progress else self._job.title
        stage = "Stopping…" if control.cancelled else "Paused" if control.paused else stage
        if progress is None or not progress.total:
            self.words.setText(stage)
            return
        self._bar.setRange(0, progress.total)
        self._bar.setValue(progress.done)
        words = [stage, f"{progress.done:,} of {progress.total:,}"]
        if progress.seconds_left and not control.paused:
            rate = f"{progress.rate:,.0f}" if progress.rate >= 3 else f"{progress.rate:.1f}"
            words += [f"{rate} a second", time_left(progress.seconds_left)]
        self.words.setText(joined(*words))


class ProgressStrip(QStatusBar):
    def __init__(self, session: LibrarySession) -> None:
        super().__init__()
        self._session = session
        self.jobs: dict[Job, JobProgress] = {}
        self.message = Line()
        self.message.setContentsMargins(10, 0, 0, 0)
        self.message.setFixedHeight(self.fontMetrics().height() + 10)
        self.addWidget(self.message, 1)
        self.setSizeGripEnabled(False)
        self._fade = QTimer(self, singleShot=True, interval=MESSAGE_SECONDS * 1000)
        self._fade.timeout.connect(lambda: self.message.setText(""))
        session.status_message.connect(self._say)
        session.jobs_changed.connect(self._show_jobs)

    def _say(self, text: str) -> None:
        self.message.setText(text)
        self._fade.start()

    def _show_jobs(self) -> None:
        for job in self.jobs.keys() - self._session.jobs.keys():
            ended = self.jobs.pop(job)
            self.removeWidget(ended)
            ended.deleteLater()
        for job in self._session.jobs.keys() - self.jobs.keys():
            self.jobs[job] = JobProgress(job)
            self.addPermanentWidget(self.jobs[job])
