"""A page of albums and artists that share a best guess: untick the wrong ones, confirm the rest."""

from collections import defaultdict
from collections.abc import Container, Sequence
from itertools import islice
from string import ascii_uppercase

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QGridLayout, QWidget

from genredesk.library.db import history
from genredesk.library.db.connection import Library
from genredesk.library.labels.decisions import Origin
from genredesk.library.search import browse
from genredesk.library.search.browse import Row
from genredesk.library.search.cards import answer, offered_genres
from genredesk.library.search.groups import Group
from genredesk.ui.review.card import SPLITTING_KEYS
from genredesk.ui.review.covers import Covers
from genredesk.ui.review.queue import ReviewQueue
from genredesk.ui.review.tile import Tile
from genredesk.ui.session import LibrarySession
from genredesk.ui.widgets.plain import ENTER, STRETCH, Line, button, column, row
from genredesk.wording import counted, some_names

KEYS = "A letter unticks  ·  Enter confirms the rest  ·  Space plays  ·  Page Down skips"
COLUMNS, ROWS = 3, 7
# Below this, unticking costs more keys than the page saves.
LEAST_CONFIDENCE = 0.5
_STEPS = {
    Qt.Key.Key_Left: -1,
    Qt.Key.Key_Right: 1,
    Qt.Key.Key_Up: -COLUMNS,
    Qt.Key.Key_Down: COLUMNS,
}


def next_page(groups: Sequence[Group], genres: Container[str]) -> list[Group]:
    """The groups of the guess that most of them share, the surest first. One alone is no page."""
    by_guess: dict[str, list[Group]] = defaultdict(list)
    for group in groups:
        if group.genre and group.genre in genres and group.confidence >= LEAST_CONFIDENCE:
            by_guess[group.genre].append(group)
    most = max(by_guess.values(), key=len, default=[])
    return sorted(most, key=lambda group: -group.confidence) if len(most) > 1 else []


class PageView(QWidget):
    turned = Signal()  # to another page or tile

    def __init__(self, session: LibrarySession, queue: ReviewQueue, covers: Covers) -> None:
        super().__init__()
        self._session, self._queue = session, queue
        self._pages: list[list[Group]] = []  # those confirmed, for an undo to come back to
        self._current = 0
        self.groups: list[Group] = []
        self.passed: set[int] = set()  # the pieces of the pages shown
        self.question = Line(role="hero")
        advice = Line("Untick those that are not. They come up again as cards.", "muted")
        self.confirm = button("Confirm", self._confirm, primary=True)
        self.tiles = [Tile(letter, covers) for letter in ascii_uppercase[: COLUMNS * ROWS]]
        grid = QGridLayout()
        grid.setSpacing(7)
        for place, tile in enumerate(self.tiles):
            grid.addWidget(tile, *divmod(place, COLUMNS))
            grid.setColumnStretch(place % COLUMNS, 1)
            tile.toggled.connect(self._show_count)
            tile.pressed.connect(lambda place=place: self._move_to(place))
        head = row(button("Skip", self._turn), self.confirm)
        head.insertLayout(0, column(self.question, advice, spacing=0), 1)
        self.setLayout(column(head, 2, grid, STRETCH))
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setAccessibleName("Albums and artists with one best guess")
        queue.undone.connect(self._go_back_to)

    @property
    def piece(self) -> Row | None:
        return self.tiles[self._current].piece if self.groups else None

    def start(self) -> None:
        self._pages, self.passed = [], set()
        self._turn()

    def _turn(self) -> None:
        groups: list[Group] = []
        genres = offered_genres(self._session.library)
        while not groups and (page := next_page(self._queue.waiting(self.passed), genres)):
            groups = list(islice(self._queue.checked(page, self.passed), len(self.tiles)))
            self.passed.update(id for group in groups or page for id in group.ids)
        self._show(groups)

    def _go_back_to(self, ids: Sequence[int]) -> None:
        last = self._pages[-1] if self._pages else []
        if self.isVisible() and any(ids[0] in group.ids for group in last):
            self.passed.difference_update(id for group in self.groups for id in group.ids)
            self._show(self._pages.pop())

    def _show(self, groups: list[Group]) -> None:
        self.groups, library = groups, self._session.library
        taxonomy = library.genre_state.all
        pieces = browse.rows(library, [group.ids[0] for group in groups])
        for place, tile in enumerate(self.tiles):
            tile.setVisible(place < len(groups))
        for tile, group, piece in zip(self.tiles, groups, pieces, strict=False):
            tile.offer(group, piece)
        if groups:
            self.question.setText(f"Are these {taxonomy.name(groups[0].genre or '')}?")
        self._show_count()
        self._move_to(0)

    def _ticked(self) -> list[Group]:
        return [one for one, tile in zip(self.groups, self.tiles, strict=False) if tile.isChecked()]

    def _show_count(self) -> None:
        pieces = sum(len(group.ids) for group in self._ticked())
        self.confirm.setText(f"Confirm {counted(pieces, 'piece')}" if pieces else "None of them")

    def _move_to(self, place: int) -> None:
        self._current = place if 0 <= place < len(self.groups) else self._current
        for at, tile in enumerate(self.tiles):
            tile.mark(at == self._current)
        self.setFocus()
        self.turned.emit()

    def _confirm(self) -> None:
        if groups := self._ticked():
            genre = groups[0].genre or ""
            names = some_names([group.name for group in groups], len(groups))
            text = f"Confirm {self._session.library.genre_state.all.name(genre)} for {names}"

            def edit(library: Library) -> None:
                with history.batch(library, "confirm", text):
                    for group in groups:
                        answer(library, group, [genre], group.ids, Origin.CONFIRMED)

            self._pages.append(self.groups)
            self._queue.decide([id for group in groups for id in group.ids], edit)
        self._turn()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key, place = Qt.Key(event.key()), event.key() - Qt.Key.Key_A
        if key in ENTER:
            if not event.isAutoRepeat():  # a held key would confirm pages that nobody saw
                self._confirm()
        elif key == Qt.Key.Key_PageDown:
            self._turn()
        elif key in _STEPS:
            self._move_to(self._current + _STEPS[key])
        elif key in SPLITTING_KEYS:
            self.tiles[self._current].toggle()
        elif event.text().isalpha() and 0 <= place < len(self.groups):
            self.tiles[place].toggle()
            self._move_to(place)
        else:
            super().keyPressEvent(event)
