"""The library's dated backups, any of which can be put back."""

from pathlib import Path

from PySide6.QtWidgets import QWidget

from genredesk.library.db.backups import Backup, backups
from genredesk.ui.dialogs.base import Dialog
from genredesk.ui.widgets.grid import Grid
from genredesk.ui.widgets.plain import Label


class BackupsDialog(Dialog):
    """Once it is accepted, `chosen` is the backup to restore."""

    def __init__(self, parent: QWidget | None, library: Path, title: str, lead: str = "") -> None:
        super().__init__(parent, title, "Restore")
        found = backups(library)
        self.chosen: Backup | None = None
        self.list: Grid[Backup] = Grid("Backups", {"Made": 0, "Decided pieces": 18}, _cells)
        words = (
            "The library goes back to what it held then, and what it holds now is kept beside it."
            " No music file changes."
            if found
            else "There are no backups yet. One is made once you decide something."
        )
        self.set_body(Label(f"{lead} {words}".strip(), "muted"), self.list)
        self.resize(560, 380)
        self.list.selectionModel().selectionChanged.connect(self._choose)
        self.list.show_records(found)
        self.list.selectRow(0)
        self._choose()
        self.list.setFocus()

    def _choose(self) -> None:
        self.chosen = self.list.current
        self.default.setEnabled(self.chosen is not None)


def _cells(backup: Backup) -> tuple[str, ...]:
    return f"{backup.time:%Y-%m-%d %H:%M:%S}", f"{backup.decided:,}"
