"""One album, artist or piece at a time: a digit decides it, and brings the next."""

from collections.abc import Sequence
from itertools import islice

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QCheckBox, QWidget

from genredesk.library.catalogue.inheritance import DecisionScope
from genredesk.library.identity import doubts
from genredesk.library.labels.decisions import Origin
from genredesk.library.search import browse
from genredesk.library.search.browse import Row
from genredesk.library.search.cards import Card, answer, card_for
from genredesk.library.search.groups import Group
from genredesk.ui.review.covers import Covers, CoverView
from genredesk.ui.review.queue import ReviewQueue
from genredesk.ui.review.tracks import TrackList
from genredesk.ui.review.words import credits_line, settled_line
from genredesk.ui.session import LibrarySession
from genredesk.ui.table.columns import genre_names, known_genres
from genredesk.ui.widgets.choice import ChoiceButton
from genredesk.ui.widgets.names_edit import NamesEdit, join_names
from genredesk.ui.widgets.plain import STRETCH, Label, Line, button, column, row
from genredesk.wording import counted

KEYS = "1 to 5 decide  ·  or type a genre  ·  Space plays  ·  minus unticks a track  ·  → skips"
DIGITS = "12345"
LARGE_CHOICES = 3
SPLITTING_KEYS = (Qt.Key.Key_Minus, Qt.Key.Key_Delete)


class CardView(QWidget):
    turned = Signal()  # to another card or track

    def __init__(self, session: LibrarySession, queue: ReviewQueue, covers: Covers) -> None:
        super().__init__()
        self._session, self._queue = session, queue
        self._dealt: list[Group] = []
        self._place = 0  # in `_dealt`; one past its end when the queue has run out
        self._card: Card | None = None
        self.passed: set[int] = set()  # the pieces of the cards dealt
        self.cover = CoverView(covers, 104)
        self._kind, self.name = Line(role="heading"), Line(role="hero")
        self._credits, self.evidence = Line(role="muted"), Label()
        self._doubt = Label(role="warning")
        self.choices = [
            ChoiceButton(int(key), is_large=int(key) <= LARGE_CHOICES) for key in DIGITS
        ]
        for place, choice in enumerate(self.choices):
            choice.clicked.connect(lambda _, place=place: self._pick(place))
        self.other = NamesEdit("Another genre", lambda: known_genres(session.library))
        self.other.setPlaceholderText("Or type any genre")
        self.other.entered.connect(lambda: session.confirm_genres(self.other.names(), self._decide))
        self.other.textEdited.connect(lambda text: text or self.setFocus())
        self.tracks = TrackList(session.library)
        self.tracks.selectionModel().currentChanged.connect(self.turned)
        self.tracks.pieces.dataChanged.connect(self._show_count)
        self._count, self._settled = Label(role="heading", wrap=False), Line(role="hint")
        self.with_accepted = QCheckBox("Change those &accepted too")
        self.with_accepted.toggled.connect(lambda: self.setFocus())
        self._back = button("Back", lambda: self._turn(-1))
        self._skip = button("Skip", lambda: self._turn(1))
        self._lay_out()
        self.setFocusProxy(self.tracks)
        queue.undone.connect(self._go_back_to)

    def _lay_out(self) -> None:
        self._settled.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        lines = (self._kind, self.name, self._credits, 3, self.evidence, self._doubt)
        head = row(self.cover, column(STRETCH, *lines, STRETCH, spacing=1), spacing=18)
        large, small = row(*self.choices[:LARGE_CHOICES]), self.choices[LARGE_CHOICES:]
        typing = row(*small, self.other, 4, self._back, self._skip)
        for each in (*small, self.other):
            typing.setStretchFactor(each, 1)
        counts = row(self._count, self._settled, self.with_accepted, spacing=12)
        layout = column(head, 4, large, typing, 6, counts, self.tracks, spacing=8)
        layout.setStretchFactor(self.tracks, 1)
        self.setLayout(layout)

    @property
    def group(self) -> Group | None:
        return self._dealt[self._place] if self._place < len(self._dealt) else None

    @property
    def piece(self) -> Row | None:
        return self.tracks.current if self.group else None

    @property
    def left(self) -> list[Group]:
        decided = self._queue.decided
        dealt = [group for group in self._dealt[self._place :] if group.ids[0] not in decided]
        return [*dealt, *self._queue.waiting(self.passed)]

    def start(self) -> None:
        self._dealt, self._place, self.passed = [], 0, set()
        self._turn(0)

    def refresh(self) -> None:
        """The choices stay as they are under the person's fingers, if the card has any yet."""
        group = self.group
        if group and self._card and not self._card.saved and self._drop_decided(group):
            self._turn(0)
        elif group is None or not (self._card and self._card.guesses):
            self._deal()
            self._show_card()
        else:
            self.tracks.pieces.show_ids(self.tracks.pieces.ids)

    def _drop_decided(self, group: Group) -> bool:
        """Takes off the card what has been decided elsewhere, as in the pane. Tells if any was."""
        left = list(self._queue.checked([group]))
        if (left and set(left[0].ids) == set(group.ids)) or group.ids[0] in self._queue.decided:
            return False
        self.passed -= set(group.ids).difference(*(one.ids for one in left))
        self._dealt[self._place : self._place + 1] = left
        return True

    def _deal(self) -> None:
        if self._place == len(self._dealt):
            waiting = self._queue.checked(self._queue.waiting(self.passed), self.passed)
            self._dealt += islice(waiting, 1)
            self.passed.update(self.group.ids if self.group else ())

    def _turn(self, step: int) -> None:
        self._place = max(0, min(self._place + step, len(self._dealt)))
        self._deal()
        self.other.clear()
        self._card = None
        self._show_card()
        self.setFocus()

    def _go_back_to(self, ids: Sequence[int]) -> None:
        for place in reversed(range(len(self._dealt))):
            if self.isVisible() and ids[0] in self._dealt[place].ids:
                self._turn(place - self._place)
                return

    def _show_card(self) -> None:
        if group := self.group:
            library, is_new = self._session.library, self._card is None
            card = self._card = card_for(library, group)
            taxonomy, [typical] = library.genre_state.all, browse.rows(library, [card.typical])
            self.cover.show_cover(typical, group.name, typical.domain)
            is_rest = group.scope == DecisionScope.PIECE and len(group.ids) > 1
            kind = "Split off" if is_rest else group.scope.capitalize()
            saved = join_names(genre_names(card.saved, taxonomy))
            self._kind.setText(f"{kind}, saved as {saved}" if saved else kind)
            self.name.setText(group.name)
            self._credits.setText(credits_line(group, card, typical))
            self.evidence.say(card.name_says)
            self._doubt.say("\n".join(doubts.describe(library, group.ids[:1]).values()))
            for place, choice in enumerate(self.choices):
                choice.setVisible(place < len(card.guesses))
            for choice, (slug, share) in zip(self.choices, card.guesses, strict=False):
                choice.offer(taxonomy.name(slug), share, taxonomy.domain_of(slug))
                choice.setChecked(slug in card.saved)
            self.other.likely = [taxonomy.name(slug) for slug, _ in card.guesses]
            self._settled.setText(settled_line(card, taxonomy))
            self.with_accepted.setVisible(bool(card.accepted))
            self._back.setEnabled(self._place > 0)
            self._skip.setText("Next" if saved else "Skip")
            if is_new:
                self.with_accepted.setChecked(False)
                self.tracks.shows_artist, self.tracks.shows_album = (
                    card.artists > 1,
                    card.albums > 1,
                )
                self.tracks.show_tracks(card.tracks, card.odd)
                self._show_count()
        self.turned.emit()

    def _show_count(self) -> None:
        total, off = len(self.tracks.pieces.ids), len(self.tracks.unticked)
        self._count.setText(
            f"{total - off:,} of {total:,} pieces. The unticked come next, by themselves"
            if off
            else counted(total, "piece")
        )

    def _pick(self, place: int) -> None:
        if self._card and place < len(self._card.guesses):
            self._decide([self._card.guesses[place][0]], Origin.SET if place else Origin.CONFIRMED)

    def _decide(self, names: list[str], origin: Origin = Origin.SET) -> None:
        group, card, ids, apart = self.group, self._card, self.tracks.ticked, self.tracks.unticked
        if not (group and card and names and ids):
            self._show_card()
            return
        chosen = [*ids, *card.accepted] if self.with_accepted.isChecked() else ids
        self._queue.decide(ids, lambda library: answer(library, group, names, chosen, origin))
        if apart:
            self._set_apart(group, ids, apart)
        self._turn(1)

    def _set_apart(self, group: Group, ids: list[int], apart: list[int]) -> None:
        [first] = browse.rows(self._session.library, apart[:1])
        name = first.title if len(apart) == 1 else group.name
        rest = Group(DecisionScope.PIECE, first.id, name, tuple(apart), None, 0)
        self._dealt[self._place : self._place + 1] = [group._replace(ids=tuple(ids)), rest]

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key, text = event.key(), event.text()
        if key == Qt.Key.Key_Escape and self.other.text():
            self.other.clear()
            self.setFocus()
        elif key in (Qt.Key.Key_Left, Qt.Key.Key_Right):
            self._turn(-1 if key == Qt.Key.Key_Left else 1)
        elif key in SPLITTING_KEYS:
            self.tracks.toggle()
        elif text in tuple(DIGITS):
            if not event.isAutoRepeat():  # a held key would decide cards that nobody saw
                self._pick(int(text) - 1)
        elif text.isalpha():
            self.other.setFocus()
            self.other.keyPressEvent(event)
        else:
            super().keyPressEvent(event)

    def go_back(self) -> None:
        self._turn(-1)
