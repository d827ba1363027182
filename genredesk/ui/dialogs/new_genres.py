"""Asks before a typed name becomes a genre, since most unknown names are slips."""

from collections.abc import Callable, Sequence
from difflib import get_close_matches

from PySide6.QtWidgets import QApplication, QDialogButtonBox, QWidget

from genredesk.library.labels import genres
from genredesk.taxonomy.genre_state import GenreState
from genredesk.ui.dialogs.base import Dialog
from genredesk.ui.widgets.plain import Label, without_mnemonic


class NewGenresDialog(Dialog):
    """Calls `chosen` with the names as typed or as corrected, unless it is cancelled."""

    def __init__(
        self,
        parent: QWidget,
        state: GenreState,
        names: Sequence[str],
        chosen: Callable[[list[str]], object],
    ) -> None:
        new = [name for name in names if not genres.find(state, name)]
        title = "Add a new genre?" if len(new) == 1 else "Add new genres?"
        if state.is_locked:
            title = "Not among the genres"
        super().__init__(QApplication.activeModalWidget() or parent, title, "&Add")
        self._names = list(names)
        self.accepted.connect(lambda: chosen(self._names))
        # Enter is pressed once more out of habit, and must not make a slip into a genre.
        self.add, self.default = (
            self.default,
            self.buttons.button(QDialogButtonBox.StandardButton.Cancel),
        )
        self.add.setProperty("primary", False)
        self.add.setVisible(not state.is_locked)
        self.default.setDefault(True)
        known = {node.name.casefold(): node.name for node in state.listed.nodes.values()}
        closest = {
            name: known[match]
            for name in new
            for match in get_close_matches(name.casefold(), known, 1, 0.65)
        }
        if len(closest) == len(new):
            meant = without_mnemonic("; ".join(closest.values()))
            self.add_button(f"&Use {meant}", lambda: self._correct(closest))
        listed = " or ".join(f"“{name[: genres.LONGEST_NAME]}”" for name in new[:5])
        if state.is_locked:
            hint = "The genres are locked. Library > Genres unlocks them."
        elif state.house_list:
            hint = "Adding puts it into the house list."
        else:
            hint = "If it is your name for a genre that is there, rename that one instead."
        among = " of the house list" if state.house_list else ""
        self.set_body(Label(f"No genre{among} is called {listed}."), Label(hint, "hint"))
        self.default.setFocus()

    def _correct(self, closest: dict[str, str]) -> None:
        self._names = [closest.get(name, name) for name in self._names]
        self.accept()
