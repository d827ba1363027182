"""Choosing a spreadsheet's encoding by how its letters look."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtWidgets import QComboBox, QPlainTextEdit, QWidget

from genredesk.library.exchange.encodings import SPREADSHEET_CODE_PAGES, EncodingDoubtError, shown
from genredesk.paths import display_path
from genredesk.ui.dialogs.base import Dialog
from genredesk.ui.widgets.plain import Label


class EncodingDialog(Dialog):
    def __init__(
        self,
        parent: QWidget,
        file: Path,
        doubt: EncodingDoubtError,
        chosen: Callable[[str], object],
    ) -> None:
        super().__init__(parent, "Are these the right letters?", "Import")
        self._samples = doubt.samples
        self.encodings = QComboBox()
        self.encodings.setAccessibleName("Encoding")
        for encoding in dict.fromkeys([*doubt.encodings, *SPREADSHEET_CODE_PAGES]):
            script = SPREADSHEET_CODE_PAGES.get(encoding, "Unicode")
            self.encodings.addItem(f"{script} ({encoding})", encoding)
        self.letters = QPlainTextEdit(readOnly=True, tabChangesFocus=True)
        self.letters.setAccessibleName("Letters")
        self.letters.setFixedHeight(10 * self.fontMetrics().lineSpacing())
        words = (
            f"{display_path(file.name)} does not say how its letters are encoded, and nothing has"
            " been imported yet. Choose the encoding in which they read rightly."
        )
        self.set_body(Label(words, "muted"), self.encodings, self.letters)
        self.encodings.currentIndexChanged.connect(self._show)
        self.accepted.connect(lambda: chosen(self.encodings.currentData()))
        self.encodings.setFocus()
        self._show()

    def _show(self) -> None:
        encoding = self.encodings.currentData()
        lines = (f"Line {line}: {shown(text, encoding)}" for line, text in self._samples.items())
        self.letters.setPlainText("\n".join(lines))
