"""The person's own genres, tags and note, for one piece or for many."""

from PySide6.QtWidgets import QApplication, QLineEdit, QWidget

from genredesk.library.labels import decisions
from genredesk.library.labels.decisions import Decision, Mode, Origin
from genredesk.library.search.browse import Row
from genredesk.ui.session import LibrarySession
from genredesk.ui.table.columns import genre_names, known_genres
from genredesk.ui.table.scope import NO_IDS, IdArray
from genredesk.ui.widgets.names_edit import NamesEdit, join_names
from genredesk.ui.widgets.plain import Label, button, column, row


class TagEditor(QWidget):
    """What is typed is saved on Enter, on leaving the line, and before another piece is shown."""

    def __init__(self, session: LibrarySession) -> None:
        super().__init__()
        self._session = session
        self._ids = NO_IDS
        self.genres = NamesEdit("Your genre", lambda: known_genres(session.library))
        self.tags = NamesEdit("Tags", lambda: session.free_tags)
        self.note = QLineEdit()
        self.note.setAccessibleName("Note")
        for line in (self.genres, self.tags):
            line.setToolTip("Separate several with a semicolon")
        self.confirm = button("Confirm", self._confirm)
        self.confirm.setToolTip("Make the best guess your genre")
        self.note.setPlaceholderText("Note")
        genre = row(Label("Your genre", wrap=False), 2, self.genres, self.confirm, spacing=5)
        self.setLayout(column(genre, row(self.tags, self.note, spacing=5), spacing=5))
        self.setContentsMargins(14, 8, 14, 8)
        for line in (self.genres, self.tags):
            line.entered.connect(self.save)
        for each in (self.genres, self.tags, self.note):
            each.editingFinished.connect(self._left)

    def show_pieces(self, ids: IdArray, only: Row | None) -> None:
        if only is None or self._ids.tolist() != [only.id]:
            self._turn_to(ids)
        self.confirm.setVisible(only is not None and only.genre is not None and _can_confirm(only))
        self.note.setVisible(only is not None)
        if only is None:
            self.genres.setPlaceholderText(f"Set for all {len(ids):,}")
            self.tags.setPlaceholderText(f"Add tags to all {len(ids):,}")
            return
        taxonomy = self._session.library.genre_state.all
        self.genres.setPlaceholderText(f"{taxonomy.name(only.genre)}?" if only.genre else "")
        self.tags.setPlaceholderText("Tags")
        for line, text in (
            (self.genres, join_names(genre_names(only.genres, taxonomy))),
            (self.tags, join_names(only.tags)),
            (self.note, only.note),
        ):
            if not line.isModified() and line.text() != text:
                line.setText(text)
                line.setCursorPosition(0)

    def _turn_to(self, ids: IdArray) -> None:
        if len(ids) != len(self._ids) or (ids != self._ids).any():
            self.save()
            self._ids = ids
            self.genres.popup.hide()
            self.tags.popup.hide()
            for line in (self.genres, self.tags, self.note):
                line.setText("")  # clear() would count as the person's edit

    def save(self) -> None:
        is_one = len(self._ids) == 1
        # An emptied line clears one piece's genres, but never those of many.
        if self.genres.isModified() and (is_one or self.genres.names()):
            self._session.decide(self._ids, Decision(self.genres.names()))
        if self.tags.isModified():
            mode = Mode.SET if is_one else Mode.ADD
            self._session.decide(self._ids, Decision(tags=self.tags.names()), mode)
        if self.note.isModified():
            self._session.decide(self._ids, Decision(note=self.note.text()))
        for line in (self.genres, self.tags, self.note):
            line.setModified(False)

    def _left(self) -> None:
        # Looking something up in another program does not finish a half-typed name.
        if self.isActiveWindow() or QApplication.activeModalWidget():
            self.save()

    def _confirm(self) -> None:
        ids = self._ids
        self._session.edit(lambda library: decisions.confirm(library, ids))


def _can_confirm(piece: Row) -> bool:
    if piece.genres == (piece.genre,):
        return piece.origin == Origin.ACCEPTED
    return piece.genres in ((), (piece.domain,))
