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
            "Genres", {"Genre": 0, "Under": 16, "Pieces": 10}, self._cells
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
        self._taxonomy = self._session.library.taxonomy
        listed = [node for node in self._taxonomy.nodes.values() if node.parent]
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
            self._taxonomy.name(genre.parent or genre.slug),
            f"{count:,}",
        )

    def _open(self, kind: Callable[[QWidget, LibrarySession, Node], Dialog]) -> None:
        if genre := self.genres.current:
            kind(self, self._session, genre).open()


class GenreDialog(Dialog):
    """A genre's name and place. It stays open until the library has taken them."""

    def __init__(self, parent: QWidget, session: LibrarySession, genre: Node | None) -> None:
        super().__init__(parent, *(("Change genre", "Change") if genre else ("Add genre", "Add")))
        self._session, self._genre = session, genre
        self.name, self.under = QLineEdit(genre.name if genre else ""), QComboBox()
        self.name.setAccessibleName("Name")
        self.under.setAccessibleName("Under")
        if genre is None:
            self.under.addItem("The domain that its pieces seem to belong to", None)
        taxonomy = session.library.taxonomy
        for slug, node in taxonomy.nodes.items():
            if not (genre and taxonomy.is_within(slug, genre.slug)):
                self.under.addItem("    " * len(taxonomy.lineage(slug)[1:]) + node.name, slug)
        self.under.setCurrentIndex(self.under.findData(genre.parent) if genre else 0)
        self.refusal = Label(role="warning")
        form = QFormLayout()
        form.addRow("&Name", self.name)
        form.addRow("&Under", self.under)
        self.set_body(form, self.refusal)
        self.name.setFocus()
        self.name.selectAll()

    def accept(self) -> None:
        genre, name, parent = self._genre, self.name.text(), self.under.currentData()

        # By name, since "classical" as a parent is the domain.
        under = parent and self._session.library.taxonomy.name(parent)

        def change(library: Library) -> None:
            if genre is None:
                genres.add(library, name, under)
                return
            if name != genre.name:
                genres.rename(library, genre.slug, name)
            if parent != genre.parent:
                genres.move(library, genre.slug, under)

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
        for other in sorted(session.library.taxonomy.nodes.values(), key=lambda other: other.name):
            if other.slug != genre.slug:
                self.target.addItem(other.name, other.slug)
        words = f"Every decision and suggestion of {genre.name} becomes:"
        self.set_body(Label(words), self.target)
        self.accepted.connect(self._merge)
        self.target.setFocus()

    def _merge(self) -> None:
        slug, target = self._genre.slug, self.target.currentData()
        self._session.edit(lambda library: genres.merge(library, slug, target))
