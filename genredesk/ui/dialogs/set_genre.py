"""Genres and tags for a selection, an album, an artist or a folder at once."""

from PySide6.QtWidgets import QComboBox, QFormLayout, QWidget

from genredesk.library.labels.decisions import Decision, Mode
from genredesk.library.search.selection import Selection
from genredesk.ui.dialogs.base import Dialog
from genredesk.ui.session import LibrarySession
from genredesk.ui.table.columns import known_genres
from genredesk.ui.table.scope import IdArray
from genredesk.ui.widgets.names_edit import NamesEdit
from genredesk.ui.widgets.plain import Label

MODES = {
    "Replace what they have": Mode.SET,
    "Add to what they have": Mode.ADD,
    "Remove from what they have": Mode.REMOVE,
}


class SetGenreDialog(Dialog):
    def __init__(
        self, parent: QWidget, session: LibrarySession, pieces: Selection | IdArray, which: str
    ) -> None:
        super().__init__(parent, "Set genre and tags", "Apply")
        self._session, self._pieces = session, pieces
        self.genres = NamesEdit("Genres", lambda: known_genres(session.library))
        self.genres.setPlaceholderText("Separate several with ;")
        self.tags = NamesEdit("Tags", lambda: session.free_tags)
        self.mode = QComboBox()
        self.mode.setAccessibleName("How")
        self.mode.addItems(list(MODES))
        form = QFormLayout()
        form.addRow("&Genres", self.genres)
        form.addRow("&Tags", self.tags)
        form.addRow("&How", self.mode)
        hint = "An empty line changes nothing."
        self.set_body(Label(f"For {which}."), form, Label(hint, "hint"))
        for line in (self.genres, self.tags):
            line.entered.connect(self.accept)
        self.genres.setFocus()

    def accept(self) -> None:
        """It stays open if a new genre is declined, so that the slip can be mended."""
        decision = Decision(self.genres.names() or None, self.tags.names() or None)
        if any(decision):
            mode = MODES[self.mode.currentText()]
            self._session.decide(self._pieces, decision, mode, then=super().accept)
        else:
            super().accept()
