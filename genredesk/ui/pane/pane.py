"""The side pane: one piece in full, or the editor alone for many."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QScrollArea, QWidget

from genredesk.errors import GenreDeskError
from genredesk.library.active_model import active_model
from genredesk.library.predictions.explanations import explain
from genredesk.library.search import browse
from genredesk.library.search.browse import Row
from genredesk.paths import display_path
from genredesk.ui.pane.facets import facet_lines
from genredesk.ui.pane.inspection import Inspection, inspect
from genredesk.ui.pane.listening import Listening
from genredesk.ui.pane.piano_roll import Span
from genredesk.ui.pane.probabilities import probability_bars, vote_bars
from genredesk.ui.pane.reasons import Reasons
from genredesk.ui.pane.same_music import SameMusic
from genredesk.ui.pane.tag_editor import TagEditor
from genredesk.ui.pane.verdict import troubles, verdict
from genredesk.ui.pane.worker import Worker
from genredesk.ui.session import LibrarySession
from genredesk.ui.table.columns import artist_name
from genredesk.ui.table.scope import NO_IDS, IdArray
from genredesk.ui.widgets.bars import BarList
from genredesk.ui.widgets.plain import STRETCH, Label, Line, column, frame
from genredesk.wording import counted, joined

SETTLE_TIME = 40  # milliseconds, so that a held arrow key reads no files


class Pane(QWidget):
    def __init__(self, session: LibrarySession) -> None:
        super().__init__()
        self._session = session
        self._ids = NO_IDS
        self._inspected: object = None
        self.piece: Row | None = None
        self.worker = Worker(session.failed, self)
        self.title, self._credits = Line(role="title"), Line(role="muted")
        self.headline, self._caveat = Label(role="verdict"), Label(role="muted")
        self._trouble, self.context = Label(role="warning"), Label()
        self._more_context = Label(role="muted")
        self._unread = Label(role="warning")
        self._why, self._votes_heading = Label(role="heading"), Label("Each view’s vote", "heading")
        self.probabilities, self.votes = BarList("Probabilities"), BarList("Votes", bar_share=0.22)
        for bars in (self.probabilities, self.votes):
            bars.setSelectionMode(bars.SelectionMode.NoSelection)
        self.listening = Listening(self.worker, self._cannot_inspect)
        self.reasons, self.same_music = Reasons(), SameMusic(session)
        self._facets, self._file = Label(role="muted"), Label(role="hint")
        self.editor = TagEditor(session)
        self._lay_out()
        self._soon = QTimer(self, singleShot=True, interval=SETTLE_TIME)
        self._soon.timeout.connect(self._inspect)
        self.reasons.chosen.connect(self._mark)
        session.changed.connect(self._refresh)
        self._refresh()

    def _lay_out(self) -> None:
        for label in self.title, self._credits, self.headline, self._caveat, self._trouble:
            label.setContentsMargins(4, 0, 4, 0)
        for label in self._unread, self._why, self._votes_heading, self._file:
            label.setContentsMargins(4, 6, 4, 0)
        for label in self._facets, self.context, self._more_context:
            label.setContentsMargins(4, 0, 4, 4)
        self.listening.setContentsMargins(4, 6, 4, 0)
        self._details = QWidget()
        self._details.setLayout(
            column(
                self._facets,
                *(self.headline, self._caveat, self.context, self._more_context, self._trouble),
                *(self.same_music, self.probabilities, self.listening),
                self._unread,
                *(self._why, self.reasons, self._votes_heading, self.votes),
                self._file,
                spacing=3,
            )
        )
        page = QWidget()
        page.setLayout(
            column(self.title, self._credits, self._details, STRETCH, margin=10, spacing=0)
        )
        scroll = self._scroll = QScrollArea(widgetResizable=True)
        scroll.setWidget(page)
        scroll.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        scroll.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self._footer = frame("footer", column(self.editor))
        self.setLayout(column(scroll, self._footer, spacing=0))
        self.setMinimumWidth(280)

    @property
    def is_idle(self) -> bool:
        return self.worker.is_idle and not self._soon.isActive()

    def show_pieces(self, ids: IdArray) -> None:
        self._ids = ids
        self._refresh()

    def _refresh(self) -> None:
        library, ids = self._session.library, self._ids
        piece = browse.rows(library, ids)[0] if len(ids) == 1 else None
        if _file_of(piece) != _file_of(self.piece):
            self.worker.drop()
            self._inspected = None
            self.listening.show_piece(piece)
            self._show_reasons(None)
        self.piece = piece
        self.editor.show_pieces(ids, piece)
        self._footer.setVisible(len(ids) > 0)
        self._details.setVisible(piece is not None)
        self._credits.setVisible(piece is None or bool(artist_name(piece) or piece.album))
        if piece is not None:
            self._show_piece(piece)
            self._soon.start()
        elif len(ids):
            self.title.setText(f"{counted(len(ids), 'piece')} selected")
            self._credits.setText("Give them all a genre or tags below.")
        else:
            self.title.setText("No piece selected")
            self._credits.setText("Select one to see its genre, and why.")

    def _show_piece(self, piece: Row) -> None:
        library = self._session.library
        taxonomy, details = library.genre_state.all, browse.details(library, piece.id)
        self.title.setText(piece.title)
        self._credits.setText(joined(artist_name(piece), piece.album))
        self._facets.say(facet_lines(piece))
        headline, caveat = verdict(piece, taxonomy)
        self.headline.setText(headline)
        self._caveat.say(caveat)
        self._trouble.say("\n".join(troubles(piece)))
        self.same_music.show_piece(piece)
        self.probabilities.show_bars(probability_bars(details.shown, taxonomy))
        self.votes.show_bars(vote_bars(details.shown, taxonomy))
        self._votes_heading.setVisible(bool(self.votes.bars))
        self.listening.show_domain(piece.domain)
        sentences = explain(library, piece.id)
        self.context.say(" ".join(sentences[:1]))
        self._more_context.say(" ".join(sentences[1:]))
        # Zero-width spaces let a path wrap.
        path = display_path(piece.path).replace("/", "/\u200b").replace("\\", "\\\u200b")
        self._file.setText("\n".join([*piece.warnings, path]))

    def _inspect(self) -> None:
        piece = self.piece
        if piece is None or piece.offline or piece.error:
            return
        model = active_model(self._session.library.path)
        own = browse.details(self._session.library, piece.id).own
        if self._inspected != (model, own):
            self._inspected = model, own
            call = partial(inspect, piece.path, piece.number, model)
            self.worker.call(call, self._show_inspection, self._cannot_inspect)

    def _show_inspection(self, inspection: Inspection) -> None:
        self.listening.show_inspection(inspection)
        self._show_reasons(inspection)

    def _show_reasons(self, inspection: Inspection | None) -> None:
        self._unread.say("")
        state = self._session.library.genre_state
        genre = inspection and state.current(inspection.genre or "")
        if inspection and inspection.reasons and genre and genre in state.all:
            name = state.all.name(genre)
            is_overruled = self.piece is not None and self.piece.genre != genre
            self._why.say(f"Why the music alone says {name}" if is_overruled else f"Why {name}")
            self.reasons.show_reasons(inspection.reasons, state.all.domain_of(genre))
        else:
            self._why.say("")
            self.reasons.show_reasons([], None)

    def _mark(self, spans: Sequence[Span]) -> None:
        self.listening.roll.mark(spans)
        if spans:
            self._scroll.ensureWidgetVisible(self.listening.roll, 0, 0)

    def _cannot_inspect(self, error: BaseException) -> None:
        self.listening.show_piece(None)
        if isinstance(error, GenreDeskError):
            self._unread.say(f"The file cannot be read now: {error}.")
        else:
            self._session.failed(error)


def _file_of(piece: Row | None) -> object:
    return piece and (piece.id, piece.path, piece.number, piece.kind, piece.offline, piece.error)
