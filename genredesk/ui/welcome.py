"""What an empty library shows."""

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame

from genredesk.ui.theme import icon
from genredesk.ui.widgets.plain import STRETCH, Label, button, column, frame, row


class Welcome(QFrame):
    def __init__(self, add_folder: Callable[[], object], try_samples: Callable[[], object]) -> None:
        super().__init__()
        self.setProperty("role", "page")
        emblem = Label()
        emblem.setPixmap(icon("genredesk").pixmap(96, 96))
        lines = (
            emblem,
            Label("Drop your music here", "hero"),
            Label("Folders or files: recordings, MIDI, scores and lead sheets."),
        )
        promise = Label(
            "GenreDesk suggests a genre for each piece, says how sure it is, and shows why.\n"
            "Nothing leaves this computer, and no file changes until you ask to write tags.",
            "muted",
        )
        for line in (*lines, promise):
            line.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.add_folder = button("Add folder…", add_folder, primary=True)
        self.try_samples = button("Try the samples", try_samples)
        buttons = row(STRETCH, self.add_folder, self.try_samples, STRETCH, spacing=10)
        for each in (self.add_folder, self.try_samples):
            each.setAutoDefault(True)  # so that Enter presses it
        self.zone = frame("drop", column(STRETCH, *lines, 14, buttons, 22, promise, STRETCH))
        self.setLayout(column(self.zone, margin=36))
