"""The title, names and facets of one piece, or of many at once."""

from PySide6.QtWidgets import QFormLayout, QLineEdit, QWidget

from genredesk.errors import GenreDeskError
from genredesk.library.catalogue import correcting
from genredesk.library.fields.registry import CORRECTABLE, FIELDS
from genredesk.ui.dialogs.base import Dialog
from genredesk.ui.session import LibrarySession
from genredesk.ui.table.scope import IdArray
from genredesk.ui.widgets.plain import Label


class CorrectDialog(Dialog):
    def __init__(self, parent: QWidget, session: LibrarySession, ids: IdArray, which: str) -> None:
        super().__init__(parent, "Correct details", "Apply")
        self._session, self._ids = session, ids
        shared = correcting.shared_values(session.library, ids)
        self.lines = {name: QLineEdit(maxLength=correcting.LONGEST_VALUE) for name in CORRECTABLE}
        self._before = {name: FIELDS[name].text(shared) for name in shared}
        form = QFormLayout()
        for name, line in self.lines.items():
            line.setAccessibleName(FIELDS[name].label)
            line.setText(self._before.get(name, ""))
            line.setPlaceholderText("" if name in shared else "Several; each keeps its own")
            line.setCursorPosition(0)
            form.addRow(FIELDS[name].label, line)
        self._trouble = Label(role="warning")
        self._trouble.hide()
        self.add_button("Use the &file’s own", self._restore)
        self.set_body(Label(f"For {which}. Only the library changes."), form, self._trouble)
        self.lines["title"].setFocus()
        self.lines["title"].selectAll()

    def accept(self) -> None:
        typed = {
            name: line.text()
            for name, line in self.lines.items()
            if line.isModified() and (line.text().strip() or self._before.get(name))
        }
        try:
            values = correcting.parse(typed)
        except GenreDeskError as error:
            self._trouble.say(f"{error}.")
            return
        ids = self._ids
        if values:
            self._session.edit(lambda library: correcting.correct(library, ids, values))
        super().accept()

    def _restore(self) -> None:
        ids = self._ids
        self._session.edit(lambda library: correcting.restore(library, ids))
        super().accept()
