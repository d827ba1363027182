"""The review queue: one undecided piece at a time, in the library's order of priority."""

from dataclasses import replace

import numpy as np
from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QCheckBox, QFrame, QProgressBar, QWidget

from genredesk.library.labels import decisions
from genredesk.library.labels.decisions import Origin
from genredesk.library.search import browse
from genredesk.library.search.browse import Row, Sort
from genredesk.ui.pane.probabilities import ranked
from genredesk.ui.session import LibrarySession
from genredesk.ui.table.columns import genre_names, kind_name, known_genres, no_answer
from genredesk.ui.table.scope import NO_IDS, IdArray, Listing, Scope
from genredesk.ui.widgets.choice import Choice
from genredesk.ui.widgets.names_edit import NamesEdit, join_names
from genredesk.ui.widgets.plain import ENTER, STRETCH, Label, Line, button, column, row
from genredesk.wording import counted, joined

KEYS = "Space plays  ·  1 to 3 pick  ·  type any genre  ·  Enter moves on  ·  ← goes back"


class Review(QFrame):
    turned = Signal()  # to another piece
    play_asked = Signal()
    left = Signal()

    def __init__(self, session: LibrarySession) -> None:
        super().__init__()
        self.setProperty("role", "page")
        self.setAccessibleName("Review queue")
        self.setAccessibleDescription(KEYS)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self._session = session
        self._listing = Listing(Scope())
        self._seen: list[int] = []
        self._place = 0  # in `_seen`; one past its end when the queue has run out
        self._ahead = self._album = NO_IDS
        self._top: list[str] = []
        self.piece: Row | None = None

        self._where, self._left = Line(role="title"), Label(role="muted", wrap=False)
        self._progress = QProgressBar(textVisible=False)
        self._progress.setAccessibleName("Pieces seen")
        self._title, self._credits = Line(role="hero"), Line(role="muted")
        self._status = Line()
        self.choices = [Choice(number) for number in (1, 2, 3)]
        for place, choice in enumerate(self.choices):
            choice.clicked.connect(lambda _, place=place: self._pick(place))
        self.other = NamesEdit("Another genre", lambda: known_genres(session.library))
        self.other.setPlaceholderText("Or type any genre")
        self.other.entered.connect(self._move_on)
        self.other.textEdited.connect(self._typed)
        self.whole_album = QCheckBox("For the whole &album")
        self.whole_album.toggled.connect(self._spread_to_album)
        self._back = button("Back", lambda: self._turn(-1))
        self._next = button("Next", self._move_on, primary=True)
        self._answers = QWidget()
        self._answers.setLayout(column(*self.choices, self.other, self.whole_album))
        card = QWidget()
        card.setMaximumWidth(560)
        buttons = row(self._status, self._back, self._next)
        card.setLayout(column(self._title, self._credits, 14, self._answers, 8, buttons, spacing=4))
        keys = Label(KEYS, "hint")
        keys.setAlignment(Qt.AlignmentFlag.AlignCenter)
        top = row(self._where, self._left, button("Finish", self.leave), spacing=12)
        middle = row(STRETCH, card, STRETCH)
        middle.setStretch(1, 20)
        self.setLayout(column(top, self._progress, STRETCH, middle, STRETCH, keys, margin=14))
        session.changed.connect(self._refresh)

    @property
    def ids(self) -> IdArray:
        return np.array(self._seen[self._place : self._place + 1], np.int64)

    def start(self, listing: Listing) -> None:
        query = f"list:review {listing.query}"
        self._listing = replace(listing, query=query, sort=Sort.REVIEW, descending=False)
        self._where.setText(
            "Review" if listing.scope == Scope() else f"Review: {listing.scope.title}"
        )
        self._seen, self._place, self._ahead = [], 0, NO_IDS
        self._show_piece()
        self._refresh()

    def leave(self) -> None:
        self.other.clear()
        self.left.emit()

    def _refresh(self) -> None:
        if self.isVisible():
            self._session.read(self._listing.find, self._queue, latest=self)

    def _queue(self, ids: IdArray) -> None:
        self._ahead = ids[~np.isin(ids, self._seen)]
        if self._place == len(self._seen):
            self._turn(0)
        else:
            self._show_piece()

    def _turn(self, step: int) -> None:
        self._place = max(0, min(self._place + step, len(self._seen)))
        if self._place == len(self._seen) and len(self._ahead):
            self._seen.append(int(self._ahead[0]))
            self._ahead = self._ahead[1:]
        self.other.clear()
        self.whole_album.setChecked(False)
        self._show_piece()
        self.setFocus()
        self.turned.emit()

    def _show_piece(self) -> None:
        library = self._session.library
        piece = self.piece = next(iter(browse.rows(library, self.ids)), None)
        total = len(self._seen) + len(self._ahead)
        self._left.setText(f"{total - self._place:,} to go")
        self._progress.setRange(0, max(total, 1))
        self._progress.setValue(self._place)
        self._back.setEnabled(self._place > 0)
        self._answers.setVisible(piece is not None)
        if piece is None:
            self._top = []
            self._title.setText("That was the last one" if self._seen else "Nothing to review")
            self._credits.setText("Write your genres to the files, or export them, when ready.")
            self._status.setText("")
            self._next.setText("Finish")
            return
        taxonomy = library.genre_state.all
        tagged = f"tagged {join_names(piece.file_genres)}" if piece.file_genres else ""
        self._title.setText(piece.title)
        self._credits.setText(joined(piece.artist, piece.album, kind_name(piece), tagged))
        answers = ranked(browse.details(library, piece.id).shown)[: len(self.choices)]
        self._top = [slug for slug, _ in answers]
        for choice, (slug, share) in zip(self.choices, answers, strict=False):
            choice.offer(taxonomy.name(slug), share, taxonomy.domain_of(slug))
            choice.setChecked(slug in piece.genres)
        for place, choice in enumerate(self.choices):
            choice.setVisible(place < len(answers))
        self._album = browse.album_of(library, piece.id)
        self.whole_album.setVisible(len(self._album) > 1)
        self.whole_album.setText(f"For the whole &album ({counted(len(self._album), 'piece')})")
        saved = f"Saved: {join_names(genre_names(piece.genres, taxonomy))}"
        self._status.setText(saved if piece.genres else "" if answers else no_answer(piece))
        self._next.setText("Next" if piece.genres or self.other.text() else "Skip")

    def _typed(self, text: str) -> None:
        if text:
            self._next.setText("Next")
        else:
            self.setFocus()

    def _pick(self, place: int) -> None:
        if place < len(self._top):
            self.other.clear()
            self._decide([self._top[place]], Origin.SET if place else Origin.CONFIRMED)
            for at, choice in enumerate(self.choices):
                choice.setChecked(at == place)
            self.setFocus()

    def _decide(self, genres: list[str], origin: Origin) -> None:
        ids, origin = (
            (self._album, Origin.SET) if self.whole_album.isChecked() else (self.ids, origin)
        )
        self._ahead = self._ahead[~np.isin(self._ahead, ids)]
        self._session.edit(lambda library: decisions.decide(library, ids, genres, origin=origin))

    def _spread_to_album(self, is_checked: bool) -> None:
        if is_checked and self.piece and self.piece.genres:
            self._decide(list(self.piece.genres), Origin.SET)
        self.setFocus()

    def _move_on(self) -> None:
        if self.piece is None:
            self.leave()
            return
        self._session.confirm_genres(self.other.names(), self._decide_and_turn)

    def _decide_and_turn(self, names: list[str]) -> None:
        if names:
            self._decide(names, Origin.SET)
        self._turn(1)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key, text = event.key(), event.text()
        if key in ENTER:
            self._move_on()
        elif key == Qt.Key.Key_Escape:
            self._turn(0) if self.other.text() else self.leave()
        elif key in (Qt.Key.Key_Left, Qt.Key.Key_Right):
            self._turn(-1 if key == Qt.Key.Key_Left else 1)
        elif key == Qt.Key.Key_Space:
            self.play_asked.emit()
        elif text in ("1", "2", "3"):
            self._pick(int(text) - 1)
        elif text.isalpha() and self.piece:
            self.other.setFocus()
            self.other.keyPressEvent(event)
        else:
            super().keyPressEvent(event)
