"""The pane's word on a piece's copies, and on an earlier decision that may be its own."""

from PySide6.QtWidgets import QWidget

from genredesk.library.identity import copies, doubts
from genredesk.library.labels.decisions import Decision
from genredesk.library.search import browse
from genredesk.library.search.browse import Row
from genredesk.paths import display_path
from genredesk.ui.dialogs.set_genre import SetGenreDialog
from genredesk.ui.session import LibrarySession
from genredesk.ui.table.columns import genre_names
from genredesk.ui.table.scope import NO_IDS
from genredesk.ui.widgets.plain import (
    STRETCH,
    Label,
    Line,
    button,
    column,
    row,
    tooltip,
    without_mnemonic,
)
from genredesk.wording import counted, joined

MOST_NAMED = 3  # copies


class SameMusic(QWidget):
    def __init__(self, session: LibrarySession) -> None:
        super().__init__()
        self._session = session
        self._piece: Row | None = None
        self._all = NO_IDS  # the piece and its copies
        self._earlier: tuple[str, ...] = ()
        self._shared: tuple[str, ...] = ()  # the decision that the copies are offered
        self.question, self.heading = Label(role="warning"), Label(role="heading")
        self.keep, self.decide = button("", self._keep), button("", self._decide_all)
        self._lines = [Line(role="muted") for _ in range(MOST_NAMED)]
        keep, decide = row(self.keep, STRETCH), row(self.decide, STRETCH)
        self.setLayout(column(self.question, keep, self.heading, *self._lines, decide, spacing=3))
        self.setContentsMargins(4, 6, 4, 4)

    def show_piece(self, piece: Row) -> None:
        library, self._piece = self._session.library, piece
        self.question.say(doubts.describe(library, [piece.id]).get(piece.id, ""))
        self._earlier = doubts.earlier_genres(library, piece.id)
        self.keep.setText(without_mnemonic(f"Keep {self._names(self._earlier)}"))
        self.keep.setVisible(bool(self._earlier))
        self._all = copies.copies_of(library, [piece.id]) if piece.copy_group else NO_IDS
        self._show_copies(piece)
        self.setVisible(bool(self._earlier or piece.copy_group))

    def _show_copies(self, piece: Row) -> None:
        library, ids = self._session.library, self._all
        times, them = ("twice", "both") if len(ids) == 2 else (f"{len(ids):,} times", "all")
        self.heading.say(f"In the library {times}" if len(ids) else "")
        others = browse.rows(library, ids[ids != piece.id][:MOST_NAMED])
        for place, line in enumerate(self._lines):
            line.setVisible(place < len(others))
        for line, other in zip(self._lines, others, strict=False):
            short = display_path(other.path.relative_to(other.path.parent.parent))
            line.setText(joined(self._names(other.genres), short))
            line.setToolTip(tooltip(display_path(other.path)))
        decided = copies.decisions_of(library, ids)
        self._shared = piece.genres or (max(decided) if len(decided - {()}) == 1 else ())
        give = f"Give {self._names(self._shared)} to {them}"
        self.decide.setText(without_mnemonic(give if self._shared else f"Decide {them}…"))
        self.decide.setVisible(len(decided) > 1 or decided == {()})

    def _names(self, genres: tuple[str, ...]) -> str:
        return "; ".join(genre_names(genres, self._session.library.genre_state.all))

    def _keep(self) -> None:
        if self._piece:
            self._session.decide([self._piece.id], Decision(self._earlier))

    def _decide_all(self) -> None:
        if self._shared:
            self._session.decide(self._all, Decision(self._shared))
        elif self._piece:
            which = f"the {counted(len(self._all), 'piece')} that are “{self._piece.title}”"
            SetGenreDialog(self.window(), self._session, self._all, which).open()
