"""Backs the library up while the window is open, and restores a backup."""

from PySide6.QtCore import QTimer

from genredesk.library.db import backups
from genredesk.library.db.connection import Library
from genredesk.ui.dialogs.backups import BackupsDialog
from genredesk.ui.session import Job
from genredesk.ui.window import MainWindow

POLL_EVERY = 120_000  # milliseconds


def add_commands(window: MainWindow) -> None:
    session = window.session

    def back_up() -> None:
        if not session.jobs and backups.is_due(session.library):
            job = Job("Backing up", can_stop=False)
            # A disk without room is reported once, and not every two minutes.
            timer.stop()
            session.start(job, backups.back_up, lambda _: timer.start())

    def choose() -> None:
        dialog = BackupsDialog(window, session.library.path, "Restore a backup")
        dialog.accepted.connect(lambda: restore(dialog.chosen) if dialog.chosen else None)
        dialog.open()

    def restore(backup: backups.Backup) -> None:
        def work(library: Library) -> None:
            backups.restore(library.path, backup)

        def finish(_: None) -> None:
            session.status_message.emit(f"Restored the backup of {backup.time:%Y-%m-%d %H:%M}")
            window.scanner.rescan(asked=False)

        session.start(Job("Restoring", can_stop=False), work, finish)

    timer = QTimer(window, interval=POLL_EVERY)
    timer.timeout.connect(back_up)
    timer.start()
    window.menus.add("Edit", "Restore a &backup…", choose, when=lambda: not session.jobs)
    window.menus["Edit"].addSeparator()
