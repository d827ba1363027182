"""The review screen: its two modes, how much is left, and what comes after."""

import numpy as np
from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QFrame, QProgressBar, QStackedWidget, QTabBar, QWidget

from genredesk.library.search.browse import Row
from genredesk.ui.review import card, page
from genredesk.ui.review.covers import Covers
from genredesk.ui.review.queue import ReviewQueue
from genredesk.ui.session import LibrarySession
from genredesk.ui.table.scope import IdArray, Listing, Scope
from genredesk.ui.widgets.plain import ENTER, STRETCH, Label, Line, button, column, row
from genredesk.wording import counted

KEYS = f"On a card:  {card.KEYS}\nOn a page:  {page.KEYS}"
CARDS, PAGES = range(2)
MANY_CARDS = 30


class Review(QFrame):
    turned = Signal()  # to another piece
    play_asked = Signal()
    left = Signal()

    def __init__(self, session: LibrarySession) -> None:
        super().__init__()
        self.setProperty("role", "page")
        self.setAccessibleName("Review")
        self.setAccessibleDescription(KEYS)
        self._session = session
        self._shown: int | None = None
        self.queue, self.covers = ReviewQueue(session, self), Covers(session.failed, self)
        self.cards = card.CardView(session, self.queue, self.covers)
        self.pages = page.PageView(session, self.queue, self.covers)
        self.modes = QTabBar(drawBase=False, expanding=False)
        self.modes.setAccessibleName("Way of reviewing")
        self.modes.addTab("One by one")
        self.modes.addTab("A page at a time")
        self.modes.setTabToolTip(PAGES, "Albums and artists that share a guess (Ctrl+Shift+R)")
        self._where, self.to_go = Line(role="title"), Label(role="muted", wrap=False)
        self._progress = QProgressBar(textVisible=False)
        self._progress.setAccessibleName("Pieces decided")
        self.ending, self._advice = Label(role="hero"), Label(role="muted")
        self._finish = button("Finish", self.leave, primary=True)
        self._leave = button("Finish", self.leave)
        self._keys = Label(role="hint")
        self._lay_out()
        self.modes.currentChanged.connect(self._start_mode)
        self.queue.refreshed.connect(self._refresh)
        for view in (self.cards, self.pages):
            view.turned.connect(self._show_state)

    def _lay_out(self) -> None:
        for label in (self.ending, self._advice, self._keys):
            label.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self._end = QWidget()
        self._end.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        finish = row(STRETCH, self._finish, STRETCH)
        self._end.setLayout(column(STRETCH, self.ending, self._advice, 12, finish, STRETCH))
        self._views = QStackedWidget()
        for view in (self.cards, self.pages, self._end):
            self._views.addWidget(view)
        top = row(self._where, self.to_go, 6, self.modes, 6, self._leave)
        top.setSpacing(12)
        layout = column(top, self._progress, 6, self._views, self._keys, spacing=6)
        layout.setContentsMargins(18, 8, 18, 10)
        self.setLayout(layout)

    @property
    def piece(self) -> Row | None:
        """The one that is heard, and shown in the pane."""
        return self.pages.piece if self.modes.currentIndex() == PAGES else self.cards.piece

    @property
    def ids(self) -> IdArray:
        return np.array([self.piece.id] if self.piece else [], np.int64)

    def start(self, listing: Listing) -> None:
        self._where.setText(
            "Review" if listing.scope == Scope() else f"Review: {listing.scope.title}"
        )
        self.queue.start(listing)
        self._start_mode()

    def stop(self) -> None:
        self.cards.other.clear()
        self.queue.stop()

    def leave(self) -> None:
        self.left.emit()

    def _start_mode(self) -> None:
        (self.pages if self.modes.currentIndex() == PAGES else self.cards).start()

    def _refresh(self) -> None:
        if self.modes.currentIndex() == CARDS:
            self.cards.refresh()
        elif not self.pages.groups:
            self.pages.start()
        self._show_state()

    def _show_state(self) -> None:
        is_paging = self.modes.currentIndex() == PAGES
        if is_paging and not self.pages.groups and self.queue.is_ready:
            self.modes.setCurrentIndex(CARDS)
            if self.cards.group:
                self._session.status_message.emit("No page is left. The rest come one by one")
            return
        view = self._end if self.piece is None else self.pages if is_paging else self.cards
        if view is not self._views.currentWidget() or not self.isAncestorOf(self.focusWidget()):
            self._views.setCurrentWidget(view)
            view.setFocus()
        self.setFocusProxy(view)
        left = self.queue.waiting(self.queue.decided) if is_paging else self.cards.left
        pieces, settled = sum(len(group.ids) for group in left), len(self.queue.decided)
        keys = page.KEYS if is_paging else card.KEYS
        if not is_paging and len(left) >= MANY_CARDS and len(left[0].ids) < 3:
            keys = f"Many small cards are left. A page at a time is quicker (Ctrl+Shift+R).\n{keys}"
        self._keys.setText("" if view is self._end else keys)
        cards = f" on {counted(len(left), 'card')}" if len(left) < pieces else ""
        self.to_go.setText(f"{counted(pieces, 'piece')}{cards} to go" if left else "")
        self._leave.setVisible(view is not self._end or not self.queue.is_ready)
        self._progress.setRange(0, max(pieces + settled, 1))
        self._progress.setValue(settled)
        if view is self._end:
            self._show_ending(settled, len(self.cards.passed - self.queue.decided))
        if self._shown != (shown := self.piece.id if self.piece else None):
            self._shown = shown
            self.turned.emit()

    def _show_ending(self, settled: int, skipped: int) -> None:
        is_ready = self.queue.is_ready
        ending = "That was the last one" if settled or skipped else "Nothing to review"
        self.ending.setText(ending if is_ready else "Gathering albums and artists…")
        decided = f"You decided {counted(settled, 'piece')}"
        decided += f" and skipped {skipped:,}. " if skipped else ". "
        advice = "Write your genres to the files, or export them, when you are ready."
        self._advice.setText(decided * bool(settled or skipped) + advice if is_ready else "")
        self._finish.setVisible(is_ready)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key, is_at_end = event.key(), self.piece is None and self.queue.is_ready
        if key == Qt.Key.Key_Escape or (key in ENTER and is_at_end):
            self.leave()
        elif key == Qt.Key.Key_Left and is_at_end:
            self.cards.go_back()
        elif key == Qt.Key.Key_Space:
            self.play_asked.emit()
        else:
            super().keyPressEvent(event)
