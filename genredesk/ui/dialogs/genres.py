"""Adding, renaming, moving, merging and deleting the library's genres."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QCheckBox, QComboBox, QFormLayout, QLineEdit, QMenu, QWidget

from genredesk.folding import fold
from genredesk.library.db.connection import Library
from genredesk.library.labels import genres, house_list
from genredesk.taxonomy.genre_state import ROOT
from genredesk.taxonomy.tree import Node, Taxonomy
from genredesk.taxonomy.vocabularies import BUNDLED, READY
from genredesk.ui.dialogs.base import Dialog
from genredesk.ui.dialogs.house_list import choose_list_file, choose_ready_list
from genredesk.ui.session import LibrarySession
from genredesk.ui.widgets.grid import Grid
from genredesk.ui.widgets.plain import STRETCH, Label, button, column, row


class GenresDialog(Dialog):
    def __init__(self, parent: QWidget, session: LibrarySession) -> None:
        super().__init__(parent, "Genres")
        self._session, self._state = session, session.library.genre_state
        self._shown: tuple[object, ...] = ()
        self.genres: Grid[Node] = Grid("Genres", {"Genre": 0, "Pieces": 10}, self._cells)
        self.filter = QLineEdit(placeholderText="Find a genre", clearButtonEnabled=True)
        self.filter.setAccessibleName("Find a genre")
        self.add = button("&Add…", lambda: GenreDialog(self, session, None).open())
        self.change = button("&Rename or move…", lambda: self._open(GenreDialog))
        self.merge = button("&Merge into…", lambda: self._open(MergeDialog))
        self.delete = button("&Delete", self._delete)
        self.import_list = button("&Import a list…", lambda: choose_list_file(parent, session))
        self.ready = button("Ready &lists", lambda: None)
        menu = QMenu(self.ready)
        for stem, title in (READY | {BUNDLED: "GenreDesk's own"}).items():
            menu.addAction(title, partial(choose_ready_list, parent, session, stem, title))
        self.ready.setMenu(menu)
        self.lock = QCheckBox("Loc&ked")
        self.lock.setToolTip("No other genre can be typed or written, and these cannot be changed")
        self.lock.clicked.connect(self._set_locked)
        self.about = Label(role="muted")
        actions = column(
            *(self.add, self.change, self.merge, self.delete, 12, Label("House list", "heading")),
            *(self.import_list, self.ready, self.lock, STRETCH),
        )
        body = row(column(self.filter, self.genres), actions, spacing=12)
        body.setStretch(0, 1)
        self.set_body(self.about, body)
        self.resize(640, 600)
        self.genres.doubleClicked.connect(self.change.click)
        self.genres.selectionModel().currentRowChanged.connect(self._enable)
        self.filter.textChanged.connect(self._refresh)
        session.counted.connect(self._refresh)
        self._refresh()
        self.genres.setFocus()

    def _refresh(self) -> None:
        state = self._state = self._session.library.genre_state
        counts, wanted = self._counts(), fold(self.filter.text().strip())
        outside = [state.all.nodes[s] for s in counts if s in state.taxonomy.unlisted]
        nodes = [n for n in (*state.listed.nodes.values(), *outside) if wanted in fold(n.name)]
        if (state, nodes) != self._shown:
            self._shown, chosen = (state, nodes), self.genres.current
            self.genres.show_records(nodes)
            slugs = [genre.slug for genre in nodes]
            if chosen and chosen.slug in slugs:
                self.genres.selectRow(slugs.index(chosen.slug))
        self.genres.viewport().update()
        which = f"The house list is {state.house_list}. " if state.house_list else ""
        words = "A change holds across the whole library, and can be undone."
        self.about.setText(which + ("The genres are locked." if state.is_locked else words))
        self.lock.setChecked(state.is_locked)
        self._enable()

    def _enable(self) -> None:
        state, genre = self._state, self.genres.current
        for widget in self.add, self.import_list, self.ready:
            widget.setEnabled(not state.is_locked)
        for widget in self.change, self.merge, self.delete:
            widget.setEnabled(bool(genre and (genre.parent or state.house_list)) > state.is_locked)

    def _counts(self) -> dict[str, int]:
        return self._session.counts.genres if self._session.counts else {}

    def _cells(self, genre: Node) -> tuple[str, ...]:
        listed, count = self._state.listed, self._counts().get(genre.slug, 0)
        name = _indented(listed, genre.slug) if genre.slug in listed else genre.name
        return name + " (outside the list)" * (genre.slug not in listed), f"{count:,}"

    def _open(self, kind: Callable[[QWidget, LibrarySession, Node], Dialog]) -> None:
        if genre := self.genres.current:
            kind(self, self._session, genre).open()

    def _delete(self) -> None:
        if genre := self.genres.current:
            self._session.edit(lambda library: genres.delete(library, genre.slug))

    def _set_locked(self, is_locked: bool) -> None:
        self._session.edit(lambda library: house_list.set_locked(library, is_locked))


def _indented(taxonomy: Taxonomy, slug: str) -> str:
    return "      " * len(taxonomy.lineage(slug)[1:]) + taxonomy.name(slug)


class GenreDialog(Dialog):
    """A genre's name and place. It stays open until the library has taken them."""

    def __init__(self, parent: QWidget, session: LibrarySession, genre: Node | None) -> None:
        super().__init__(parent, *(("Change genre", "Change") if genre else ("Add genre", "Add")))
        self._session, self._genre = session, genre
        self.name, self.under = QLineEdit(genre.name if genre else ""), QComboBox()
        self.name.setAccessibleName("Name")
        self.under.setAccessibleName("Under")
        state = session.library.genre_state
        if state.house_list:
            self.under.addItem("The top of the list", ROOT)
        elif genre is None:
            self.under.addItem("The domain that its pieces seem to belong to", None)
        for slug in state.listed.nodes:
            if not (genre and state.listed.is_within(slug, genre.slug)):
                self.under.addItem(_indented(state.listed, slug), slug)
        self.under.setCurrentIndex(max(self.under.findData(genre.parent) if genre else 0, 0))
        self._place = self.under.currentData()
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

        is_moved = parent != self._place

        def change(library: Library) -> None:
            if genre is None:
                genres.add(library, name, under)
                return
            if name != genre.name:
                genres.rename(library, genre.slug, name)
            if is_moved:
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
        for other in sorted(
            session.library.genre_state.listed.nodes.values(), key=lambda other: other.name
        ):
            if other.slug != genre.slug:
                self.target.addItem(other.name, other.slug)
        words = f"Every decision and suggestion of {genre.name} becomes:"
        self.set_body(Label(words), self.target)
        self.accepted.connect(self._merge)
        self.target.setFocus()

    def _merge(self) -> None:
        slug, target = self._genre.slug, self.target.currentData()
        self._session.edit(lambda library: genres.merge(library, slug, target))
