"""How sure an answer must be to be suggested."""

from PySide6.QtWidgets import QWidget

from genredesk.library.predictions import suggestions
from genredesk.models.prediction import DEFAULT_THRESHOLD
from genredesk.ui.dialogs.base import Dialog
from genredesk.ui.session import LibrarySession
from genredesk.ui.widgets.percent_slider import PercentSlider
from genredesk.ui.widgets.plain import Label


def backed_slider(session: LibrarySession, main: PercentSlider) -> PercentSlider:
    """It follows the main one, so that whoever asks for more certainty gets it for every piece."""
    share = suggestions.backed_threshold(session.library)
    backed = PercentSlider("If a known name or the tag backs it, from", share)
    risk = (1 - backed.share) / (1 - main.share)
    main.changed.connect(lambda: backed.slider.setValue(round(100 - 100 * risk * (1 - main.share))))
    main.label.setMinimumWidth(backed.label.sizeHint().width())
    return backed


class ThresholdDialog(Dialog):
    def __init__(self, parent: QWidget, session: LibrarySession) -> None:
        super().__init__(parent, "Confidence threshold", "Apply")
        self._session = session
        self.threshold = PercentSlider("Suggest from", session.library.threshold)
        self.backed = backed_slider(session, self.threshold)
        words = (
            "GenreDesk suggests a genre when it is at least this sure of it, else a domain, else "
            "nothing. Lower gives more suggestions, and more of them wrong. The defaults are "
            f"{DEFAULT_THRESHOLD:.0%} and {suggestions.DEFAULT_BACKED:.0%}."
        )
        self.set_body(Label(words, "muted"), 4, self.threshold, self.backed)
        self.accepted.connect(self._apply)
        self.threshold.setFocus()

    def _apply(self) -> None:
        shares = self.threshold.share, self.backed.share
        self._session.edit(lambda library: suggestions.set_threshold(library, *shares))
