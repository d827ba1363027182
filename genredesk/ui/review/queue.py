"""The groups that are left to review, kept up to date in the background."""

import time
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import replace

from PySide6.QtCore import QObject, QTimer, Signal

from genredesk.library.db.connection import Library
from genredesk.library.search import cards
from genredesk.library.search.browse import Sort
from genredesk.library.search.groups import Group, review_groups
from genredesk.library.search.lists import SmartList
from genredesk.library.search.syntax import QueryError
from genredesk.ui.session import LibrarySession
from genredesk.ui.table.scope import Listing

REST = 8  # times what a grouping took: how long the window is left in peace after it


class ReviewQueue(QObject):
    """A large library takes a moment to group, so each group is checked again as it is taken."""

    refreshed = Signal()
    undone = Signal(object)  # the pieces of the last decision, which has been taken back

    def __init__(self, session: LibrarySession, parent: QObject) -> None:
        super().__init__(parent)
        self._session = session
        self._listing: Listing | None = None
        self._groups: list[Group] = []
        self._saving: set[int] = set()
        self._saved: list[tuple[int, ...]] = []
        self._rest_until = 0.0
        self._is_grouping = self._is_stale = self._is_narrowing = False
        self._later = QTimer(self, singleShot=True)
        self._later.timeout.connect(self._group)
        self.is_ready = False
        session.changed.connect(self._follow_library)

    @property
    def is_idle(self) -> bool:
        return not self._is_stale

    @property
    def is_saving(self) -> bool:
        return bool(self._saving)

    @property
    def decided(self) -> set[int]:
        """The pieces that have been decided since the start."""
        return self._saving.union(*self._saved)

    def start(self, listing: Listing) -> None:
        self._is_narrowing = listing.scope.smart_list == SmartList.BROAD
        wanted = "origin:accepted" if self._is_narrowing else "is:undecided"
        self._listing = replace(listing, query=f"{wanted} {listing.query}", sort=Sort.ADDED)
        self._groups, self._saved, self.is_ready = [], [], False
        self._group()

    def stop(self) -> None:
        self._listing, self._is_grouping, self._is_stale = None, False, False
        self._later.stop()
        self._session.forget(self)

    def waiting(self, passed: set[int]) -> list[Group]:
        """The groups that have a piece besides those `passed`, as last counted."""
        return [group for group in self._groups if not passed.issuperset(group.ids)]

    def checked(self, groups: Iterable[Group], passed: Collection[int] = ()) -> Iterator[Group]:
        """Each with only its pieces that are undecided now and not `passed`, if it has any."""
        for group in groups:
            ids = [id for id in group.ids if id not in passed and id not in self._saving]
            if ids and (left := self._open(ids)):
                yield group._replace(ids=left)

    def decide(self, ids: Collection[int], edit: Callable[[Library], object]) -> None:
        def saved(_: object) -> None:
            self._saving.difference_update(ids)
            self._saved.append(tuple(ids))

        def failed(error: BaseException) -> None:
            self._saving.difference_update(ids)
            self.undone.emit(tuple(ids))
            self._session.failed(error)

        self._saving.update(ids)
        self._session.edit(edit, saved, failed=failed)

    def _open(self, ids: Iterable[int]) -> tuple[int, ...]:
        return cards.undecided(self._session.library, ids, or_accepted=self._is_narrowing)

    def _follow_library(self) -> None:
        if self._listing is None:
            return
        saved = self._saved
        while saved and len(self._open(saved[-1])) == len(saved[-1]):
            self.undone.emit(saved.pop())
        self._is_stale = True
        self._group_after_rest()

    def _group_after_rest(self) -> None:
        if self._is_stale and not self._is_grouping and not self._later.isActive():
            self._later.start(round(1000 * max(self._rest_until - time.monotonic(), 0)))

    def _group(self) -> None:
        listing, started = self._listing, time.monotonic()
        if listing is None:
            return

        def keep(groups: list[Group]) -> None:
            now = time.monotonic()
            self._rest_until = now + (now - started) * REST
            self._groups, self.is_ready, self._is_grouping = groups, True, False
            self.refreshed.emit()
            self._group_after_rest()

        def find(library: Library) -> list[Group]:
            try:
                return review_groups(library, listing.find(library))
            except QueryError:  # the table says what is wrong with the search
                return []

        self._is_grouping, self._is_stale = True, False
        self._session.read(find, keep, latest=self)
