"""The centre of the window: a search box over the table, with the overview and the filters."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QFrame, QLineEdit

from genredesk.library.catalogue import folders
from genredesk.library.search import browse
from genredesk.library.search.lists import SmartList
from genredesk.library.search.syntax import QueryError, join
from genredesk.ui.session import LibrarySession
from genredesk.ui.table.filters import Filters, terms_of
from genredesk.ui.table.overview import Overview
from genredesk.ui.table.scope import IdArray, Listing, Scope
from genredesk.ui.table.view import PieceTable
from genredesk.ui.theme import icon
from genredesk.ui.widgets.plain import Label, Line, column, row
from genredesk.wording import counted

NOTHING_ON = {
    SmartList.INHERITED: "No new piece has joined an album or artist that you have decided.",
    SmartList.REVIEW: "Nothing needs review: every piece has a genre of yours.",
    SmartList.DISAGREES: "No file’s own tag disagrees with what GenreDesk hears.",
    SmartList.DECIDED: (
        "No piece has a genre of yours yet.\nAccept the sure suggestions, or review."
    ),
    SmartList.UNWRITTEN: "No recording is waiting for its genre to be written.\n"
    "Scores and MIDI files are never changed: their genres stay in the library.",
    SmartList.UNREADABLE: "Every file could be read.",
    SmartList.OFFLINE: "Every file is where it was last seen.",
    SmartList.COPIES: "No piece is in the library twice.",
}


class Browser(QFrame):
    """`listed` follows each answer of the library, once the table shows it."""

    listed = Signal()

    def __init__(self, session: LibrarySession) -> None:
        super().__init__()
        self.setProperty("role", "page")
        self._session = session
        self._shown: Listing | None = None
        self._to_reveal: Path | None = None
        self.scope = Scope()
        self.table = PieceTable(session)
        self.overview, self.filters = Overview(session), Filters(session)
        self.search = self._search_box()
        self._title, self._count = Line(role="title"), Label(role="muted", wrap=False)
        self._nothing = Label(role="muted")
        self._nothing.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.table.viewport().setLayout(column(self._nothing, margin=40))
        top = row(self._title, self._count, self.search, spacing=12)
        top.setContentsMargins(10, 8, 10, 6)
        top.setStretch(0, 2)
        top.setStretch(2, 3)
        self.setLayout(column(top, self.overview, self.filters, self.table, spacing=0))
        self.overview.hide()
        self.overview.chosen.connect(self._toggle_terms)
        self.filters.chosen.connect(self.search.setText)
        self.table.header.sortIndicatorChanged.connect(self.refresh)
        for moved_on in (self.table.touched, self.search.textEdited):
            moved_on.connect(self._stop_revealing)
        session.changed.connect(self.refresh)

    @property
    def listing(self) -> Listing:
        return Listing(self.scope, self.search.text().strip(), *self.table.header.order())

    def show_scope(self, scope: Scope) -> None:
        self.scope = scope
        self.refresh()

    def reveal(self, path: Path) -> None:
        """Selects the first piece at a path once it is listed, if the person has not moved on."""
        self.search.clear()
        self.table.setFocus()
        self._to_reveal = path
        self.refresh()

    def target(self) -> tuple[IdArray, str]:
        """What a bulk command acts on, and its words: several selected pieces, else all shown."""
        selected = self.table.selected_ids()
        if len(selected) > 1:
            return selected, f"the {counted(len(selected), 'selected piece')}"
        ids, listing = self.table.pieces.ids, self._shown or self.listing
        where = "the library" if listing.scope == Scope() else f"“{listing.scope.title}”"
        matching = " found by the search" if listing.query else ""
        return ids, f"the {counted(len(ids), 'piece')} in {where}{matching}"

    def refresh(self) -> None:
        listing = self.listing
        self._session.read(
            listing.find, lambda ids: self._show(listing, ids), failed=self._refuse, latest=self
        )

    def _show(self, listing: Listing, ids: IdArray) -> None:
        is_refresh, self._shown = listing == self._shown, listing
        self.table.header.hide_blank(partial(browse.is_blank, self._session.library))
        self.table.show_ids(ids, is_refresh=is_refresh)
        self.filters.show_listing(listing, ids)
        self._title.setText(listing.scope.title)
        self._count.setText(counted(len(ids), "piece"))
        if listing.query:
            nothing = f"Nothing in “{listing.scope.title}” matches the search."
        else:
            nothing = NOTHING_ON.get(listing.scope.smart_list, "There are no pieces here.")
        self._nothing.say("" if len(ids) else nothing)
        added = (
            folders.ids_at(self._session.library, self._to_reveal) if self._to_reveal else ids[:0]
        )
        if len(added) and added.min() in ids:
            self._to_reveal = None
            self.table.select(added.min())
        self.listed.emit()

    def _stop_revealing(self) -> None:
        self._to_reveal = None

    def _refuse(self, error: BaseException) -> None:
        if not isinstance(error, QueryError):
            raise error
        self._show(self.listing, self.table.pieces.ids[:0])
        self._nothing.say(str(error))

    def _toggle_terms(self, query: str) -> None:
        """A bar's terms take the place of any others of their fields; chosen again, they go."""
        terms, present = terms_of(query), terms_of(self.search.text())
        fields = {(term.field, term.is_excluded) for term in terms}
        others = [term for term in present if (term.field, term.is_excluded) not in fields]
        self.search.setText(join(others if terms[0] in present else others + terms))

    def _search_box(self) -> QLineEdit:
        search = QLineEdit(clearButtonEnabled=True)
        search.setAccessibleName("Search")
        search.setPlaceholderText("Search, or genre:bop key:Gm year:<1970")
        search.setToolTip(
            "Words, or terms such as title: artist: composer: album: genre: style: key: metre: "
            "tempo: medium: form: year: length: filegenre: tag: kind: path: confidence:\n"
            "A minus before a term leaves its pieces out."
        )
        search.addAction(icon("search"), QLineEdit.ActionPosition.LeadingPosition)
        search.setMaximumSize(QSize(420, 100))
        search.textChanged.connect(self.refresh)
        search.returnPressed.connect(self.table.setFocus)
        for key, pressed in (("Esc", search.clear), ("Down", self.table.setFocus)):
            shortcut = QShortcut(QKeySequence(key), search)
            shortcut.setContext(Qt.ShortcutContext.WidgetShortcut)
            shortcut.activated.connect(pressed)
        return search
