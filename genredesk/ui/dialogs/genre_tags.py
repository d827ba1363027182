"""The files' distinct genre tags, and what each is taken to mean."""

from collections.abc import Sequence

from PySide6.QtWidgets import QLineEdit
from shiboken6 import isValid

from genredesk.folding import fold
from genredesk.library.db.connection import Library
from genredesk.library.labels import tag_cleanup
from genredesk.library.labels.tag_cleanup import TagStatus, TagUse
from genredesk.library.search.syntax import term
from genredesk.ui.dialogs.base import Dialog
from genredesk.ui.table.columns import known_genres
from genredesk.ui.widgets.grid import Grid
from genredesk.ui.widgets.names_edit import NamesEdit
from genredesk.ui.widgets.plain import Label, Line, button, row
from genredesk.ui.window import MainWindow
from genredesk.wording import counted


class GenreTagsDialog(Dialog):
    def __init__(self, window: MainWindow) -> None:
        super().__init__(window, "Clean up tags")
        self._window, self._session = window, window.session
        self._state = self._session.library.genre_state
        self._uses: list[TagUse] = []
        self.summary, self._chosen = Label("Counting…", "muted"), Line()
        self.filter = QLineEdit(placeholderText="Find a tag", clearButtonEnabled=True)
        self.filter.setAccessibleName("Find a tag")
        self.tags: Grid[TagUse] = Grid(
            "Genre tags", {"Tag": 0, "Pieces": 10, "Taken to mean": 0, "Remark": 0}, self._cells
        )
        self.means = NamesEdit("Meaning", lambda: known_genres(self._session.library))
        self.means.setPlaceholderText("Separate several with ;")
        self.map = button("&Map", self._map_typed, primary=True)
        self.none = button("&No genre", lambda: self._map([]))
        self.reset = button("&Reset", lambda: self._map(None))
        self.show_pieces = self.add_button("&Show its pieces", self._show_pieces)
        self.typos = self.add_button("Map all &typos", self._map_typos)
        editor = row(self._chosen, self.means, self.map, self.none, self.reset)
        editor.setStretch(1, 1)
        self.set_body(self.summary, self.filter, self.tags, editor)
        self.resize(820, 620)
        self.default.setDefault(False)  # Enter in the table goes on to the meaning
        self.default.setAutoDefault(False)
        self.tags.activated.connect(self._start_typing)
        self.tags.selectionModel().currentRowChanged.connect(self._show_chosen)
        self.means.entered.connect(self._map_typed)
        self.filter.textChanged.connect(self._show_matching)
        self.finished.connect(lambda: self._session.forget(self))
        self.tags.setFocus()
        self._show_chosen()
        self._read()

    def _read(self, _: object = None) -> None:
        self._session.read(tag_cleanup.tags_in_use, self._show, latest=self)

    def _show(self, uses: list[TagUse]) -> None:
        self._uses, self._state = uses, self._session.library.genre_state
        typos = sum(use.status == TagStatus.TYPO for use in uses)
        unknown = sum(use.status == TagStatus.UNKNOWN for use in uses)
        found = [counted(len(uses), "distinct tag")]
        found += [counted(typos, "likely typo")] * bool(typos)
        found += [f"{unknown:,} unknown"] * bool(unknown)
        self.summary.setText(
            f"{', '.join(found)}. A mapping holds for the whole library, changes no file,"
            " and can be undone."
        )
        self.typos.setEnabled(typos > 0)
        self._show_matching()

    def _show_matching(self) -> None:
        wanted = fold(self.filter.text().strip())
        self.tags.show_records([use for use in self._uses if wanted in fold(use.tag)])
        self._show_chosen()

    def _cells(self, use: TagUse) -> tuple[str, ...]:
        return use.tag, f"{use.pieces:,}", use.meaning(self._state), use.remark(self._state)

    def _show_chosen(self) -> None:
        use = self.tags.current
        for widget in self.means, self.map, self.none, self.show_pieces:
            widget.setEnabled(use is not None)
        self.reset.setEnabled(bool(use and use.status == TagStatus.MAPPED))
        self._chosen.setText(f"“{use.tag}” means" if use else "")
        slugs = ([use.proposal] if use.proposal else use.means) if use else []
        self.means.set_names(map(self._state.all.name, slugs))

    def _start_typing(self) -> None:
        self.means.setFocus()
        self.means.selectAll()

    def _map_typed(self) -> None:
        if names := self.means.names():
            self._session.confirm_genres(names, self._map)

    def _map(self, names: Sequence[str] | None) -> None:
        if use := self.tags.current:
            meanings = {use.tag: names}

            def change(library: Library) -> None:
                tag_cleanup.map_tags(library, meanings)

            self._session.edit(change, self._changed)
            self.tags.setFocus()

    def _map_typos(self) -> None:
        self._session.edit(tag_cleanup.accept_proposals, self._changed)

    def _changed(self, _: object) -> None:
        if isValid(self) and self.isVisible():  # it may have been closed meanwhile
            self._read()

    def _show_pieces(self) -> None:
        if use := self.tags.current:
            self._window.browser.search.setText(term("filegenre", use.tag))
            self.accept()
