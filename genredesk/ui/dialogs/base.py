"""The frame that every dialog shares, and the simplest dialogs."""

from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QApplication,
    QDialog,
    QDialogButtonBox,
    QFileDialog,
    QPlainTextEdit,
    QPushButton,
    QWidget,
)

from genredesk.ui.widgets.plain import Item, Label, button, column

SPREADSHEETS = "Spreadsheets (*.csv *.tsv *.txt);;All files (*)"  # as `pick_file` takes kinds


class Dialog(QDialog):
    """A heading, a body and buttons. With a `verb` it can be accepted; without, only closed."""

    def __init__(self, parent: QWidget | None, title: str, verb: str = "") -> None:
        super().__init__(parent)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setWindowTitle(title)
        self.setMinimumWidth(480)
        self.heading = Label(title, "title")
        self.buttons = QDialogButtonBox()
        self.buttons.accepted.connect(self.accept)
        self.buttons.rejected.connect(self.reject)
        standard = QDialogButtonBox.StandardButton
        self.default = self.buttons.addButton(standard.Cancel if verb else standard.Close)
        if verb:
            self.default = self.buttons.addButton(verb, QDialogButtonBox.ButtonRole.AcceptRole)
            self.default.setProperty("primary", True)
        self.default.setDefault(True)

    def set_body(self, *items: Item) -> None:
        self.setLayout(column(self.heading, *items, 6, self.buttons, margin=20, spacing=10))

    def open(self) -> None:
        # Qt would make room for the labels as they wrap at their narrowest.
        if not self.testAttribute(Qt.WidgetAttribute.WA_Resized):
            self.ensurePolished()
            self.resize(self.minimumWidth(), self.heightForWidth(self.minimumWidth()))
        super().open()

    def add_button(self, text: str, pressed: Callable[[], object]) -> QPushButton:
        added = button(text, pressed)
        self.buttons.addButton(added, QDialogButtonBox.ButtonRole.ActionRole)
        return added


def tell(parent: QWidget | None, title: str, text: str, details: Iterable[str] = ()) -> Dialog:
    # News from the background may come while another dialog is open, and goes on top of it.
    dialog = Dialog(QApplication.activeModalWidget() or parent, title)
    if lines := "\n".join(details):
        box = QPlainTextEdit(readOnly=True, tabChangesFocus=True)
        box.setPlainText(lines)
        box.setAccessibleName("Details")
        dialog.add_button("Copy &details", lambda: QApplication.clipboard().setText(lines))
        dialog.set_body(Label(text), box)
        dialog.resize(680, 400)
    else:
        dialog.set_body(Label(text))
    dialog.default.setFocus()
    dialog.open()
    return dialog


def ask(parent: QWidget, title: str, text: str, verb: str, agreed: Callable[[], object]) -> None:
    dialog = Dialog(parent, title, verb)
    dialog.set_body(Label(text))
    dialog.accepted.connect(agreed)
    dialog.default.setFocus()
    dialog.open()


def pick_folder(parent: QWidget, title: str) -> Path | None:
    chosen = QFileDialog.getExistingDirectory(parent, title)
    return Path(chosen) if chosen else None


def pick_file(parent: QWidget, title: str, kinds: str) -> Path | None:
    chosen, _ = QFileDialog.getOpenFileName(parent, title, filter=kinds)
    return Path(chosen) if chosen else None


def pick_new_file(
    parent: QWidget, title: str, stem: str, kinds: Sequence[tuple[str, str]]
) -> Path | None:
    """`kinds` pairs a description with its extension, which a name without one is given."""
    extensions = {f"{name} (*.{extension})": extension for name, extension in kinds}
    dialog = QFileDialog(parent, title, filter=";;".join(extensions))
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    dialog.selectFile(stem)
    dialog.setDefaultSuffix(kinds[0][1])
    dialog.filterSelected.connect(lambda kind: dialog.setDefaultSuffix(extensions[kind]))
    chosen = Path(dialog.selectedFiles()[0]) if dialog.exec() else None
    dialog.deleteLater()
    return chosen
