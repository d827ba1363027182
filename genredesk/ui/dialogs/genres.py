"""Adding, renaming, moving and merging the library's genres."""

from collections.abc import Callable

from PySide6.QtWidgets import QComboBox, QFormLayout, QLineEdit, QWidget

from genredesk.library.db.connection import Library
from genredesk.library.labels import genres
from genredesk.taxonomy.tree import Node
from genredesk.ui.dialogs.base import Dialog
from genredesk.ui.session import LibrarySession
from genredesk.ui.widgets.grid import Grid
from genredesk.ui.widgets.plain import STRETCH, Label, button, column, row


class GenresDialog(Dialog):
    def __init__(self, parent: QWidget, session: LibrarySession) -> None:
        super().__init__(parent, "Genres")
        self._session = session
        self.genres: Grid[Node] = Grid(
            "Genres", {"Genre": 0, "Domain": 14, "Pieces": 10}, self._cells
        )
        self.add = button("&Add…", lambda: GenreDialog(self, session, None).open())
        self.change = button("&Rename or move…", lambda: self._open(GenreDialog))
        self.merge = button("&Merge into…", lambda: self._open(MergeDialog))
        words = "A change holds across the whole library, and can be undone."
        actions = column(self.add, self.change, self.merge, STRETCH)
        self.set_body(Label(words, "muted"), row(self.genres, actions, spacing=12))
        self.resize(620, 540)
        self.genres.doubleClicked.connect(self.change.click)
        session.counted.connect(self._refresh)
        self._refresh()
        self.genres.setFocus()

    def _refresh(self) -> None:
        taxonomy = self._session.library.taxonomy
        listed = sorted(
            taxonomy.genres.values(), key=lambda genre: (genre.parent, genre.name.casefold())
        )
        chosen = self.genres.current
        self.genres.show_records(listed)
        slugs = [genre.slug for genre in listed]
        if chosen and chosen.slug in slugs:
            self.genres.selectRow(slugs.index(chosen.slug))

    def _cells(self, genre: Node) -> tuple[str, ...]:
        counts = self._session.counts
        count = counts.genres.get(genre.slug, 0) if counts else 0
        return (
            genre.name,
            self._session.library.taxonomy.name(genre.parent or genre.slug),
            f"{count:,}",
        )

    def _open(self, kind: Callable[[QWidget, LibrarySession, Node], Dialog]) -> None:
        if genre := self.genres.current:
            kind(self, self._session, genre).open()


class GenreDialog(Dialog):
    """A genre's name and domain. It stays open until the library has taken them."""

    def __init__(self, parent: QWidget, session: LibrarySession, genre: Node | None) -> None:
        super().__init__(parent, *(("Change genre", "Change") if genre else ("Add genre", "Add")))
        self._session, self._genre = session, genre
        self.name, self.domain = QLineEdit(genre.name if genre else ""), QComboBox()
        self.name.setAccessibleName("Name")
        self.domain.setAccessibleName("Domain")
        if genre is None:
            self.domain.addItem("Wherever its pieces are heard to belong", None)
        for slug, node in session.library.taxonomy.domains.items():
            self.domain.addItem(node.name, slug)
        self.domain.setCurrentIndex(self.domain.findData(genre.parent) if genre else 0)
        self.refusal = Label(role="warning")
        form = QFormLayout()
        form.addRow("&Name", self.name)
        form.addRow("&Domain", self.domain)
        self.set_body(form, self.refusal)
        self.name.setFocus()
        self.name.selectAll()

    def accept(self) -> None:
        genre, name, domain = self._genre, self.name.text(), self.domain.currentData()

        def change(library: Library) -> None:
            if genre is None:
                genres.add(library, name, domain)
                return
            if name != genre.name:
                genres.rename(library, genre.slug, name)
            if domain != genre.parent:
                genres.move(library, genre.slug, domain)

        self.setEnabled(False)
        self._session.edit(
            change, lambda _: self.done(self.DialogCode.Accepted), failed=self._refuse
        )

    def reject(self) -> None:
        if self.isEnabled():
            super().reject()

    def _refuse(self, error: BaseException) -> None:
        self.setEnabled(True)
        self.refusal.setText(str(error))
        self.name.setFocus()


class MergeDialog(Dialog):
    def __init__(self, parent: QWidget, session: LibrarySession, genre: Node) -> None:
        super().__init__(parent, "Merge genres", "Merge")
        self._session, self._genre = session, genre
        self.target = QComboBox()
        self.target.setAccessibleName("Genre to merge into")
        for other in sorted(session.library.taxonomy.genres.values(), key=lambda other: other.name):
            if other.slug != genre.slug:
                self.target.addItem(other.name, other.slug)
        words = f"Every decision and suggestion of {genre.name} becomes:"
        self.set_body(Label(words), self.target)
        self.accepted.connect(self._merge)
        self.target.setFocus()

    def _merge(self) -> None:
        slug, target = self._genre.slug, self.target.currentData()
        self._session.edit(lambda library: genres.merge(library, slug, target))
