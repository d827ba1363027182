"""A line across the top of the window that offers something, and does not interrupt."""

from collections.abc import Callable

from PySide6.QtWidgets import QFrame

from genredesk.ui.widgets.plain import Label, button, icon_button, row


class Notice(QFrame):
    def __init__(self, text: str, verb: str, agreed: Callable[[], object]) -> None:
        super().__init__()
        self.setProperty("role", "notice")
        self.words = Label(text)
        self.agree = button(verb, agreed)
        self.dismiss = icon_button("close", "Dismiss", self.deleteLater)
        self.agree.clicked.connect(self.deleteLater)
        layout = row(self.words, self.agree, self.dismiss)
        layout.setContentsMargins(14, 5, 8, 5)
        layout.setStretch(0, 1)
        self.setLayout(layout)
