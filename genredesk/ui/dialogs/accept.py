"""Accepting every sure suggestion, after seeing how many that is and how many will be wrong."""

from PySide6.QtWidgets import QCheckBox, QWidget

from genredesk.library.labels import accept
from genredesk.ui.dialogs.base import Dialog
from genredesk.ui.dialogs.threshold import backed_slider
from genredesk.ui.session import LibrarySession
from genredesk.ui.table.scope import IdArray
from genredesk.ui.widgets.bars import Bar, BarList
from genredesk.ui.widgets.percent_slider import PercentSlider
from genredesk.ui.widgets.plain import STRETCH, Label, column, row
from genredesk.wording import counted, left_for_review


class AcceptDialog(Dialog):
    def __init__(self, parent: QWidget, session: LibrarySession, ids: IdArray, which: str) -> None:
        super().__init__(parent, "Accept suggestions", "Accept")
        self._session, self._ids = session, ids
        self.least = PercentSlider("Accept everything from", session.library.threshold)
        self.backed = backed_slider(session, self.least)
        self.styles = QCheckBox("Decide the &style where it is sure, such as Punk in place of Rock")
        self.outcome, self._wrong = Label("Counting…", "verdict"), Label()
        self._genres = BarList("Genres to accept", scrolls=True, bar_share=0.3)
        self._genres.setFixedHeight(7 * self._genres.row_height)
        self._genres.setSelectionMode(self._genres.SelectionMode.NoSelection)
        self._left_heading, self._left = Label(role="heading"), Label()
        sides = row(spacing=24)
        sides.addLayout(column(Label("To accept", "heading"), self._genres, STRETCH, spacing=2), 1)
        sides.addLayout(column(self._left_heading, self._left, STRETCH, spacing=4), 1)
        words = f"Among {which}. Your own decisions stay, no file changes, and it can be undone."
        self.set_body(
            Label(words, "muted"),
            4,
            self.least,
            self.backed,
            self.styles,
            4,
            self.outcome,
            self._wrong,
            4,
            sides,
        )
        self.setMinimumWidth(600)
        self.least.changed.connect(self._count)
        self.backed.changed.connect(self._count)
        self.styles.toggled.connect(self._count)
        self.accepted.connect(self._accept)
        self.finished.connect(lambda: session.forget(self))
        self.least.setFocus()
        self._count()

    def _choices(self) -> tuple[float, bool, float]:
        return self.least.share, self.styles.isChecked(), self.backed.share

    def _count(self) -> None:
        choices = self._choices()
        self.default.setEnabled(False)
        self._session.read(
            lambda library: accept.preview(library, self._ids, *choices),
            self._show,
            latest=self,
        )

    def _show(self, preview: accept.Preview) -> None:
        pieces, wrong = counted(preview.count, "piece"), round(preview.expected_wrong)
        if preview.count:
            self.outcome.setText(f"{pieces} will be given their suggested genre")
            expected = f"about {wrong:,}" if wrong else "fewer than one"
            self._wrong.setText(f"Expect {expected} of them to be wrong.")
        else:
            self.outcome.setText("There is nothing to accept")
            advice = "Lower the confidence, or review the pieces one by one."
            self._wrong.setText(advice if preview.left else "These all have a genre of yours.")
        taxonomy, most = self._session.library.genre_state.all, max([1, *preview.by_genre.values()])
        self._genres.show_bars(
            [
                Bar(taxonomy.name(slug), count / most, f"{count:,}", taxonomy.domain_of(slug))
                for slug, count in preview.by_genre.items()
            ]
        )
        self._left_heading.setText(f"Left for review: {preview.left:,}")
        self._left.setText("\n".join(left_for_review(preview)))
        self.default.setText(f"Accept {preview.count:,}" if preview.count else "Accept")
        self.default.setEnabled(preview.count > 0)

    def _accept(self) -> None:
        ids, choices = self._ids, self._choices()
        self._session.edit(lambda library: accept.accept(library, ids, *choices))
