"""What a retraining learned, measured on decisions that it was not trained on."""

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtSvgWidgets import QSvgWidget
from PySide6.QtWidgets import QRadioButton, QScrollArea, QTabWidget, QWidget

from genredesk.jobs.retrain import summary as words
from genredesk.jobs.retrain.job import Retrained
from genredesk.library.db.connection import Library
from genredesk.library.labels import genres
from genredesk.library.search import browse
from genredesk.models.personal import report
from genredesk.training.confusion import Inks, confusion_picture
from genredesk.ui.dialogs.base import Dialog
from genredesk.ui.retraining.jobs import switch_model
from genredesk.ui.theme import colours
from genredesk.ui.widgets.grid import Grid
from genredesk.ui.widgets.plain import (
    STRETCH,
    Item,
    Label,
    button,
    column,
    frame,
    row,
    without_mnemonic,
)
from genredesk.ui.window import MainWindow
from genredesk.wording import percent

MOST_SLIPS = 500
MOST_OFFERS = 3
SMALLEST_SCALE, LARGEST_SCALE = 0.7, 1.25  # of the picture; past the smallest it scrolls


class ReportDialog(Dialog):
    def __init__(self, window: MainWindow, retrained: Retrained) -> None:
        super().__init__(window, "Retrained")
        self._window, self._retrained = window, retrained
        self._name = retrained.taxonomy.name
        self.heading.setText(words.verdict(retrained))
        self.tabs = QTabWidget()
        self.tabs.setAccessibleName("The report")
        self.tabs.addTab(self._genres(), "&Genres")
        self.tabs.addTab(self._confusion(), "Con&fusion")
        if slips := report.suspect_labels(retrained.results)[:MOST_SLIPS]:
            self.tabs.addTab(self._slips(slips), f"&Likely slips ({len(slips)})")
        if retrained.is_on:
            self.turn = self.add_button("Switch &back", lambda: self._switch(retrained.previous))
        else:
            self.turn = self.add_button("&Use it anyway", lambda: self._switch(retrained.number))
        outcome = Label(words.outcome(retrained), "" if retrained.is_on else "warning")
        self.set_body(
            outcome,
            Label(words.settled(retrained)),
            Label(words.method(retrained), "muted"),
            2,
            self.tabs,
        )
        room = self.screen().availableGeometry()
        self.resize(min(860, room.width()), min(800, room.height() - 60))
        self.default.setFocus()

    def _genres(self) -> QWidget:
        def cells(one: report.Tally) -> tuple[str, ...]:
            figures = f"{one.examples:,}", f"{one.before:.0%}", f"{one.after:.0%}"
            return self._name(one.genre), *figures, words.need(one)

        widths = {"Genre": 0, "Examples": 13, "Before": 11, "After": 11, "Needs": 28}
        self.genres: Grid[report.Tally] = Grid("Right, by genre", widths, cells)
        self.genres.show_records(report.by_genre(self._retrained.results))
        self.genres.clearSelection()
        offers = map(self._offer, [*self._retrained.resembles][:MOST_OFFERS])
        return _page(*offers, *map(Label, words.remarks(self._retrained)), self.genres)

    def _offer(self, own: str) -> Item:
        genre, session = self._retrained.resembles[own], self._window.session
        new, old = self._name(own), self._name(genre)

        def change(edit: Callable[[Library], None]) -> None:
            session.edit(edit)
            self.accept()

        self.rename = button(
            without_mnemonic(f"Rename {old} to {new}"),
            lambda: change(lambda library: genres.rename(library, genre, new, absorb=True)),
        )
        move = button(
            without_mnemonic(f"Move under {old}"),
            lambda: change(lambda library: genres.move(library, own, genre)),
        )
        offer = row(Label(words.resemblance(self._retrained, own)), self.rename, move)
        offer.setStretch(0, 1)
        return offer

    def _confusion(self) -> QWidget:
        self.picture = QSvgWidget()
        self.picture.setAccessibleName("Confusion matrix")
        scroll = QScrollArea()
        scroll.setAccessibleName("Confusion matrix")
        scroll.setFrameShape(scroll.Shape.NoFrame)
        scroll.setAlignment(Qt.AlignmentFlag.AlignHCenter)
        scroll.setWidget(self.picture)
        scroll.setWidgetResizable(True)
        for surface in (self.picture, scroll.viewport()):
            surface.setAutoFillBackground(False)
        before, after = QRadioButton("Bef&ore"), QRadioButton("&After")
        after.toggled.connect(self._draw)
        after.setChecked(True)
        legend = Label(
            "Green where the model agrees with you, red where it does not.", "muted", wrap=False
        )
        return _page(row(before, after, STRETCH, legend, spacing=14), scroll)

    def _draw(self, after: bool) -> None:
        ink, retrained = colours(), self._retrained
        inks = Inks(
            ink.base,
            ink.text,
            ink.muted,
            ink.window,
            ink.accent,
            ink.warning,
            self.font().family(),
        )
        counts = report.confusion(retrained.results, after=after)
        self.picture.load(confusion_picture(counts, retrained.taxonomy, inks).encode())
        renderer = self.picture.renderer()
        renderer.setAspectRatioMode(Qt.AspectRatioMode.KeepAspectRatio)
        self.picture.setMinimumSize(renderer.defaultSize() * SMALLEST_SCALE)
        self.picture.setMaximumSize(renderer.defaultSize() * LARGEST_SCALE)

    def _slips(self, slips: list[report.HeldOutResult]) -> QWidget:
        ids = [slip.id for slip in slips]
        pieces = {piece.id: piece for piece in browse.rows(self._window.session.library, ids)}

        def cells(slip: report.HeldOutResult) -> tuple[str, ...]:
            seems = f"{self._name(slip.after)} {percent(slip.confidence)}"
            return pieces[slip.id].title, pieces[slip.id].artist, self._name(slip.label), seems

        def show() -> None:
            self._window.show_only("Likely slips", ids)
            self.accept()

        widths = {"Title": 0, "Artist": 0, "Labelled": 20, "Seems": 24}
        self.slips: Grid[report.HeldOutResult] = Grid("Likely slips", widths, cells)
        self.slips.show_records(slips)
        self.slips.clearSelection()
        advice = Label("The model all but rules these labels out. Nothing has been changed.")
        heading = row(advice, button("&Show them in the table", show))
        heading.setStretch(0, 1)
        return _page(heading, self.slips)

    def _switch(self, number: int) -> None:
        switch_model(self._window.session, number)
        self.accept()


def _page(*items: Item) -> QWidget:
    return frame("page", column(*items, margin=12))
