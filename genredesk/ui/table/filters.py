"""The facets of the shown pieces, with counts. A click adds a term to the search, or takes it."""

from contextlib import suppress
from dataclasses import replace
from functools import partial

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtWidgets import QFrame, QScrollArea, QSizePolicy, QWidget

from genredesk.library.db.connection import Library
from genredesk.library.fields.musical import Words
from genredesk.library.fields.registry import FIELDS
from genredesk.library.search import facets, syntax
from genredesk.library.search.browse import Sort
from genredesk.library.search.facets import Count
from genredesk.ui.session import LibraryExecutor, LibrarySession
from genredesk.ui.table.scope import NO_IDS, IdArray, Listing, Scope
from genredesk.ui.widgets.bars import Bar, BarList
from genredesk.ui.widgets.plain import Label, column, row

ROWS = 4
MOST_WIDTH = 20  # that a list asks for, in digits
RECOUNT_EVERY = 2000  # milliseconds, while a job keeps changing the library


class Filters(QFrame):
    """`chosen` gives the query as a click has changed it."""

    chosen = Signal(str)
    toggled = Signal(bool)

    def __init__(self, session: LibrarySession) -> None:
        super().__init__()
        self.setProperty("role", "strip")
        self._session = session
        # Its own thread: the first count of a large library takes a second, and no search waits.
        self.executor = LibraryExecutor("filters", session.library.path, session.failed, self)
        self._later = QTimer(self, singleShot=True, interval=RECOUNT_EVERY)
        self._later.timeout.connect(self._recount)
        session.jobs_changed.connect(self._catch_up)
        self.is_wanted: bool | None = None  # until a person says, it shows if there are scores
        self._listing, self._ids = Listing(Scope()), NO_IDS
        self._counts: dict[str, list[Count]] = {}
        self.lists = {
            name: BarList(label, bar_share=0, scrolls=True) for name, label in facets.LABELS.items()
        }
        page, layout = QWidget(), row(margin=8, spacing=8)
        for name, bars in self.lists.items():
            bars.setFixedHeight(ROWS * bars.row_height)
            bars.setSelectionMode(bars.SelectionMode.NoSelection)
            bars.chosen.connect(partial(self._choose, name))
            heading, box = Label(bars.accessibleName(), "heading", wrap=False), QWidget()
            heading.setIndent(4)
            box.setLayout(column(heading, bars, spacing=2))
            layout.addWidget(box)
        page.setLayout(layout)
        scroll = QScrollArea(widgetResizable=True)
        scroll.setWidget(page)
        scroll.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        scroll.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        scroll.setFixedHeight(page.sizeHint().height() + 8)
        self.setLayout(column(scroll))
        self.hide()
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)

    @property
    def is_idle(self) -> bool:
        return self.executor.is_idle and not self._later.isActive()

    def toggle(self) -> None:
        self.is_wanted = self.isHidden()
        self.show_listing(self._listing, self._ids)

    def show_listing(self, listing: Listing, ids: IdArray) -> None:
        can_wait = self._session.jobs and listing == self._listing and not self.isHidden()
        self._listing, self._ids = listing, ids
        is_shown = self.is_wanted
        if is_shown is None:
            is_shown = facets.has_scores(self._session.library)
        self.setVisible(is_shown)
        self.toggled.emit(is_shown)
        if is_shown and not can_wait:
            self._recount()
        elif is_shown and not self._later.isActive():
            self._later.start()

    def _catch_up(self) -> None:
        if self._later.isActive():
            self._recount()

    def _recount(self) -> None:
        self._later.stop()
        count = partial(_count, self._listing, self._ids)
        self.executor.run(lambda: count(self.executor.library()), self._fill, latest=self)

    def _fill(self, counts: dict[str, list[Count]]) -> None:
        self._counts = counts
        terms = terms_of(self._listing.query)
        for name, bars in self.lists.items():
            chosen = {term.value for term in terms if _is_of(term, name)}
            found = counts.get(name, [])
            if first := [count for count in found if count.value in chosen]:  # to stay in sight
                found[:] = first + [count for count in found if count not in first]
                bars.scrollToTop()
            bars.show_bars(
                [
                    Bar(f"✓ {label}", 0, f"{pieces:,}", bold=True, hint=f"{label}: click to clear")
                    if value in chosen
                    else Bar(label, 0, f"{pieces:,}")
                    for value, label, pieces in found
                ]
            )
            if box := bars.parentWidget():
                box.setVisible(name in counts)
                # It never narrows, so that a click moves no list from under the pointer.
                most = MOST_WIDTH * self.fontMetrics().horizontalAdvance("0")
                box.setMinimumWidth(max(box.minimumWidth(), min(bars.width_needed, most)))

    def _choose(self, name: str, place: int) -> None:
        value, terms = self._counts[name][place].value, terms_of(self._listing.query)
        others = [t for t in terms if not (_is_of(t, name) and t.value == value)]
        if others == terms:
            others = [t for t in terms if _takes_several(name) or not _is_of(t, name)]
            others.append(syntax.QueryTerm(name, value))
        self.chosen.emit(syntax.join(others))


def terms_of(query: str) -> list[syntax.QueryTerm]:
    with suppress(syntax.QueryError):
        return syntax.parse(query)
    return []


def _is_of(term: syntax.QueryTerm, name: str) -> bool:
    return term.field == name and not term.is_excluded


def _takes_several(name: str) -> bool:
    """A piece may be for voice and piano, but is in one key."""
    return name in FIELDS and isinstance(FIELDS[name].type, Words)


def _count(listing: Listing, ids: IdArray, library: Library) -> dict[str, list[Count]]:
    """A facet that takes one value still offers the others, as what a click would find."""
    terms, counts = terms_of(listing.query), {}
    for name in facets.in_use(library):
        others, among = [term for term in terms if not _is_of(term, name)], ids
        if others != terms and not _takes_several(name):
            with suppress(syntax.QueryError):
                among = replace(listing, query=syntax.join(others), sort=Sort.ADDED).find(library)
        counts[name] = facets.counts(library, name, among)
    return counts
