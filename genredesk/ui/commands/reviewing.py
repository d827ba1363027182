"""The afternoon's three steps: accept what is sure, review the rest, write the tags."""

from genredesk.ui.dialogs.accept import AcceptDialog
from genredesk.ui.dialogs.genres import GenresDialog
from genredesk.ui.dialogs.history import is_writing
from genredesk.ui.window import MainWindow


def add_commands(window: MainWindow) -> None:
    menus, session, when = window.menus, window.session, window.has_pieces

    def accept() -> None:
        AcceptDialog(window, session, *window.browser.target()).open()

    def review() -> None:
        window.end_review() if window.is_reviewing else window.start_review()

    def write() -> None:
        # Tag writing is not needed for the first rows, and so not imported before them.
        from genredesk.ui.dialogs.write import WriteDialog

        WriteDialog(window, *window.browser.target()).open()

    def can_write() -> bool:
        return window.has_pieces() and not is_writing(session)

    action = menus.add("Library", "&Accept suggestions…", accept, "Ctrl+Shift+A", when=when)
    menus.add_to_toolbar(action, "accept", "Accept…", "Accept every sure suggestion")
    action = menus.add("Library", "&Review", review, "Ctrl+R", when=when)
    menus.add_to_toolbar(action, "review", "Review", "Decide the doubtful pieces one by one")
    action = menus.add("Library", "&Write tags…", write, "Ctrl+S", when=can_write)
    menus.add_to_toolbar(action, "write", "Write tags…", "Preview, then write your genres to files")
    menus["Library"].addSeparator()
    menus.add("Library", "&Genres…", lambda: GenresDialog(window, session).open(), "Ctrl+Shift+G")
