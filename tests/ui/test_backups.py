from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication

from genredesk.library.db import backups
from genredesk.library.labels import decisions
from genredesk.ui import app
from tests.library import stock


def test_a_backup_is_restored_in_the_open_window(stocked, library, qtbot):
    decisions.decide(library, [1], ["bop"])
    backups.back_up(library)
    decisions.decide(library, [1], ["rock"])
    stocked.choose("Restore a backup…")
    stocked.dialog.default.click()
    stocked.settle()
    assert stock.row(library, 1).genres == ("bop",)


def test_a_damaged_library_offers_its_backups_as_the_window_opens(library, qtbot):
    decisions.decide(library, [stock.add(library, "Kept")], ["bop"])
    backups.back_up(library)
    library.close()
    library.path.write_bytes(b"")
    QTimer.singleShot(0, lambda: QApplication.activeModalWidget().default.click())
    with app._open(library.path) as restored:
        assert stock.row(restored, 1).genres == ("bop",)
