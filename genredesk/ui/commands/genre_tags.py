"""Cleaning up the files' genre tags."""

from genredesk.ui.dialogs.genre_tags import GenreTagsDialog
from genredesk.ui.window import MainWindow


def add_commands(window: MainWindow) -> None:
    def show() -> None:
        GenreTagsDialog(window).open()

    window.menus.add("Library", "Clean up &tags…", show, "Ctrl+Shift+T", when=window.has_pieces)
